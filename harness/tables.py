"""Tables as Markdown, CSV or LaTeX, in which any text stays text."""

import csv
import io
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

Cell = str | int | float | None
Format = Literal["md", "csv", "tex"]
FORMATS: tuple[Format, ...] = ("md", "csv", "tex")

_NUMBER = re.compile(r"[+-]?[0-9]+(\.[0-9]+)?%?")
_MARKDOWN_SPECIAL = re.compile(r"[\\`*_\[\]|~$]")
_HTML_SPECIAL = str.maketrans({"&": "&amp;", "<": "&lt;", ">": "&gt;"})
_LATEX_SPECIAL = str.maketrans(
    {character: "\\" + character for character in "&%$#_{}"}
    | {
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        "±": r"$\pm$",
        "–": "--",
        # At the start of a line these would be read as arguments of the `\\` before it.
        "[": "{[}",
        "]": "{]}",
        "*": "{*}",
    }
)


@dataclass(frozen=True)
class Table:
    """Cells are printed as they are, and None as an empty cell."""

    header: Sequence[str]
    rows: Sequence[Sequence[Cell]]
    caption: str = ""
    note: str = ""
    """What a reader must know to read the figures."""


def render(table: Table, form: Format) -> str:
    """The table as the text of a file. CSV has no place for the caption."""
    return {"md": _markdown, "csv": _csv, "tex": _latex}[form](table)


def percent(fraction: float | None, missing: str = "–") -> str:
    """A fraction as a percentage with one decimal, without the sign."""
    return missing if fraction is None else f"{100 * fraction:.1f}"


def percent_range(bounds: tuple[float, float] | None, missing: str = "–") -> str:
    return missing if bounds is None else f"{percent(bounds[0])}–{percent(bounds[1])}"


def _markdown(table: Table) -> str:
    def escape(cell: Cell) -> str:
        return _MARKDOWN_SPECIAL.sub(r"\\\g<0>", one_line(cell)).translate(_HTML_SPECIAL)

    rule = ["--:" if numeric else ":--" for numeric in numeric_columns(table)]
    rows = [map(escape, table.header), rule, *(map(escape, row) for row in table.rows)]
    lines = [f"| {' | '.join(row)} |" for row in rows]
    caption = [f"**{escape(table.caption)}**", ""] if table.caption else []
    return "\n".join([*caption, *lines, ""])


def _csv(table: Table) -> str:
    def defuse(cell: Cell) -> Cell:
        if not isinstance(cell, str) or _NUMBER.fullmatch(cell):
            return cell
        is_formula = cell.lstrip().startswith(("=", "+", "-", "@")) or cell.startswith(("\t", "\r"))
        return "'" + cell if is_formula else cell

    text = io.StringIO()
    csv.writer(text).writerows(map(defuse, row) for row in (table.header, *table.rows))
    return text.getvalue()


def _latex(table: Table) -> str:
    def escape(cell: Cell) -> str:
        return one_line(cell).translate(_LATEX_SPECIAL)

    def line(row: Sequence[Cell]) -> str:
        return " & ".join(map(escape, row)) + r" \\"

    alignment = "".join("r" if numeric else "l" for numeric in numeric_columns(table))
    lines = [
        r"% Needs \usepackage{booktabs}.",
        r"\begin{table}",
        r"\centering",
        rf"\begin{{tabular}}{{{alignment}}}",
        r"\toprule",
        line(table.header),
        r"\midrule",
        *map(line, table.rows),
        r"\bottomrule",
        r"\end{tabular}",
        *([rf"\caption{{{escape(table.caption)}}}"] if table.caption else []),
        r"\end{table}",
    ]
    return "\n".join([*lines, ""])


def one_line(cell: Cell) -> str:
    return "" if cell is None else " ".join(str(cell).split())


def numeric_columns(table: Table) -> list[bool]:
    def is_figure(cell: Cell) -> bool:
        return not isinstance(cell, str) or not any(map(str.isalpha, cell))

    return [all(is_figure(row[i]) for row in table.rows) for i in range(len(table.header))]
