"""Text reduced to what identifies it: no case, spaces or punctuation."""

import re
import unicodedata

# Thai, Lao, Tibetan, Myanmar, Khmer, kana and Han have no spaces; Hangul attaches its particles.
_UNSPACED = re.compile(
    "[\u0e00-\u109f\u1780-\u17ff\u3005-\u30ff\u3400-\u9fff\uac00-\ud7af\uf900-\ufaff"
    "\uff66-\uff9f\U00020000-\U0003ffff]"
)


class _WordCharacters(dict[int, str]):
    """A table for `str.translate` that fills itself. Hindi and Thai vowel signs are marks."""

    def __missing__(self, code: int) -> str:
        self[code] = chr(code) if unicodedata.category(chr(code))[0] in "LMN" else " "
        return self[code]


_WORD_CHARACTERS = _WordCharacters()
_ASCII_GAPS = bytes(code for code in range(128) if _WORD_CHARACTERS[code] == " ")


def folded(text: str) -> str:
    return unicodedata.normalize("NFKC", text).casefold()


def words(text: str) -> list[str]:
    return folded(text).translate(_WORD_CHARACTERS).split()


def letters(text: str) -> str:
    if text.isascii():  # The same, five times as fast.
        return text.encode().translate(None, _ASCII_GAPS).lower().decode()
    return "".join(words(text))


def is_unspaced(text: str) -> bool:
    """Whether the text has a script in which spaces do not mark the edges of words."""
    return not text.isascii() and bool(_UNSPACED.search(text))
