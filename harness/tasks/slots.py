"""The mark in a user's sentence that shows where the pronoun is."""

import re
from typing import NamedTuple

from harness.errors import HarnessError
from harness.schema import BLANK

_MARK = re.compile(r"[\[［](?P<inside>[^\[\]［］]*)[\]］]|[_＿]+")
_INSIDE_WORD = re.compile(r"(?<=[A-Za-z0-9])_+[A-Za-z0-9]")
_NAMED_BLANK = re.compile(r"|mask(ed)?|blank|gap|slot|pron(oun)?|placeholder", re.IGNORECASE)
_OMISSION = re.compile(r"[\s.…⋯・?？*–—-]*")
_EDITORS_NOTE = re.compile(
    r"sic[.!]?|[\d\s,–-]*\d|citation needed|emphasis \w+|laugh(s|ter)|inaudible", re.IGNORECASE
)


class Slot(NamedTuple):
    """Characters `[start, end)` of the marked sentence, and what stands there once unmarked."""

    start: int
    end: int
    pronoun: str


def has_slot(text: str) -> bool:
    return bool(_MARK.search(text))


def find_slot(sentence: str) -> Slot:
    clear: list[Slot] = []
    # "[...]" and the underscore in my_file are slots only if nothing else is.
    omissions: list[Slot] = []
    in_words: list[Slot] = []
    for mark in _MARK.finditer(sentence):
        inside, blank = mark["inside"], Slot(*mark.span(), BLANK)
        if inside is None:
            (in_words if _INSIDE_WORD.match(sentence, mark.start()) else clear).append(blank)
        elif _OMISSION.fullmatch(inside):
            omissions.append(blank)
        elif _NAMED_BLANK.fullmatch(word := inside.strip().strip("_＿")):
            clear.append(blank)
        elif not _EDITORS_NOTE.fullmatch(word):
            clear.append(blank._replace(pronoun=word))
    slots = clear or omissions or in_words
    if not slots:
        raise HarnessError(
            "The sentence has no slot. Put brackets around the pronoun, as in [she], "
            "or write _ in its place."
        )
    if len(slots) > 1:
        raise HarnessError(f"The sentence has {len(slots)} slots. Keep one _ or one [pronoun].")
    return slots[0]
