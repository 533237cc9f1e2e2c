"""The cells of the one sheet of an xlsx workbook that holds items."""

import re
import warnings
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import Any
from zipfile import ZipFile

from harness.errors import HarnessError
from harness.tasks.headers import REQUIRED, Header, listed
from harness.tasks.rows import HEADER_WITHIN, MAX_ROWS, cell_text, no_header
from harness.tasks.slots import has_slot

MAX_UNPACKED_BYTES = 500_000_000
_MERGED = re.compile(rb"""mergeCell\s+ref=["']([A-Z]+\d+:[A-Z]+\d+)""")

Cells = Sequence[object]


def sheet_cells(path: Path, columns: Header) -> list[tuple[str, Cells]]:
    from openpyxl import load_workbook

    with path.open("rb") as file, warnings.catch_warnings(action="ignore"):
        try:
            if sum(part.file_size for part in ZipFile(file).infolist()) > MAX_UNPACKED_BYTES:
                raise HarnessError(
                    f"{path} unpacks to over {MAX_UNPACKED_BYTES // 10**6} MB. Split it."
                )
            sheets = load_workbook(file, read_only=True, data_only=True).worksheets
            rows = _filled_rows(_sheet_with_items(path, sheets, columns))
            taken = islice(rows, MAX_ROWS + HEADER_WITHIN + 1)
            return [(f"{path}, row {number}", cells) for number, cells in taken]
        except HarnessError:
            raise
        except Exception as error:  # openpyxl passes on whatever its zip and XML readers raise.
            raise HarnessError(f"{path} is not a readable xlsx workbook ({error}).") from error


def _sheet_with_items(path: Path, sheets: Sequence[Any], columns: Header) -> Any:
    tops = {}
    for sheet in sheets:
        sheet.reset_dimensions()  # Some writers state a size that would cut rows off.
        tops[sheet] = list(islice(filter(any, sheet.values), HEADER_WITHIN))
    headed = [sheet for sheet in sheets if not all(map(columns.missing, tops[sheet]))]
    for sheet, top in tops.items():
        if sheet not in headed and any(_suggests_items(row, columns) for row in top):
            raise no_header(f"{path}, sheet {listed([sheet.title])},", top, columns)
    if not headed:
        raise no_header(path, (row for top in tops.values() for row in top), columns)
    if len(headed) > 1:
        names = listed(sheet.title for sheet in headed)
        raise HarnessError(f"{path} has items on several sheets ({names}). Keep them on one.")
    return headed[0]


def _suggests_items(row: Cells, columns: Header) -> bool:
    """Whether the row is most of a header, or a sentence with two options. Notes are neither."""
    cells = [text for text in map(cell_text, row) if text]
    if len(set(map(columns.ours, cells)).intersection(REQUIRED)) > 1:
        return True
    sentence = max(filter(has_slot, cells), key=len, default="").casefold()
    last_words = (cell.casefold().split()[-1] for cell in cells if len(cell) < len(sentence))
    return sum(word in sentence and not word.isdigit() for word in last_words) > 1


def _filled_rows(sheet: Any) -> Iterator[tuple[int, Cells]]:
    """The rows that hold something. A cell that is merged downwards is in each of its rows."""
    from openpyxl.utils import range_boundaries

    merges = defaultdict(list)
    # In read-only mode, which alone reads in bounded memory, openpyxl does not list merged cells.
    with sheet._get_source() as xml:
        for reference in _MERGED.findall(xml.read()):
            column, top, _, bottom = range_boundaries(reference.decode())
            merges[top].append((column - 1, bottom))
    carried: dict[int, tuple[object, int]] = {}
    for number, values in enumerate(sheet.values, 1):
        if not set(values) - {None}:
            continue
        cells = list(values)
        carried = {column: held for column, held in carried.items() if held[1] >= number}
        for column, (value, _) in carried.items():
            cells += [None] * (column + 1 - len(cells))
            cells[column] = value
        for column, bottom in merges.get(number, ()):
            if column < len(cells):
                carried[column] = (cells[column], bottom)
        yield number, cells
