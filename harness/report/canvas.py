"""The look that all figures share, their captions, and their files."""

import textwrap
from collections.abc import Callable
from pathlib import Path
from typing import Any

import matplotlib
from matplotlib.figure import Figure
from matplotlib.layout_engine import ConstrainedLayoutEngine

from harness.report.summary import Summary

INK, MUTED, WARNING = "#1b1f24", "#59636e", "#b3261e"

_STYLE: Any = {
    "font.size": 8,
    "axes.titlesize": 8.5,
    "axes.edgecolor": MUTED,
    "axes.linewidth": 0.6,
    "text.color": INK,
    # A dollar sign in the name of a model or a task is not mathematics.
    "text.parse_math": False,
    "text.usetex": False,
    # Publishers refuse the default Type 3 fonts.
    "pdf.fonttype": 42,
    "svg.hashsalt": "harness",
}
# Without dates, the same study gives the same files.
_METADATA: dict[str, dict[str, Any]] = {
    "png": {},
    "svg": {"Date": None},
    "pdf": {"CreationDate": None},
}
_NOTE_POINTS, _TITLE_POINTS = 6.5, 9.5
_LINE_SPACING = 1.35
_MARGIN_INCHES = 0.08
_CHARACTER_WIDTH = 0.56
"""Of the font size, on the wide side."""


def save_figure(draw: Callable[[Summary], Figure], study: Summary, stem: Path) -> None:
    """Write SVG, PDF and PNG."""
    with matplotlib.rc_context(_STYLE):
        figure = draw(study)
        # Laying out once, rather than for each format, nearly halves the time.
        figure.draw_without_rendering()
        figure.set_layout_engine(None)
        for form, metadata in _METADATA.items():
            figure.savefig(stem.with_suffix(f".{form}"), dpi=200, metadata=metadata)


def new_figure(study: Summary, title: str, legend: str, width: float, height: float) -> Figure:
    """A figure with this many inches to draw in, its title above and its protocol below."""

    def wrapped(text: str, points: float) -> list[str]:
        return textwrap.wrap(text, int(72 * width / (_CHARACTER_WIDTH * points)))

    def inches(lines: list[str], points: float) -> float:
        return len(lines) * points * _LINE_SPACING / 72

    heading = wrapped(f"{title}: {study.subject}", _TITLE_POINTS)
    notes = wrapped(" ".join([legend, *study.notes]), _NOTE_POINTS)
    protocol = wrapped(study.protocol_note, _NOTE_POINTS)
    above = inches(heading, _TITLE_POINTS) + _MARGIN_INCHES
    below = inches(notes + protocol, _NOTE_POINTS) + 2 * _MARGIN_INCHES
    total = above + height + below

    engine = ConstrainedLayoutEngine(rect=(0, below / total, 1, height / total))
    figure = Figure((width, total), layout=engine)
    for lines, top, points, colour in (
        (heading, total - _MARGIN_INCHES, _TITLE_POINTS, INK),
        (notes, below - _MARGIN_INCHES, _NOTE_POINTS, MUTED),
        (
            protocol,
            inches(protocol, _NOTE_POINTS) + _MARGIN_INCHES,
            _NOTE_POINTS,
            WARNING if study["leaks"] else MUTED,
        ),
    ):
        place = _MARGIN_INCHES / width, top / total
        figure.text(*place, "\n".join(lines), size=points, color=colour, va="top")
    return figure
