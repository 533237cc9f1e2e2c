"""What the page's charts show, and where. The templates draw them."""

import math
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from harness.leaderboard.boards import Board
from harness.leaderboard.entries import Entry

PLOT_WIDTH, PLOT_HEIGHT = 400, 300
MARKER_RADIUS = 9
_MOST_POINTS = 24
_MOST_MATRICES = 12
_MOST_HEAD_MAPS = 8

Place = tuple[float, float]


class Point(NamedTuple):
    entry: Entry
    place: Place
    marker: Place
    """Where its number is: at its place, or as near as there is room."""


class Axis(NamedTuple):
    """From `low` to `high` per cent."""

    low: int
    high: int

    @property
    def ticks(self) -> range:
        step = 5 if self.high - self.low <= 35 else 10
        return range(self.low + -self.low % step, self.high + 1, step)

    def share(self, percent: float) -> float:
        return (percent - self.low) / (self.high - self.low)


@dataclass(frozen=True)
class Scatter:
    """Plain against robust accuracy, both on the items that have variants."""

    across: Axis
    up: Axis
    points: list[Point]
    """The most robust first."""
    left_out: int

    def x(self, percent: float) -> float:
        return round(PLOT_WIDTH * self.across.share(percent), 1)

    def y(self, percent: float) -> float:
        return round(PLOT_HEIGHT * (1 - self.up.share(percent)), 1)


class HeadMap(NamedTuple):
    entry: Entry
    layers: int
    heads: int
    cells: list[tuple[int, int, float, float]]
    """Layer, head, weight and its share of the largest, for heads with a weight; heaviest first."""


def scatter(board: Board) -> Scatter | None:
    figures = [
        (entry, 100 * plain, 100 * robust)
        for entry in board.entries
        if (plain := entry.pooled.robust_plain_accuracy) is not None
        and (robust := entry.pooled.robust_accuracy) is not None
        and entry.is_fair
        and board.has_variants(entry)
    ]
    if all(entry.track == "control" for entry, _, _ in figures):
        return None
    figures.sort(key=lambda figure: -figure[2])
    entries, plains, robusts = zip(*figures[:_MOST_POINTS], strict=True)
    floors = (100 * (floor or 0) for floor in (board.shape.coin_floor, board.shape.first_floor))
    chart = Scatter(
        _axis([*plains, 50]), _axis([*robusts, *floors]), [], len(figures) - len(entries)
    )
    places = [(chart.x(x), chart.y(y)) for x, y in zip(plains, robusts, strict=True)]
    chart.points.extend(map(Point, entries, places, _markers(places)))
    return chart


def transfer_matrices(board: Board) -> list[dict[str, Entry]]:
    """For each system that was trained on several languages in turn, its entry for each."""
    systems: dict[str, dict[str, Entry]] = defaultdict(dict)
    for entry in _best_first(board):
        if entry.track in ("english", "in-language") and len(entry.record.train_langs) == 1:
            systems[entry.name].setdefault(entry.record.train_langs[0], entry)
    return [
        {lang: by_lang[lang] for lang in {**board.sizes, **by_lang} if lang in by_lang}
        for by_lang in systems.values()
        if len(by_lang) > 1 and len(board.standard.by_lang) > 1
    ][:_MOST_MATRICES]


def head_maps(board: Board) -> list[HeadMap]:
    """The map of each model's best probe or pointer in each track."""
    best: dict[tuple[str | None, str], Entry] = {}
    for entry in _best_first(board):
        if entry.record.head_weights:
            best.setdefault((entry.model, entry.track), entry)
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


def _best_first(board: Board) -> list[Entry]:
    return sorted(board.ranking.ranks, key=lambda entry: -(entry.pooled.accuracy or 0))


def _axis(percents: list[float]) -> Axis:
    low, high = math.floor((min(percents) - 2) / 5), math.ceil((max(percents) + 2) / 5)
    return Axis(max(0, 5 * low), min(100, 5 * high))


def _markers(places: list[Place]) -> list[Place]:
    """For each place, the nearest spot where a marker covers neither another nor its place."""
    markers: list[Place] = []
    for number, place in enumerate(places):
        others = places[:number] + places[number + 1 :]
        free = (
            spot
            for spot in _outwards(place)
            if all(math.dist(spot, marker) > 2 * MARKER_RADIUS + 1 for marker in markers)
            and all(math.dist(spot, other) > MARKER_RADIUS + 3 for other in others)
        )
        markers.append(next(free, place))
    return markers


def _outwards(centre: Place) -> Iterator[Place]:
    """The centre, then the spots inside the plot on ever wider rings around it."""
    yield centre
    for radius in range(2 * MARKER_RADIUS, PLOT_WIDTH, MARKER_RADIUS):
        for angle in (math.tau * step / 24 for step in range(24)):
            x, y = centre[0] + radius * math.cos(angle), centre[1] + radius * math.sin(angle)
            if 0 <= x <= PLOT_WIDTH and 0 <= y <= PLOT_HEIGHT:
                yield round(x, 1), round(y, 1)
