"""A Russian candidate in another case."""

from collections.abc import Iterator
from typing import Any

from harness.schema import Problem
from harness.variants.grammars.base import UNCERTAIN, UNGRAMMATICAL
from harness.variants.grammars.russian_names import CASES, RussianNames
from harness.variants.grammars.russian_words import (
    agreeing,
    case_of,
    is_adjective,
    is_proper,
    parses,
)
from harness.variants.language import Language
from harness.variants.words import cased_like, fold, word_before

_CLASHING_GENDERS = {"он": ("femn", "neut"), "оно": ("femn", "masc")}


class Declension:
    """Puts one candidate of a problem into `case`, and gathers its doubts in `flags`."""

    def __init__(
        self, problem: Problem, index: int, case: str, rules: Language, names: RussianNames
    ) -> None:
        self.flags: set[str] = set()
        self._text, self._pronoun = problem.text, fold(problem.pronoun)
        self._candidate = problem.candidates[index]
        self._case, self._rules, self._names = case, rules, names
        self._gender = rules.gender_of(self._pronoun)

    def of(self, phrase: str) -> str:
        return " и ".join(self._conjunct(part.split(" ")) for part in phrase.split(" и "))

    def _conjunct(self, words: list[str]) -> str:
        forms = self._leading_forms(words)
        if not forms or None in forms:
            self.flags.add(UNGRAMMATICAL)
        for at, form in enumerate(forms):
            if form and fold(form) != fold(words[at]):
                spelled = form if "ё" in self._text else form.replace("ё", "е")
                words[at] = cased_like(words[at], spelled)
        return " ".join(words)

    def _leading_forms(self, words: list[str]) -> list[str | None]:
        """The head noun, with the adjectives before it and the names after it."""
        at = next((at for at, word in enumerate(words[:-1]) if self._is_noun(word)), len(words) - 1)
        head, rest = words[at], words[at + 1 :]
        if named := self._name(head):
            noun, old_cases = parses(named)[0], set(CASES)
        elif (source := self._reading(head)) and (noun := source.inflect({self._case})):
            old_cases = {str(case_of(source))}
            self._check(source)
        else:
            return []
        takes_names = named or fold(noun.normal_form) in self._rules.words["titles"]
        apposed = list(self._apposed(rest, old_cases)) if takes_names else []
        left = rest[len(apposed) :]
        if left and head.istitle() and left[-1].istitle() and not self._name(left[-1]):
            self.flags.add(UNCERTAIN)
        return [*(agreeing(word, noun) for word in words[:at]), named or noun.word, *apposed]

    def _is_noun(self, word: str) -> bool:
        return not is_adjective(word) or bool(self._names.readings(word))

    def _name(self, word: str, old_cases: set[str] | None = None) -> str | None:
        """A listed name in the new case, provided that it now stands in one of `old_cases`."""
        name = self._names.read(word, self._gender)
        if name is None:
            return None
        gender = name.gender or self._gender or "male"
        if old_cases and old_cases.isdisjoint(self._names.cases(word, name.text, gender)):
            return None
        return self._names.forms(name.text, gender)[self._case]

    def _apposed(self, words: list[str], old_cases: set[str]) -> Iterator[str]:
        """The names that share the head's case: дяди Вернона, but not дядя Фрэнка."""
        for word in words:
            if self._names.readings(word):
                form = self._name(word, old_cases)
            elif self._gender == "female" and not word.endswith(("а", "я", "ой", "у")):
                form = word
            else:
                same = (p for p in parses(word) if case_of(p) in old_cases and "sing" in p.tag)
                inflected = next((parse.inflect({self._case}) for parse in same), None)
                form = inflected and inflected.word
            if not (form and word.istitle()):
                return
            yield form

    def _reading(self, word: str) -> Any:
        """The one that suits the mention's preposition and the pronoun: полки is two words."""
        phrase, span = self._candidate
        cases = ["nomn"]
        if span and fold(span.of(self._text)) == fold(phrase):
            governed = self._rules.tables["prepositions"].get(word_before(self._text, span.start))
            cases = governed.split() if governed else list(CASES)
        return max(
            (parse for parse in parses(word) if parse.tag.case and parse.tag.POS != "NUMR"),
            key=lambda p: (case_of(p) in cases, self._agrees(p), is_proper(p) == word.istitle()),
            default=None,
        )

    def _check(self, noun: Any) -> None:
        if not noun.is_known:
            self.flags.add(UNCERTAIN)
        # The verb agrees with the pronoun, so a subject must too.
        if self._case == "nomn" and " и " not in self._candidate.text and not self._agrees(noun):
            self.flags.add(UNGRAMMATICAL)

    def _agrees(self, noun: Any) -> bool:
        if self._pronoun in self._rules.words["plural_pronouns"]:
            return "plur" in noun.tag
        usual = ("masc", "neut") if self._gender == "female" else ("femn",)
        clashing = _CLASHING_GENDERS.get(self._pronoun, usual)
        return "sing" in noun.tag and ("ms-f" in noun.tag or noun.tag.gender not in clashing)
