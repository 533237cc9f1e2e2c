"""A row of named cells, whatever kind of table it came from."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import islice
from typing import NamedTuple

from harness.errors import HarnessError
from harness.normalising import letters
from harness.tasks.records import COLUMNS, REQUIRED, VARIANT_COLUMNS, has_slot

MAX_ROWS = 500_000
HEADER_WITHIN = 100


class Row(NamedTuple):
    """Named cells, the seven cells of XWINO's form, or why the row cannot be read."""

    place: str
    cells: Mapping[str, str] = {}
    xwino: Sequence[str] = ()
    fault: str | None = None


def within_limit(rows: Iterable[Row], source: str) -> list[Row]:
    taken = list(islice(rows, MAX_ROWS + 1))
    if len(taken) > MAX_ROWS:
        raise HarnessError(f"{source} has more than {MAX_ROWS:,} rows. Split it.")
    if not taken:
        raise HarnessError(f"{source} holds no items. Add a row for each sentence.")
    return taken


def record_row(place: str, record: object) -> Row:
    """The row for one JSON object, or one row of a typed table."""
    if not isinstance(record, dict):
        return Row(place, fault="This is not an object with sentence, option1 and option2.")
    cells: dict[str, str] = {}
    for key, value in record.items():
        column = _column(key)
        if column == "tags" and isinstance(value, list):
            value = " ".join(map(_cell, value))
        if column not in (*COLUMNS, *VARIANT_COLUMNS):
            value = ""
        elif column in cells:
            return Row(place, fault=f"There are two values for {column}. Keep one.")
        elif isinstance(value, list | dict | bytes):
            return Row(place, fault=f"The {column} is a {type(value).__name__}. Write it as text.")
        cells[column] = _cell(value)
    return Row(place, cells)


def _column(name: object) -> str:
    column = letters(_cell(name))
    return "lang" if column == "language" else column


def _cell(value: object) -> str:
    if value is None or value != value:
        return ""
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    return str(value).strip().strip("\u200b\ufeff").strip()


def is_header(cells: Iterable[object]) -> bool:
    return set(map(_column, cells)).issuperset(REQUIRED)


def no_header(source: object) -> HarnessError:
    return HarnessError(
        f"{source} has no header with the columns sentence, option1 and option2. "
        "Add one above the items; answer, lang, id and group are optional."
    )


def grid_rows(source: object, grid: Iterable[tuple[str, Sequence[object]]]) -> Iterator[Row]:
    """The rows below a header. Titles above it, empty rows and further headers are not items."""
    columns: list[str] = []
    for place, values in grid:
        cells = list(map(_cell, values))
        if is_header(cells):
            columns = list(map(_column, cells))
            if repeated := [column for column in COLUMNS if columns.count(column) > 1]:
                raise HarnessError(f"{place}: Two columns are named {repeated[0]}. Rename one.")
        elif not columns:
            if sum(map(bool, cells)) >= len(REQUIRED) and any(map(has_slot, cells)):
                yield Row(place, fault="This item is above the header. Move the header to the top.")
        elif any(cells[len(columns) :]):
            fault = "The row has more cells than the header. Quote cells that hold the separator."
            yield Row(place, fault=fault)
        elif any(cells):
            yield Row(place, dict(zip(columns, cells, strict=False)))
    if not columns:
        raise no_header(source)
