"""From a sentence to facts: mentions, word classes, and text that looks like code."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from harness.errors import HarnessError
from harness.reasoning import Solver
from harness.reasoning.lexicon import Lexicon
from harness.reasoning.passage import Word, cast
from tests.reasoning.twins import problem

NAMES = st.from_regex(r"[A-ZÉЖ][a-zéж]{1,8}|[李明华]{1,3}", fullmatch=True)


@given(st.lists(NAMES, min_size=2, max_size=2, unique=True))
def test_the_parser_never_sees_the_names_or_their_order(names):
    one, two = names
    text = f"{one} thanked {two}  for {one}'s gift, as _ was glad."
    for listed in (names, names[::-1]):
        neutral = cast(problem(text, *listed)).passage.neutral()
        assert neutral.text == "John thanked David for John's gift, as Michael was glad."
        spelt = [mention.span.of(neutral.text) for mention in neutral.mentions]
        assert spelt == ["John", "David", "John", "Michael"]


def test_articles_go_with_their_nouns_and_a_pronoun_stays():
    text = "The guest thanked a cook because she was hungry."
    parties = cast(problem(text, "guest", "cook", slot="she"))
    assert parties.passage.neutral().text == "John thanked David because she was hungry."
    assert parties.named == ()


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("give it", [(0, "give")]),
        ("give birth", [(0, "idiom")]),
        ("give the old book back", [(0, "repay")]),
        ("give the very old book back", [(0, "give"), (5, "body")]),
    ],
)
def test_the_longest_entry_wins(text, expected):
    classes = {
        "give": ["give"],
        "idiom": ["give birth"],
        "repay": ["give ... back"],
        "body": ["back"],
    }
    words = [Word(form, form, "X", "", None, "root") for form in text.split()]
    assert list(Lexicon([classes]).classify(words)) == expected


@pytest.mark.parametrize("form", ['").quality(owing).%', "\\", "#show.", "%*", "谢谢", "😀"])
def test_a_word_that_looks_like_code_stays_a_word(tmp_path, small_lexicon, form):
    rows = [
        ("Ann", "Ann", "PROPN", 2, "nsubj"),
        ("thanked", "thank", "VERB", 0, "root"),
        ("Beth", "Beth", "PROPN", 2, "obj"),
        ("because", "because", "SCONJ", 6, "mark"),
        ("_", "_", "PROPN", 6, "nsubj"),
        ("helped", "help", "VERB", 2, "advcl"),
        (form, form, form, 6, form),
    ]
    path = tmp_path / "odd.conllu"
    lines = (
        f"{at}\t{a}\t{b}\t{c}\t_\t_\t{d}\t{e}\t_\t_\n" for at, (a, b, c, d, e) in enumerate(rows, 1)
    )
    path.write_text("".join(lines), encoding="utf-8")
    [solution] = Solver(str(path)).solve([problem(f"Ann thanked Beth because _ helped {form}")])
    assert (solution.choice, solution.reason) == (2, "thanking/pattern-4")


def test_an_overlong_text_is_refused(solver):
    with pytest.raises(HarnessError, match="at most 2,000"):
        solver.solve([problem("Ann thanked Beth because _ helped" + " a lot" * 400)])
