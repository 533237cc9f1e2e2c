"""From a table's rows to items, with every bad row accounted for."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from harness.content.hashing import digest
from harness.errors import HarnessError
from harness.normalising import letters
from harness.schema import Item
from harness.tasks.records import COLUMNS, DEFAULT_LANG, VARIANT_COLUMNS, item_from_record
from harness.tasks.rows import Row
from harness.tasks.twins import link_relatives, mark_pairs
from harness.tasks.xwino import parse_row, with_xwino_annotations

_LOG = logging.getLogger(__name__)
_FAULTS_SHOWN = 5
_ALL_OR_NONE = ("answer", "lang")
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


def read_items(rows: Sequence[Row], lang: str = DEFAULT_LANG, id_prefix: str = "") -> Reading:
    """Rows without an id are numbered from 1, so that titles and empty rows change nothing."""
    in_use = [column for column in _ALL_OR_NONE if any(row.cells.get(column) for row in rows)]
    items, faults = [], []
    places: dict[str, str] = {}
    for number, row in enumerate(rows, 1):
        try:
            item = _item(row, f"{id_prefix}{number}", lang, in_use)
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
    elif "answer" not in in_use and not faults:
        _note_unused_columns(rows[0])
    return Reading(mark_pairs(link_relatives(items)), list(places.values()), faults)


def too_small_to_train(items: Sequence[Item]) -> bool:
    return sum(item.answer is not None for item in items) < ENOUGH_TO_TRAIN


def _item(row: Row, default_id: str, lang: str, in_use: Sequence[str]) -> Item:
    if row.fault:
        raise HarnessError(row.fault)
    if row.xwino:
        return _xwino_item(row.xwino, default_id)
    item = item_from_record(row.cells, default_id, lang)
    for column in in_use:
        if not row.cells.get(column):
            raise HarnessError(f"The {column} is empty, though other rows have one. Fill it in.")
    return item


def _xwino_item(cells: Sequence[str], id: str) -> Item:
    try:
        problem, answer = parse_row(cells)
    except (ValueError, TypeError, LookupError, RecursionError) as error:
        raise HarnessError(f"The row is not in XWINO's seven-column form: {error}.") from error
    english = problem.text if cells[2].strip() in ("?", "") else cells[2]
    return Item(id, problem, answer, group="", family=digest(letters(english), length=12))


def _note_unused_columns(row: Row) -> None:
    if unused := [name for name in row.cells if name not in ("", *COLUMNS, *VARIANT_COLUMNS)]:
        _LOG.warning(
            "The rows have no answers. If one of these columns holds them, name it answer: %s.",
            ", ".join(unused),
        )
