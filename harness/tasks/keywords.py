"""Hong and Bennett's keyword method: a domain is the sentences that hold certain words."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from harness.errors import HarnessError


@dataclass(frozen=True)
class KeywordRule:
    """As in the paper, keywords are by default case-sensitive and match anywhere in a word."""

    keywords: Sequence[str]
    exclusions: Sequence[str] = ()
    """A sentence that holds one of these phrases is left out."""
    ignore_case: bool = False
    word_start: bool = False

    def matcher(self) -> Callable[[str], bool]:
        if not self.keywords or not all(map(str.strip, (*self.keywords, *self.exclusions))):
            raise HarnessError("An empty keyword or exclusion matches every sentence. Remove it.")
        wanted, unwanted = self._pattern(self.keywords), self._pattern(self.exclusions)
        return lambda text: bool(wanted.search(text)) and not unwanted.search(text)

    def _pattern(self, phrases: Sequence[str]) -> re.Pattern[str]:
        start = r"(?<!\w)" if self.word_start else ""
        any_phrase = "|".join(map(re.escape, phrases)) or "(?!)"
        return re.compile(f"{start}(?:{any_phrase})", re.IGNORECASE if self.ignore_case else 0)
