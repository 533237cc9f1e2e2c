"""What a Russian pronoun does in its sentence: its case, or the noun that it owns."""

from collections.abc import Iterator
from itertools import islice, pairwise, takewhile
from typing import NamedTuple

from harness.schema import Problem
from harness.variants.grammars.russian_names import CASES
from harness.variants.grammars.russian_words import cases_of, parses, past_adverbs, qualifies
from harness.variants.language import Language
from harness.variants.words import fold, lead, word_after, word_before, words_after

_LONGEST_CLAUSE = 8


class Role(NamedTuple):
    case: str
    sure: bool = True
    owned: str = ""
    """The adjectives and noun after a possessive его, её or их, with the space before them."""


def governed(word: str, rules: Language) -> list[str]:
    """The cases that a preposition or a listed verb takes, likeliest first."""
    if cases := rules.tables["prepositions"].get(word):
        return cases.split()
    verb = fold(parses(word)[0].normal_form)
    return [case for case in CASES if verb in rules.words.get(f"{case}_verbs", ())]


def role_of(problem: Problem, rules: Language) -> Role:
    role = _as_owner(problem, rules)
    if role.owned:
        return role
    case, sure, _ = _as_argument(problem, rules)
    return Role(case, sure and role.sure)


def _as_owner(problem: Problem, rules: Language) -> Role:
    """The role of a possessive. For an object, only `sure` counts."""
    text, (start, end) = problem.text, problem.slot
    if fold(problem.pronoun) not in rules.words["possessives"]:
        return Role("")
    position = end
    while word := word_after(text, position):
        position = text.index(word, position) + len(word)
        if not qualifies(word, word_after(text, position)):
            break
    cases, before = cases_of(word), word_before(text, start)
    if not cases:
        return Role("")
    if before in rules.tables["prepositions"]:
        sure = True  # An object would be него.
    elif fold(word) in rules.words["adverbial_nouns"]:
        return Role("", "tran" in parses(before)[0].tag)  # встретил её утром
    elif "tran" in parses(before)[0].tag:
        sure = "accs" in cases or _has_object(text, position, rules)
        # In "ударил его кнутом" the verb still lacks its object. "Отдал её маме" can be either.
        if not sure:
            return Role("", cases.isdisjoint({"datv", "gent"}))
    else:
        # "Его собака укусила" can be either, unless the verb has another object.
        verb = parses(past_adverbs(text, position))[0].tag
        lacks_object = "tran" in verb and verb.POS == "VERB" and "nomn" in cases
        lacks_object = lacks_object and word == word_after(text, end)
        sure = "accs" in cases or not lacks_object or _has_object(text, position, rules)
    # The owner would part "её бутылка воды".
    is_parted = "gent" in cases_of(word_after(text, position)) and not _has_object(
        text, position, rules
    )
    return Role("gent", sure and not is_parted, text[end:position])


def _has_object(text: str, position: int, rules: Language) -> bool:
    """Whether an accusative follows in the clause, before any preposition."""

    def goes_on(word: str) -> bool:
        return word not in rules.tables["prepositions"] and word not in rules.words["connectives"]

    clause = takewhile(goes_on, islice(words_after(text, position), _LONGEST_CLAUSE))
    return any("accs" in cases_of(word) for word in clause)


def _as_argument(problem: Problem, rules: Language) -> Role:
    text, (start, end), pronoun = problem.text, problem.slot, fold(problem.pronoun)
    cases = rules.tables["cases"][pronoun].split()
    before = word_before(text, start)
    if len(cases) == 1:
        return Role(cases[0])
    if fitting := [case for case in governed(before, rules) if case in cases]:
        # "на них" is where or whither. The other choices depend on the pronoun's form alone.
        return Role(fitting[0], fitting != ["accs", "loct"])
    if "gent" in cases and (pronoun.startswith("н") or _wants_genitive(problem, rules)):
        # The н shows a preposition, and all that are not listed take the genitive.
        return Role("accs" if before in rules.tables["prepositions"] else "gent")
    verb = past_adverbs(text, end)
    of_verb = [] if verb in rules.tables["prepositions"] else governed(verb, rules)
    if fitting := [case for case in of_verb if case in cases]:
        return Role(fitting[0])
    if pronoun not in ("им", "ей"):
        return Role(cases[0])
    nouns = [parses(word_after(option, 0)) for option, _ in problem.candidates]
    if pronoun == "им":
        # It is the dative of они, and the instrumental of он.
        if any(" и " in option for option, _ in problem.candidates):
            return Role("datv")
        numbers = [
            {str(p.tag.number) for p in noun if p.normal_form == noun[0].normal_form and p.tag.case}
            for noun in nouns
        ]
        return Role("ablt", {"plur"} not in numbers) if {"sing"} in numbers else Role("datv")
    # A thing is more often a tool than a recipient: резал ей хлеб.
    things = all("inan" in noun[0].tag for noun in nouns)
    return Role("ablt" if things and "tran" in parses(before)[0].tag else "datv", not things)


def _wants_genitive(problem: Problem, rules: Language) -> bool:
    """As in "её не было", "нет её", "старше её" and "их было много"."""
    text, (start, end), words = problem.text, problem.slot, rules.words
    before = word_before(text, start)
    earlier = word_before(text, start - len(lead(text, start)))
    if parses(before)[0].tag.POS == "COMP" and not _verb_follows(text, end):
        return True
    nearby = [earlier, before, *map(fold, _predicate(text, end))]
    denied = any(a == "не" and b in words["existence_verbs"] for a, b in pairwise(nearby))
    counted = not words["quantities"].isdisjoint(nearby[1:]) and not any(
        "tran" in parses(word)[0].tag for word in nearby
    )
    return denied or counted or "нет" in nearby[1:]


def _verb_follows(text: str, position: int) -> bool:
    return "tran" in parses(past_adverbs(text, position))[0].tag


def _predicate(text: str, position: int) -> Iterator[str]:
    """The words up to the next conjunction, or up to a verb that the pronoun is the object of."""
    for word in islice(words_after(text, position), _LONGEST_CLAUSE):
        tag = parses(word)[0].tag
        if tag.POS == "CONJ":
            return
        yield word
        if "tran" in tag:
            return
