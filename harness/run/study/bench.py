"""One pass of attention, held as arrays, on which any number of probes are fitted and scored."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from harness.methods.attention import by_head, is_located, read_attention, right_minus_wrong
from harness.methods.linear import Array, unless_stalled, weighted_sum
from harness.methods.mas import mas_scores
from harness.models.model import Model
from harness.models.opening import Runtime
from harness.models.queries import FROM_CANDIDATE, MAX, MEAN, TO_CANDIDATE
from harness.results.format import MethodRecord
from harness.run.evaluation import Evaluation
from harness.run.selection import check_lengths
from harness.run.settings import Settings
from harness.run.study.protocols import Design, Penalty, Protocol, Split
from harness.schema import Item
from harness.scoring import Score
from harness.scoring.scores import run_outcomes, score_method

Heads = NDArray[np.intp]
"""Indices into the heads of all layers in a row."""


class View(NamedTuple):
    direction: int
    pooling: int


class Fit(NamedTuple):
    """A method on one split."""

    leads: Array
    """For each test item, the right candidate's score less the wrong one's."""
    weights: Array


class _Rows(NamedTuple):
    """A split as rows of the bench's arrays."""

    train: NDArray[np.intp]
    test: NDArray[np.intp]


PROBE_VIEW = View(TO_CANDIDATE, MEAN)
MAS_VIEW = View(FROM_CANDIDATE, MAX)


class Bench:
    def __init__(
        self, model: Model, protocol: Protocol, designs: Iterable[Design], runtime: Runtime
    ) -> None:
        self.protocol = protocol
        # The scored items come first, so that an item's row is also its place in the outcomes.
        row_of = {item: row for row, item in enumerate(protocol.scored)}

        def rows(items: Sequence[Item]) -> NDArray[np.intp]:
            return np.array([row_of.setdefault(item, len(row_of)) for item in items], np.intp)

        self._rows = {
            design.training: [_Rows(rows(train), rows(test)) for train, test in design.splits]
            for design in designs
        }
        self._items = list(row_of)
        check_lengths(model, (), self._items[len(protocol.scored) :])

        asked = protocol.settings
        settings = Settings(asked.split, asked.lang, asked.limit, asked.seed, variants=False)
        # MAS needs no training, so this makes eval's checks and its pass, and names the run.
        self.run = Evaluation(model, protocol.task, ["mas"], settings, runtime).run().run
        self._outcomes = run_outcomes(self.run)["mas"]

        self._located = np.array([is_located(item.problem) for item in self._items])
        read = iter(
            read_attention(model, [i.problem for i in self._items if is_located(i.problem)])
        )
        nothing = np.zeros((2, 2, 2, model.facts.layers, model.facts.heads), np.float32)
        self._attention = [next(read) if located else nothing for located in self._located]
        self._mas = by_head(self._attention, *MAS_VIEW)
        self._margins: dict[View, Array] = {}

    def probe(
        self,
        design: Design,
        heads: Sequence[Heads] | None = None,
        view: View = PROBE_VIEW,
        penalty: Penalty = "l2",
    ) -> list[Fit]:
        """A probe for each split, on that split's `heads` or on all."""
        if view not in self._margins:
            self._margins[view] = right_minus_wrong(by_head(self._attention, *view), self._items)
        fits = []
        for number, (split, rows) in enumerate(self._splits(design)):
            margins = self._margins[view][:, heads[number] if heads else slice(None)]
            weights, intercept = self.protocol.fit(margins[rows.train], split.train, penalty)
            if penalty == "l2":
                # The paper's classifier stalls too, which would handicap the random control.
                weights = unless_stalled(weights, margins[rows.train])
            leads = weighted_sum(margins[rows.test], weights)
            # Where the features cannot tell the candidates apart, an intercept must not either.
            leads += intercept * self.protocol.signs(split.test) * (leads != 0)
            fits.append(Fit(leads, weights))
        return fits

    def mas(self, design: Design, heads: Sequence[Heads] | None = None) -> list[Fit]:
        fits = []
        for number, (split, rows) in enumerate(self._splits(design)):
            voters = self._mas[..., heads[number] if heads else slice(None)][rows.test]
            leads = right_minus_wrong(mas_scores(voters)[..., None], split.test)[:, 0]
            fits.append(Fit(leads, np.ones(voters.shape[-1])))
        return fits

    def scores(self, method: str, design: Design, fits: Sequence[Fit]) -> list[list[Score]]:
        """`[repeat][language]`: folds are pooled into one repeat, and resamples are not."""
        tests = [rows.test for rows in self._rows[design.training]]
        leads = [fit.leads for fit in fits]
        if not self.protocol.resampled:
            tests, leads = [np.concatenate(tests)], [np.concatenate(leads)]
        earlier = self.run.record.system.methods["mas"].training
        record = MethodRecord(track="trained", training=(*earlier, design.training))
        repeats = []
        for test, lead in zip(tests, leads, strict=True):
            order = np.argsort(test)
            blank, lead = self._outcomes[test[order]], lead[order]
            right = (lead > 0) & (blank.answer > 0)
            choice = np.where(right, blank.answer, np.where(blank.answer == 1, 2, 1)) * (lead != 0)
            tie = (lead == 0) & self._located[test[order]]
            outcomes = replace(blank, choice=choice, correct=right, tie=tie)
            repeats.append(score_method(outcomes, method, record))
        return repeats

    def _splits(self, design: Design) -> Iterator[tuple[Split, _Rows]]:
        return zip(design.splits, self._rows[design.training], strict=True)
