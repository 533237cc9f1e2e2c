"""Terminal output. Markup is off, so that users' text stays text."""

import sys
from collections.abc import Mapping
from itertools import pairwise

import rich.table
from rich import box
from rich.console import Console

from harness.content.writing import to_json
from harness.tables import Table, numeric_columns, one_line

out = Console(markup=False, highlight=False, emoji=False)
err = Console(markup=False, highlight=False, emoji=False, stderr=True)


def print_json(value: object) -> None:
    sys.stdout.write(to_json(value))


def print_table(table: Table) -> None:
    """The table tightens, then folds its words, before it cuts a figure."""
    shown = rich.table.Table(
        box=box.HORIZONTALS, show_edge=False, pad_edge=False, padding=(0, 0, 0, 1)
    )
    for name, numeric in zip(table.header, numeric_columns(table), strict=True):
        shown.add_column(
            name, justify="right" if numeric else "left", no_wrap=numeric, overflow="fold"
        )
    for above, row in pairwise([table.header, *table.rows]):
        # Rows with no label of their own belong to the one above.
        if row[0] and not above[0]:
            shown.add_section()
        shown.add_row(*map(one_line, row))
    if out.measure(shown, options=out.options.update_width(2 * out.width)).maximum > out.width:
        shown.padding = (0, 0, 0, 0)
    if table.caption:
        out.print(table.caption, style="bold")
    out.print(shown)
    out.print(table.note + "\n" * bool(table.note), style="dim")


def print_signatures(signatures: Mapping[str, str]) -> None:
    for half, signature in signatures.items():
        out.print(f"{half.capitalize():<11}{signature}", style="dim", soft_wrap=True)
