"""One item in the form that users write: a marked sentence, two options and an answer."""

import re
import unicodedata
from collections.abc import Mapping
from functools import lru_cache
from typing import Any, cast, get_args

from harness.errors import HarnessError, unknown
from harness.frozen import builder
from harness.normalising import folded
from harness.schema import BLANK, Candidate, Choice, Item, Problem, Span, Switching, language_code
from harness.tasks.headers import FROM_ZERO, MENTIONS, REQUIRED, STARTS
from harness.tasks.identifying import Sentence, identify
from harness.tasks.language_files import Paths, check_used, problem_with, read_language_files
from harness.tasks.slots import Slot, find_slot
from harness.variants import locate
from harness.variants.words import fold

MAX_CHARACTERS = 50_000

_LANGUAGE_CODE = re.compile(r"(?!all$)[a-z]{2,3}([-_][a-z0-9]{1,8})*")
_NOT_TEXT = re.compile("[\0-\x08\x0e-\x1f\x7f-\x84\x86-\x9f\ud800-\udfff\ufffd]")
_NOT_IN_A_NAME = re.compile("[\0-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff\ufffd]")
_NUMBER = re.compile(r"0*([012])(?:[.,]0*)?(?:e\+?0+)?")
_LABEL = re.compile(r"\(?(?:option[ _]?)?([ab12])[.)]?")
_NAMES = ("id", "group", "family")
_SWITCHINGS = get_args(Switching)
_NUMBERED: Mapping[str, Choice] = {"1": 1, "2": 2}
_LABELLED: Mapping[str, Choice] = {**_NUMBERED, "a": 1, "b": 2}
_INDEXED: Mapping[str, Choice] = {"0": 1, "1": 2}

_new_item, _new_problem = builder(Item), builder(Problem)


def problem_from_text(
    sentence: str, option1: str, option2: str, lang: str | None = None, language_file: Paths = None
) -> Problem:
    """The problem in a sentence whose slot is marked as `_` or as `[she]`.

    Without `lang`, the language is that of a single `language_file`. Failing that it is identified,
    and a sentence that leaves it unclear is refused.
    """
    record = dict(zip(REQUIRED, (sentence, option1, option2), strict=True))
    files = read_language_files(language_file)
    if lang is None and len(files) == 1:
        [lang] = files
    if lang is None:
        lang = identify([sentence_of(record)], "Give it with --lang, or as lang in Python.").lang
    problem = _read_problem(record, lang)
    check_used(files, [problem.lang])
    return problem_with(problem, files)


def sentence_of(record: Mapping[str, str]) -> Sentence:
    """What tells a row's language."""
    sentence, *options = (_checked(column, record.get(column, "")) for column in REQUIRED)
    slot = find_slot(sentence)
    return Sentence(record["sentence"], _unmarked(sentence, slot), slot.pronoun, tuple(options))


def published_item(row: Mapping[str, Any], id: str, group: str = "", lang: str = "en") -> Item:
    """A row of a pinned data set in WinoGrande's form, with its text exactly as published."""
    text, option1, option2 = map(row.__getitem__, REQUIRED)
    slot = Span(blank := text.index(BLANK), blank + 1)
    one, two = locate(text, (option1, option2), lang, slot)
    problem = _new_problem(lang, text, slot, (Candidate(option1, one), Candidate(option2, two)))
    return _new_item(id, problem, _NUMBERED[row["answer"]], group, "")


def item_from_record(
    record: Mapping[str, str], default_id: str, default_lang: str, from_zero: bool = False
) -> Item:
    """The item in a row of cells. Its group and family are empty unless the row gives them."""
    problem = _read_problem(record, record.get("lang") or default_lang)
    switching = record.get("switching", "").lower() or "names"
    if switching not in _SWITCHINGS:
        raise unknown("switching", switching[:60], _SWITCHINGS)
    id, group, family = (_name(c, record[c]) if c in record else "" for c in _NAMES)
    index, answer = record.get(FROM_ZERO), record.get("answer", "")
    if index and answer:
        raise HarnessError(f"The row has both answer and {FROM_ZERO}. Keep one.")
    return Item(
        id or default_id,
        problem,
        chosen_option(index or answer, problem, from_zero or bool(index)),
        group,
        family,
        tags=tuple(_name("tag", tag) for tag in record.get("tags", "").split()),
        switching=cast(Switching, switching),
    )


def item_record(item: Item) -> dict[str, str | int | None]:
    """The item as a row of a user's file. A mention is given only if it would not be found."""
    problem = item.problem
    one, two = problem.candidates
    sentence = problem.marked_text
    record: dict[str, str | int | None] = {
        "id": item.id,
        "lang": problem.lang,
        "sentence": sentence,
        "option1": one.text,
        "option2": two.text,
        "answer": item.answer,
        "group": item.group,
        "family": item.family,
        "tags": " ".join(item.tags),
        "switching": item.switching,
    }
    found = locate(problem.text, (one.text, two.text), problem.lang, problem.slot)
    for mention, start, span, usual in zip(
        MENTIONS, STARTS, (one.span, two.span), found, strict=True
    ):
        record[mention] = record[start] = None
        if span and span != usual:
            brackets = (problem.pronoun != BLANK) * sum(span.start >= end for end in problem.slot)
            trimmed = len(sentence) - len(sentence.lstrip())
            record[mention], record[start] = span.of(problem.text), span.start + brackets - trimmed
    return record


@lru_cache(maxsize=1000)
def answer_number(cell: str) -> str | None:
    """The 0, 1 or 2 in an answer, however a spreadsheet has spelled it."""
    number = _NUMBER.fullmatch(folded(cell))
    return number[1] if number else None


@lru_cache(maxsize=1000)
def check_language(lang: str) -> str:
    code = language_code(lang)
    if not _LANGUAGE_CODE.fullmatch(code):
        raise HarnessError(
            f"{lang[:60]!r} is not a language code. Write one such as en, de or yue."
        )
    return code


def check_text(column: str, text: str, forbidden: re.Pattern[str] = _NOT_TEXT) -> None:
    if len(text) > MAX_CHARACTERS:
        raise HarnessError(f"The {column} has over {MAX_CHARACTERS:,} characters. Shorten it.")
    if damage := forbidden.search(text):
        raise HarnessError(
            f"The {column} holds U+{ord(damage[0]):04X}, a control code or a sign of damaged text. "
            "Remove it."
        )


def _read_problem(record: Mapping[str, str], lang: str) -> Problem:
    sentence, option1, option2 = (_checked(column, record.get(column, "")) for column in REQUIRED)
    if option1.casefold() == option2.casefold():
        raise HarnessError(f"Both options are {option1!r}. Give two different candidates.")
    code, mark = check_language(lang), find_slot(sentence)
    text, slot = _unmarked(sentence, mark), Span(mark.start, mark.start + len(mark.pronoun))
    wording1, wording2 = (
        _checked(column, record[column]) if record.get(column) else option
        for column, option in zip(MENTIONS, (option1, option2), strict=True)
    )
    spans = list(locate(text, (wording1, wording2), code, slot))
    for n, wording in enumerate((wording1, wording2)):
        if record.get(STARTS[n]):
            spans[n] = _span_at(record, n, wording, text, mark)
        elif record.get(MENTIONS[n]) and spans[n] is None:
            raise HarnessError(
                f"The sentence does not have the {MENTIONS[n]} {wording[:60]!r}. Copy it exactly."
            )
    return Problem(code, text, slot, (Candidate(option1, spans[0]), Candidate(option2, spans[1])))


def _span_at(record: Mapping[str, str], n: int, wording: str, text: str, mark: Slot) -> Span:
    """The mention at an offset that counts the characters of the sentence as it was written."""
    cell = record[STARTS[n]]
    if not (number := re.fullmatch(r"([0-9]{1,9})(?:[.,]0)?", cell)):
        raise HarnessError(f"The {STARTS[n]} is {cell[:60]!r}. Write a count of characters.")
    start = len(_normalised(record["sentence"][: int(number[1])]))
    if start >= mark.end:
        start -= mark.end - mark.start - len(mark.pronoun)
    elif start > mark.start:
        start -= 1
    span = Span(start, start + len(wording))
    if fold(span.of(text)) != fold(wording):
        raise HarnessError(
            f"At {STARTS[n]} {cell} the sentence has {span.of(text)[:60]!r}, not {wording[:60]!r}. "
            f"Count from 0, with the brackets, and give other wording as {MENTIONS[n]}."
        )
    return span


def _unmarked(sentence: str, slot: Slot) -> str:
    return sentence[: slot.start] + slot.pronoun + sentence[slot.end :]


def _normalised(text: str) -> str:
    return unicodedata.normalize("NFC", text.replace("\u00a0", " ").replace("\u202f", " "))


def _checked(column: str, text: str) -> str:
    check_text(column, text)
    if not text.strip():
        raise HarnessError(f"The {column} is empty. Fill it in, or remove the row.")
    return _normalised(text.strip())


def _name(column: str, text: str) -> str:
    check_text(column, text, _NOT_IN_A_NAME)
    return _normalised(text)


def chosen_option(cell: str, problem: Problem, from_zero: bool = False) -> Choice | None:
    if not cell:
        return None
    written = folded(cell)
    meanings: set[Choice | None] = set()
    if number := answer_number(cell):
        meanings.add((_INDEXED if from_zero else _NUMBERED).get(number))
    for choice, candidate in zip(_NUMBERED.values(), problem.candidates, strict=True):
        if written == folded(candidate.text):
            meanings.add(choice)
    if not number and (label := _LABEL.fullmatch(written)):
        meanings.add(_LABELLED[label[1]])
    meanings.discard(None)
    if len(meanings) > 1:
        raise HarnessError(
            f"The answer {cell!r} is one option's number and the other's text. Swap the options."
        )
    if meanings:
        return meanings.pop()
    numbers = "0, 1" if from_zero else "1, 2"
    hint = f" If answers count from 0, name their column {FROM_ZERO}." * (number == "0")
    raise HarnessError(
        f"The answer is {cell[:60]!r}. Write {numbers}, A, B or the text of an option.{hint}"
    )
