"""Russian: the case of a slot or a mention, and the prepositions that change with the next word."""

import re
from collections import defaultdict
from typing import Any

from harness.schema import Problem, Span
from harness.variants.grammars import declension
from harness.variants.grammars.base import UNCERTAIN, UNGRAMMATICAL, Filled, Grammar, Name
from harness.variants.grammars.declension import CASES, case_of, is_adjective, parses
from harness.variants.language import GENDERS, Gender, Language
from harness.variants.text import cased_like, fold, lead, word_after, word_before, words_of

_AGREEMENT = {"male": {"sing", "masc"}, "female": {"sing", "femn"}}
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
        self._readings: dict[str, list[Name]] = defaultdict(list)
        for style, names in rules.names.items():
            for listed, gender in names.genders.items():
                for spelling in dict.fromkeys((listed, listed.replace("ё", "е"))):
                    for each in [gender] if gender else GENDERS:
                        for form in self._forms(spelling, each):
                            self._readings[form].append(Name(spelling, gender, style))

    def mentions(self, text: str, phrase: str) -> list[Span]:
        wanted = [self._lemmas(word.of(phrase)) for word in words_of(phrase)]
        words = words_of(text) if wanted else []
        runs = (words[at : at + len(wanted)] for at in range(len(words) - len(wanted) + 1))
        declined = [
            Span(run[0].start, run[-1].end)
            for run in runs
            if run
            and all(self._lemmas(w.of(text)) & forms for w, forms in zip(run, wanted, strict=True))
        ]
        return sorted({*super().mentions(text, phrase), *declined})

    def fill(self, problem: Problem, index: int) -> Filled:
        prefix, phrase, suffix, _ = self.paste(problem, index)
        if owned := self._possessed(problem):
            words = owned.lstrip()
            prefix, suffix, case = (
                f"{self.link(prefix, words)}{words} ",
                suffix[len(owned) :],
                "gent",
            )
        else:
            case = self._slot_case(problem)
        flags: set[str] = set()
        conjuncts = phrase.split(" и ")
        phrase = " и ".join(self._decline(part, case, problem, index, flags) for part in conjuncts)
        return Filled(self.link(prefix, phrase), phrase, suffix, tuple(sorted(flags)))

    def is_common_noun(self, problem: Problem, index: int) -> bool:
        word = word_after(problem.candidates[index].text, 0)
        best = parses(word)[0]
        return best.is_known and not declension.is_proper(best) and not self.name(word, None)

    def link(self, before: str, phrase: str) -> str:
        written = lead(before, len(before))
        for short, (long, sounds) in _EUPHONY.items():
            if fold(written) in (f"{short} ", f"{long} "):
                form = long if sounds.match(fold(phrase)) else short
                return f"{before[: -len(written)]}{cased_like(written, form)} "
        return before

    def name(self, word: str, gender: Gender | None) -> Name | None:
        """Александра is a woman, or a man in the genitive."""
        return min(
            self._readings.get(word, []),
            key=lambda name: (
                bool(gender) and name.gender not in (gender, None),
                name.text != word,
            ),
            default=None,
        )

    def new_names(self, old: Name) -> list[str]:
        # Names that decline show who did what to whom, whatever the word order.
        return super().new_names(old._replace(style="given"))

    def spare_names(self, old: Name) -> list[str]:
        return super().new_names(old._replace(style="invariable"))

    def name_mentions(self, text: str, name: Name) -> list[Span]:
        genders = [name.gender] if name.gender else GENDERS
        forms = {form for gender in genders for form in self._forms(name.text, gender)}
        return [word for word in words_of(text) if word.of(text) in forms]

    def respell(self, text: str, span: Span, old: Name, new: str) -> str | None:
        if old.gender is None:
            return None
        forms = dict(zip(CASES, self._forms(new, old.gender), strict=True))
        cases = self._cases(span.of(text), old.text, old.gender)
        if len({forms[case] for case in cases}) > 1:
            cases &= self._cases_in_context(text, span, old.gender)
        spellings = {forms[case] for case in cases}
        return spellings.pop() if len(spellings) == 1 else None

    def _forms(self, name: str, gender: Gender) -> tuple[str, ...]:
        irregular = self.rules.tables["irregular"].get(name)
        return (name, *irregular.split()) if irregular else declension.name_forms(name, gender)

    def _cases(self, word: str, name: str, gender: Gender) -> set[str]:
        forms = zip(CASES, self._forms(name, gender), strict=True)
        return {case for case, form in forms if form == word}

    def _lemmas(self, word: str) -> set[str]:
        names = {fold(name.text) for name in self._readings.get(word, [])}
        return {fold(word), *names} if names else declension.lemmas(word)

    def _governed(self, word: str) -> list[str]:
        """The cases that a preposition or a listed verb takes, likeliest first."""
        if not word:
            return []
        if cases := self.rules.tables["prepositions"].get(word):
            return cases.split()
        verb = fold(parses(word)[0].normal_form)
        return [case for case in CASES if verb in self.words.get(f"{case}_verbs", ())]

    def _cases_in_context(self, text: str, span: Span, gender: Gender) -> set[str]:
        before = word_before(text, span.start)
        if governed := self._governed(before):
            return set(governed)
        if not before or before in self.words["connectives"]:
            if self._has_verb(text, span.end, gender):
                return {"nomn"}
        elif parses(before)[0].tag.POS in {"VERB", "INFN", "GRND"}:
            return set(CASES) - {"gent", "loct"}
        return set(CASES) - {"loct"}

    def _has_verb(self, text: str, position: int, gender: Gender) -> bool:
        """Whether a verb follows that agrees with the name, and whose subject it must be."""
        while word := word_after(text, position):
            best = parses(word)[0]
            if best.tag.POS not in {"PRCL", "ADVB"}:
                agrees = _AGREEMENT[gender] in best.tag or {"sing", "3per"} in best.tag
                inverted = fold(best.normal_form) in self.words["inverted_verbs"]
                return best.tag.POS == "VERB" and agrees and not inverted
            position = text.index(word, position) + len(word)
        return False

    def _possessed(self, problem: Problem) -> str:
        """The adjectives and noun after a possessive его, её or их. Empty after an object."""
        text, (start, end) = problem.text, problem.slot
        if fold(problem.pronoun) not in self.words["possessives"]:
            return ""
        position = end
        while word := word_after(text, position):
            position = text.index(word, position) + len(word)
            if not declension.qualifies(word, word_after(text, position)):
                break
        if not word or parses(word)[0].tag.POS != "NOUN":
            return ""
        before = word_before(text, start)
        # In "ударил его кнутом" the verb still lacks its object.
        needs_object = bool(before) and "tran" in parses(before)[0].tag
        if needs_object and {"accs", "gent"}.isdisjoint(map(case_of, parses(word))):
            return ""
        return text[end:position]

    def _slot_case(self, problem: Problem) -> str:
        text, (start, end) = problem.text, problem.slot
        cases = self.rules.tables["cases"][fold(problem.pronoun)].split()
        governed = self._governed(word_before(text, start))
        if not governed and "gent" in cases:
            after = word_after(text, end)
            while after and parses(after)[0].tag.POS in {"PRCL", "ADVB"}:
                end = text.index(after, end) + len(after)
                after = word_after(text, end)
            governed = [case for case in self._governed(fold(after)) if case == "gent"]
            if fold(after) in self.rules.tables["prepositions"]:
                governed = []
        return next((case for case in governed if case in cases), cases[0])

    def _decline(
        self, phrase: str, case: str, problem: Problem, index: int, flags: set[str]
    ) -> str:
        """Decline the head of a noun phrase, the adjectives before it and the names after it."""
        words = phrase.split(" ")
        head = next(
            (at for at, word in enumerate(words[:-1]) if not self._modifies(word)), len(words) - 1
        )
        gender = self.rules.gender_of(fold(problem.pronoun))
        if named := self._decline_name(words[head], case, gender):
            noun, old_cases = parses(named)[0], set(CASES)
            forms = [*(declension.agreeing(word, noun) for word in words[:head]), named]
        elif source := self._head(words[head], problem, index):
            noun, old_cases = source.inflect({case}), {str(case_of(source))}
            if noun is None:
                flags.add(UNGRAMMATICAL)
                return phrase
            forms = [*(declension.agreeing(word, noun) for word in words[:head]), noun.word]
            if not source.is_known:
                flags.add(UNCERTAIN)
            alone = " и " not in problem.candidates[index].text
            if case == "nomn" and alone and not self._agrees(source, problem):
                flags.add(UNGRAMMATICAL)
        else:
            flags.add(UNGRAMMATICAL)
            return phrase
        if named or fold(noun.normal_form) in self.words["titles"]:
            for word in words[head + 1 :]:
                if not (word.istitle() and (form := self._apposed(word, old_cases, case, gender))):
                    break
                forms.append(form)
        if (
            words[head].istitle()
            and words[-1].istitle()
            and len(words) > len(forms)
            and not self.name(words[-1], None)
        ):
            flags.add(UNCERTAIN)
        if None in forms:
            flags.add(UNGRAMMATICAL)
        for at, form in enumerate(forms):
            if form and fold(form) != fold(words[at]):
                spelled = form if "ё" in problem.text else form.replace("ё", "е")
                words[at] = cased_like(words[at], spelled)
        return " ".join(words)

    def _modifies(self, word: str) -> bool:
        return is_adjective(word) and not self.name(word, None)

    def _decline_name(self, word: str, case: str, gender: Gender | None) -> str | None:
        name = self.name(word, gender)
        return name and self._forms(name.text, name.gender or gender or "male")[CASES.index(case)]

    def _apposed(self, word: str, old: set[str], case: str, gender: Gender | None) -> str | None:
        """Decline a name that stands in the same case as the word before it."""
        if name := self.name(word, gender):
            same_case = old & self._cases(word, name.text, name.gender or gender or "male")
            return self._decline_name(word, case, gender) if same_case else None
        if gender == "female" and not word.endswith(("а", "я", "ой", "у")):
            return word
        readings = (p for p in parses(word) if case_of(p) in old and "sing" in p.tag)
        form = next((parse.inflect({case}) for parse in readings), None)
        return form.word if form else None

    def _head(self, word: str, problem: Problem, index: int) -> Any:
        """The reading that suits the mention's preposition and the pronoun: полки is two words."""
        phrase, span = problem.candidates[index]
        cases = ["nomn"]
        if span and fold(span.of(problem.text)) == fold(phrase):
            before = word_before(problem.text, span.start)
            cases = self.rules.tables["prepositions"].get(before, " ".join(CASES)).split()
        return max(
            (parse for parse in parses(word) if parse.tag.case and parse.tag.POS != "NUMR"),
            key=lambda parse: (
                case_of(parse) in cases,
                self._agrees(parse, problem),
                declension.is_proper(parse) == word.istitle(),
            ),
            default=None,
        )

    def _agrees(self, noun: Any, problem: Problem) -> bool:
        pronoun = fold(problem.pronoun)
        if pronoun in self.words["plural_pronouns"]:
            return "plur" in noun.tag
        clash = {"он": ("femn", "neut"), "оно": ("femn", "masc")}.get(pronoun, ("femn",))
        if self.rules.gender_of(pronoun) == "female":
            clash = ("masc", "neut")
        return "sing" in noun.tag and ("ms-f" in noun.tag or noun.tag.gender not in clash)
