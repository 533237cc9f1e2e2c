"""The structural promises of the wino6 data card, checked from the TSV files alone."""

import csv
import re
from collections import Counter
from functools import cache
from pathlib import Path

import pytest

FOLDER = Path(__file__).parents[2] / "tasks" / "wino6"
COLUMNS = ["id", "lang", "group", "family", "sentence", "option1", "option2", "answer", "tags"]
FAMILIES = [f"{number:03}" for number in range(1, 101)]
REASONING = ("social", "physical", "temporal", "causal")
# For people, then for animals, things and places.
PRONOUNS = {
    "en": ({"he", "she"}, {"it"}),
    "fr": ({"il", "elle"}, {"il", "elle"}),
    "ja": ({"彼", "彼女"}, {"それ", "そこ", "そちら", "その子"}),
    "pt": ({"ele", "ela"}, {"ele", "ela"}),
    "ru": ({"он", "она"}, {"он", "она"}),
    "zh": ({"他", "她"}, {"它"}),
}
FEMININE = {"she", "elle", "彼女", "ela", "она", "她"}
NEGATION = {
    "en": r"not\b",
    "fr": r"\bpas\b",
    "ja": "ない|なかっ",
    "pt": r"\bnão\b",
    "ru": r"\bне\b",
    "zh": "不|没",
}

every_language = pytest.mark.parametrize("lang", PRONOUNS)


@cache
def rows(lang):
    with (FOLDER / f"{lang}.tsv").open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))


def twins(lang):
    return list(zip(rows(lang)[::2], rows(lang)[1::2], strict=True))


def tagged(row, tag):
    return tag in row["tags"].split()


def options(row):
    return row["option1"], row["option2"]


def pronoun(row):
    (marked,) = re.findall(r"\[(.*?)\]", row["sentence"])
    return marked


def first(row):
    one, two = map(row["sentence"].index, options(row))
    return "1" if one < two else "2"


def nearest(row):
    one, two = map(row["sentence"].rindex, options(row))
    return "1" if one > two else "2"


def common_length(a, b):
    return next(size for size in range(len(a), -1, -1) if a[:size] == b[:size])


def differing_parts(a, b):
    """What is left of two sentences without their common start and end."""
    start = common_length(a, b)
    end = common_length(a[start:][::-1], b[start:][::-1])
    return a[start : len(a) - end], b[start : len(b) - end]


@every_language
def test_a_file_holds_100_pairs_of_distinct_sentences(lang):
    assert all(list(row) == COLUMNS and all(row.values()) for row in rows(lang))
    assert [(row["id"], row["lang"], row["group"], row["family"]) for row in rows(lang)] == [
        (f"{lang}-{family}{twin}", lang, f"{lang}-{family}", family)
        for family in FAMILIES
        for twin in "ab"
    ]
    assert len({row["sentence"] for row in rows(lang)}) == 200


@every_language
def test_translations_share_answers_tags_and_order_of_mention(lang):
    for row, english in zip(rows(lang), rows("en"), strict=True):
        assert (row["answer"], row["tags"]) == (english["answer"], english["tags"]), row["id"]
        assert first(row) == first(english), row["id"]


@every_language
def test_twins_differ_in_a_short_phrase_and_have_opposite_answers(lang):
    for a, b in twins(lang):
        assert {a["answer"], b["answer"]} == {"1", "2"}, a["id"]
        assert (options(a), pronoun(a), a["tags"]) == (options(b), pronoun(b), b["tags"]), a["id"]
        for part in differing_parts(a["sentence"], b["sentence"]):
            size, limit = (len(part), 12) if lang in ("ja", "zh") else (len(part.split()), 6)
            assert size <= limit, a["id"]


@every_language
def test_options_stand_verbatim_before_the_pronoun(lang):
    for row in rows(lang):
        before, after = row["sentence"].split(f"[{pronoun(row)}]")
        one, two = options(row)
        assert one not in two, row["id"]
        assert two not in one, row["id"]
        for option in (one, two):
            assert before.count(option) in ((1, 2) if tagged(row, "names") else (1,)), row["id"]
            assert option not in after, row["id"]


@every_language
def test_pronouns_suit_the_kind_of_candidate(lang):
    people, things = PRONOUNS[lang]
    for row, english in zip(rows(lang), rows("en"), strict=True):
        if tagged(row, "names"):
            assert pronoun(row) in people, row["id"]
            assert (pronoun(row) in FEMININE) == (pronoun(english) in FEMININE), row["id"]
        else:
            assert pronoun(row) in things, row["id"]


@pytest.mark.parametrize(
    ("lang", "articles"),
    [("fr", {"le": "il", "la": "elle"}), ("pt", {"o": "ele", "a": "ela"})],
)
def test_articles_agree_with_the_pronoun(lang, articles):
    for row in rows(lang):
        for option in options(row):
            if not tagged(row, "names") and not option.lower().startswith("l'"):
                assert articles[option.split()[0].lower()] == pronoun(row), row["id"]


@every_language
def test_one_twin_of_a_negation_pair_has_one_more_negation(lang):
    for pair in twins(lang):
        if tagged(pair[0], "negation"):
            a, b = (len(re.findall(NEGATION[lang], row["sentence"])) for row in pair)
            assert abs(a - b) == 1, pair[0]["id"]


@every_language
@pytest.mark.parametrize("guess", [first, nearest])
def test_position_scores_exactly_half(lang, guess):
    assert sum(guess(row) == row["answer"] for row in rows(lang)) == 100


def test_option_order_and_twin_letter_are_balanced_and_independent():
    cells = Counter((first(a), a["answer"]) for a, _ in twins("en"))
    assert list(cells.values()) == [25] * 4


def test_make_up_matches_the_data_card():
    pairs = [a for a, _ in twins("en")]
    assert all(sum(tagged(row, kind) for kind in REASONING) == 1 for row in pairs)
    tags = Counter(tag for row in pairs for tag in row["tags"].split())
    assert tags == dict.fromkeys(REASONING, 25) | {"names": 62, "negation": 19}
    assert Counter(map(pronoun, pairs)) == {"she": 31, "he": 31, "it": 38}
