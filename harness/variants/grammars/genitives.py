"""Names whose genitive adds an s, unless they end in that sound already."""

import re
from collections.abc import Iterable

from harness.schema import Span
from harness.variants.grammars.base import Grammar, Name
from harness.variants.refusals import Reason, Refusal
from harness.variants.rewriting import Edit
from harness.variants.words import is_edge

_ENDING = re.compile(r"['’]?s(?!\w)|['’](?!\w)")
_OPENING_QUOTE = re.compile(r"(?<!\w)['‚‘’]\w")


class SGenitive(Grammar):
    """A mention's span leaves out its genitive ending, as in English."""

    swaps_nouns = False
    sibilants: tuple[str, ...]
    after_sibilant: str
    """What marks the genitive in place of the s."""

    def genitive_ending(self, phrase: str) -> str:
        return self.after_sibilant if phrase.endswith(self.sibilants) else "s"

    def without_genitive(self, word: str) -> str:
        """Anna for Annas and Max for Max'. Any other word stays."""
        stem = word.removesuffix("s").removesuffix("'").removesuffix("’")
        return stem if self.name(stem, None) and not self.name(word, None) else word

    def mentions(self, text: str, phrase: str) -> list[Span]:
        found = super().mentions(text, phrase)
        return sorted({*found, *self._genitives(text, phrase)}) if phrase[:1].isupper() else found

    def name_mentions(self, text: str, name: Name) -> list[Span]:
        return sorted({*super().name_mentions(text, name), *self._genitives(text, name.text)})

    def with_ending(self, text: str, span: Span) -> Span:
        return Span(span.start, span.end + len(self._ending(text, span)))

    def is_derived(self, text: str, name: Name) -> bool:
        other = self._like_genitive(name.text)
        return bool(other and super().name_mentions(text, other))

    def new_names(self, old: Name) -> list[str]:
        """Names with the same genitive, which therefore also suit an ending after a blank."""
        ending = self.genitive_ending(old.text)
        return [new for new in super().new_names(old) if self.genitive_ending(new) == ending]

    def is_unmarked_genitive(self, text: str, span: Span) -> bool | None:
        """Whether a mention with no ending is an owner all the same. None if nothing tells."""
        return False

    def edits(self, text: str, span: Span, phrase: str) -> list[Edit]:
        written, new = self._ending(text, span), self.genitive_ending(phrase)
        if new == self.genitive_ending(span.of(text)):
            return [Edit(span, phrase)]
        is_genitive = bool(written) or self.is_unmarked_genitive(text, span)
        if is_genitive is None or (written in ("'", "’") and _OPENING_QUOTE.search(text)):
            raise Refusal(Reason.UNCLEAR_FORM)
        if not is_genitive:
            return [Edit(span, phrase)]
        # With the next character, the edit is never empty, and so stays out of the name's span.
        end = span.end + len(written)
        ending = Edit(Span(span.end, min(end + 1, len(text))), new + text[end : end + 1])
        return [Edit(span, phrase), ending]

    def _like_genitive(self, name: str) -> Name | None:
        """Andreas may be a man, or the genitive of Andrea. A surname, with no gender, is rarer."""
        other = self.name(f"{name}s", None)
        return other if other and other.gender else None

    def _ending(self, text: str, span: Span) -> str:
        found = _ENDING.match(text, span.end)
        if not found or not ("s" in found[0] or span.of(text).endswith(self.sibilants)):
            return ""
        return found[0]

    def _genitives(self, text: str, phrase: str) -> Iterable[Span]:
        if phrase.endswith(self.sibilants) or self._like_genitive(phrase):
            return ()
        starts = (found.start() for found in re.finditer(rf"{re.escape(phrase)}s(?!\w)", text))
        return (Span(start, start + len(phrase)) for start in starts if is_edge(text, start))
