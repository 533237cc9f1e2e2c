"""The items that a run was scored on, in an order that every run on them shares."""

from dataclasses import dataclass
from functools import lru_cache
from itertools import groupby
from operator import itemgetter

import numpy as np

from harness.content.hashing import digest
from harness.leaderboard.answer_keys import AnswerKey
from harness.schema import ORIGINAL
from harness.scoring import ALL
from harness.scoring.outcomes import Flags, Integers, Outcomes


@dataclass(frozen=True, eq=False)
class Items:
    key: AnswerKey
    places: dict[str, int]
    families: Integers
    spans: dict[str, slice]
    """Where each language's items lie, the largest language first, and last `ALL`."""
    marks: dict[str, str]
    """Likewise, digests that are equal where two runs' accuracies may be compared."""

    @property
    def langs(self) -> list[str]:
        return list(self.spans)[:-1]

    def size(self, lang: str) -> int:
        return len(self.families[self.spans[lang]])

    def arrange(self, outcomes: Outcomes, *flags: Flags) -> list[Flags]:
        """Each of `flags`, which follow `outcomes`, in the order of these items."""
        scored = np.flatnonzero(outcomes.answer > 0)
        places = np.fromiter(map(self.places.__getitem__, outcomes.item[scored]), np.intp)
        order = scored[np.argsort(places)]
        return [each[order] for each in flags]


@lru_cache(maxsize=64)
def items_of(key: AnswerKey, data: str) -> Items:
    """`data` is the digest of the split's text, which an answer key lacks."""
    scored = sorted(
        (lang, item, answer, family)
        for item, variant, answer, lang, _, family, *_ in key
        if variant == ORIGINAL and answer
    )
    spans, start = {}, 0
    for lang, own in groupby(scored, itemgetter(0)):
        spans[lang] = slice(start, start := start + len(list(own)))
    spans = dict(sorted(spans.items(), key=lambda pair: pair[1].start - pair[1].stop))
    spans[ALL] = slice(0, len(scored))
    return Items(
        key,
        places={item: place for place, (_, item, _, _) in enumerate(scored)},
        families=np.unique([family for *_, family in scored], return_inverse=True)[1],
        spans=spans,
        marks={lang: digest(data, scored[span]) for lang, span in spans.items()},
    )
