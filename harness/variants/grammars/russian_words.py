"""Russian word forms, through pymorphy3, which is loaded on first use."""

from functools import cache, lru_cache
from typing import Any

from harness.variants.words import fold, word_after

_MINOR_CASES = {"gen2": "gent", "acc2": "accs", "loc2": "loct"}


@cache
def _analyzer() -> Any:
    import pymorphy3

    return pymorphy3.MorphAnalyzer()


@lru_cache(maxsize=50_000)
def parses(word: str) -> tuple[Any, ...]:
    """The readings of a word, likeliest first. There is always one."""
    return tuple(_analyzer().parse(word))


def lemmas(word: str) -> set[str]:
    return {fold(word), *(fold(parse.normal_form) for parse in parses(word))}


def case_of(parse: Any) -> str | None:
    case = parse.tag.case
    return _MINOR_CASES.get(str(case), str(case)) if case else None


def cases_of(word: str) -> set[str]:
    """The cases that a word can be in, if it is most likely a noun."""
    readings = parses(word)
    if readings[0].tag.POS != "NOUN":
        return set()
    return {case for parse in readings if (case := case_of(parse))}


def prevalence(parse: Any) -> float:
    """How often the dictionary form is this word: утка is mostly a bird."""
    same = (parse.normal_form, parse.tag.animacy)
    return sum(p.score for p in parses(parse.normal_form) if (p.normal_form, p.tag.animacy) == same)


def is_proper(parse: Any) -> bool:
    return not parse.tag.grammemes.isdisjoint({"Name", "Surn", "Patr", "Geox", "Orgn", "Trad"})


def is_adjective(word: str) -> bool:
    return parses(word)[0].tag.POS in {"ADJF", "PRTF"}


def qualifies(word: str, following: str) -> bool:
    """Whether `word` is an adjective, other than a pronoun, in the case of the word after it."""
    cases = {case_of(parse) for parse in parses(following)} - {None} if following else set()
    return any(
        parse.tag.POS in {"ADJF", "PRTF"} and "Apro" not in parse.tag and case_of(parse) in cases
        for parse in parses(word)
    )


def agreeing(adjective: str, noun: Any) -> str | None:
    """The form of `adjective` that goes with the parse `noun`."""
    case, plural = case_of(noun), "plur" in noun.tag
    if case == "accs" and (plural or "masc" in noun.tag):
        case = "gent" if "anim" in noun.tag else "nomn"
    wanted = {case, "plur"} if plural else {case, "sing", str(noun.tag.gender or "masc")}
    form = parses(adjective)[0].inflect(wanted)
    return str(form.word) if form else None


def past_adverbs(text: str, position: int) -> str:
    """The next word that is not an adverb or a particle. Empty if punctuation comes first."""
    while (word := word_after(text, position)) and parses(word)[0].tag.POS in {"PRCL", "ADVB"}:
        position = text.index(word, position) + len(word)
    return word
