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
    prevalence,
)
from harness.variants.language import Language
from harness.variants.words import cased_like, fold, lead, word_before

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
        self._preposition = word_before(self._text, problem.slot.start)
        self._plural = self._pronoun in rules.words["plural_pronouns"] or (
            self._pronoun in ("им", "ним") and case == "datv"
        )
        self._counted = self._is_counted()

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
            self._check_name(head)
        elif (source := self._reading(head)) and (noun := self._inflected(source)):
            old_cases = {str(case_of(source))}
            self._check(noun, rest)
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

        def fit(parse: Any) -> tuple[bool, ...]:
            agrees = self._counted or self._agrees(parse)
            plural = parse.inflect({"plur", "nomn"})
            is_usual = bool(plural) and plural.word in self._rules.words["usual_plurals"]
            return case_of(parse) in cases, agrees, is_proper(parse) == word.istitle(), is_usual

        nouns = [parse for parse in parses(word) if parse.tag.case and parse.tag.POS != "NUMR"]
        best = max(nouns, key=lambda p: (fit(p), p.score, prevalence(p)), default=None)
        if best is None:
            return None
        # Лисы is the plural of both лиса and лис.
        close = (p for p in nouns if fit(p) == fit(best) and _weight(p) > _weight(best) / 2)
        if len({fold(form.word) for parse in close if (form := self._inflected(parse))}) > 1:
            self.flags.add(UNCERTAIN)
        return best

    def _is_counted(self) -> bool:
        """Whether the mention's number is not its referent's: один из грузчиков, каждую парту."""
        text, span = self._text, self._candidate.span
        position = span.start if span else 0
        while is_adjective(before := word_before(text, position)) and not self._counts(before):
            position -= len(lead(text, position))
        if before == "из":
            earlier = word_before(text, position - len(lead(text, position)))
            return not self._plural and self._counts(earlier)
        return self._plural and self._counts(before)

    def _counts(self, word: str) -> bool:
        best = parses(word)[0]
        return (
            word.isdigit()
            or best.tag.POS == "NUMR"
            or best.normal_form in self._rules.words["counters"]
        )

    def _inflected(self, source: Any) -> Any:
        # Some nouns have a second form for a place: на полу, в лесу.
        is_place = self._case == "loct" and self._preposition in ("в", "во", "на")
        wanted = {"loc2" if is_place else self._case}
        if self._counted:
            wanted.add("plur" if self._plural else "sing")
        return source.inflect(wanted)

    def _check(self, noun: Any, rest: list[str]) -> None:
        if not noun.is_known:
            self.flags.add(UNCERTAIN)
        # The verb agrees with the pronoun, so a subject must too. Доктор Адамс may be a woman.
        is_title = bool(rest) and fold(noun.normal_form) in self._rules.words["titles"]
        if self._is_lone_subject() and not (self._agrees(noun) or (is_title and self._gender)):
            self.flags.add(UNGRAMMATICAL)

    def _check_name(self, word: str) -> None:
        name = self._names.read(word, self._gender)
        clashes = self._plural or (name and name.gender not in (None, self._gender))
        if clashes and self._is_lone_subject():
            self.flags.add(UNGRAMMATICAL)

    def _is_lone_subject(self) -> bool:
        return self._case == "nomn" and " и " not in self._candidate.text

    def _agrees(self, noun: Any) -> bool:
        if self._plural:
            return "plur" in noun.tag
        usual = ("masc", "neut") if self._gender == "female" else ("femn",)
        clashing = _CLASHING_GENDERS.get(self._pronoun, usual)
        return "sing" in noun.tag and ("ms-f" in noun.tag or noun.tag.gender not in clashing)


def _weight(parse: Any) -> float:
    return float(parse.score * prevalence(parse))
