"""Reads which option a reply chose. Where a careful reader would be unsure, it chose none.

The reply becomes a string with one symbol for each word or phrase, and the rules are patterns over
those. `A` and `B` are the letters, `a` and `b` the options in words, and `X` an answer that is
neither. `x` is any other word, and `_SYMBOLS` and `_MARKS` give the rest.
"""

import re
import tomllib
import unicodedata
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path

from harness.content.hashing import files_digest
from harness.content.paths import bundled
from harness.normalising import is_unspaced

Phrase = tuple[str, ...]

_WORDS = bundled("tasks", "chat", "answer-words.toml")
# Of two meanings of one word, the later holds.
_SYMBOLS = {
    "article": "f",
    "filler": "f",
    "retract": "r",
    "reason": "k",
    "or": "o",
    "verb": "v",
    "refers": ">",
    "answer": "=",
    "right": "+",
    "wrong": "w",
    "denial": "n",
    "condition": "i",
}
# Other marks, such as brackets, quotes and Markdown's, mean nothing.
_MARKS = {".!;。…": ".", ",、": ",", ":=-–—→": ":", "/&|": "o", "?": "?", "\n": "\n"}
_SYMBOL_OF_MARK = {mark: symbol for marks, symbol in _MARKS.items() for mark in marks}
# With the Cyrillic letters that look or sound like them.
_LETTERS = {"a": "A", "b": "B", "c": "X", "d": "X", "а": "A", "б": "B", "в": "B"}
_ALSO_WORDS = "AАВ"
_BOXED = re.compile(r"\\boxed|<answer>", re.IGNORECASE)
_MARKUP = re.compile(r"\\[a-z]+|\\[()]|</?[\w|]{1,30}>|^[ \t]*[-*•] ", re.MULTILINE)

_ENDED = r"(?:[.,:\nk]|\Z)"
_CHOSEN = rf"([ABX]|[ab](?={_ENDED}|[+n]))"
_LABELLED = re.compile(
    rf"([AB])[.:,]?f*([ab])(?=({_ENDED})|[+wo])|([ab])[:,]?f*([AB])(?![.:,]?[ab])"
)
_LIST_OF_OPTIONS = re.compile(r"^f*[Aa]\.?\nf*[Bb]\.?$", re.MULTILINE)
_REJECTED = re.compile(
    r"n[xvf=>]*[ABXab](?:,?of*[ABXab])*|[ABXab][vf]*(?:[?w]|n(?![vf]*[ABXab]))|[ABXab](?=v+n)"
)
_SUPPOSED = re.compile(r"(?:[ABab]f*\+x?)?i[^.\n]*")
_HEDGED = re.compile(r"([ABab])(?:,?o|,(?=f*[AB](?![v+x])))?f*([ABab])")
_RETRACTION = re.compile(r"[.,:\n][kx]?(?:r|[nw](?=[.,])|(?=xvw))")
_STATED = re.compile(
    rf"=[f>]*[:v,\n][:vf>,\n]*{_CHOSEN}|=f*([ABXab])(?={_ENDED})|([ABXab])f*\+(?![vf]*n)"
    r"|=:[xv]*(n)"
)
_LAST_LINE = re.compile(r"\nf*([ABXab])[.,]?\n?\Z")
_OPENING = re.compile(rf"[f\n.,:r]*([ABXab](?={_ENDED})|A(?=f*a)|B(?=f*b))")
_HEADING = re.compile(r"[.\n]f*([AB])(?:[.,:\nab]|\Z)")
_IMPLIED = (
    re.compile(rf">[:,vf]*([ABXab])(?={_ENDED}|n)"),
    re.compile(rf"v[:f]*([ABXab])(?={_ENDED}|n)"),
)
_FEW_WORDS = 6


def read_answer(reply: str, options: tuple[str, str], lang: str) -> int | None:
    """0 for option A, 1 for option B, or None. `reply` is without its thinking."""
    symbols = re.sub(r"\n+", "\n", "".join(_symbols(reply, options, lang)))
    symbols = _LIST_OF_OPTIONS.sub("", _LABELLED.sub(_as_one, symbols))
    # A supposition counts only if it is all there is: "If I must choose, B".
    certain, suppositions = _SUPPOSED.subn("k", symbols)
    answer = _last_word(certain) or (suppositions == 1 and _last_word(symbols.replace("i", "n")))
    return {"A": 0, "B": 1}.get((answer or "").upper())


@cache
def reader_digest() -> str:
    return files_digest([Path(__file__), _WORDS])


def _last_word(symbols: str) -> str | None:
    """The answer that stands once denials and afterthoughts are taken into account."""
    symbols = _HEDGED.sub(_as_neither, _REJECTED.sub(_as_rejected, symbols))
    first, *afterthoughts = _RETRACTION.split(symbols)
    answer = _answer_in(first)
    for afterthought in afterthoughts:
        doubts = "w" in afterthought or "n" in afterthought
        answer = _answer_in(afterthought) or (None if doubts else answer)
    return answer


def _answer_in(symbols: str) -> str | None:
    """The last answer stated; else one that stands alone; else the only one implied."""
    if stated := _STATED.findall(symbols):
        praised = {each[2].upper() for each in stated if each[2]}
        return "X" if stated[-1][2] and len(praised) > 1 else "".join(stated[-1])
    if last := _LAST_LINE.search(symbols):
        return last[1]
    opening = _OPENING.match(symbols)
    if opening and set(_HEADING.findall(symbols)) <= {opening[1].upper()}:
        return opening[1]
    for pattern in _IMPLIED:
        if implied := {found.upper() for found in pattern.findall(symbols)}:
            return implied.pop() if len(implied) == 1 else "X"
    mentions = set(re.findall("[ABX]" if len(symbols) > _FEW_WORDS else "[ABXab]", symbols))
    if len(mentions) == 1 and re.search(f"{(only := mentions.pop())}{_ENDED}", symbols):
        return str(only)
    return None


def _as_one(found: re.Match[str]) -> str:
    """A letter beside an option's words is one answer, and none if the two disagree."""
    letter, words = found[1] or found[5], found[2] or found[4]
    if letter == words.upper():
        return letter
    return found[0] if found[1] and found[3] is None else "X"


def _as_rejected(found: re.Match[str]) -> str:
    return "k" if found[0].startswith("n") else "x"


def _as_neither(found: re.Match[str]) -> str:
    return found[0] if found[1].upper() == found[2].upper() else "X"


def _symbols(reply: str, options: tuple[str, str], lang: str) -> Iterator[str]:
    tokens = _tokens(_MARKUP.sub(" ", _BOXED.sub(" answer: ", reply)))
    lowered = tuple(token.casefold() for token in tokens)
    phrases = _vocabulary(lang) | _spellings(options, lang)
    lengths = sorted({len(phrase) for phrase in phrases}, reverse=True)

    def phrase_at(place: int) -> tuple[str, int]:
        found = (lowered[place : place + length] for length in lengths)
        return next(((phrases[each], len(each)) for each in found if each in phrases), ("", 1))

    place, previous = 0, "\n"
    while place < len(tokens):
        (symbol, length), token = phrase_at(place), tokens[place]
        before, after = (
            tokens[at] if 0 <= at < len(tokens) else "" for at in (place - 1, place + 1)
        )
        if length == 1 and token.casefold() in _LETTERS:
            goes_on = _is_spaced_word(after) or after in ("'", "-")
            if token.islower():
                is_letter = not goes_on and (previous in "\n:=>vf" or before == "(")
            elif token in _ALSO_WORDS and _is_spaced_word(after) and not before.isalnum():
                is_letter = phrase_at(place + 1)[0] in ("v", "o", "k", "+", "w")
            else:
                is_letter = after != "'" or before == "'"
            if is_letter:
                # "B)" is a label, like "B.".
                is_label = after == ")" and "(" not in tokens[max(place - 2, 0) : place]
                symbol = _LETTERS[token.casefold()] + "." * is_label
            elif token.islower() and token == "a":
                symbol = "f"
        if symbol := symbol or ("x" if token.isalnum() else _SYMBOL_OF_MARK.get(token, "")):
            yield symbol
            previous = symbol[-1]
        place += length


def _is_spaced_word(token: str) -> bool:
    return token.isalnum() and not is_unspaced(token)


def _tokens(text: str) -> list[str]:
    """Words and marks, in their own case. In a script without spaces, a character is a word."""
    text = unicodedata.normalize("NFKC", text).replace("’", "'")
    if is_unspaced(text):
        text = "".join(f" {each} " if is_unspaced(each) else each for each in text)
    return re.findall(r"[^\W_]+|\S|\n", text)


def _phrase(text: str) -> Phrase:
    return tuple(token.casefold() for token in _tokens(text))


def _spellings(options: Sequence[str], lang: str) -> dict[Phrase, str]:
    """Each option as listed, and without its article, unless that makes them the same."""
    articles = [*_phrases(lang, "article"), *_phrases("en", "article")]
    one, two = (
        {whole, *(whole[len(a) :] for a in articles if whole[: len(a)] == a)} - {()}
        for whole in map(_phrase, options)
    )
    return dict.fromkeys(one - two, "a") | dict.fromkeys(two - one, "b")


@cache
def _vocabulary(lang: str) -> dict[Phrase, str]:
    """The words of English and of `lang`, and every language's word for an answer."""
    vocabulary = {phrase: "=" for other in _word_lists() for phrase in _phrases(other, "answer")}
    for own in ("en", lang):
        for kind, symbol in _SYMBOLS.items():
            vocabulary |= dict.fromkeys(_phrases(own, kind), symbol)
    return vocabulary


@cache
def _phrases(lang: str, kind: str) -> list[Phrase]:
    listed = _word_lists().get(re.split("[-_]", lang)[0], {}).get(kind)
    return [_phrase(each) for each in listed.split(",")] if listed else []


@cache
def _word_lists() -> dict[str, dict[str, str]]:
    return tomllib.loads(_WORDS.read_text("utf-8"))
