"""Readers for the kinds of file that people keep tables in."""

import csv
import io
import json
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from itertools import islice
from pathlib import Path

from harness.errors import HarnessError
from harness.tasks.headers import Header
from harness.tasks.records import MAX_CHARACTERS
from harness.tasks.rows import (
    HEADER_WITHIN,
    Row,
    check_count,
    grid_rows,
    no_header,
    record_rows,
    within_limit,
)
from harness.tasks.workbooks import sheet_cells

MAX_BYTES = 200_000_000
MAX_LINE = 1_000_000
# What a row may take up in a file, on average. Counting these refuses a huge file unparsed.
_LINES_PER_ROW = 10
_CONTAINERS_PER_ROW = 10
_VALUES_PER_ROW = 40
_DELIMITERS = ",\t;|"
_LINE = re.compile(r".+\n?|\n")
_XWINO_ROW = re.compile(r"(?:[^\t\n]*\t){4}\[[^\t\n]*\t\[[^\t\n]*\t\[\[")
_JSON_GAP = re.compile(r"[\s,]*")
_JSON_START = re.compile(r"\s*(.?)")

Records = Iterator[tuple[str, object]]


def read_rows(path: Path, columns: Header) -> list[Row]:
    reader = READERS.get(path.suffix.lower())
    if reader is None:
        raise HarnessError(f"Cannot tell the format of {path}. Use one of: {', '.join(READERS)}.")
    with _reading(path):
        return within_limit(reader(path, columns), path)


@contextmanager
def _reading(path: Path) -> Iterator[None]:
    try:
        if path.stat().st_size > MAX_BYTES:
            raise HarnessError(f"{path} is larger than {MAX_BYTES // 10**6} MB. Split it.")
        yield
    except OSError as error:
        raise HarnessError(f"Cannot read {path}: {error.strerror or error}.") from error


def _text(path: Path) -> str:
    data = path.read_bytes()
    try:
        return io.TextIOWrapper(io.BytesIO(data), json.detect_encoding(data)).read()
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise HarnessError(
            f"{path}, line {line}: This is not UTF-8. Save the file as UTF-8 or as xlsx."
        ) from error


def _lines(path: Path, text: str) -> Iterator[str]:
    check_count(text.count("\n") // _LINES_PER_ROW, path)
    for number, line in enumerate(_LINE.finditer(text), 1):
        if line.end() - line.start() > MAX_LINE:
            raise HarnessError(
                f"{path}, line {number}: The line has over {MAX_LINE:,} characters, and a cell "
                f"may have {MAX_CHARACTERS:,}. Shorten it."
            )
        yield line[0]


def _filled_lines(path: Path, text: str) -> Iterator[tuple[str, str]]:
    lines = enumerate(_lines(path, text), 1)
    return ((f"{path}, line {n}", line) for n, line in lines if line.strip())


def _delimited_rows(path: Path, columns: Header) -> Iterable[Row]:
    text = _text(path)
    top = [line for _, line in islice(_filled_lines(path, text), HEADER_WITHIN)]
    splits = ((d, line.split(d)) for line in top for d in _DELIMITERS)
    delimiter = next((d for d, cells in splits if not columns.missing(cells)), None)
    if delimiter is None:
        if any(map(_XWINO_ROW.match, top)):
            lines = _filled_lines(path, text)
            return (Row(place, xwino=line.strip().split("\t")) for place, line in lines)
        raise no_header(path, (line.split(d) for line in top[:5] for d in _DELIMITERS), columns)
    try:
        return within_limit(grid_rows(_split_records(path, text, delimiter), columns), path)
    except _BadQuoting:
        if delimiter != "\t":
            raise
    # Spreadsheets quote the cells of a TSV, but scripts leave quotation marks as they are.
    lines = _filled_lines(path, text)
    return grid_rows(((place, line.split("\t")) for place, line in lines), columns)


class _BadQuoting(HarnessError):
    pass


def _split_records(path: Path, text: str, delimiter: str) -> Iterator[tuple[str, list[str]]]:
    reader = csv.reader(_lines(path, text), delimiter=delimiter, skipinitialspace=True, strict=True)
    line, name = 1, str(path)
    try:
        for cells in reader:
            yield f"{name}, line {line}", cells
            line = reader.line_num + 1
    except csv.Error as error:
        cause = f"A quoted cell does not end properly ({error})."
        remedy = 'Enclose the whole cell in " and double each " inside it.'
        if "field limit" in str(error):
            cause = f"A cell has over {MAX_CHARACTERS:,} characters."
            remedy = "Shorten it" + ", or close its quotation mark" * (reader.line_num > line) + "."
        raise _BadQuoting(f"{path}, line {line}: {cause} {remedy}") from error


def _json_rows(path: Path, columns: Header) -> Iterable[Row]:
    text = _text(path)
    start = _JSON_START.match(text)
    by_line = path.suffix.lower() != ".json" and not (start and start[1] == "[")
    records = _record_per_line(path, text) if by_line else _document_records(path, text, columns)
    return record_rows(path, records, columns)


def json_lines(path: Path) -> Records:
    """Each line's place and value. A line that is not JSON gives a `Row` with the fault."""
    with _reading(path):
        return _record_per_line(path, _text(path))


def _record_per_line(path: Path, text: str) -> Records:
    for place, line in _filled_lines(path, text):
        try:
            yield place, json.loads(line.lstrip("\ufeff"))
        except (ValueError, RecursionError) as error:
            cause = getattr(error, "msg", error)
            fault = f"This is not JSON ({cause}). Write one object on each line."
            yield place, Row(place, fault=fault)


def _document_records(path: Path, text: str, columns: Header) -> Records:
    containers = text.count("{") + text.count("[")
    check_count(max(containers // _CONTAINERS_PER_ROW, text.count(",") // _VALUES_PER_ROW), path)
    try:
        document = json.loads(text)
    except (ValueError, RecursionError) as error:
        cause = getattr(error, "msg", error)
        if cause == "Extra data" and text.lstrip().startswith("{"):
            return _record_per_line(path, text)  # As `datasets` writes files named .json.
        line = getattr(error, "lineno", 1)
        raise HarnessError(f"{path}, line {line}: This is not JSON ({cause}).") from error
    if isinstance(document, list):
        lines = _entry_lines(text, len(document))
        places = (f"{path}, line {line} (entry {n})" for n, line in enumerate(lines, 1))
        return zip(places, document, strict=True)
    if isinstance(document, dict):
        lists = [v for v in document.values() if isinstance(v, list) and v and type(v[0]) is dict]
        if not lists or not columns.missing(document, typed=True):
            return iter([(f"{path}, line 1", document)])
        if len(lists) == 1:
            return ((f"{path}, entry {n}", row) for n, row in enumerate(lists[0], 1))
    raise HarnessError(f"{path} must hold one list of objects with sentence, option1 and option2.")


def _entry_lines(text: str, count: int) -> Iterator[int]:
    """The line on which each entry of a valid JSON list starts."""
    decoder, line, start, end = json.JSONDecoder(), 1, 0, text.index("[") + 1
    for _ in range(count):
        previous, start = start, (gap.end() if (gap := _JSON_GAP.match(text, end)) else end)
        line += text.count("\n", previous, start)
        yield line
        end = decoder.raw_decode(text, start)[1]


def _xlsx_rows(path: Path, columns: Header) -> Iterable[Row]:
    return grid_rows(sheet_cells(path, columns), columns)


def _parquet_rows(path: Path, columns: Header) -> Iterator[Row]:
    from pyarrow import ArrowException, parquet

    try:
        with path.open("rb") as file:
            table = parquet.ParquetFile(file)
            columns.require(path, table.schema_arrow.names)
            check_count(table.metadata.num_rows, path)
            records = (record for batch in table.iter_batches() for record in batch.to_pylist())
            placed = ((f"{path}, row {n}", row) for n, row in enumerate(records, 1))
            yield from record_rows(path, placed, columns)
    except ArrowException as error:
        raise HarnessError(f"{path} is not a readable Parquet file ({error}).") from error


READERS: Mapping[str, Callable[[Path, Header], Iterable[Row]]] = {
    ".csv": _delimited_rows,
    ".tsv": _delimited_rows,
    ".txt": _delimited_rows,
    ".json": _json_rows,
    ".jsonl": _json_rows,
    ".ndjson": _json_rows,
    ".xlsx": _xlsx_rows,
    ".parquet": _parquet_rows,
}
