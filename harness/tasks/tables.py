"""Rows of named cells, from the kinds of file that people keep tables in."""

import csv
import io
import json
import re
import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from harness.errors import HarnessError
from harness.tasks.records import COLUMNS, REQUIRED, VARIANT_COLUMNS

MAX_BYTES = 200_000_000
MAX_ROWS = 500_000
_HEADER_WITHIN = 100
_DELIMITERS = ",\t;|"
_XWINO_ROW = re.compile(r"(?:[^\t\n]*\t){4}\[[^\t\n]*\t\[[^\t\n]*\t\[\[")
_JSON_GAP = re.compile(r"[\s,]*")
_NO_HEADER = (
    "has no header with the columns sentence, option1 and option2. "
    "Add one above the items; answer, lang, id and group are optional."
)


class Row(NamedTuple):
    """Named cells, the seven cells of XWINO's form, or why the row cannot be read."""

    place: str
    cells: Mapping[str, str] = {}
    xwino: Sequence[str] = ()
    fault: str | None = None


def read_rows(path: Path) -> list[Row]:
    reader = READERS.get(path.suffix.lower())
    if reader is None:
        raise HarnessError(f"Cannot tell the format of {path}. Use one of: {', '.join(READERS)}.")
    try:
        if path.stat().st_size > MAX_BYTES:
            raise HarnessError(f"{path} is larger than {MAX_BYTES // 10**6} MB. Split it.")
        return within_limit(reader(path), str(path))
    except OSError as error:
        raise HarnessError(f"Cannot read {path}: {error.strerror or error}.") from error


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
    column = re.sub(r"[\W_]+", "", _cell(name).casefold())
    return "lang" if column == "language" else column


def _cell(value: object) -> str:
    if value is None or value != value:
        return ""
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    return str(value).strip().strip("\u200b\ufeff").strip()


def _is_header(cells: Iterable[object]) -> bool:
    return set(map(_column, cells)).issuperset(REQUIRED)


def _grid_rows(source: str, grid: Iterable[tuple[str, Sequence[object]]]) -> Iterator[Row]:
    """The rows below the header. Titles above it, empty rows and repeats of it are not items."""
    grid = iter(grid)
    header = next((cells for _, cells in islice(grid, _HEADER_WITHIN) if _is_header(cells)), None)
    if header is None:
        raise HarnessError(f"{source} {_NO_HEADER}")
    columns = list(map(_column, header))
    if repeated := [column for column in COLUMNS if columns.count(column) > 1]:
        raise HarnessError(f"{source} has two columns named {repeated[0]}. Rename one.")
    for place, values in grid:
        cells = list(map(_cell, values))
        if any(cells[len(columns) :]):
            fault = "The row has more cells than the header. Quote cells that hold the separator."
            yield Row(place, fault=fault)
        elif any(cells) and not _is_header(cells):
            yield Row(place, dict(zip(columns, cells, strict=False)))


def _text(path: Path) -> str:
    data = path.read_bytes()
    try:
        return io.TextIOWrapper(io.BytesIO(data), json.detect_encoding(data)).read()
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise HarnessError(
            f"{path}, line {line}: This is not UTF-8. Save the file as UTF-8 or as xlsx."
        ) from error


def _lines(path: Path, text: str) -> Iterator[tuple[str, str]]:
    lines = enumerate(io.StringIO(text), 1)
    return ((f"{path}, line {n}", line) for n, line in lines if line.strip())


def _delimited_rows(path: Path) -> Iterator[Row]:
    text = _text(path)
    top = [line for _, line in islice(_lines(path, text), _HEADER_WITHIN)]
    delimiter = next((d for line in top for d in _DELIMITERS if _is_header(line.split(d))), None)
    if delimiter:
        return _grid_rows(str(path), _split_records(path, text, delimiter))
    if any(map(_XWINO_ROW.match, top)):
        return (Row(place, xwino=line.strip().split("\t")) for place, line in _lines(path, text))
    raise HarnessError(f"{path} {_NO_HEADER}")


def _split_records(path: Path, text: str, delimiter: str) -> list[tuple[str, list[str]]]:
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True, strict=True)
    records, line = [], 1
    try:
        for cells in reader:
            if cells:
                records.append((f"{path}, line {line}", cells))
            line = reader.line_num + 1
    except csv.Error as error:
        if delimiter == "\t":
            # Spreadsheets quote the cells of a TSV, but scripts leave quotation marks as they are.
            return [(place, cells.split("\t")) for place, cells in _lines(path, text)]
        raise HarnessError(
            f"{path}, line {line}: A quoted cell does not end properly ({error}). "
            'Enclose the whole cell in " and double each " inside it.'
        ) from error
    return records


def _json_lines_rows(path: Path) -> Iterator[Row]:
    for place, line in _lines(path, _text(path)):
        try:
            yield record_row(place, json.loads(line.lstrip("\ufeff")))
        except (ValueError, RecursionError) as error:
            cause = getattr(error, "msg", error)
            yield Row(place, fault=f"This is not JSON ({cause}). Write one object on each line.")


def _json_rows(path: Path) -> Iterator[Row]:
    text = _text(path)
    try:
        document = json.loads(text)
    except (ValueError, RecursionError) as error:
        cause = getattr(error, "msg", error)
        if cause == "Extra data" and text.lstrip().startswith("{"):
            return _json_lines_rows(path)  # As `datasets` writes files named .json.
        line = getattr(error, "lineno", 1)
        raise HarnessError(f"{path}, line {line}: This is not JSON ({cause}).") from error
    if isinstance(document, list):
        lines = _entry_lines(text, len(document))
        places = (f"{path}, line {line} (entry {n})" for n, line in enumerate(lines, 1))
        return map(record_row, places, document)
    if isinstance(document, dict):
        if _is_header(document):
            return iter([record_row(f"{path}, line 1", document)])
        lists = [v for v in document.values() if isinstance(v, list) and v and type(v[0]) is dict]
        if len(lists) == 1:
            return (record_row(f"{path}, entry {n}", row) for n, row in enumerate(lists[0], 1))
    raise HarnessError(f"{path} must hold one list of objects with sentence, option1 and option2.")


def _entry_lines(text: str, count: int) -> Iterator[int]:
    """The line on which each entry of a valid JSON list starts."""
    decoder, line, start, end = json.JSONDecoder(), 1, 0, text.index("[") + 1
    for _ in range(count):
        previous, start = start, (gap.end() if (gap := _JSON_GAP.match(text, end)) else end)
        line += text.count("\n", previous, start)
        yield line
        end = decoder.raw_decode(text, start)[1]


def _xlsx_rows(path: Path) -> Iterator[Row]:
    from openpyxl import load_workbook

    sheets = {}
    with path.open("rb") as file, warnings.catch_warnings(action="ignore"):
        try:
            for sheet in load_workbook(file, read_only=True, data_only=True).worksheets:
                sheet.reset_dimensions()  # Some writers state a size that would cut rows off.
                if any(map(_is_header, islice(sheet.values, _HEADER_WITHIN))):
                    filled = (row for row in enumerate(sheet.values, 1) if any(map(_cell, row[1])))
                    sheets[sheet.title] = list(islice(filled, MAX_ROWS + _HEADER_WITHIN + 1))
        except Exception as error:  # openpyxl passes on whatever its zip and XML readers raise.
            raise HarnessError(f"{path} is not a readable xlsx workbook ({error}).") from error
    if len(sheets) > 1:
        raise HarnessError(
            f"{path} has items on several sheets ({', '.join(sheets)}). Keep them on one."
        )
    grid = ((f"{path}, row {n}", cells) for rows in sheets.values() for n, cells in rows)
    return _grid_rows(str(path), grid)


def _parquet_rows(path: Path) -> Iterator[Row]:
    from pyarrow import ArrowException, parquet

    try:
        with path.open("rb") as file:
            table = parquet.ParquetFile(file)
            if not _is_header(table.schema_arrow.names):
                raise HarnessError(f"{path} needs the columns sentence, option1 and option2.")
            records = (record for batch in table.iter_batches() for record in batch.to_pylist())
            yield from (record_row(f"{path}, row {n}", row) for n, row in enumerate(records, 1))
    except ArrowException as error:
        raise HarnessError(f"{path} is not a readable Parquet file ({error}).") from error


READERS: Mapping[str, Callable[[Path], Iterator[Row]]] = {
    ".csv": _delimited_rows,
    ".tsv": _delimited_rows,
    ".txt": _delimited_rows,
    ".json": _json_rows,
    ".jsonl": _json_lines_rows,
    ".ndjson": _json_lines_rows,
    ".xlsx": _xlsx_rows,
    ".parquet": _parquet_rows,
}
