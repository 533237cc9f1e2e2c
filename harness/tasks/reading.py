"""From a table's rows to items, with every bad row accounted for."""

import logging
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import NamedTuple

from harness.content.hashing import digest
from harness.errors import HarnessError
from harness.normalising import letters
from harness.schema import CONTROLS, ORIGINAL, RENAMES, SWITCH, Item, Task
from harness.tasks.headers import FROM_ZERO, listed
from harness.tasks.identifying import ENGLISH, Identified, identify, sample
from harness.tasks.records import (
    answer_number,
    check_language,
    check_text,
    item_from_record,
    sentence_of,
)
from harness.tasks.rows import Row
from harness.tasks.twins import link_relatives, links_translations
from harness.tasks.xwino import parse_row, with_xwino_annotations

_LOG = logging.getLogger(__name__)
_FAULTS_SHOWN = 5
_ALL_OR_NONE = ("answer", FROM_ZERO, "lang")
_VARIANTS = {SWITCH, *RENAMES, *CONTROLS}
_GIVE_LANGUAGE = "Add a lang column, or for one language set languages in a task.toml."
ENOUGH_TO_TRAIN = 2000


class Fault(NamedTuple):
    place: str
    message: str

    def __str__(self) -> str:
        return f"{self.place}: {self.message}"


class BadRows(HarnessError):
    """Some rows are not items. `reading` has the others, for a report that goes on past them."""

    def __init__(self, reading: "Reading") -> None:
        lines = list(map(str, reading.faults[:_FAULTS_SHOWN]))
        if (more := len(reading.faults) - _FAULTS_SHOWN) > 0:
            lines.append(f"...and {more:,} more. `harness validate` lists them all.")
        super().__init__("\n".join(lines))
        self.reading = reading


@dataclass(frozen=True)
class Reading:
    items: Sequence[Item]
    places: Sequence[str]
    """Where each item was read."""
    faults: Sequence[Fault] = ()

    def complete(self) -> Sequence[Item]:
        if self.faults:
            raise BadRows(self)
        return self.items


def read_items(rows: Sequence[Row], lang: str | None = None, id_prefix: str = "") -> Reading:
    """Rows without an id are numbered from 1, so that titles and empty rows change nothing.

    `lang` is for rows that give none. Without it, their language is identified.
    """
    rows = _without_variants(rows)
    in_use = [column for column in _ALL_OR_NONE if any(row.cells.get(column) for row in rows)]
    found = Identified(lang or ENGLISH, {}) if lang or "lang" in in_use else _language(rows)
    from_zero = _counts_from_zero(rows)
    items, faults = [], []
    places: dict[str, str] = {}
    for number, row in enumerate(rows, 1):
        try:
            item = _item(row, f"{id_prefix}{number}", found, in_use, from_zero)
            if item.id in places:
                raise HarnessError(
                    f"The id {item.id!r} is also that of {places[item.id]}. Give each row its own."
                )
        except HarnessError as error:
            faults.append(Fault(row.place, str(error)))
        else:
            items.append(item)
            places[item.id] = row.place
    if all(row.xwino for row in rows):
        items = with_xwino_annotations(items)
    elif not faults and not items[0].answer and rows[0].unused:
        _LOG.warning(
            "The rows have no answers. If one of these columns holds them, name it answer: %s.",
            listed(rows[0].unused),
        )
    return Reading(link_relatives(items), list(places.values()), faults)


def users_task(task: Task) -> Task:
    """The task, with what its items show of how it can be trained on."""
    labelled = sum(item.answer is not None for item in task.items)
    return replace(
        task,
        too_small_to_train=task.load_training is None and labelled < ENOUGH_TO_TRAIN,
        links_translations=links_translations(task.items),
    )


def _without_variants(rows: Sequence[Row]) -> Sequence[Row]:
    """`harness variants` writes an item's variants under its id. A run makes them again."""

    def variant(row: Row) -> str | None:
        id = row.cells.get("id")
        return row.cells.get("variant") if id and id == row.cells.get("item") else None

    originals = {row.cells["id"] for row in rows if variant(row) == ORIGINAL}
    if not originals:
        return rows
    return [
        row for row in rows if variant(row) not in _VARIANTS or row.cells["id"] not in originals
    ]


def _language(rows: Sequence[Row]) -> Identified:
    sentences = []
    for row in sample(rows, lambda row: row.cells.get("sentence", "")):
        with suppress(HarnessError):  # The row's fault is reported when it is read.
            sentences.append(sentence_of(row.cells))
    try:
        return identify(sentences, _GIVE_LANGUAGE)
    except HarnessError as error:
        raise HarnessError(f"{rows[0].place} and below: {error}") from error


def _counts_from_zero(rows: Sequence[Row]) -> bool:
    """Only a list of options has a first at 0. Beside option1, a 1 could be either option."""
    if not all(row.listed_options for row in rows if not row.fault):
        return False
    numbers = {answer_number(row.cells.get("answer", "")) for row in rows if not row.fault}
    if numbers == {"1"}:
        raise HarnessError(
            f"{rows[0].place} and below: Every answer is 1, which in a list could be either "
            f"option. Write A or B, or if answers count from 0, name their column {FROM_ZERO}."
        )
    return "0" in numbers and "2" not in numbers


def _item(
    row: Row, default_id: str, found: Identified, in_use: Sequence[str], from_zero: bool
) -> Item:
    if row.fault:
        raise HarnessError(row.fault)
    if row.xwino:
        return _xwino_item(row.xwino, default_id)
    item = item_from_record(row.cells, default_id, found.lang, from_zero)
    for column in in_use:
        if not row.cells.get(column):
            raise HarnessError(f"The {column} is empty, though other rows have one. Fill it in.")
    if other := found.strays.get(row.cells["sentence"]):
        whole = "English" if found.lang == ENGLISH else found.lang
        raise HarnessError(
            f"The sentence seems to be in {other}, but the file counts as {whole}. {_GIVE_LANGUAGE}"
        )
    return item


def _xwino_item(cells: Sequence[str], id: str) -> Item:
    try:
        problem, answer = parse_row(cells)
    except (ValueError, TypeError, LookupError, RecursionError) as error:
        raise HarnessError(f"The row is not in XWINO's seven-column form: {error}.") from error
    check_language(problem.lang)
    for text in (problem.text, *(candidate.text for candidate in problem.candidates)):
        check_text("row", text)
    source = "" if cells[2].strip() in ("?", "") else cells[2]
    # A row that does not say what it translates belongs to no known family.
    english = source or (problem.text if problem.lang == ENGLISH else "")
    return Item(id, problem, answer, "", english and digest(letters(english), length=12))
