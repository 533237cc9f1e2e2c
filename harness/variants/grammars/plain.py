"""A language described by its file alone. What the file does not cover is refused or flagged."""

import re

from harness.normalising import is_unspaced
from harness.schema import Problem, Span
from harness.variants.grammars.base import UNCERTAIN, UNCOVERED, Filled, Grammar, Name
from harness.variants.language import Language
from harness.variants.refusals import Reason, Refusal
from harness.variants.rewriting import Edit
from harness.variants.words import (
    fold,
    inner_occurrences,
    is_edge,
    occurrences,
    starts_sentence,
    unaccented,
    word_after,
    word_before,
    words_of,
)

_JOINED_AFTER = re.compile(r"['’:-]\w|['’](?<=[sxz]['’])\s")
_JOINED_BEFORE = re.compile(r"\w['’-]\Z")
_SHORTEST_STEM = 3


class Plain(Grammar):
    """Besides trusting `[covers]`, it looks in each text for signs that words change."""

    def __init__(self, rules: Language) -> None:
        super().__init__(rules)
        self._covers = rules.covers
        self._attached = sorted(rules.covers.attached.split())
        self._beside = set(rules.covers.except_beside.split())
        self._titles = {
            w for k, listed in rules.words.items() if k.endswith("titles") for w in listed
        }
        self.swaps_nouns = rules.covers.nouns

    def mentions(self, text: str, phrase: str) -> list[Span]:
        found = super().mentions(text, phrase)
        for ending in self._attached:
            found += (
                Span(at.start, at.end - len(ending)) for at in occurrences(text, phrase + ending)
            )
        return sorted(set(found))

    def fill(self, problem: Problem, index: int) -> Filled:
        text, slot, pronoun = problem.text, problem.slot, fold(problem.pronoun)
        filled = self.paste(problem, index)
        if pronoun in self._attached:
            host = filled.prefix.removesuffix("-")
            is_covered = host[-1:].isalpha() and is_edge(text, slot.end)
            is_covered &= fold(word_after(text, slot.end)) not in self._beside
            is_covered &= word_before(f"{host} ", len(host) + 1) not in self._beside
            filled = filled._replace(prefix=f"{host} ") if is_covered else filled
        else:
            is_covered = pronoun in self._covers.pronouns.split() and self._is_free(text, slot)
        if not is_covered:
            return self.paste(problem, index, UNCOVERED)
        is_sure = self._is_whole(problem, index, filled.candidate)
        return filled if is_sure else filled._replace(flags=(UNCERTAIN,))

    def is_common_noun(self, problem: Problem, index: int, phrase: str) -> bool:
        """A candidate is taken to be of the other's kind, unless it may be a name."""
        text, (rival, span) = problem.text, problem.candidates[1 - index]
        is_titled = fold(word_after(phrase, 0)) in self._titles and " " in phrase
        is_thing = self.rules.pronouns.get(fold(problem.pronoun)) == "other"
        is_plain = phrase[1:].islower() and (is_thing or " " in phrase)
        return is_plain and not is_titled and (span.of(text) if span else rival).islower()

    def is_name_at(self, text: str, span: Span, name: str) -> bool | None:
        """Without capitals, nothing tells a name from a word of the same spelling."""
        return super().is_name_at(text, span, name) if name[:1].isupper() else None

    def is_derived(self, text: str, name: Name) -> bool:
        """Whether another word has the name's stem: Pekka and Pekan, Anna and Annas."""
        plain = unaccented(name.text)
        stem = plain[: max(_SHORTEST_STEM, len(plain) - 2)]
        for span in words_of(text):
            word = unaccented(span.of(text))
            has_stem = word.startswith(stem) or plain in word
            if has_stem and word != plain and not self.name(span.of(text), None):
                return not is_unspaced(plain)
        return False

    def respell(self, text: str, span: Span, old: Name, new: str) -> str | None:
        if not (self._covers.names and self._is_free(text, span)):
            raise Refusal(Reason.NOT_COVERED)
        return new

    def edits(self, text: str, span: Span, phrase: str) -> list[Edit]:
        if not (self._covers.names and self._is_free(text, span)):
            raise Refusal(Reason.NOT_COVERED)
        return [Edit(span, phrase)]

    def _is_free(self, text: str, span: Span) -> bool:
        """Whether nothing is joined to these words, and no neighbour depends on them."""
        if _JOINED_AFTER.match(text, span.end) or _JOINED_BEFORE.search(text[: span.start][-2:]):
            return False
        if is_unspaced(span.of(text)):
            before, after = text[: span.start].rstrip(), text[span.end :].lstrip()
            return not any(before.endswith(w) or after.startswith(w) for w in self._beside)
        neighbours = word_before(text, span.start), fold(word_after(text, span.end))
        return all(is_edge(text, end) for end in span) and self._beside.isdisjoint(neighbours)

    def _is_whole(self, problem: Problem, index: int, phrase: str) -> bool:
        """Whether the candidate is known to need no article, and to have the right capital."""
        text, span = problem.text, problem.candidates[index].span
        first = word_after(phrase, 0)
        if self.name(first, None) or fold(first) in self._titles:
            return self._covers.names
        if not (self._covers.nouns or (self._covers.names and phrase.istitle())):
            return False
        if first.istitle() and (span is None or starts_sentence(text, span.start)):
            return any(inner_occurrences(text, first))
        openers = self.words["articles"] | self.words["determiners"]
        has_article = self.split_article(phrase)[0] or fold(first) in openers
        return bool(has_article or first.istitle() or not self.words["articles"])
