"""Spanish: y and o before their own sound, al and del, and clitics that double an object."""

import re

from harness.normalising import words as normalised
from harness.schema import Problem, Span
from harness.variants.grammars.base import UNCERTAIN, UNGRAMMATICAL, Filled, Name
from harness.variants.grammars.romance import Romance
from harness.variants.rewriting import Edit
from harness.variants.words import cased_like, fold, lead, unaccented, word_after, word_before

_CONJUNCTIONS = {"y": "ye", "e": "ye", "o": "ou", "u": "ou"}
_SOUNDS = {"ye": re.compile("h?i(?![aeou])|y[^aeiou]"), "ou": re.compile("h?o")}
# In a name, the h may be sounded and the i a consonant: y Hillary, but e Hilda.
_UNCLEAR_SOUNDS = {"ye": re.compile("hi|i[aeou]"), "ou": re.compile("ho")}
_CLAUSE = re.compile(r"[^.,;:!?]*\Z")
_REACH_OF_CLITIC = 5


class Spanish(Romance):
    swaps_nouns = False

    def fill(self, problem: Problem, index: int) -> Filled:
        text, slot = problem.text, problem.slot
        phrase, before = self.paste(problem, index).candidate, word_before(text, slot.start)
        if fold(word_after(phrase, 0)) in self.words["prepositions"]:
            return self.paste(problem, index, UNGRAMMATICAL)
        if fold(word_after(text, slot.end)) in self.words["after_pronouns"]:
            return self.paste(problem, index, UNGRAMMATICAL)
        if phrase.startswith("El "):  # de El Salvador
            return self.paste(problem, index, UNCERTAIN)
        filled = super().fill(problem, index)
        # "la vio a ella" is standard, and "la vio a Ana" is not. "todos ellos" is not "todos Ana".
        doubtful = (before == "a" and self._is_doubled(problem)) or before in ("todos", "todas")
        if not filled.flags and (doubtful or self._is_unclear(before, phrase)):
            return filled._replace(flags=(UNCERTAIN,))
        return filled

    def link(self, before: str, phrase: str) -> str:
        written = lead(before, len(before))
        forms = _CONJUNCTIONS.get(fold(written).strip())
        if not forms or before.endswith(f"¿{written}"):  # ¿Y Inés?
            return before
        form = forms[bool(_SOUNDS[forms].match(unaccented(fold(phrase))))]
        return before[: -len(written)] + cased_like(written, form) + written[1:]

    def edits(self, text: str, span: Span, phrase: str) -> list[Edit]:
        asks = text.endswith(f"¿{lead(text, span.start)}", 0, span.start)
        return [Edit(span, phrase)] if asks else super().edits(text, span, phrase)

    def respell(self, text: str, span: Span, old: Name, new: str) -> str | None:
        return None if self._is_unclear(word_before(text, span.start), new) else new

    def _is_unclear(self, before: str, phrase: str) -> bool:
        forms = _CONJUNCTIONS.get(before)
        if not forms or not phrase[:1].isupper() or phrase in self.words["silent_h"]:
            return False
        return bool(_UNCLEAR_SOUNDS[forms].match(unaccented(fold(phrase))))

    def _is_doubled(self, problem: Problem) -> bool:
        """Whether the slot's clause has the clitic of a direct object, or what looks like it."""
        text, slot = problem.text, problem.slot
        clitic = self.rules.tables["doubles"].get(fold(problem.pronoun), "")
        clause = _CLAUSE.search(text, max(0, slot.start - 200), slot.start)
        near = normalised(clause[0] if clause else "")[-_REACH_OF_CLITIC:]
        near += normalised(text[slot.end :])[:3]
        attached = (f"r{clitic}", f"ndo{clitic}")
        return any(word == clitic or word.endswith(attached) for word in near)
