"""Russian: the case of a slot or a mention, and the prepositions that change with the next word."""

import re

from harness.schema import Problem, Span
from harness.variants.grammars.base import Filled, Grammar, Name
from harness.variants.grammars.russian_names import CASES, RussianNames
from harness.variants.grammars.russian_phrases import Declension
from harness.variants.grammars.russian_words import (
    case_of,
    is_proper,
    lemmas,
    parses,
    past_adverbs,
    qualifies,
)
from harness.variants.language import Gender, Language
from harness.variants.words import cased_like, fold, lead, word_after, word_before, words_of

_PAST_TENSE = {"male": {"sing", "masc"}, "female": {"sing", "femn"}}
# Each preposition's other form, and the sounds that call for it.
_EUPHONY = {
    "о": ("об", re.compile("[аиоуэ]")),
    "с": ("со", re.compile("[сзшж][^аеиоуыэюяьъ]|щ|льв")),
    "в": ("во", re.compile("[вф][^аеиоуыэюяьъ]|льв")),
    "к": ("ко", re.compile("льв|вс|вт|мн")),
}


class Russian(Grammar):
    swaps_nouns = False

    def __init__(self, rules: Language) -> None:
        super().__init__(rules)
        self._names = RussianNames(rules)

    def mentions(self, text: str, phrase: str) -> list[Span]:
        wanted = [self._lemmas(word.of(phrase)) for word in words_of(phrase)]
        words = words_of(text) if wanted else []
        found = [self._lemmas(word.of(text)) for word in words]
        declined = [
            Span(words[first].start, words[first + len(wanted) - 1].end)
            for first in range(len(words) - len(wanted) + 1 if words else 0)
            if all(forms & found[first + at] for at, forms in enumerate(wanted))
        ]
        return sorted({*super().mentions(text, phrase), *declined})

    def fill(self, problem: Problem, index: int) -> Filled:
        prefix, phrase, suffix, _ = self.paste(problem, index)
        if owned := self._possessed(problem):
            words = owned.lstrip()
            prefix, suffix = f"{self.link(prefix, words)}{words} ", suffix[len(owned) :]
        case = "gent" if owned else self._slot_case(problem)
        declension = Declension(problem, index, case, self.rules, self._names)
        phrase = declension.of(phrase)
        return Filled(self.link(prefix, phrase), phrase, suffix, tuple(sorted(declension.flags)))

    def is_common_noun(self, problem: Problem, index: int) -> bool:
        word = word_after(problem.candidates[index].text, 0)
        best = parses(word)[0]
        return best.is_known and not is_proper(best) and not self._names.readings(word)

    def link(self, before: str, phrase: str) -> str:
        written = lead(before, len(before))
        for short, (long, sounds) in _EUPHONY.items():
            if fold(written) in (f"{short} ", f"{long} "):
                form = long if sounds.match(fold(phrase)) else short
                return f"{before[: -len(written)]}{cased_like(written, form)} "
        return before

    def name(self, word: str, gender: Gender | None) -> Name | None:
        return self._names.read(word, gender)

    def new_names(self, old: Name) -> list[str]:
        # Names that decline show who did what to whom, whatever the word order.
        return super().new_names(old._replace(style="given"))

    def spare_names(self, old: Name) -> list[str]:
        return super().new_names(old._replace(style="invariable"))

    def name_mentions(self, text: str, name: Name) -> list[Span]:
        forms = self._names.all_forms(name)
        return [word for word in words_of(text) if word.of(text) in forms]

    def is_derived(self, text: str, name: Name) -> bool:
        """Whether the text has a possessive adjective, such as Олина from Оля."""
        stem = f"{name.text[:-1]}ин" if name.text.endswith(("а", "я")) else None
        words = (word.of(text) for word in words_of(text))
        return any(stem and w.startswith(stem) and not self._names.readings(w) for w in words)

    def respell(self, text: str, span: Span, old: Name, new: str) -> str | None:
        if old.gender is None or self._has_other_gender(text, span, old.gender):
            return None
        forms = self._names.forms(new, old.gender)
        cases = self._names.cases(span.of(text), old.text, old.gender)
        if len({forms[case] for case in cases}) > 1:
            cases &= self._cases_in_context(text, span, old.gender)
        spellings = {forms[case] for case in cases}
        return spellings.pop() if len(spellings) == 1 else None

    def _lemmas(self, word: str) -> set[str]:
        names = {fold(name.text) for name in self._names.readings(word)}
        return {fold(word), *names} if names else lemmas(word)

    def _has_other_gender(self, text: str, span: Span, gender: Gender) -> bool:
        """Whether the verb shows that Саша or Александра is not of the gender assumed."""
        word, other = span.of(text), "female" if gender == "male" else "male"
        could_be = any(n.text == word and n.gender != gender for n in self._names.readings(word))
        if not could_be or word_before(text, span.start) in self.rules.tables["prepositions"]:
            return False
        tag = parses(past_adverbs(text, span.end))[0].tag
        return tag.POS == "VERB" and _PAST_TENSE[other] in tag

    def _governed(self, word: str) -> list[str]:
        """The cases that a preposition or a listed verb takes, likeliest first."""
        if cases := self.rules.tables["prepositions"].get(word):
            return cases.split()
        verb = fold(parses(word)[0].normal_form)
        return [case for case in CASES if verb in self.words.get(f"{case}_verbs", ())]

    def _cases_in_context(self, text: str, span: Span, gender: Gender) -> set[str]:
        before = word_before(text, span.start)
        if governed := self._governed(before):
            return set(governed)
        if not before or before in self.words["connectives"]:
            verb = parses(past_adverbs(text, span.end))[0]
            agrees = _PAST_TENSE[gender] in verb.tag or {"sing", "3per"} in verb.tag
            inverted = fold(verb.normal_form) in self.words["inverted_verbs"]
            if verb.tag.POS == "VERB" and agrees and not inverted:
                return {"nomn"}
        elif parses(before)[0].tag.POS in {"VERB", "INFN", "GRND"}:
            return set(CASES) - {"gent", "loct"}
        return set(CASES) - {"loct"}

    def _possessed(self, problem: Problem) -> str:
        """The adjectives and noun after a possessive его, её or их. Empty after an object."""
        text, (start, end) = problem.text, problem.slot
        if fold(problem.pronoun) not in self.words["possessives"]:
            return ""
        position = end
        while word := word_after(text, position):
            position = text.index(word, position) + len(word)
            if not qualifies(word, word_after(text, position)):
                break
        if parses(word)[0].tag.POS != "NOUN":
            return ""
        # In "ударил его кнутом" the verb still lacks its object.
        needs_object = "tran" in parses(word_before(text, start))[0].tag
        if needs_object and {"accs", "gent"}.isdisjoint(map(case_of, parses(word))):
            return ""
        return text[end:position]

    def _slot_case(self, problem: Problem) -> str:
        text, (start, end) = problem.text, problem.slot
        cases = self.rules.tables["cases"][fold(problem.pronoun)].split()
        governed = self._governed(word_before(text, start))
        verb_after = fold(parses(past_adverbs(text, end))[0].normal_form)
        if not governed and verb_after in self.words["gent_verbs"]:
            governed = ["gent"]
        return next((case for case in governed if case in cases), cases[0])
