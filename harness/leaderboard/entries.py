"""An entry: one method of one run, with the figures that the leaderboard shows."""

import hashlib
import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from harness.content.hashing import digest
from harness.results.columns import Columns
from harness.results.format import Benchmark, MethodRecord, RunRecord
from harness.results.labels import credited_model, distinguishing, known_training, traits
from harness.results.signature import benchmark_signature, system_signature
from harness.scoring import ALL, UNSEEN, Score
from harness.scoring.outcomes import Outcomes
from harness.scoring.scores import score_method

TRACKS = {
    "zero-shot": "Zero-shot",
    "english": "Trained on English",
    "in-language": "Trained in the language",
    "knowledge": "Written knowledge",
    "imported": "Imported",
    "control": "Chance and controls",
}


@dataclass(frozen=True, eq=False)
class Entry:
    id: str
    """Safe in a file name, and equal for one system with the same predictions."""
    run: RunRecord
    method: str
    model: str | None
    pooled: Score
    by_lang: dict[str, Score]
    unseen: Score | None
    seen_items: int
    """How many test items it was trained on. If any, the figures include them."""
    family_hits: NDArray[np.intp]
    """The right answers in each family, ordered by the families' names."""

    @property
    def record(self) -> MethodRecord:
        return self.run.system.methods[self.method]

    @property
    def name(self) -> str:
        return f"{self.system} · {self.method}" if self.system else self.method

    @property
    def system(self) -> str | None:
        return self.run.name or self.model

    @property
    def known_training(self) -> str | None:
        return known_training(self.run, self.method)

    @property
    def is_fair(self) -> bool:
        return not (self.seen_items or self.known_training)

    @property
    def track(self) -> str:
        if self.record.track in ("knowledge", "control", "imported"):
            return self.record.track
        if self.record.track == "zero-shot" and not self.record.training:
            return "english" if self.known_training else "zero-shot"
        return "english" if self.record.train_langs == ("en",) else "in-language"

    @property
    def scores(self) -> list[Score]:
        return [self.pooled, *self.by_lang.values(), *([self.unseen] if self.unseen else [])]

    @property
    def signature(self) -> str:
        return system_signature(self.run.system, self.method)


def make_entry(
    run: RunRecord, method: str, columns: Columns, outcomes: Outcomes, scores: list[Score]
) -> Entry:
    """`columns`, `outcomes` and `scores` are those of `method` alone."""
    if seen := int((outcomes.seen & (outcomes.answer > 0)).sum()):
        # Each column has one n, so the seen items go back in and the entry is marked instead.
        scores = score_method(replace(outcomes, seen=np.zeros_like(outcomes.seen)), method, ())
    by_lang = {score.lang: score for score in scores}
    pooled, unseen = by_lang.pop(ALL), by_lang.pop(UNSEEN, None)
    record = run.system.methods[method]
    model = credited_model(run, method)
    system = system_signature(run.system, method) if model else record.model_dump_json()
    choices = columns["choice"].map(lambda choice: choice or 0, np.uint8)
    checksum = hashlib.sha256(choices.tobytes()).hexdigest()
    identity = (board_signature(run.benchmark), system, checksum, run.name, run.metadata)
    name = slug(f"{run.benchmark.task} {(model or '').rpartition('/')[2]} {method}")
    families, family = np.unique(outcomes.family, return_inverse=True)
    names = [columns["family"].values[code] for code in families.tolist()]
    order = sorted(range(len(names)), key=names.__getitem__)
    hits = np.bincount(family[outcomes.correct], minlength=len(names))[order]
    entry_id = f"{name}-{digest(identity, method, length=10)}"
    return Entry(entry_id, run, method, model, pooled, by_lang, unseen, seen, hits)


def distinctions(entries: Iterable[Entry]) -> dict[Entry, list[str]]:
    """For entries that share a name and training languages, what tells them apart."""
    namesakes: dict[object, list[Entry]] = defaultdict(list)
    for entry in entries:
        namesakes[entry.name, entry.record.train_langs].append(entry)
    notes: dict[Entry, list[str]] = {}
    for group in namesakes.values():
        apart = distinguishing([traits(entry.run, entry.method) for entry in group])
        notes.update(zip(group, apart, strict=True))
    return notes


def board_signature(benchmark: Benchmark) -> str:
    return benchmark_signature(benchmark.model_copy(update={"controls": None}))


def slug(text: str) -> str:
    """A short form of any text that is safe in a path and an address."""
    return "-".join(re.findall(r"[a-z0-9]+", text.lower()))[:80].strip("-") or "unnamed"
