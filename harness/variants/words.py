"""Words and their edges, in any script."""

import re
import unicodedata
from collections.abc import Iterator
from functools import lru_cache

from harness.normalising import is_unspaced
from harness.schema import Span

_KATAKANA = re.compile("[ァ-ヺー]{2}")
_KATAKANA_NAME = re.compile("[ァ-ヺー・]+")
_WORD = re.compile(r"[^\W_]+(?:-[^\W_]+)*")
_LEAD = re.compile(rf"{_WORD.pattern}(?:['’]\s*|\s+)\Z")
_NEXT = re.compile(rf"\s*({_WORD.pattern})")
_UNACCENTED = {code: unicodedata.normalize("NFD", chr(code))[0] for code in range(0xC0, 0x250)}
_LONGEST_WORD = 40
_OPENERS = " \t\r\n\u00a0\"'“”«»„(—–¿¡"

span_at = lru_cache(maxsize=2**14)(Span)
"""`Span`, for the busiest places: finding one that was made before is the quicker."""


def is_edge(text: str, position: int) -> bool:
    """Whether a word may start or end at `position`."""
    if not 0 < position < len(text):
        return True
    pair = text[position - 1 : position + 1]
    if pair.isascii():
        return not pair.isalnum()
    if is_unspaced(pair):
        return not _KATAKANA.match(pair)
    return not all(unicodedata.category(character)[0] in "LMN" for character in pair)


def fold(text: str) -> str:
    """Lower case with plain apostrophes, and every character still in its place."""
    if text.isascii():
        return text.lower()
    return text.replace("İ", "i").lower().replace("’", "'").replace("ё", "е").replace("ς", "σ")


def unaccented(text: str) -> str:
    """Latin letters without their accents, and every character still in its place."""
    return text if text.isascii() else text.translate(_UNACCENTED)


def occurrences(text: str, phrase: str) -> list[Span]:
    """Where `phrase` stands as whole words, ignoring case and the width of white space."""
    if not (words := fold(phrase).split()):
        return []
    folded, first, found, start = fold(text), words.pop(0), [], -1
    while (start := folded.find(first, start + 1)) >= 0:
        end = _end_of(words, folded, start + len(first)) if words else start + len(first)
        if end and is_edge(text, start) and is_edge(text, end):
            found.append(span_at(start, end))
    return found


def _end_of(words: list[str], text: str, position: int) -> int | None:
    for word in words:
        while text[position : position + 1].isspace():
            position += 1
        if not text.startswith(word, position):
            return None
        position += len(word)
    return position


def words_of(text: str) -> list[Span]:
    return [Span(*word.span()) for word in _WORD.finditer(text)]


@lru_cache(maxsize=64)  # Each variant of an item asks again.
def lead(text: str, position: int) -> str:
    """The word that directly precedes `position`, with its apostrophe or space."""
    found = _LEAD.search(text, max(0, position - _LONGEST_WORD), position)
    return found[0] if found else ""


def word_before(text: str, position: int) -> str:
    """The word that directly precedes `position`, folded. Empty after punctuation."""
    return fold(lead(text, position)).rstrip()


def word_after(text: str, position: int) -> str:
    """The word that directly follows `position`, as written. Empty before punctuation."""
    found = _NEXT.match(text, position)
    return found[1] if found else ""


def words_after(text: str, position: int) -> Iterator[str]:
    """The words from `position` to the next punctuation mark, as written."""
    while found := _NEXT.match(text, position):
        yield found[1]
        position = found.end()


def starts_sentence(text: str, position: int) -> bool:
    while position and text[position - 1] in _OPENERS:
        position -= 1
    return position == 0 or text[position - 1] in ".!?…。！？"


def inner_occurrences(text: str, phrase: str) -> Iterator[Span]:
    """The occurrences that start no sentence, where a capital is the word's own."""
    return (at for at in occurrences(text, phrase) if not starts_sentence(text, at.start))


def looks_like_name(phrase: str) -> bool:
    return phrase.istitle() or bool(_KATAKANA_NAME.fullmatch(phrase))


def capitalised(phrase: str) -> str:
    """With a capital first letter, unless it has its own way with capitals, as iPhone has."""
    return phrase if phrase[1:2].isupper() else phrase[:1].upper() + phrase[1:]


def uncapitalised(phrase: str) -> str:
    return phrase[:1].lower() + phrase[1:]


def cased_like(model: str, word: str) -> str:
    return capitalised(word) if model[:1].isupper() else word
