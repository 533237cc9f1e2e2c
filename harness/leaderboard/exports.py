"""A board as files to cite or analyse."""

from dataclasses import asdict
from typing import Any

from harness.leaderboard.boards import Board
from harness.leaderboard.entries import TRACKS, Entry
from harness.scoring import Score
from harness.tables import CHANCE_LEGEND, CHANCE_MARK, Cell, Table, percent, percent_range


def reading_table(board: Board) -> Table:
    """For Markdown and LaTeX: percentages."""
    langs = list(board.sizes) if len(board.sizes) > 1 else []

    def figures(pooled: Score, by_lang: dict[str, Score]) -> list[Cell]:
        shares = map(percent, (pooled.coverage, pooled.pair_accuracy, pooled.robust_accuracy))
        return [
            marked(pooled),
            percent_range(pooled.ci95),
            *shares,
            *(marked(by_lang[lang]) for lang in langs),
        ]

    def marked(score: Score) -> str:
        return CHANCE_MARK * score.at_chance + percent(score.accuracy)

    rows = [
        [
            TRACKS[e.track],
            board.rank_label(e),
            e.system,
            _method(board, e),
            *figures(e.pooled, e.by_lang),
        ]
        for e in board.entries
    ]
    rows += [
        [TRACKS["control"], "–", None, row.name, *figures(row.pooled, row.by_lang)]
        for row in board.references
    ]
    header = [
        "Track",
        "Rank",
        "Model",
        "Method",
        "Accuracy",
        "95% CI",
        "Coverage",
        "Pair",
        "Robust",
    ]
    header += [f"{lang} (n={board.sizes[lang]})" for lang in langs]
    caption = f"{board.title}: {board.shape.n:,} items and {board.shape.n_pairs:,} pairs, in %."
    return Table(header, rows, caption, f"{CHANCE_LEGEND} {board.signature}")


def data_table(board: Board) -> Table:
    """For CSV: one row for each entry and language, as unrounded fractions."""
    header = ["track", "rank", "model", "method", "trained_on", "seen_items", "lang", "n"]
    figures = ["coverage", "pair_accuracy", "n_pairs", "robust_accuracy", "n_robust", "first_floor"]
    header += [
        "accuracy",
        "ci95_low",
        "ci95_high",
        *figures,
        "system",
        "benchmark",
        "name",
        "known_training",
    ]
    rows: list[list[Cell]] = []
    for entry in board.entries:
        about: list[Cell] = [entry.track, board.ranks.get(entry), entry.model, entry.method]
        about += ["+".join(entry.record.train_langs), entry.seen_items]
        signatures = [entry.signature, board.signature, entry.run.name, entry.known_training]
        for score in entry.scores:
            accuracy = [score.lang, score.n, score.accuracy, *(score.ci95 or (None, None))]
            rows.append([*about, *accuracy, *(getattr(score, f) for f in figures), *signatures])
    return Table(header, rows)


def board_json(board: Board) -> dict[str, Any]:
    return {
        "id": board.id,
        "title": board.title,
        "signature": board.signature,
        "benchmark": board.benchmark.model_dump(mode="json"),
        "checked_against_task": board.unchecked is None,
        "entries": [
            {
                "id": entry.id,
                "track": entry.track,
                "rank": board.ranks.get(entry),
                "model": entry.model,
                "method": entry.method,
                "signature": entry.signature,
                **entry.record.model_dump(mode="json", include={"settings", "training"}),
                "name": entry.run.name,
                "metadata": entry.run.metadata,
                "seen_items": entry.seen_items,
                "known_training": entry.known_training,
                "provenance": entry.run.provenance.model_dump(exclude={"task_source", "options"}),
                "results": [vars(score) for score in entry.scores],
            }
            for entry in board.entries
        ],
        "references": [asdict(reference) for reference in board.references],
        "published": board.published,
    }


def _method(board: Board, entry: Entry) -> str:
    notes = ["+".join(entry.record.train_langs)] if entry.track == "in-language" else []
    notes += board.distinctions.get(entry, [])
    notes += ["trained on test items"] if not entry.is_fair else []
    return f"{entry.method} ({', '.join(notes)})" if notes else entry.method
