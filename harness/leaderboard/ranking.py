"""The order of a table: its tracks, the tiers within them, and who leads."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from harness.leaderboard.entries import Entry
from harness.leaderboard.items import Items
from harness.leaderboard.tracks import TRACKS
from harness.scoring.outcomes import Integers
from harness.scoring.paired import SIGNIFICANCE, sign_flip_p, tiers


@dataclass(frozen=True)
class Lead:
    """The best entry of a track, against the next."""

    entry: Entry
    runner_up: Entry | None = None
    margin: float = 0
    p: float = 1

    @property
    def is_significant(self) -> bool:
        return self.p < SIGNIFICANCE


@dataclass(frozen=True)
class Ranking:
    """Entries by their accuracy on the items of one language, or of all."""

    lang: str
    items: Items
    tracks: dict[str, list[Entry]]
    """The track with the best entry first, and each with its best first."""
    apart: list[Entry]
    """Those that were scored on other items."""
    ranks: dict[Entry, int]
    """Controls, entries trained on test items, and those apart have none."""
    labels: dict[Entry, str]
    """Such as `3`, or `3=` for a shared rank."""
    leads: list[Lead]

    @property
    def entries(self) -> list[Entry]:
        return [*(entry for track in self.tracks.values() for entry in track), *self.apart]

    def label(self, entry: Entry) -> str:
        return self.labels.get(entry, "–")


def rank(entries: Iterable[Entry], items: Items, lang: str) -> Ranking:
    def standing(entry: Entry) -> tuple[object, ...]:
        accuracy = entry.score(lang).accuracy or 0
        tie_break = list(TRACKS).index(entry.track), entry.name, entry.id
        return entry.track == "control", not entry.is_fair, -accuracy, *tie_break

    tracks: dict[str, list[Entry]] = defaultdict(list)
    apart: list[Entry] = []
    for entry in sorted((e for e in entries if lang in e.items.spans), key=standing):
        is_comparable = entry.items.marks[lang] == items.marks[lang]
        (tracks[entry.track] if is_comparable else apart).append(entry)

    _, family = np.unique(items.families[items.spans[lang]], return_inverse=True)
    ranks, labels, leads = {}, {}, []
    for name, track in tracks.items():
        if name == "control" or not (fair := [entry for entry in track if entry.is_fair]):
            continue
        right = (entry.right[entry.items.spans[lang]] for entry in fair)
        hits = [np.bincount(family[own], minlength=family.max() + 1) for own in right]
        sharing = Counter(own_tiers := tiers(hits))
        for entry, tier in zip(fair, own_tiers, strict=True):
            ranks[entry], labels[entry] = tier, f"{tier}{'=' * (sharing[tier] > 1)}"
        leads.append(_lead(fair, hits, len(family)))
    return Ranking(lang, items, dict(tracks), apart, ranks, labels, leads)


def _lead(entries: Sequence[Entry], hits: Sequence[Integers], size: int) -> Lead:
    """Of several equal runners-up it takes the hardest to beat, as the tiers do."""
    if len(entries) == 1:
        return Lead(entries[0])
    second = hits[1].sum()
    rivals = (
        Lead(entries[0], entry, float(hits[0].sum() - second) / size, sign_flip_p(hits[0] - own))
        for entry, own in zip(entries[1:], hits[1:], strict=True)
        if own.sum() == second
    )
    return max(rivals, key=lambda lead: lead.p)
