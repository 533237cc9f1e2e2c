"""The rules, on model-written sentences whose parses are in parses.conllu."""

import pytest

from harness.reasoning import Party
from tests.reasoning.twins import problem

ANN, BETH = 1, 2
ANSWERS = [
    ("Ann baked a pie for Beth, so _ was grateful.", BETH, "thanking/pattern-1"),
    ("Ann was helped by Beth, so _ was grateful.", ANN, "thanking/pattern-1"),
    ("Ann could not swim. Beth jumped in. _ was grateful.", ANN, "thanking/pattern-1"),
    ("Ann thanked Beth, so _ bought a cake.", ANN, "thanking/pattern-1"),
    ("Ann baked a pie for Beth, so _ was thanked.", ANN, "thanking/pattern-2"),
    ("Ann fixed Beth's bike, and _ received a thank you note.", ANN, "thanking/pattern-2"),
    ("Ann baked a pie for Beth because _ was grateful.", ANN, "thanking/pattern-3"),
    ("Ann thanked Beth because _ had helped.", BETH, "thanking/pattern-4"),
    ("Ann was thanked by Beth because _ had helped.", ANN, "thanking/pattern-4"),
    ("Because _ had a spare, Ann gave thanks to Beth.", BETH, "thanking/pattern-4"),
    ("Ann thanked Beth because _ had been helped.", ANN, "thanking/pattern-5"),
    ("Ann thanked Beth because _ didn't have a car.", ANN, "thanking/pattern-5"),
    ("Ann thanked Beth because _ had a headache.", ANN, "thanking/pattern-5"),
    ("Ann was less grateful than Beth because _ was rude.", ANN, "thanking/comparison"),
    ("Ann was grateful but Beth was not, because _ had an awful day.", BETH, "thanking/comparison"),
    ("Ann scolded Beth because _ was ungrateful.", BETH, "thanking/judgement"),
    ("Ann baked a pie for Beth because _ deserved thanks.", BETH, "thanking/reward"),
    ("Ann helped Beth, who was sick, but thankfully _ survived.", BETH, "thanking/sides"),
    ("Ann lent Beth a pen because _ needed one.", BETH, "lending/borrower"),
    ("Ann asked Beth to borrow a pen because _ had one.", BETH, "lending/lender"),
    ("Ann asked Beth to borrow a pen, but _ did not have one.", BETH, "lending/lender"),
    ("Ann got a loan but Beth did not, because _ was reliable.", ANN, "lending/comparison"),
]
UNEXPLAINED = "Ann thanked Beth because _ was tall."


def test_each_principle_gives_its_answer_in_either_option_order(solver):
    listed = solver.solve([problem(text) for text, _, _ in ANSWERS])
    turned = solver.solve([problem(text, "Beth", "Ann") for text, _, _ in ANSWERS])
    assert [
        (row[0], one.choice, one.reason) for row, one in zip(ANSWERS, listed, strict=True)
    ] == ANSWERS
    assert [3 - one.choice for one in turned] == [one.choice for one in listed]


def test_a_batch_changes_nothing(solver):
    problems = [problem(text) for text, _, _ in ANSWERS] * 2
    together = solver.solve(problems)
    assert solver.solve(problems[::-1]) == together[::-1]
    assert [solver.solve([one])[0] for one in problems[:3]] == together[:3]
    assert solver.solve([]) == []


def test_the_derivation_gives_roles_relation_and_principle(solver):
    [solution] = solver.solve([problem("Ann thanked Beth because _ had helped.")])
    assert solution.derivation == (
        'Role of Ann: thanker ("thanked").',
        'Role of Beth: being thanked ("thanked").',
        'Role of [_]: helper ("helped").',
        "Relation: Ann gives thanks to Beth.",
        "Link to the clause of [_]: cause.",
        "Higher-level role of [_]: being owed.",
        "Principle pattern-4: people are thanked because they are owed.",
        "So [_] is Beth.",
    )
    assert {'word(2,"thank").', "agent(2,first).", "recipient(2,second)."} <= set(solution.facts)


def test_a_solution_gives_roles_principle_and_cue_sums_in_the_order_of_the_options(solver):
    text = "Ann lent Beth a pen because _ needed one."
    listed, turned = solver.solve([problem(text), problem(text, "Beth", "Ann")])
    assert (listed.domain, listed.principle) == ("lending", "borrower")
    ann, beth = listed.candidates
    assert "lender" in ann.roles
    assert "borrower" in beth.roles
    assert ann.cue_sum > 0 > beth.cue_sum
    assert listed.slot == Party(("in need",), -9)
    assert turned.candidates == (beth, ann)


def test_an_abstention_keeps_the_roles_that_were_found(solver):
    [solution] = solver.solve([problem(UNEXPLAINED)])
    assert (solution.domain, solution.principle) == (None, None)
    assert [party.roles for party in solution.candidates] == [("thanker",), ("being thanked",)]
    assert solution.slot == Party()


@pytest.mark.parametrize(
    ("unanswerable", "reason"),
    [
        (problem(UNEXPLAINED), "no rule"),
        # The file has no parse of these, so they also show that none is asked for.
        (problem("Ann met Beth because _ was early."), "no rule"),
        (problem("Ann met Beth at Thanksgiving because _ was early."), "no rule"),
        (problem("Ann met Lenton because _ was early.", two="Lenton"), "no rule"),
        (problem("Ann dit thank you à Beth car _ est polie.", lang="fr"), "not English"),
        (problem("Ann thanked her because _ had helped."), "candidate not in the text"),
        (problem("Ann thanked Beth as _ had helped.", two="Ann"), "candidate not in the text"),
    ],
)
def test_abstentions_give_their_reason(solver, unanswerable, reason):
    [solution] = solver.solve([unanswerable])
    assert (solution.choice, solution.reason) == (None, reason)
