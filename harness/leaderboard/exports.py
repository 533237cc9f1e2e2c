"""A board as files to cite or analyse."""

import base64
from dataclasses import asdict, replace
from itertools import chain, groupby
from operator import itemgetter
from typing import Any

import numpy as np

from harness.leaderboard.boards import Board, Reference
from harness.leaderboard.commands import entry_command
from harness.leaderboard.entries import Entry, board_signature
from harness.leaderboard.overview import Overview
from harness.leaderboard.tracks import TRACKS
from harness.scoring import ALL, Score
from harness.scoring.outcomes import Flags
from harness.tables import CHANCE_LEGEND, CHANCE_MARK, Cell, Table, percent, percent_range, render

APART_MARK = "‡"
_APART_LEGEND = f"{APART_MARK} On other items or variants, so not to be compared with the rest."
_LABELS = ("Track", "Rank", "Model", "Method")
_ROWS_ON_A_PAGE, _LANGUAGES_ON_A_PAGE = 28, 8


def reading_table(board: Board, overview: Overview) -> Table:
    """For Markdown and LaTeX: percentages, with the notes on entries numbered to keep it narrow."""
    notes = {entry: _notes(board, entry) for entry in board.entries}
    distinct = dict.fromkeys(chain(*notes.values()))
    marks = {note: f"[{number}]" for number, note in enumerate(distinct, 1)}
    langs = list(board.sizes) if len(board.sizes) > 1 else []
    has_orders = any(entry.pooled.both_orders_accuracy is not None for entry in board.entries)

    def accuracy(score: Score | None, is_apart: bool) -> str:
        if score is None:
            return "–"
        return CHANCE_MARK * score.at_chance + share(score.accuracy, is_apart)

    def share(value: float | None, is_apart: bool) -> str:
        return APART_MARK * (is_apart and value is not None) + percent(value)

    def figures(row: Entry | Reference) -> list[Cell]:
        entry, pooled = row if isinstance(row, Entry) else board.standard, row.pooled
        is_apart = not board.has_items(entry)
        return [
            accuracy(pooled, is_apart),
            percent_range(pooled.ci95),
            percent(pooled.coverage),
            share(pooled.pair_accuracy, is_apart),
            share(pooled.robust_accuracy, not board.has_variants(entry)),
            *[share(pooled.both_orders_accuracy, is_apart)] * has_orders,
            *(accuracy(row.by_lang.get(lang), not board.has_items(entry, lang)) for lang in langs),
        ]

    rows: list[list[Cell]] = [
        [
            TRACKS[entry.track].title,
            board.ranking.label(entry),
            overview.short_name(entry),
            " ".join([entry.method, *(marks[note] for note in notes[entry])]),
            *figures(entry),
        ]
        for entry in board.entries
    ]
    rows += [[TRACKS["control"].title, "–", None, r.name, *figures(r)] for r in board.references]
    header = [*_LABELS, "Accuracy", "95% CI", "Coverage", "Pair", "Robust"]
    header += ["Both orders"] * has_orders + langs
    caption = f"{board.title}: {board.shape.n:,} items and {board.shape.n_pairs:,} pairs, in %."
    is_marked = any(APART_MARK in str(cell) for row in rows for cell in row[len(_LABELS) :])
    legends = [f"{mark} {note}." for note, mark in marks.items()]
    legends += [CHANCE_LEGEND, *[_APART_LEGEND] * is_marked]
    if langs:
        legends.append(f"Items: {', '.join(f'{lang} {board.sizes[lang]:,}' for lang in langs)}.")
    return Table(header, rows, caption, " ".join([*legends, board.signature]))


def latex(table: Table, languages: int) -> str:
    """A reading table in parts that fit a page and stay legible: its figures, then by language."""
    first = len(table.header) - (languages if languages > 1 else 0)
    columns = [range(len(_LABELS), first)] + [
        range(start, min(start + _LANGUAGES_ON_A_PAGE, len(table.header)))
        for start in range(first, len(table.header), _LANGUAGES_ON_A_PAGE)
    ]
    parts = []
    for figures in columns:
        kept = [*range(1, len(_LABELS)), *figures]
        for start in range(0, len(table.rows), _ROWS_ON_A_PAGE):
            rows: list[list[Cell]] = []
            # A track is a row above its entries, under the models: as a column it is too wide.
            for track, own in groupby(table.rows[start : start + _ROWS_ON_A_PAGE], itemgetter(0)):
                rows.append([None, f"{track}:", *[None] * (len(kept) - 2)])
                rows += ([row[i] for i in kept] for row in own)
            caption = table.caption + " Accuracy by language." * (figures is not columns[0])
            header = [table.header[i] for i in kept]
            parts.append(replace(table, header=header, rows=rows, caption=caption))
    return "\n".join(render(part, "tex") for part in parts)


def data_table(board: Board) -> Table:
    """For CSV: one row for each entry and language, as unrounded fractions."""
    header = ["track", "rank", "model", "method", "trained_on", "seen_items", "lang", "n"]
    figures = ["coverage", "pair_accuracy", "n_pairs", "robust_accuracy", "n_robust", "first_floor"]
    header += ["accuracy", "ci95_low", "ci95_high", *figures, "system", "benchmark", "name"]
    header += ["known_training", "both_orders_accuracy"]
    rows: list[list[Cell]] = []
    for entry in board.entries:
        about: list[Cell] = [entry.track, board.ranking.ranks.get(entry), entry.model, entry.method]
        about += ["+".join(entry.record.train_langs), entry.seen_items]
        origin = [entry.signature, board_signature(entry.run.benchmark), _name(entry)]
        for score in entry.scores:
            accuracy = [score.lang, score.n, score.accuracy, *(score.ci95 or (None, None))]
            last = [*origin, entry.known_training, score.both_orders_accuracy]
            rows.append([*about, *accuracy, *(getattr(score, f) for f in figures), *last])
    return Table(header, rows)


def board_json(board: Board) -> dict[str, Any]:
    return {
        "id": board.id,
        "title": board.title,
        "signature": board.signature,
        "benchmark": board.benchmark.model_dump(mode="json"),
        "checked_against_task": not board.unchecked,
        "entries": [
            {
                "id": entry.id,
                "track": entry.track,
                "rank": board.ranking.ranks.get(entry),
                "model": entry.model,
                "method": entry.method,
                "signature": entry.signature,
                "benchmark_signature": board_signature(entry.run.benchmark),
                "same_items": board.has_items(entry),
                "same_variants": board.has_variants(entry) if entry.variants else None,
                "unchecked": entry.check.unchecked,
                **entry.record.model_dump(mode="json", include={"settings", "training"}),
                "name": _name(entry),
                "metadata": entry.run.metadata if entry.system else {},
                "seen_items": entry.seen_items,
                "known_training": entry.known_training,
                "command": entry_command(entry),
                "provenance": entry.run.provenance.model_dump(exclude={"task_source", "options"}),
                "results": [vars(score) for score in entry.scores],
            }
            for entry in board.entries
        ],
        "references": [asdict(reference) for reference in board.references],
        "published": board.published,
    }


def outcomes_json(board: Board, overview: Overview) -> dict[str, Any]:
    """What the page needs to compare any two entries: a bit for each item, and the families."""
    sets = {entry.items.marks[ALL]: entry.items for entry in board.entries}
    return {
        "items": {
            mark: {
                "families": items.families.tolist(),
                "languages": [
                    {
                        "name": overview.languages[lang].name,
                        "mark": items.marks[lang],
                        "start": items.spans[lang].start,
                        "size": items.size(lang),
                    }
                    for lang in items.langs
                ],
            }
            for mark, items in sets.items()
        },
        "entries": {
            entry.id: {
                "items": entry.items.marks[ALL],
                "right": _bits(entry.right),
                "seen": _bits(entry.seen) if entry.seen_items else "",
                "known": entry.known_training,
            }
            for entry in board.entries
        },
    }


def _bits(flags: Flags) -> str:
    return base64.b64encode(np.packbits(flags, bitorder="little").tobytes()).decode()


def _name(entry: Entry) -> str | None:
    return entry.run.name if entry.system else None


def _notes(board: Board, entry: Entry) -> list[str]:
    notes = board.notes[entry] + ["trained on test items"] * (not entry.is_fair)
    notes += [] if board.has_items(entry) else [board.why_apart(entry)]
    return notes + ["unchecked"] * bool(entry.check.unchecked)
