"""A row of named cells, whatever kind of table it came from."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import islice
from typing import NamedTuple

from harness.errors import HarnessError
from harness.tasks.headers import COLUMNS, OPTIONS, REQUIRED, Header
from harness.tasks.slots import has_slot

MAX_ROWS = 500_000
HEADER_WITHIN = 100


class Row(NamedTuple):
    """Named cells, the seven cells of XWINO's form, or why the row cannot be read."""

    place: str
    cells: Mapping[str, str] = {}
    xwino: Sequence[str] = ()
    fault: str | None = None
    unused: Sequence[object] = ()
    """The names of the row's other columns."""
    listed_options: bool = False
    """Whether the options came as one list, in which case an answer may be an index."""


def check_count(count: int, source: object) -> None:
    if count > MAX_ROWS:
        raise HarnessError(f"{source} has more than {MAX_ROWS:,} rows. Split it.")


def within_limit(rows: Iterable[Row], source: object) -> list[Row]:
    taken = list(islice(rows, MAX_ROWS + 1))
    check_count(len(taken), source)
    if not taken:
        raise HarnessError(f"{source} holds no items. Add a row for each sentence.")
    return taken


def record_rows(
    source: object, records: Iterable[tuple[str, object]], columns: Header
) -> Iterator[Row]:
    """Rows for JSON objects or the rows of a typed table. A `Row` among them is passed on."""
    keys: dict[object, None] = {}
    for place, record in records:
        if isinstance(record, dict):
            keys.update(dict.fromkeys(record))
            yield _record_row(place, record, columns)
        elif isinstance(record, Row):
            yield record
        else:
            yield Row(place, fault="This is not an object with sentence, option1 and option2.")
    if keys:
        columns.require(source, keys)


def _record_row(place: str, record: Mapping[object, object], columns: Header) -> Row:
    values: dict[str, object] = {}
    unused = []
    for key, value in record.items():
        column = columns.ours(key)
        if column is None:
            unused.append(key)
        elif column in values:
            return Row(place, fault=f"There are two values for {column}. Keep one.")
        elif column in COLUMNS or not isinstance(value, list | dict):
            values[column] = value
    options = values.pop(OPTIONS, None)
    is_listed = options is not None and values.keys().isdisjoint(REQUIRED[1:])
    if is_listed:
        if not isinstance(options, list) or len(options) != 2:
            return Row(place, fault="The options are not a list of two. Give two candidates.")
        values.update(zip(REQUIRED[1:], options, strict=True))
    if isinstance(tags := values.get("tags"), list):
        values["tags"] = " ".join(map(cell_text, tags))
    for column, value in values.items():
        if isinstance(value, list | dict | bytes):
            return Row(place, fault=f"The {column} is a {type(value).__name__}. Write it as text.")
    cells = {column: cell_text(value) for column, value in values.items()}
    return Row(place, cells, unused=unused, listed_options=is_listed)


def cell_text(value: object) -> str:
    if value is None or value != value:
        return ""
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    return str(value).strip().strip("\u200b\ufeff").strip()


def no_header(source: object, top: Iterable[Sequence[object]], columns: Header) -> HarnessError:
    """The error for a table without a header. It shows the row of `top` that is most like one."""
    rows = ([text for text in map(cell_text, row) if text] for row in top)
    likeliest = min(rows, key=lambda row: (len(columns.missing(row)), -len(row)), default=[])
    return columns.not_found(f"{source} has no header with the columns", likeliest)


def grid_rows(grid: Iterable[tuple[str, Sequence[object]]], columns: Header) -> Iterator[Row]:
    """The rows below a header. Titles above it, empty rows and further headers are not items."""
    read: dict[int, str] = {}
    unused: list[str] = []
    width = sentence_at = 0
    for place, values in grid:
        cells = list(map(cell_text, values))
        if not any(cells):
            continue
        sentence = cells[sentence_at] if sentence_at < len(cells) else ""
        if not (read and " " in sentence and has_slot(sentence)) and not columns.missing(cells):
            names = list(map(columns.ours, cells))
            if repeated := [column for column in COLUMNS if names.count(column) > 1]:
                raise HarnessError(f"{place}: Two columns are named {repeated[0]}. Rename one.")
            read = {n: name for n, name in enumerate(names) if name}
            unused = [cell for cell, name in zip(cells, names, strict=True) if cell and not name]
            width, sentence_at = len(cells), names.index("sentence") if "sentence" in names else 0
        elif not read:
            if sum(map(bool, cells)) >= len(REQUIRED) and any(map(has_slot, cells)):
                yield Row(place, fault="This item is above the header. Move the header to the top.")
        elif any(cells[width:]):
            fault = "The row has more cells than the header. Quote cells that hold the separator."
            yield Row(place, fault=fault)
        else:
            named = {name: cells[n] for n, name in read.items() if n < len(cells)}
            yield Row(place, named, unused=unused)
