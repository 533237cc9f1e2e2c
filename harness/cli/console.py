"""Terminal output. Markup is off and control codes are spelt out: users' text stays text."""

import sys
from collections.abc import Mapping
from itertools import pairwise
from typing import Any

import rich.table
from rich import box
from rich.cells import cell_len
from rich.console import Console
from rich.text import Text

from harness.content.writing import to_json
from harness.tables import Table, numeric_columns, one_line, printable


class _Console(Console):
    def render_str(self, text: str, **options: Any) -> Text:
        return super().render_str(printable(text), **options)


out = _Console(markup=False, highlight=False, emoji=False)
err = _Console(markup=False, highlight=False, emoji=False, stderr=True)


def print_json(value: object) -> None:
    sys.stdout.write(to_json(value))


def print_table(table: Table, gap: bool = True) -> None:
    """A table too wide for the terminal tightens, and then comes in parts. No figure is cut."""
    if table.caption:
        out.print(table.caption, style="bold")
    cells = [list(map(one_line, row)) for row in (table.header, *table.rows)]
    numeric = numeric_columns(table)
    # Words can fold, so they claim at most half the room.
    widths = [
        width if is_figure else min(width, out.width // 2)
        for width, is_figure in zip(
            (max(map(cell_len, c)) for c in zip(*cells, strict=True)), numeric, strict=True
        )
    ]
    parts = [labels := list(range(table.labels))]
    for column in range(table.labels, len(widths)):
        if parts[-1] != labels and sum(widths[c] + 1 for c in (*parts[-1], column)) - 1 > out.width:
            parts.append(labels)
        parts[-1] = [*parts[-1], column]
    for part in parts:
        _print_columns([[row[c] for c in part] for row in cells], [numeric[c] for c in part])
    if table.note:
        out.print(table.note, style="dim")
    if gap:
        out.print()


def _print_columns(cells: list[list[str]], numeric: list[bool]) -> None:
    shown = rich.table.Table(
        box=box.HORIZONTALS, show_edge=False, pad_edge=False, padding=(0, 0, 0, 1)
    )
    for name, is_figure in zip(cells[0], numeric, strict=True):
        shown.add_column(
            name, justify="right" if is_figure else "left", no_wrap=is_figure, overflow="fold"
        )
    for above, row in pairwise(cells):
        # Rows with no label of their own belong to the one above.
        if row[0] and not above[0]:
            shown.add_section()
        shown.add_row(*row)
    if out.measure(shown, options=out.options.update_width(2 * out.width)).maximum > out.width:
        shown.padding = (0, 0, 0, 0)
    out.print(shown)


def print_signatures(signatures: Mapping[str, str]) -> None:
    for half, signature in signatures.items():
        out.print(f"{half.capitalize():<11}{signature}", style="dim", soft_wrap=True)
