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

CHANCE_MARK = "†"
CHANCE_LEGEND = f"{CHANCE_MARK} The 95% interval includes 50%."

# Control codes drive a terminal, and the marks of direction reorder what follows them.
_UNPRINTABLE = re.compile("[\0-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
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
        "|": r"\textbar{}\allowbreak{}",
        CHANCE_MARK: r"$\dagger$",
        "−": "$-$",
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
    labels: int = 1
    """How many columns name a row. They are repeated if a terminal needs the table in parts."""


def render(table: Table, form: Format) -> str:
    """The table as the text of a file. CSV has no caption, and has the note in a last column."""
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
    note = ["", escape(table.note)] if table.note else []
    return "\n".join([*caption, *lines, *note, ""])


def _csv(table: Table) -> str:
    def defuse(cell: Cell) -> Cell:
        if not isinstance(cell, str) or _NUMBER.fullmatch(cell):
            return cell
        is_formula = cell.lstrip().startswith(("=", "+", "-", "@")) or cell.startswith(("\t", "\r"))
        return "'" * is_formula + printable(cell)

    text = io.StringIO()
    rows = [table.header, *table.rows]
    if table.note:
        rows = [[*row, table.note if number else "note"] for number, row in enumerate(rows)]
    csv.writer(text).writerows(map(defuse, row) for row in rows)
    return text.getvalue()


def _latex(table: Table) -> str:
    def escape(cell: Cell) -> str:
        return one_line(cell).translate(_LATEX_SPECIAL)

    def line(row: Sequence[Cell]) -> str:
        return " & ".join(map(escape, row)) + r" \\"

    caption = escape(f"{table.caption} {table.note}")
    alignment = "".join("r" if numeric else "l" for numeric in numeric_columns(table))
    lines = [
        r"% Needs \usepackage{booktabs,graphicx}.",
        r"\begin{table}",
        r"\centering",
        r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%",
        rf"\begin{{tabular}}{{{alignment}}}",
        r"\toprule",
        line(table.header),
        r"\midrule",
        *map(line, table.rows),
        r"\bottomrule",
        r"\end{tabular}}",
        *([rf"\caption{{{caption}}}"] if caption else []),
        r"\end{table}",
    ]
    return "\n".join([*lines, ""])


def printable(text: str) -> str:
    """The text with its control codes spelt out."""
    return _UNPRINTABLE.sub(lambda code: ascii(code[0])[1:-1], text)


def one_line(cell: Cell) -> str:
    return "" if cell is None else printable(" ".join(str(cell).split()))


def numeric_columns(table: Table) -> list[bool]:
    def is_figure(cell: Cell) -> bool:
        return not isinstance(cell, str) or not any(map(str.isalpha, cell))

    return [all(is_figure(row[i]) for row in table.rows) for i in range(len(table.header))]
