"""Boards: the entries that may be compared, ranked within their tracks."""

import tomllib
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from harness.content.hashing import digest
from harness.content.paths import bundled
from harness.leaderboard.answer_keys import AnswerKey
from harness.leaderboard.checking import Submission
from harness.leaderboard.entries import TRACKS, Entry, board_signature, distinctions, slug
from harness.results.format import Benchmark, Row
from harness.results.signature import benchmark_differences
from harness.scoring import ALL, Score, score_rows
from harness.scoring.paired import shared_ranks


@dataclass(frozen=True)
class Reference:
    """A row that follows from the task alone."""

    name: str
    about: str
    pooled: Score
    by_lang: dict[str, Score]


@dataclass(frozen=True)
class Board:
    id: str
    title: str
    benchmark: Benchmark
    signature: str
    tracks: dict[str, list[Entry]]
    """The tracks that have entries, each with the best first."""
    ranks: dict[Entry, int]
    """Controls, and entries trained on test items, have none."""
    distinctions: dict[Entry, list[str]]
    sizes: dict[str, int]
    """Items by language, the largest first."""
    references: list[Reference]
    published: dict[str, Any] | None
    apart: str | None
    """Why it is not part of the first board of its task and split."""
    unchecked: str | None

    @property
    def entries(self) -> list[Entry]:
        return [entry for track in self.tracks.values() for entry in track]

    @property
    def shape(self) -> Score:
        """A score from which to read the counts that all entries share."""
        return self.entries[0].pooled

    def rank_label(self, entry: Entry) -> str:
        """Such as `3`, or `3=` for a shared rank."""
        if (rank := self.ranks.get(entry)) is None:
            return "–"
        sharing = sum(self.ranks.get(other) == rank for other in self.tracks[entry.track])
        return f"{rank}=" if sharing > 1 else str(rank)


def make_boards(submissions: Sequence[Submission]) -> list[Board]:
    """One board for each benchmark signature, with the tasks that have most entries first."""
    groups: dict[tuple[str, AnswerKey], list[Submission]] = defaultdict(list)
    weight: Counter[str] = Counter()
    for submission in submissions:
        if submission.entries:
            groups[board_signature(submission.record.benchmark), submission.key] += [submission]
            weight[submission.record.benchmark.task] += len(submission.entries)

    def precedence(group: list[Submission]) -> tuple[object, ...]:
        benchmark = group[0].record.benchmark
        unusual = (
            group[0].unchecked,
            benchmark.langs,
            benchmark.variants is None,
            benchmark.seed,
            not group[0].is_current,
        )
        task = (-weight[benchmark.task], benchmark.task, benchmark.split)
        return (*task, *map(bool, unusual), -len(group), -len(group[0].key))

    boards: list[Board] = []
    for group in sorted(groups.values(), key=precedence):
        boards.append(_board(group, boards))
    return boards


def _board(group: list[Submission], earlier: list[Board]) -> Board:
    benchmark, unchecked = group[0].record.benchmark, group[0].unchecked
    unique = {entry.id: entry for submission in reversed(group) for entry in submission.entries}
    entries = sorted(unique.values(), key=_standing)
    tracks = {name: own for name in TRACKS if (own := [e for e in entries if e.track == name])}
    ranks: dict[Entry, int] = {}
    for name, track in tracks.items():
        if name != "control" and (fair := [entry for entry in track if entry.is_fair]):
            ranks.update(zip(fair, shared_ranks([e.family_hits for e in fair]), strict=True))
    sizes = Counter({lang: score.n for lang, score in sorted(entries[0].by_lang.items())})
    title = _title(benchmark, unchecked)
    if repeats := sum(_title(b.benchmark, b.unchecked) == title for b in earlier):
        title += f", table {repeats + 1}"
    board_id = slug(title)
    if any(board.id == board_id for board in earlier):
        board_id += "-" + digest(title, length=6)
    published = tomllib.loads(bundled("leaderboard", "published.toml").read_text("utf-8"))
    references = [_chance(entries[0])]
    if not any(entry.method == "first" for entry in entries):
        references.append(_first(group[0].key))
    return Board(
        id=board_id,
        title=title,
        benchmark=benchmark,
        signature=board_signature(benchmark),
        tracks=tracks,
        ranks=ranks,
        distinctions=distinctions(entries),
        sizes=dict(sizes.most_common()),
        references=references,
        published=None if unchecked else published.get(benchmark.task, {}).get(benchmark.split),
        apart=_why_apart(benchmark, earlier),
        unchecked=unchecked,
    )


def _standing(entry: Entry) -> tuple[object, ...]:
    return not entry.is_fair, -(entry.pooled.accuracy or 0), entry.name, entry.id


def _title(benchmark: Benchmark, unchecked: str | None) -> str:
    notes = (
        benchmark.split != "all" and benchmark.split,
        benchmark.langs and f"{'+'.join(sorted(benchmark.langs))} only",
        benchmark.variants is None and "without variants",
        benchmark.seed and f"seed {benchmark.seed}",
        unchecked and "unchecked",
    )
    return ", ".join([benchmark.task, *(str(note) for note in notes if note)])


def _why_apart(benchmark: Benchmark, earlier: list[Board]) -> str | None:
    for board in earlier:
        if (board.benchmark.task, board.benchmark.split) == (benchmark.task, benchmark.split):
            if differences := benchmark_differences(benchmark, board.benchmark):
                where = "; ".join(differences)
                return f"its signature differs from that of “{board.title}” ({where})"
            return f"its items or answers differ from those of “{board.title}”"
    return None


def _chance(like: Entry) -> Reference:
    def coin(score: Score) -> Score:
        pairs = 0.25 if score.n_pairs else None
        return Score("chance", score.lang, score.n, 0.5, None, 1.0, pairs, score.coin_floor)

    by_lang = {lang: coin(score) for lang, score in like.by_lang.items()}
    return Reference("chance", "a fair coin, in expectation", coin(like.pooled), by_lang)


def _first(key: AnswerKey) -> Reference:
    by_lang: dict[str, list[Row]] = defaultdict(list)
    for item, variant, answer, lang, group, family, paired, first in sorted(key):
        ids = (item, variant, lang, group, family)
        by_lang[lang].append(Row(*ids, "first", "first", first, answer, None, paired, first))
    return Reference(
        "first",
        "the candidate mentioned first",
        score_rows([row for rows in by_lang.values() for row in rows], "first", ALL),
        {lang: score_rows(rows, "first", lang) for lang, rows in by_lang.items()},
    )
