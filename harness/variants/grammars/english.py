"""English: possessives, the two senses of `her`, and a/an."""

import re

from harness.schema import Problem, Span
from harness.variants.grammars.base import UNCERTAIN, UNGRAMMATICAL, Filled, Grammar, Name
from harness.variants.rewriting import Edit
from harness.variants.words import cased_like, fold, word_after, word_before

_BARE_APOSTROPHE = re.compile(r"(?<=s)['’](?= \w)")
_VOWEL_SOUND = re.compile(r"(?!uni|us[eu]|uten|eu|one\b)[aeiou]|hour|honest|honou?r|heir")


class English(Grammar):
    def fill(self, problem: Problem, index: int) -> Filled:
        prefix, phrase, suffix, flags = self.paste(problem, index)
        pronoun = fold(problem.pronoun)
        prefix += self._missing_determiner(problem, index)
        possessive = pronoun in self.words["possessives"]
        if pronoun == "her":
            possessive, flags = self._is_possessive_her(problem)
        if possessive:
            plural = phrase.endswith("s") and (pronoun.startswith("their") or phrase.islower())
            suffix = ("'" if plural and not phrase.endswith("ss") else "'s") + suffix
        verb = fold(word_after(suffix.lstrip("'’"), 0))
        if pronoun == "they" and verb in self.words["plural_verbs"] and not self.is_plural(phrase):
            flags = (UNGRAMMATICAL,)
        return Filled(prefix, phrase, suffix, flags)

    def is_plural(self, phrase: str) -> bool:
        return any(
            word in self.words["plurals"] or (word[-1] == "s" and word[-2:] not in ("ss", "'s"))
            for word in fold(phrase).split()
        )

    def link(self, before: str, phrase: str) -> str:
        if fold(before) not in ("a ", "an "):
            return before
        return cased_like(before, "an " if _VOWEL_SOUND.match(fold(phrase)) else "a ")

    def is_derived(self, text: str, name: Name) -> bool:
        """Whether the text has a plural, or a possessive without its apostrophe: Bobs."""
        longer = name._replace(text=f"{name.text}s")
        return not self.name(longer.text, None) and bool(self.name_mentions(text, longer))

    def edits(self, text: str, span: Span, phrase: str) -> list[Edit]:
        edits = super().edits(text, span, phrase)
        mark = _BARE_APOSTROPHE.match(text, span.end)
        quoted = text[span.start - 1 : span.start] in ("'", "‘")
        if mark and not quoted and not phrase.endswith("s"):
            edits.append(Edit(Span(*mark.span()), f"{mark[0]}s"))
        return edits

    def _missing_determiner(self, problem: Problem, index: int) -> str:
        """`the `, for an option such as `trophy` whose mention has a determiner."""
        phrase, span = problem.candidates[index]
        if span is None or fold(span.of(problem.text)) != fold(phrase):
            return ""
        before = word_before(problem.text, span.start)
        if before in self.words["articles"]:
            return "the "
        owned = before in self.words["possessives"] or before in ("her", "my", "our", "your")
        bare = fold(word_after(phrase, 0)) not in self.words["articles"] | self.words["determiners"]
        return f"{before} " if owned and bare and phrase.islower() else ""

    def _is_possessive_her(self, problem: Problem) -> tuple[bool, tuple[str, ...]]:
        text, slot = problem.text, problem.slot
        after = fold(word_after(text, slot.end))
        closed = ("articles", "determiners", "connectives", "after_objects")
        if not after or any(after in self.words[key] for key in closed):
            return False, ()
        # "gave her flowers" and "made her laugh", but also "gave her book away".
        if word_before(text, slot.start) in self.words["two_object_verbs"]:
            return False, (UNCERTAIN,)
        if after.endswith("ly") and after not in self.words["not_adverbs"]:
            return False, (UNCERTAIN,)
        return True, ()
