"""The transfer heat map, the layer-by-head map and the top-k curves."""

import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import QuadMesh
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle
from matplotlib.ticker import MaxNLocator
from numpy.typing import NDArray

from harness.report.canvas import INK, MUTED, new_figure
from harness.report.summary import OTHERS, Result, Summary, is_chance
from harness.scoring import ALL
from harness.scoring.intervals import CHANCE
from harness.tables import percent, percent_range

_PAGE_WIDTH = 6.3
_PANELS_PER_ROW = 3
# With more columns than this, cells that hold a whole interval no longer fit across a page.
_MOST_WIDE_CELLS = 7
_BLANK = "#f1f2f4"
# Okabe and Ito's colours, with markers and dashes that also hold in grey.
_LINES = {
    "top": ("#0072b2", "o-"),
    "shared": ("#d55e00", "s--"),
    "random": ("#6b7280", "^:"),
}


def study_figures(study: Summary) -> dict[str, Callable[[Summary], Figure]]:
    """By file name."""
    if study["study"] == "transfer":
        return {"transfer": transfer_map}
    if study.is_of_tuning:
        return {"heads": tuning_map}
    figures = {"heads": head_map, "top-k": top_k_curve}
    return figures | ({"top-k-by-language": top_k_by_language} if len(study["langs"]) > 1 else {})


def transfer_map(study: Summary) -> Figure:
    lines, columns = study.matrix(), study.columns
    narrow = len(columns) > _MOST_WIDE_CELLS
    legend = (
        f"Accuracy of {study['method']} in %, with {'half the width of ' * narrow}its 95% "
        "interval. An uncoloured cell's interval includes 50%. In brackets: training items."
    )
    if lines[-1].name == OTHERS:
        legend += f" {OTHERS.capitalize()}: every language but the column's."
    headings = columns
    if shares := study.coverage_by_column():
        headings = [f"{name}\n{share:.0%}" for name, share in zip(columns, shares, strict=True)]
        legend += (
            " Under each language: the share answered. An abstention counts as wrong, so guessing "
            "scores half of that."
        )
    across, down = (0.355, 0.3) if narrow else (0.66, 0.4)
    least = _PAGE_WIDTH if narrow else 4.0
    size = max(least, 1.7 + across * len(columns)), max(1.5, 0.55 + down * len(lines))
    figure = new_figure(study, "Transfer", legend, *size)
    axes = figure.subplots()

    shown = np.ma.masked_invalid(
        [
            [100 * cell["accuracy"] if cell and not is_chance(cell) else np.nan for cell in cells]
            for _, _, cells in lines
        ]
    )
    reach = 5 * math.ceil(max(10, np.abs(shown - 50).filled(0).max()) / 5)
    below_chance = bool((shown < 50).filled(False).any())
    axes.set_facecolor(_BLANK)
    mesh = axes.pcolormesh(
        shown, cmap="RdBu", vmin=50 - reach, vmax=50 + reach, edgecolors="white", linewidth=1.5
    )
    bar = figure.colorbar(
        mesh, fraction=0.04, pad=0.02, aspect=30, ticks=MaxNLocator(6, steps=[5, 10])
    )
    bar.ax.set_ylim(50 - reach * below_chance, 50 + reach)
    bar.ax.spines[:].set_visible(False)

    for row, (_, _, cells) in enumerate(lines):
        if not any(cells):
            centre = len(columns) / 2, row + 0.5
            axes.text(
                *centre,
                "too little to train on",
                ha="center",
                va="center",
                color=MUTED,
                backgroundcolor=_BLANK,
            )
        for column, cell in enumerate(cells):
            if cell:
                _write_cell(axes, column, row, cell, reach, narrow)
    names = [name if items is None else f"{name} ({items:,})" for name, items, _ in lines]
    axes.set_xticks(np.arange(len(columns)) + 0.5, headings)
    axes.set_yticks(np.arange(len(lines)) + 0.5, names)
    axes.set(xlabel="tested on", ylabel="trained on", ylim=(len(lines), 0))
    axes.xaxis.set_label_position("top")
    axes.tick_params(length=0, labeltop=True, labelbottom=False)
    axes.spines[:].set_visible(False)
    return figure


def _write_cell(
    axes: Axes, column: int, row: int, cell: Result, reach: float, narrow: bool
) -> None:
    dark = abs(100 * cell["accuracy"] - 50) > 0.6 * reach
    colour = MUTED if is_chance(cell) else "white" if dark else INK
    low, high = cell["ci95"]
    for text, drop, size in (
        (percent(cell["accuracy"]), 0.37 if narrow else 0.4, 7.5 if narrow else 9),
        (f"±{percent((high - low) / 2)}" if narrow else percent_range(cell["ci95"]), 0.73, 5.8),
    ):
        axes.text(column + 0.5, row + drop, text, ha="center", va="center", size=size, color=colour)


def head_map(study: Summary) -> Figure:
    weights = {lang: np.array(each) for lang, each in study["weights"].items()}
    boxed = study["shared"] or next(iter(study["rankings"].values()))[: study["top"]]
    legend = (
        "Each head's weight in a probe trained on one language, as a share of that language's "
        f"largest. Boxed: the {'shared ' * bool(study['shared'])}top {len(boxed)}."
    )
    figure, panels = _panels(study, "Heads", legend, len(weights), 2.1)
    for axes, (lang, own) in zip(panels, weights.items(), strict=True):
        mesh = _draw_heads(axes, own / (np.abs(own).max() or 1), boxed, -1, 1)
        axes.set_title(f"{lang} ({study['training'][lang]['items']:,} items)")
    _label_edges(panels, "head", "layer")
    figure.colorbar(mesh, ax=panels, fraction=0.03, pad=0.02, aspect=35, ticks=[-1, 0, 1])
    return figure


def tuning_map(study: Summary) -> Figure:
    legend = (
        f"Left: how often each head looks more at the right candidate, in % of {study['items']:,} "
        f"items. Right: its weight in the readout. Boxed: the {len(study['heaviest'])} heaviest."
    )
    figure, panels = _panels(study, "Heads", legend, 3, 2.3)
    shares = {when: 100 * np.array(study[when]) for when in ("before", "after")}
    reach = max(10, np.abs(np.array([*shares.values()]) - 50).max())
    for axes, (when, own) in zip(panels, shares.items(), strict=False):
        mesh = _draw_heads(axes, own, study["heaviest"], 50 - reach, 50 + reach)
        axes.set_title(f"{when} tuning")
    figure.colorbar(mesh, ax=panels[1], aspect=35)
    weights = np.array(study["weights"])
    reach = np.abs(weights).max() or 1
    figure.colorbar(_draw_heads(panels[2], weights, study["heaviest"], -reach, reach), aspect=35)
    panels[2].set_title("weight")
    _label_edges(panels, "head", "layer")
    return figure


def _draw_heads(
    axes: Axes, values: NDArray[Any], boxed: Sequence[Sequence[int]], low: float, high: float
) -> QuadMesh:
    layers, heads = values.shape
    edges = np.arange(heads + 1) - 0.5, np.arange(layers + 1) - 0.5
    mesh = axes.pcolormesh(*edges, values, cmap="RdBu", vmin=low, vmax=high)
    for layer, head in boxed:
        corner = head - 0.5, layer - 0.5
        axes.add_patch(Rectangle(corner, 1, 1, fill=False, ec=INK, lw=0.8, clip_on=False))
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_locator(MaxNLocator(6, integer=True, steps=[1, 2, 4, 5, 10]))
    return mesh


def top_k_curve(study: Summary) -> Figure:
    return _curves(study, study.columns[-1:], 2.9)


def top_k_by_language(study: Summary) -> Figure:
    return _curves(study, study["langs"], 1.9)


def _curves(study: Summary, langs: Sequence[str], height: float) -> Figure:
    legend = (
        f"A probe on k heads, trained on {study['train_lang']}, with 95% intervals. "
        f"Random: the mean of {study['draws']} draws, with bars of one standard deviation."
    )
    figure, panels = _panels(study, "Top k heads", legend, len(langs), height)
    total = study.head_count
    sizes = [k for k in study["sizes"] if k < total]
    for axes, lang in zip(panels, langs, strict=True):
        axes.set_xscale("log", base=2)
        whole = study.result("probe", lang)
        for choice, label in study.choices.items() if whole else ():
            results = [*(study.result(f"probe-{choice}{k}", lang) for k in sizes), whole]
            points = 100 * np.array([[r["accuracy"], *r["ci95"]] for r in results if r])
            colour, style = _LINES[choice]
            axes.fill_between([*sizes, total], *points.T[1:], color=colour, alpha=0.13, lw=0)
            axes.plot([*sizes, total], points[:, 0], style, c=colour, label=label, ms=3, lw=1.2)
            if choice == "random":
                spread = [100 * (each["sd"] or 0) for each in results[:-1] if each]
                axes.errorbar(sizes, points[:-1, 0], spread, fmt="none", ecolor=colour, lw=0.7)
        axes.axhline(100 * CHANCE, color=MUTED, lw=0.6, zorder=0)
        ticks = [k for k in sizes if len(langs) == 1 or k.bit_count() == 1]
        axes.set_xticks([*ticks, total], [*map(str, ticks), "all"])
        axes.minorticks_off()
        axes.spines[["top", "right"]].set_visible(False)
        name = "all languages" if lang == ALL else lang
        axes.set_title(f"{name} (n = {whole['n'] if whole else 0:,})")
    _label_edges(panels, "heads, k", "accuracy, %")
    if drawn := [axes for axes in panels if axes.collections]:
        drawn[0].legend(frameon=False, fontsize=7)
    return figure


def _panels(
    study: Summary, title: str, legend: str, count: int, height: float
) -> tuple[Figure, list[Axes]]:
    """`count` axes on one vertical scale, in rows of this height."""
    columns, rows = min(count, _PANELS_PER_ROW), math.ceil(count / _PANELS_PER_ROW)
    figure = new_figure(study, title, legend, _PAGE_WIDTH if count > 1 else 4.4, rows * height)
    grid = figure.subplots(rows, columns, sharey=True, squeeze=False).ravel().tolist()
    for spare in grid[count:]:
        spare.remove()
    return figure, grid[:count]


def _label_edges(panels: Sequence[Axes], across: str, up: str) -> None:
    for axes in panels[-_PANELS_PER_ROW:]:
        axes.set_xlabel(across)
    for axes in panels[::_PANELS_PER_ROW]:
        axes.set_ylabel(up)
