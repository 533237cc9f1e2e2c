import pytest

from harness.methods.blend import castings
from harness.reasoning.restating import Clause, without_clause
from tests.reasoning.twins import problem


def test_every_mention_gets_a_placeholder_either_way_round():
    text = "{1} thanked {0} for {0}'s help because _ was ill."
    assert castings(problem(text.format("Raj", "Mary Lou"), "Raj", "Mary Lou")) == [
        problem(text.format(one, two), one, two)
        for one, two in (("David", "John"), ("John", "David"))
    ]


def test_placeholders_agree_with_the_pronouns():
    first, _ = castings(problem("Ann thanked Beth because she was ill.", slot="she"))
    assert first == problem("Mary thanked Sarah because she was ill.", "Mary", "Sarah", slot="she")


def test_things_keep_their_words_and_trade_places():
    text = "I was thankful for the {} and not the {}, as the _ was warm."
    assert castings(problem(text.format("coat", "hat"), "coat", "hat")) == [
        problem(text.format(one, two), one, two) for one, two in (("coat", "hat"), ("hat", "coat"))
    ]


@pytest.mark.parametrize(
    ("text", "clause", "left"),
    [
        ("Ann thanked Beth as it was hard for _.", "it was hard for _", "Ann thanked Beth as _ X."),
        ("As _ was ill, Ann thanked Beth.", "_ was ill", "As _ X, Ann thanked Beth."),
        ("Ann was thankful as _ had met Beth.", "_ had met Beth", None),
    ],
)
def test_a_clause_is_hidden_unless_a_candidate_would_go_with_it(text, clause, left):
    start = text.index(clause)
    hidden = without_clause(problem(text), Clause(start, start, start + len(clause)), "X")
    assert hidden == (left and problem(left))
