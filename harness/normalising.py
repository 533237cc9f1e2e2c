"""Text reduced to what identifies it: no case, spaces or punctuation."""

import unicodedata


class _WordCharacters(dict[int, str]):
    """A table for `str.translate` that fills itself. Hindi and Thai vowel signs are marks."""

    def __missing__(self, code: int) -> str:
        self[code] = chr(code) if unicodedata.category(chr(code))[0] in "LMN" else " "
        return self[code]


_WORD_CHARACTERS = _WordCharacters()


def folded(text: str) -> str:
    return unicodedata.normalize("NFKC", text).casefold()


def words(text: str) -> list[str]:
    return folded(text).translate(_WORD_CHARACTERS).split()


def letters(text: str) -> str:
    return "".join(words(text))
