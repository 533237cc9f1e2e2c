"""Readers for the kinds of file that people keep tables in."""

import csv
import io
import json
import re
import warnings
from collections.abc import Callable, Iterator, Mapping
from itertools import islice
from pathlib import Path

from harness.errors import HarnessError
from harness.tasks.rows import (
    HEADER_WITHIN,
    MAX_ROWS,
    Row,
    grid_rows,
    is_header,
    no_header,
    record_row,
    within_limit,
)

MAX_BYTES = 200_000_000
_DELIMITERS = ",\t;|"
_XWINO_ROW = re.compile(r"(?:[^\t\n]*\t){4}\[[^\t\n]*\t\[[^\t\n]*\t\[\[")
_JSON_GAP = re.compile(r"[\s,]*")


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
    top = [line for _, line in islice(_lines(path, text), HEADER_WITHIN)]
    delimiter = next((d for line in top for d in _DELIMITERS if is_header(line.split(d))), None)
    if delimiter:
        return grid_rows(path, _split_records(path, text, delimiter))
    if any(map(_XWINO_ROW.match, top)):
        return (Row(place, xwino=line.strip().split("\t")) for place, line in _lines(path, text))
    raise no_header(path)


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
    text = _text(path)
    return _json_rows(path) if text.lstrip().startswith("[") else _row_per_line(path, text)


def _row_per_line(path: Path, text: str) -> Iterator[Row]:
    for place, line in _lines(path, text):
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
            return _row_per_line(path, text)  # As `datasets` writes files named .json.
        line = getattr(error, "lineno", 1)
        raise HarnessError(f"{path}, line {line}: This is not JSON ({cause}).") from error
    if isinstance(document, list):
        lines = _entry_lines(text, len(document))
        places = (f"{path}, line {line} (entry {n})" for n, line in enumerate(lines, 1))
        return map(record_row, places, document)
    if isinstance(document, dict):
        if is_header(document):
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
                if any(map(is_header, islice(sheet.values, HEADER_WITHIN))):
                    filled = (row for row in enumerate(sheet.values, 1) if set(row[1]) - {None})
                    sheets[sheet.title] = list(islice(filled, MAX_ROWS + HEADER_WITHIN + 1))
        except Exception as error:  # openpyxl passes on whatever its zip and XML readers raise.
            raise HarnessError(f"{path} is not a readable xlsx workbook ({error}).") from error
    if len(sheets) > 1:
        raise HarnessError(
            f"{path} has items on several sheets ({', '.join(sheets)}). Keep them on one."
        )
    grid = ((f"{path}, row {n}", cells) for rows in sheets.values() for n, cells in rows)
    return grid_rows(path, grid)


def _parquet_rows(path: Path) -> Iterator[Row]:
    from pyarrow import ArrowException, parquet

    try:
        with path.open("rb") as file:
            table = parquet.ParquetFile(file)
            if not is_header(table.schema_arrow.names):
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
