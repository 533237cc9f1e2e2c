from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

import harness
from harness.variants.near_mentions import with_near_mentions


def mentions(problem):
    return [span and span.of(problem.text) for _, span in with_near_mentions(problem).candidates]


@pytest.mark.parametrize(
    ("lang", "text", "options", "expected"),
    [
        ("en", "Ed cut Kevins hair, as _ asked.", ("Ed", "Kevin"), ["Ed", "Kevins"]),
        ("en", "The pens fell in cups. The _ broke.", ("pen", "the cup"), ["pens", "cups"]),
        ("en", "The host waved until _ left.", ("host", "the guest"), ["host", None]),
        ("en", "Maria met Tom when _ left.", ("Maria", "Marie"), ["Maria", None]),
        (
            "zu",
            "UThemba usize uSipho ngoba _ ephusile.",
            ("Themba", "Sipho"),
            ["UThemba", "uSipho"],
        ),
        ("zh", "小汽车撞了大卡车，因为_太快。", ("小轿车", "大卡车"), ["小汽车", "大卡车"]),
    ],
)
def test_a_candidate_is_found_in_other_letters(lang, text, options, expected):
    assert mentions(harness.problem_from_text(text, *options, lang)) == expected


WORDS = st.text("abé", min_size=2, max_size=5)


@given(st.lists(WORDS, min_size=1, max_size=8), WORDS, WORDS)
def test_near_mentions_overlap_nothing_and_ignore_the_order_of_the_options(words, one, two):
    problem = harness.problem_from_text(" ".join([*words, "[abba]"]), one + "x", two + "y", "en")
    found = with_near_mentions(problem).candidates
    assert (
        with_near_mentions(replace(problem, candidates=problem.candidates[::-1])).candidates
        == found[::-1]
    )
    spans = sorted([problem.slot, *(span for _, span in found if span)])
    assert not any(map(harness.Span.overlaps, spans, spans[1:]))
