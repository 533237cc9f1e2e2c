"""Boards: all the entries on one split of a task, with each system once."""

import tomllib
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from harness.content.paths import bundled
from harness.leaderboard.answer_keys import AnswerKey
from harness.leaderboard.checking import Submission
from harness.leaderboard.entries import (
    Entry,
    board_signature,
    describe_apart,
    system_key,
    unique_slugs,
)
from harness.leaderboard.items import Items
from harness.leaderboard.ranking import Ranking, rank
from harness.results.format import Benchmark, Row
from harness.scoring import ALL, Score, score_rows

Split = tuple[str, str]
"""A task's name and its split's."""


@dataclass(frozen=True)
class Reference:
    """A row that follows from the task alone."""

    name: str
    about: str
    pooled: Score
    by_lang: dict[str, Score]

    def score(self, lang: str) -> Score:
        return self.pooled if lang == ALL else self.by_lang[lang]


@dataclass(frozen=True, eq=False)
class Board:
    id: str
    title: str
    standard: Entry
    """An entry with the items that are ranked, and the variants whose figures are compared."""
    items: dict[str, Items]
    """For each language, the items that are ranked."""
    repeats: dict[Entry, list[Entry]]
    """The entries, each with the other runs of its system, which are not shown."""
    published: dict[str, Any] | None

    @property
    def benchmark(self) -> Benchmark:
        return self.standard.run.benchmark

    @property
    def signature(self) -> str:
        return board_signature(self.benchmark)

    @property
    def shape(self) -> Score:
        """A score from which to read the counts."""
        return self.standard.pooled

    @cached_property
    def sizes(self) -> dict[str, int]:
        return {lang: items.size(lang) for lang, items in self.items.items()}

    @cached_property
    def ranking(self) -> Ranking:
        return rank(self.repeats, self.standard.items, ALL)

    def ranking_in(self, lang: str) -> Ranking:
        return rank(self.repeats, self.items[lang], lang)

    @cached_property
    def entries(self) -> list[Entry]:
        """In the order of the page."""
        return self.ranking.entries

    @cached_property
    def notes(self) -> dict[Entry, list[str]]:
        return describe_apart(self.repeats)

    @cached_property
    def unchecked(self) -> list[Entry]:
        return [entry for entry in self.entries if entry.check.unchecked]

    def has_items(self, entry: Entry, lang: str = ALL) -> bool:
        """Whether its accuracy may be set against the ranked entries'."""
        items = self.standard.items if lang == ALL else self.items[lang]
        return entry.items.marks.get(lang) == items.marks[lang]

    def has_variants(self, entry: Entry, lang: str = ALL) -> bool:
        """Whether its robust accuracy may."""
        return self.has_items(entry, lang) and entry.variants == self.standard.variants

    def why_apart(self, entry: Entry) -> str:
        """In a few words, how its items differ from those that are ranked."""
        ours, theirs = self.benchmark, entry.run.benchmark
        if theirs.version != ours.version:
            return f"version {theirs.version} of the task"
        if all(self.has_items(entry, lang) for lang in entry.items.langs):
            return f"only {', '.join(entry.items.langs)}"
        return "other items or answers"

    @cached_property
    def references(self) -> list[Reference]:
        controls = self.ranking.tracks.get("control", [])
        has_first = any(entry.method == "first" for entry in controls)
        return [_chance(self.standard), *([] if has_first else [_first(self.standard.items.key)])]


def make_boards(submissions: Sequence[Submission], suite: Sequence[Split] = ()) -> list[Board]:
    """One board for each task and split: those of the suite in its order, then the rest."""
    groups: dict[Split, list[Entry]] = defaultdict(list)
    for submission in submissions:
        for entry in submission.entries:
            groups[entry.run.benchmark.task, entry.run.benchmark.split].append(entry)
    splits = [split for split in dict.fromkeys([*suite, *sorted(groups)]) if split in groups]
    ids = unique_slugs(_title(*split) for split in splits)
    published = tomllib.loads(bundled("leaderboard", "published.toml").read_text("utf-8"))
    boards = []
    for task, split in splits:
        entries = _by_precedence(groups[task, split])
        repeats = _each_system_once(entries)
        items: dict[str, Items] = {}
        for entry in repeats:
            items |= {lang: entry.items for lang in entry.items.langs if lang not in items}
        standard, title = _standard(list(repeats)), _title(task, split)
        quoted = published.get(task, {}).get(split)
        boards.append(Board(ids[title], title, standard, items, repeats, quoted))
    return boards


def _title(task: str, split: str) -> str:
    return task if split == "all" else f"{task}, {split}"


def _by_precedence(entries: Sequence[Entry]) -> list[Entry]:
    """First those on the items to rank. No figure plays a part, so rerunning picks no winner."""
    cohorts: dict[str, list[Entry]] = defaultdict(list)
    for entry in entries:
        cohorts[entry.items.marks[ALL]].append(entry)

    def of_cohort(cohort: list[Entry]) -> tuple[object, ...]:
        benchmark = cohort[0].run.benchmark
        return (
            not all(entry.check.other_version for entry in cohort),
            not all(entry.check.unchecked for entry in cohort),
            (len(benchmark.version), benchmark.version),
            benchmark.langs is None,
            len(cohort),
            cohort[0].pooled.n,
            cohort[0].items.marks[ALL],
        )

    def of_entry(entry: Entry) -> tuple[object, ...]:
        run = entry.run
        is_usual = run.benchmark.seed == 0, not entry.check.unchecked, run.format_version
        has_variants = entry.variants is not None, entry.has_current_variants
        has_more = *has_variants, run.benchmark.controls is not None
        return *is_usual, *has_more, run.provenance.created, entry.id

    return [
        entry
        for cohort in sorted(cohorts.values(), key=of_cohort, reverse=True)
        for entry in sorted(cohort, key=of_entry, reverse=True)
    ]


def _each_system_once(entries: Iterable[Entry]) -> dict[Entry, list[Entry]]:
    """An entry gives way to an earlier one of its system that has all its languages."""
    shown: dict[str, list[Entry]] = defaultdict(list)
    repeats: dict[Entry, list[Entry]] = {}
    ids = set()
    for entry in entries:
        if entry.id in ids:
            continue
        ids.add(entry.id)
        own = shown[system_key(entry.run, entry.method)]
        if covering := [other for other in own if entry.by_lang.keys() <= other.by_lang.keys()]:
            repeats[covering[0]].append(entry)
        else:
            own.append(entry)
            repeats[entry] = []
    return repeats


def _standard(entries: Sequence[Entry]) -> Entry:
    """Of those with the first one's items, one with today's variants, or else the commonest."""
    ranked = [entry for entry in entries if entry.items.marks[ALL] == entries[0].items.marks[ALL]]
    counts = Counter(entry.variants for entry in ranked)

    def merit(entry: Entry) -> tuple[object, ...]:
        run = entry.run
        is_usual = entry.has_current_variants, run.format_version, run.benchmark.seed == 0
        return entry.variants is not None, *is_usual, counts[entry.variants]

    return max(ranked, key=merit)


def _chance(like: Entry) -> Reference:
    def coin(score: Score) -> Score:
        pairs = 0.25 if score.n_pairs else None
        even = Score("chance", score.lang, score.n, 0.5, None, 1.0, pairs, score.coin_floor)
        return replace(even, both_orders_accuracy=0.25)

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
