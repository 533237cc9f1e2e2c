import csv
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from harness.tables import Table, render


def csv_cells(*cells):
    text = render(Table(["h"] * len(cells), [cells]), "csv")
    return list(csv.reader(io.StringIO(text, newline="")))[1]


@pytest.mark.parametrize("text", ["=1+1", "+A1", "-1+2", "@SUM(A1)", "\t=1", " =1"])
def test_a_formula_stays_text_in_csv(text):
    assert csv_cells(text) == ["'" + text]


def test_numbers_and_plain_text_are_untouched_in_csv():
    assert csv_cells(-0.5, "-1.5", None, 'a,"b"\nc') == ["-0.5", "-1.5", "", 'a,"b"\nc']


@given(st.text("a <>&|*_`[]()!\\~#;\n"))
def test_any_text_stays_one_plain_cell_in_markdown(text):
    tokens = MarkdownIt("js-default").parse(render(Table(["h", "n"], [[text, 1]]), "md"))
    *_, cell, number = (token for token in tokens if token.type == "inline")
    assert {child.type for child in cell.children} <= {"text"}
    assert "".join(child.content for child in cell.children) == " ".join(text.split())
    assert number.content == "1"


def test_latex_is_escaped_and_figures_are_right_aligned():
    text = render(Table(["model", "%"], [[r"[a]_b & \input{c}", "1.0–2.0"]], "50% #1"), "tex")
    assert r"{[}a{]}\_b \& \textbackslash{}input\{c\} & 1.0--2.0 \\" in text
    assert r"\begin{tabular}{lr}" in text
    assert r"\caption{50\% \#1}" in text
