"""kb-blend, around scripted methods, on the sentences whose parses are in parses.conllu."""

import math
from dataclasses import replace
from types import SimpleNamespace

import pytest

import harness
from harness.methods.base import ZeroShot
from harness.methods.blend import Blend, Weights
from harness.schema import Prediction
from tests.reasoning.twins import PARSES, problem
from tests.reasoning.weigh import fit

ANN, BETH = 1, 2
WEIGHTS = Weights(margin=0.5, evidence=0.1, judgement=2)
TALL = "Ann thanked Beth because _ was tall."
HELPED = "Ann thanked Beth because _ had helped."
BAKED = "Ann baked a pie for Beth, so _ was grateful."


class Scripted(ZeroShot):
    """`score(problem, candidate)` gives each candidate's score."""

    def __init__(self, score):
        self.score, self.read = score, []

    def predict(self, problems):
        self.read += [p.text for p in problems]
        return [Prediction.from_scores(*(self.score(p, c) for c in p.candidates)) for p in problems]

    def texts(self, problem):
        return [problem.text]


def is_first(problem, candidate):
    return candidate.span == min(one.span for one in problem.candidates)


def likes_first(on_sentence, on_question=0):
    """A method with these margins for whoever is mentioned first."""
    return Scripted(
        lambda p, c: is_first(p, c) * (on_question if "was helped by" in p.text else on_sentence)
    )


@pytest.fixture
def blend(solver, monkeypatch):
    monkeypatch.setattr(Weights, "shipped", lambda: WEIGHTS)
    return lambda method: Blend(solver, method, "script")


@pytest.mark.parametrize(
    ("margin", "choice", "by", "reason"),
    [
        (-1, BETH, "both", "thanking/pattern-1"),
        (1.7, BETH, "kb", "thanking/pattern-1"),
        (1.9, ANN, "script", None),
    ],
)
def test_the_heavier_part_decides(blend, margin, choice, by, reason):
    fitted = blend(likes_first(margin)).fit([])
    answer, turned = fitted.predict([problem(BAKED), problem(BAKED, "Beth", "Ann")])
    assert (answer.choice, answer.by, answer.reason) == (choice, by, reason)
    assert answer.scores[0] - answer.scores[1] == pytest.approx(0.5 * margin - 0.1 * 9)
    assert sum(map(math.exp, answer.scores)) == pytest.approx(1)
    assert turned.scores == pytest.approx(answer.scores[::-1])


def test_with_nothing_from_either_part_it_abstains(blend):
    [answer] = blend(likes_first(0)).fit([]).predict([problem(TALL)])
    assert (answer.choice, answer.reason) == (None, "tie")


def test_names_cannot_move_the_answer(blend):
    likings = {"Ann": 9, "Beth": -9, "Zoe": 20, "John": 30}
    method = Scripted(lambda p, c: likings.get(c.text, 0) + is_first(p, c))
    casts = [("Ann", "Beth"), ("Beth", "Ann"), ("Zoe", "John")]
    problems = [problem(f"{one} thanked {two} because _ was tall.", one, two) for one, two in casts]
    answers = blend(method).fit([]).predict(problems)
    assert len(set(answers)) == 1
    assert answers[0].choice == 1
    assert len(method.read) == 4


def test_outside_the_domains_the_answer_is_the_methods_own(blend):
    method = Scripted(lambda p, c: len(c.text))
    outside = [
        problem("Ann met Beth because _ was early."),
        problem("Ann dit thank you à Beth car _ est polie.", lang="fr"),
        problem("Ann thanked her because _ had helped."),
    ]
    first, _, *rest = blend(method).fit([]).predict([outside[0], problem(BAKED), *outside[1:]])
    assert [first, *rest] == [replace(own, by="script") for own in method.predict(outside)]


@pytest.mark.parametrize("options", [("Ann", "Beth"), ("Beth", "Ann")])
def test_the_model_supplies_a_role_that_no_word_gives(blend, options):
    method, asked = blend(likes_first(0, on_question=-3)), problem(TALL, *options)
    assert method.explain(asked) == [
        'The model is asked: "Ann thanked Beth. Ann was helped by Beth because _ was tall."',
        "The model's cue for [_]: helper, with weight 6.",
        'Role of Ann: thanker ("thanked").',
        'Role of Beth: being thanked ("thanked").',
        "Role of [_]: helper (by the model).",
        "Relation: Ann gives thanks to Beth.",
        "Link to the clause of [_]: cause.",
        "Higher-level role of [_]: being owed.",
        "Principle pattern-4: people are thanked because they are owed.",
        "So [_] is Beth.",
        "In log-odds, the solver gives 0.60 to Beth, and script gives nothing.",
    ]
    assert 'judged("was helped by",-6).' in method.solution(asked).facts


@pytest.mark.parametrize(
    ("cue", "choice", "evidence"), [(-5, BETH, 14), (5, BETH, 4), (8, None, 0), (15, ANN, 6)]
)
def test_the_models_cue_is_summed_with_the_words(solver, cue, choice, evidence):
    """The word "helped" is an explicit cue, which beside the model's counts as a likely one."""
    [solution] = solver.solve([problem(HELPED)], lambda questions: [cue] * len(questions))
    assert (solution.choice, solution.evidence, solution.slot.cue_sum) == (
        choice,
        evidence,
        9 - cue,
    )


def test_huge_scores_do_not_overflow_the_rules(blend):
    [answer] = blend(likes_first(0, on_question=1e12)).fit([]).predict([problem(HELPED)])
    assert answer.choice == ANN


def test_scores_that_are_no_numbers_are_refused(blend):
    with pytest.raises(harness.HarnessError, match="script gave the scores"):
        blend(likes_first(math.nan, math.nan)).fit([]).predict([problem(HELPED)])


def test_a_method_without_scores_counts_too(blend):
    method = Scripted(None)
    method.predict = lambda problems: [Prediction(ANN)] * len(problems)
    [answer] = blend(method).fit([]).predict([problem(BAKED)])
    assert (answer.choice, answer.by) == (ANN, "script")


def test_what_a_masked_model_expects_before_the_clause_is_taken_off(blend):
    method = Scripted(lambda p, c: is_first(p, c) * (7 if "<m>" in p.text else 5))
    method.model = SimpleNamespace(facts=SimpleNamespace(mask_token="<m>"))
    assert blend(method).fit([]).read([problem(BAKED)])[0].margin == 5
    method.predicts_candidate = True
    assert blend(method).fit([]).read([problem(BAKED)])[0].margin == -2


def test_the_texts_are_those_that_the_model_read(blend):
    method = likes_first(1)
    method.model = SimpleNamespace(facts=SimpleNamespace(mask_token="<m>"))
    method.predicts_candidate = True
    blend(method).fit([]).predict([problem(TALL)])
    assert sorted(blend(method).texts(problem(TALL))) == sorted(method.read)
    assert "David thanked John because _ <m> <m> <m>." in method.read


@pytest.mark.parametrize(
    ("text", "question"),
    [
        (
            "Ann was thanked by Beth because _ had helped.",
            "Ann was thanked by Beth. Beth was helped by Ann because _ had helped.",
        ),
        (
            "Because _ had a spare, Ann gave thanks to Beth.",
            "Ann gave thanks to Beth. Ann was helped by Beth because _ had a spare.",
        ),
        (
            "Ann asked Beth to borrow a pen, but _ did not have one.",
            "Ann asked Beth to borrow a pen. Ann was helped by Beth but _ did not have one.",
        ),
    ],
)
def test_a_question_restates_the_relation_before_the_slots_clause(solver, text, question):
    [solution] = solver.solve([problem(text)])
    assert solution.questions == (problem(question),)


def test_where_the_words_name_the_role_nothing_is_asked(solver):
    def judge(questions):
        raise AssertionError(questions)

    assert solver.solve([problem(BAKED)], judge) == solver.solve([problem(BAKED)])


def test_fitting_trusts_the_part_that_is_right(blend):
    examples = [
        (problem(BAKED), BETH),
        (problem("Ann baked a pie for Beth, so _ was thanked."), ANN),
    ]
    fitted = fit(blend(likes_first(1)).fit([]), examples)
    assert fitted.evidence > 0
    assert fitted.margin == pytest.approx(0)


def test_a_stored_answer_is_explained_again(cli, tiny_folder, small_lexicon, tmp_path):
    task, run = tmp_path / "mine.csv", tmp_path / "run"
    task.write_text(f"sentence,option1,option2,answer,lang\n{TALL},Ann,Beth,2,en\n")
    options = "--model", tiny_folder("bert"), "--method", "kb-blend+mlm", "--parser", PARSES
    assert cli("eval", "--task", task, "--output", run, *options).status == 0
    rows = harness.load_result(run).run.rows
    assert len(rows) == 5
    assert len({row.scores for row in rows}) == 1
    shown = cli("show", run, "--item", rows[0].item, "--parser", PARSES, "--facts").out
    assert "The model is asked" in shown
    assert 'judged("was helped by"' in shown
