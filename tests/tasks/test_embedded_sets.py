"""The structural promises in the READMEs of `everyday` and `wino6`."""

import re
from collections import Counter
from functools import cache

import pytest

from harness.methods.controls import First, Nearest
from harness.normalising import is_unspaced, words
from harness.tasks import load_task
from harness.tasks.validation import validate

PAIRS = {"everyday": 150, "wino6": 100}
LANGUAGES = {
    "everyday": ["en", "de", "es", "fr", "ja", "pt", "ru", "zh"],
    "wino6": ["en", "fr", "ja", "pt", "ru", "zh"],
}
REASONING = ("social", "physical", "temporal", "causal")
# For people, then for animals, things and places.
PRONOUNS = {
    "en": ({"he", "she"}, {"it"}),
    "de": ({"er", "sie"}, {"er", "sie", "es"}),
    "es": ({"él", "ella"}, {"él", "ella"}),
    "fr": ({"il", "elle"}, {"il", "elle"}),
    "ja": ({"彼", "彼女"}, {"それ", "そこ", "そちら", "そいつ", "その子"}),
    "pt": ({"ele", "ela"}, {"ele", "ela"}),
    "ru": ({"он", "она"}, {"он", "она"}),
    "zh": ({"他", "她"}, {"它"}),
}
FEMININE = {"she", "sie", "ella", "elle", "彼女", "ela", "она", "她"}
ARTICLES = {
    "de": {"er": "der den dem des", "sie": "die der", "es": "das dem des einem diesem"},
    "es": {"él": "el un", "ella": "la una"},
    "fr": {"il": "le un", "elle": "la une"},
    "pt": {"ele": "o um", "ela": "a uma"},
}
NEGATION = {
    "en": r"not\b",
    "fr": r"\bpas\b",
    "ja": "ない|なかっ",
    "pt": r"\bnão\b",
    "ru": r"\bне\b",
    "zh": "不|没",
}
# The share of two sentences' words that both have. Unrelated short sentences reach 0.4.
NEAR_DUPLICATE = 0.45

FILES = [(name, lang) for name, langs in LANGUAGES.items() for lang in langs]
every_file = pytest.mark.parametrize(("name", "lang"), FILES)
loaded = cache(load_task)


def items(name, lang):
    return [item for item in loaded(name).items if item.problem.lang == lang]


def twins(name, lang):
    own = items(name, lang)
    return list(zip(own[::2], own[1::2], strict=True))


def beside_english(name, lang):
    return zip(items(name, lang), items(name, "en"), strict=True)


def options(item):
    return [candidate.text for candidate in item.problem.candidates]


def common_length(a, b):
    return next(size for size in range(len(a), -1, -1) if a[:size] == b[:size])


def differing_parts(a, b):
    """What is left of two sentences without their common start and end."""
    start = common_length(a, b)
    end = common_length(a[start:][::-1], b[start:][::-1])
    return a[start : len(a) - end], b[start : len(b) - end]


def near_duplicates(name, other):
    own, theirs = (
        [(item.id, set(words(item.problem.text))) for item in items(task, "en")]
        for task in (name, other)
    )
    return [
        (id, its_id)
        for id, a in own
        for its_id, b in theirs
        if len(a & b) >= NEAR_DUPLICATE * len(a | b)
    ]


@pytest.mark.parametrize("name", PAIRS)
def test_every_language_has_every_pair_and_no_sentence_is_repeated(name):
    found = loaded(name).items
    assert [(item.id, item.problem.lang, item.group, item.family) for item in found] == [
        (f"{lang}-{number:03}{twin}", lang, f"{lang}-{number:03}", f"{number:03}")
        for lang in LANGUAGES[name]
        for number in range(1, PAIRS[name] + 1)
        for twin in "ab"
    ]
    assert len({item.problem.text for item in found}) == len(found)


@every_file
def test_translations_share_answers_tags_and_order_of_mention(name, lang):
    for item, english in beside_english(name, lang):
        assert (item.answer, item.tags) == (english.answer, english.tags), item.id
        assert item.problem.first_mentioned == english.problem.first_mentioned, item.id


@every_file
def test_twins_differ_in_a_short_phrase_and_have_opposite_answers(name, lang):
    for a, b in twins(name, lang):
        assert {a.answer, b.answer} == {1, 2}, a.id
        assert (options(a), a.problem.pronoun, a.tags) == (options(b), b.problem.pronoun, b.tags)
        for part in differing_parts(a.problem.text, b.problem.text):
            size, limit = (len(part), 12) if is_unspaced(part) else (len(part.split()), 6)
            assert size <= limit, a.id


@every_file
def test_options_stand_verbatim_before_the_pronoun(name, lang):
    for item in items(name, lang):
        text, slot = item.problem.text, item.problem.slot
        one, two = options(item)
        assert one not in two, item.id
        assert two not in one, item.id
        for option, span in item.problem.candidates:
            assert span, item.id
            assert span.end <= slot.start, item.id
            found = span.of(text)
            if found != option:
                # The article has fused with a preposition. Only these two grammars are relied on.
                assert lang in ("fr", "pt"), item.id
                assert found == option.split(" ", 1)[1], item.id
            mentions = (1, 2) if name == "wino6" and "names" in item.tags else (1,)
            assert text[: slot.start].count(found) in mentions, item.id
            assert found not in text[slot.end :], item.id


@every_file
def test_pronouns_suit_the_kind_of_candidate(name, lang):
    people, things = PRONOUNS[lang]
    for item, english in beside_english(name, lang):
        pronoun = item.problem.pronoun
        if {"names", "people"} & set(item.tags):
            assert pronoun in people, item.id
            assert (pronoun in FEMININE) == (english.problem.pronoun in FEMININE), item.id
        else:
            assert pronoun in things, item.id


@pytest.mark.parametrize(("name", "lang"), [file for file in FILES if file[1] in ARTICLES])
def test_articles_agree_with_the_pronoun(name, lang):
    for item in items(name, lang):
        if "names" in item.tags:
            continue
        for option, span in item.problem.candidates:
            article = words(option)[0]
            if lang == "es" and article not in ("el", "la", "un", "una"):
                before = words(item.problem.text[: span.start])[-1]
                article = {"al": "el", "del": "el"}.get(before, before)
            assert article in ["l", *ARTICLES[lang][item.problem.pronoun].split()], item.id


def test_neither_spanish_option_stands_out_by_its_article():
    for item in items("everyday", "es"):
        one, two = (words(option)[0] in ("el", "la", "un", "una") for option in options(item))
        assert one == two, item.id


@pytest.mark.parametrize("lang", LANGUAGES["wino6"])
def test_one_twin_of_a_negation_pair_has_one_more_negation(lang):
    for pair in twins("wino6", lang):
        if "negation" in pair[0].tags:
            a, b = (len(re.findall(NEGATION[lang], item.problem.text)) for item in pair)
            assert abs(a - b) == 1, pair[0].id


@every_file
@pytest.mark.parametrize("control", [First, Nearest])
def test_position_scores_exactly_half(name, lang, control):
    own = items(name, lang)
    guesses = control().predict([item.problem for item in own])
    right = sum(guess.choice == item.answer for guess, item in zip(guesses, own, strict=True))
    assert right == PAIRS[name]


@pytest.mark.parametrize("name", PAIRS)
def test_option_order_and_twin_letter_are_balanced_and_independent(name):
    cells = Counter((a.problem.first_mentioned, a.answer) for a, _ in twins(name, "en"))
    assert len(cells) == 4
    assert max(cells.values()) - min(cells.values()) <= 1


def test_the_make_up_of_wino6():
    pairs = [a for a, _ in twins("wino6", "en")]
    assert all(sum(kind in item.tags for kind in REASONING) == 1 for item in pairs)
    tags = Counter(tag for item in pairs for tag in item.tags)
    assert tags == dict.fromkeys(REASONING, 25) | {"names": 62, "negation": 19}
    assert Counter(item.problem.pronoun for item in pairs) == {"she": 31, "he": 31, "it": 38}


def test_the_make_up_of_everyday():
    pairs = [a for a, _ in twins("everyday", "en")]
    tags = Counter(" ".join(item.tags) for item in pairs)
    assert tags == {"names": 75, "nouns people": 35, "nouns animals": 12, "nouns things": 28}
    assert Counter(item.problem.pronoun for item in pairs) == {"she": 55, "he": 55, "it": 40}


def test_everyday_rewords_nothing_in_wino6():
    assert not near_duplicates("everyday", "wino6")


def test_everyday_rewords_nothing_in_xwino(public_data):
    assert not near_duplicates("everyday", "xwino")


@pytest.mark.parametrize("name", PAIRS)
def test_no_registered_task_shares_a_sentence(name, public_data):
    report = validate(name)
    assert (report.problems, report.notes) == ([], [])
    assert {"xwino", "winogrande", "wsc273", *PAIRS} - {name} <= report.overlap.keys()
    assert not any(report.overlap.values())


@pytest.mark.parametrize("name", ["everyday", "wino6"])
def test_a_published_probe_is_preferred_to_folds(name):
    assert load_task(name).too_small_to_train
