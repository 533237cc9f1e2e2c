"""Russian: the case of a slot or a mention, and the prepositions that change with the next word."""

import re

from harness.schema import Problem, Span
from harness.variants.grammars.base import UNCERTAIN, Filled, Grammar, Name
from harness.variants.grammars.russian_names import CASES, RussianNames
from harness.variants.grammars.russian_phrases import Declension
from harness.variants.grammars.russian_slots import governed, role_of
from harness.variants.grammars.russian_words import (
    is_proper,
    lemmas,
    parses,
    past_adverbs,
)
from harness.variants.language import Gender, Language
from harness.variants.words import (
    cased_like,
    fold,
    lead,
    starts_sentence,
    word_after,
    word_before,
    words_of,
)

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
        role = role_of(problem, self.rules)
        if role.owned:
            words = role.owned.lstrip()
            prefix, suffix = f"{self.link(prefix, words)}{words} ", suffix[len(role.owned) :]
        declension = Declension(problem, index, role.case, self.rules, self._names)
        phrase = declension.of(phrase)
        flags = declension.flags if role.sure else {*declension.flags, UNCERTAIN}
        return Filled(self.link(prefix, phrase), phrase, suffix, tuple(sorted(flags)))

    def is_common_noun(self, problem: Problem, index: int, phrase: str) -> bool:
        word = word_after(phrase, 0)
        best = parses(word)[0]
        is_name = is_proper(best) or fold(best.normal_form) in self.words["proper_nouns"]
        # Another case of the word may stand in mid-sentence, and show its capital.
        text = problem.text
        inner = (at for at in self.mentions(text, word) if not starts_sentence(text, at.start))
        if " " not in phrase and (other := next(inner, None)):
            return other.of(text).islower()
        return best.is_known and not is_name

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

    def is_pet_name(self, word: str, name: Name) -> bool:
        # A name that is only listed as a nickname still declines.
        forms = (self._names.forms(each, "male").values() for each in self.nicknames(name))
        return any(word in each for each in forms)

    def is_derived(self, text: str, name: Name) -> bool:
        """Whether the text has a possessive adjective or a diminutive: Олегов, Анины, Анечку."""
        names = {name.text, *self.nicknames(name)}
        stems = {self._names.forms(each, "male")["gent"][:-1] for each in names}
        starts = tuple(stem + ending for stem in stems for ending in self.words["diminutives"])
        words = (word.of(text) for word in words_of(text))
        return any(word.startswith(starts) and not self._names.readings(word) for word in words)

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

    def _cases_in_context(self, text: str, span: Span, gender: Gender) -> set[str]:
        before = word_before(text, span.start)
        if cases := governed(before, self.rules):
            return set(cases)
        if not before or before in self.words["connectives"]:
            verb = parses(past_adverbs(text, span.end))[0]
            agrees = _PAST_TENSE[gender] in verb.tag or {"sing", "3per"} in verb.tag
            inverted = fold(verb.normal_form) in self.words["inverted_verbs"]
            if verb.tag.POS == "VERB" and agrees and not inverted:
                return {"nomn"}
        elif parses(before)[0].tag.POS in {"VERB", "INFN", "GRND"}:
            return set(CASES) - {"gent", "loct"}
        return set(CASES) - {"loct"}
