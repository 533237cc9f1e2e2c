"""An entry: one method of one run, with the figures that the leaderboard shows."""

import hashlib
import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from harness.content.hashing import digest
from harness.leaderboard.items import Items
from harness.leaderboard.tracks import fitted_on, learnt_from, track_of
from harness.results.columns import Columns
from harness.results.format import NUMBERED_VARIANTS, Benchmark, MethodRecord, RunRecord
from harness.results.labels import credited_model, distinguishing, known_training, traits
from harness.results.signature import benchmark_signature, system_signature
from harness.scoring import ALL, UNSEEN, Score
from harness.scoring.outcomes import Flags, Outcomes
from harness.scoring.scores import FULL_COVERAGE, score_method


@dataclass(frozen=True)
class Check:
    """What checking found of a run, and how it stands to its task as that is today."""

    filed_as: str | None
    """Its place among the results, if it is a filed run."""
    unchecked: str | None = None
    """Why it could not be held against the task."""
    other_version: bool = False
    """Whether the task is known to have other items now."""
    is_current: bool = False
    """Whether the task itself gave its items and variants, and not a ledger."""


@dataclass(frozen=True, eq=False)
class Entry:
    id: str
    """Safe in a file name, and equal for one system with the same predictions."""
    run: RunRecord
    method: str
    model: str | None
    check: Check
    pooled: Score
    by_lang: dict[str, Score]
    unseen: Score | None
    items: Items
    right: Flags
    seen: Flags
    """The test items that it was trained on. If any, the figures include them."""

    @property
    def record(self) -> MethodRecord:
        return self.run.system.methods[self.method]

    @property
    def system(self) -> str | None:
        return None if _is_bystander(self.run, self.method) else self.run.name or self.model

    @property
    def name(self) -> str:
        return f"{self.system} · {self.method}" if self.system else self.method

    @cached_property
    def seen_items(self) -> int:
        return int(self.seen.sum())

    @cached_property
    def known_training(self) -> str | None:
        return known_training(self.run, self.method)

    @property
    def is_fair(self) -> bool:
        return not (self.seen_items or self.known_training)

    @cached_property
    def track(self) -> str:
        return track_of(self.run, self.method)

    @property
    def scores(self) -> list[Score]:
        return [self.pooled, *self.by_lang.values(), *([self.unseen] if self.unseen else [])]

    def score(self, lang: str) -> Score:
        return self.pooled if lang == ALL else self.by_lang[lang]

    @property
    def signature(self) -> str:
        system = self.run.system
        if not self.model:
            system = system.model_copy(update=dict.fromkeys(("model", "revision", "dtype")))
        return system_signature(system, self.method)

    @property
    def variants(self) -> tuple[object, ...] | None:
        """Equal for two entries that were asked the same variants. None if it was asked none."""
        benchmark = self.run.benchmark
        if not self.pooled.n_robust:
            return None
        # Their digest also differs with `--lang`, where the rules do not.
        return self.has_current_variants or benchmark.variants, benchmark.seed, benchmark.language

    @property
    def has_current_variants(self) -> bool:
        return self.check.is_current and self.run.benchmark.variants != NUMBERED_VARIANTS


def make_entry(
    run: RunRecord,
    method: str,
    check: Check,
    items: Items,
    columns: Columns,
    outcomes: Outcomes,
    scores: list[Score],
) -> Entry:
    """`columns`, `outcomes` and `scores` are those of `method` alone."""
    right, seen = items.arrange(outcomes, outcomes.correct, outcomes.seen)
    if outcomes.seen.any():
        # Each column has one n, so the seen items go back in and the entry is marked instead.
        scores = score_method(replace(outcomes, seen=np.zeros_like(outcomes.seen)), method, ())
    by_lang = {score.lang: score for score in scores}
    pooled, unseen = by_lang[ALL], by_lang.get(UNSEEN)
    model = credited_model(run, method)
    choices = columns["choice"].map(lambda choice: choice or 0, np.uint8)
    checksum = hashlib.sha256(choices.tobytes()).hexdigest()
    identity = (board_signature(run.benchmark), system_key(run, method), checksum)
    name = slug(f"{run.benchmark.task} {(model or '').rpartition('/')[2]} {method}")
    entry_id = f"{name}-{digest(identity, length=10)}"
    by_lang = {lang: by_lang[lang] for lang in items.langs}
    return Entry(entry_id, run, method, model, check, pooled, by_lang, unseen, items, right, seen)


def system_key(run: RunRecord, method: str) -> str:
    """Equal for runs of one system on a task, whatever their seeds, variants and controls.

    A saved probe is the system that training in the run on the same items would give.
    """
    record, system = run.system.methods[method], run.system
    model = (system.model, system.revision, system.dtype) if credited_model(run, method) else None
    labels = None if _is_bystander(run, method) else (run.name, run.metadata)
    settings = {name: value for name, value in record.settings.items() if name != "probe"}
    training = [
        (t.task, t.langs, t.items, t.task == run.benchmark.task and t.protocol)
        for t in learnt_from(record)
    ]
    return digest(model, labels, method, settings, training)


def _is_bystander(run: RunRecord, method: str) -> bool:
    """A run's name is its model's, if it has one, and so not that of a method that used none."""
    is_control = run.system.methods[method].track == "control"
    return not credited_model(run, method) and (is_control or run.system.model is not None)


def abstains(score: Score) -> bool:
    return score.coverage is not None and score.coverage < FULL_COVERAGE


def describe_apart(entries: Iterable[Entry]) -> dict[Entry, list[str]]:
    """What to say beside each entry's name, so that no two read the same."""
    notes = {entry: _notes(entry) for entry in entries}
    namesakes: dict[object, list[Entry]] = defaultdict(list)
    for entry, own in notes.items():
        namesakes[entry.name, *own].append(entry)
    for group in namesakes.values():
        apart = distinguishing([traits(entry.run, entry.method) for entry in group])
        for entry, own in zip(group, apart, strict=True):
            notes[entry] += own
    return notes


def _notes(entry: Entry) -> list[str]:
    record, task = entry.record, entry.run.benchmark.task
    notes = [
        f"trained on {'' if source.task == task else source.task + '/'}{'+'.join(source.langs)}"
        for source in fitted_on(record)
        if entry.track != "english"
    ]
    if shots := record.settings.get("shots"):
        notes.append(f"{shots}-shot")
    return list(dict.fromkeys(notes))


def board_signature(benchmark: Benchmark) -> str:
    return benchmark_signature(benchmark.model_copy(update={"controls": None}))


def slug(text: str) -> str:
    """A short form of any text that is safe in a path and an address."""
    return "-".join(re.findall(r"[a-z0-9]+", text.lower()))[:80].strip("-") or "unnamed"


def unique_slugs(texts: Iterable[str]) -> dict[str, str]:
    """A slug for each distinct text. Of those that would share one, the first keeps it."""
    owners: dict[str, str] = {}
    for text in dict.fromkeys(texts):
        short = slug(text)
        owners[f"{short}-{digest(text, length=6)}" if short in owners else short] = text
    return {text: short for short, text in owners.items()}
