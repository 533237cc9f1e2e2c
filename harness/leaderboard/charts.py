"""What the page's charts show, and where. The templates draw them."""

import math
from collections import defaultdict
from dataclasses import dataclass
from itertools import product
from typing import NamedTuple

from harness.leaderboard.boards import Board
from harness.leaderboard.entries import Entry

PLOT_WIDTH, PLOT_HEIGHT = 400, 280
_MOST_LABELS = 6
_LETTER_WIDTH, _LINE_HEIGHT = 6.2, 12
_MOST_MATRICES, _MOST_MATRIX_ROWS = 12, 8
_MOST_HEAD_MAPS = 6


@dataclass
class Point:
    entry: Entry
    x: float
    y: float
    label: str = ""
    label_left: bool = True


class Axis(NamedTuple):
    """From `low` to `high` per cent."""

    low: int
    high: int

    @property
    def ticks(self) -> range:
        return range(self.low, self.high + 1, 5 if self.high - self.low <= 30 else 10)

    def share(self, percent: float) -> float:
        return (percent - self.low) / (self.high - self.low)


@dataclass(frozen=True)
class Scatter:
    """Plain against robust accuracy, both on the items that have variants."""

    across: Axis
    up: Axis
    points: list[Point]

    def x(self, percent: float) -> float:
        return round(PLOT_WIDTH * self.across.share(percent), 1)

    def y(self, percent: float) -> float:
        return round(PLOT_HEIGHT * (1 - self.up.share(percent)), 1)


class Matrix(NamedTuple):
    """Accuracy by test language, for entries trained on one language each."""

    title: str
    rows: list[tuple[str, Entry]]


class HeadMap(NamedTuple):
    entry: Entry
    layers: int
    heads: int
    cells: list[tuple[int, int, float, float]]
    """Layer, head, weight and its share of the largest, for heads with a weight; heaviest first."""


def scatter(board: Board) -> Scatter | None:
    figures = {
        entry: (100 * plain, 100 * robust)
        for entry in board.entries
        if (plain := entry.pooled.robust_plain_accuracy) is not None
        and (robust := entry.pooled.robust_accuracy) is not None
        and entry.is_fair
    }
    if not figures:
        return None
    plains, robusts = zip(*figures.values(), strict=True)
    chart = Scatter(_axis([*plains, 50]), _axis([*robusts, 0, 100 * _coin(board)]), [])
    chart.points.extend(Point(e, chart.x(x), chart.y(y)) for e, (x, y) in figures.items())
    _label(chart.points)
    return chart


def transfer_matrices(board: Board) -> list[Matrix]:
    """A matrix for each system trained in several languages; else one of the best systems."""
    if len(board.sizes) < 2:
        return []
    trained = [e for e in _best_first(board) if len(e.record.train_langs) == 1]
    systems: dict[str, dict[str, Entry]] = defaultdict(dict)
    for entry in trained:
        systems[entry.name].setdefault(entry.record.train_langs[0], entry)
    matrices = [
        Matrix(
            name, [(lang, by_lang[lang]) for lang in {**board.sizes, **by_lang} if lang in by_lang]
        )
        for name, by_lang in systems.items()
        if len(by_lang) > 1
    ]
    if matrices or not trained:
        return matrices[:_MOST_MATRICES]
    rows = [(f"{e.record.train_langs[0]}: {_short_name(e)}", e) for e in trained]
    return [Matrix("The best entries trained on one language", rows[:_MOST_MATRIX_ROWS])]


def head_maps(board: Board) -> list[HeadMap]:
    """The map of each model's best probe."""
    best: dict[str | None, Entry] = {}
    for entry in _best_first(board):
        if entry.record.head_weights:
            best.setdefault(entry.model, entry)
    return [chart for chart in map(head_map, list(best.values())[:_MOST_HEAD_MAPS]) if chart]


def head_map(entry: Entry) -> HeadMap | None:
    weights = entry.record.head_weights or []
    used = [
        (layer, head, weight)
        for layer, row in enumerate(weights)
        for head, weight in enumerate(row)
        if weight and math.isfinite(weight)
    ]
    if not used:
        return None
    used.sort(key=lambda cell: -abs(cell[2]))
    cells = [(*cell, abs(cell[2] / used[0][2])) for cell in used]
    return HeadMap(entry, len(weights), max(map(len, weights)), cells)


def _coin(board: Board) -> float:
    return board.shape.coin_floor or 0


def _best_first(board: Board) -> list[Entry]:
    return sorted(board.ranks, key=lambda entry: -(entry.pooled.accuracy or 0))


def _short_name(entry: Entry) -> str:
    return f"{entry.system.rpartition('/')[2]} · {entry.method}" if entry.system else entry.method


def _axis(percents: list[float]) -> Axis:
    low, high = math.floor((min(percents) - 1) / 10), math.ceil((max(percents) + 1) / 10)
    return Axis(max(0, 10 * low), min(100, 10 * high))


def _label(points: list[Point]) -> None:
    """Name the most robust points, where a name covers neither a point nor another name."""
    taken = [(point.x - 4, point.x + 4, point.y) for point in points]
    highest = sorted(points, key=lambda point: point.y)[:_MOST_LABELS]
    for point, left in product(highest, (True, False)):
        name = _short_name(point.entry)
        width = _LETTER_WIDTH * len(name)
        start = point.x - 8 - width if left else point.x + 8
        end = start + width
        covers = any(a < end and start < b and abs(y - point.y) < _LINE_HEIGHT for a, b, y in taken)
        if not (point.label or covers) and start >= 0 and end <= PLOT_WIDTH:
            point.label, point.label_left = name, left
            taken.append((start, end, point.y))
