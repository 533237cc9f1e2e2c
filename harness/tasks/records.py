"""One item in the form that users write: a marked sentence, two options and an answer."""

import re
import unicodedata
from collections.abc import Mapping
from typing import Any, cast, get_args

from harness.errors import HarnessError, unknown
from harness.normalising import folded
from harness.schema import (
    BLANK,
    ORIGINAL,
    Candidate,
    Choice,
    Item,
    Problem,
    Span,
    Switching,
    language_code,
)
from harness.variants import locate

REQUIRED = ("sentence", "option1", "option2")
COLUMNS = (*REQUIRED, "answer", "lang", "id", "group", "family", "tags", "switching")
VARIANT_COLUMNS = ("item", "variant")
DEFAULT_LANG = "en"
MAX_CHARACTERS = 50_000

_SLOT = re.compile(r"[\[［]\s*(?P<pronoun>[^\[\]［］\s][^\[\]［］]*)[\]］]|[_＿]+")
_INSIDE_WORD = re.compile(r"(?<=[A-Za-z0-9])_+[A-Za-z0-9]")
_LANGUAGE_CODE = re.compile(r"[a-z]{2,3}([-_][a-z0-9]{1,8})*")
_NOT_TEXT = re.compile("[\0-\x08\x0e-\x1f\x7f\ud800-\udfff\ufffd]")
_PLAIN_SPACES = str.maketrans("\u00a0\u202f", "  ")
_NUMBERED: Mapping[str, Choice] = {"1": 1, "2": 2}


def problem_from_text(
    sentence: str, option1: str, option2: str, lang: str = DEFAULT_LANG
) -> Problem:
    """The problem in a sentence whose slot is marked as `_` or as `[she]`."""
    sentence, option1, option2 = map(_checked, REQUIRED, (sentence, option1, option2))
    if option1.casefold() == option2.casefold():
        raise HarnessError(f"Both options are {option1!r}. Give two different candidates.")
    code = language_code(lang)
    if not _LANGUAGE_CODE.fullmatch(code):
        raise HarnessError(f"{lang!r} is not a language code. Write one such as en, de or yue.")
    mark = _find_slot(sentence)
    pronoun = (mark["pronoun"] or "").strip().strip("_＿")
    pronoun = BLANK if pronoun.upper() in ("", "MASK") else pronoun
    text = sentence[: mark.start()] + pronoun + sentence[mark.end() :]
    return _problem(text, Span(mark.start(), mark.start() + len(pronoun)), option1, option2, code)


def published_item(row: Mapping[str, Any], id: str, group: str = "", lang: str = "en") -> Item:
    """A row of a pinned data set in WinoGrande's form, with its text exactly as published."""
    blank = row["sentence"].index(BLANK)
    slot = Span(blank, blank + 1)
    problem = _problem(row["sentence"], slot, row["option1"], row["option2"], lang)
    return Item(id, problem, _NUMBERED[row["answer"]], group, family="")


def item_from_record(record: Mapping[str, str], default_id: str, default_lang: str) -> Item:
    """The item in a row of cells. Its group and family are empty unless the row gives them."""
    sentence, option1, option2 = (record.get(column, "") for column in REQUIRED)
    problem = problem_from_text(sentence, option1, option2, record.get("lang") or default_lang)
    switching = record.get("switching", "").lower() or "names"
    if switching not in get_args(Switching):
        raise unknown("switching", switching, get_args(Switching))
    id, group, family = (record.get(column, "") for column in ("id", "group", "family"))
    source, variant = (record.get(column) for column in VARIANT_COLUMNS)
    if source and variant:
        # Written by `harness variants`: each variant is an item, in the family of its source.
        family = family or group or source
        suffix = "" if variant == ORIGINAL else f"/{variant}"
        id, group = id if id not in ("", source) else source + suffix, group and group + suffix
    return Item(
        id or default_id,
        problem,
        _answer(record.get("answer", ""), problem),
        group,
        family,
        tags=tuple(record.get("tags", "").split()),
        switching=cast(Switching, switching),
        declared=tuple(f"{k}:{v}" for k, v in (("group", group), ("family", family)) if v),
    )


def item_record(item: Item) -> dict[str, str | int | None]:
    """The item as a row of a user's file."""
    one, two = item.problem.candidates
    return {
        "id": item.id,
        "lang": item.problem.lang,
        "sentence": item.problem.marked_text,
        "option1": one.text,
        "option2": two.text,
        "answer": item.answer,
        "group": item.group,
        "family": item.family,
        "tags": " ".join(item.tags),
        "switching": item.switching,
    }


def has_slot(text: str) -> bool:
    return bool(_SLOT.search(text))


def _problem(text: str, slot: Span, option1: str, option2: str, lang: str) -> Problem:
    one, two = locate(text, (option1, option2), lang, slot)
    return Problem(lang, text, slot, (Candidate(option1, one), Candidate(option2, two)))


def _checked(column: str, text: str) -> str:
    if len(text) > MAX_CHARACTERS:
        raise HarnessError(f"The {column} has over {MAX_CHARACTERS:,} characters. Shorten it.")
    if damage := _NOT_TEXT.search(text):
        raise HarnessError(f"The {column} holds U+{ord(damage[0]):04X}, a sign of damaged text.")
    if not text.strip():
        raise HarnessError(f"The {column} is empty. Fill it in, or remove the row.")
    return unicodedata.normalize("NFC", text.strip().translate(_PLAIN_SPACES))


def _find_slot(sentence: str) -> re.Match[str]:
    marks = list(_SLOT.finditer(sentence))
    # The underscore in my_file is a slot only if nothing else is.
    marks = [mark for mark in marks if not _INSIDE_WORD.match(sentence, mark.start())] or marks
    if not marks:
        raise HarnessError(
            "The sentence has no slot. Put brackets around the pronoun, as in [she], "
            "or write _ in its place."
        )
    if len(marks) > 1:
        raise HarnessError(f"The sentence has {len(marks)} slots. Keep one _ or one [pronoun].")
    return marks[0]


def _answer(cell: str, problem: Problem) -> Choice | None:
    if not cell:
        return None
    written = folded(cell)
    number = re.fullmatch(r"0*([12])([.,]0*)?(e\+?0+)?", written)
    meanings = {_NUMBERED[number[1]]} if number else set()
    for choice, candidate in zip(_NUMBERED.values(), problem.candidates, strict=True):
        if written == folded(candidate.text):
            meanings.add(choice)
    if len(meanings) > 1:
        raise HarnessError(
            f"The answer {cell!r} is one option's number and the other's text. Swap the options."
        )
    if not meanings:
        raise HarnessError(f"The answer is {cell[:60]!r}. Write 1, 2 or the text of an option.")
    return meanings.pop()
