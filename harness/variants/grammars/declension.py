"""Russian word forms: listed names by rule, and other words through pymorphy3."""

from functools import cache, lru_cache
from typing import Any

from harness.variants.language import Gender
from harness.variants.text import fold

CASES = ("nomn", "gent", "datv", "accs", "ablt", "loct")
_MINOR_CASES = {"gen2": "gent", "acc2": "accs", "loc2": "loct"}
_VOWELS = "аеёиоуыэюя"
_HUSHING = "жшчщ"


def name_forms(name: str, gender: Gender) -> tuple[str, ...]:
    """A regular given name in each of `CASES`."""
    stem, last = name[:-1], name[-1]
    if name.endswith("ия"):
        endings = "я и и ю ей и"
    elif last == "я":
        endings = "я и е ю ей е"
    elif last == "а" and stem[-1] not in _VOWELS:
        genitive = "и" if stem[-1] in f"гкх{_HUSHING}" else "ы"
        endings = f"а {genitive} е у {'ей' if stem[-1] in f'ц{_HUSHING}' else 'ой'} е"
    elif gender == "female" or last in _VOWELS:
        return (name,) * len(CASES)
    elif last in "йь":
        endings = f"{last} я ю я ем {'и' if name.endswith('ий') else 'е'}"
    else:
        instrumental = "ем" if last in f"ц{_HUSHING}" else "ом"
        return tuple(name + ending for ending in ("", "а", "у", "а", instrumental, "е"))
    return tuple(stem + ending for ending in endings.split())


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
