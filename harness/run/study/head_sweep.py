"""One pass of attention, held as arrays, on which any number of probes are fitted and scored."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from harness.methods.attention import (
    by_head,
    is_located,
    read_attention,
    right_minus_wrong,
    usable_for_training,
)
from harness.methods.linear import Array, fit_weights, weighted_sum
from harness.methods.mas import mas_scores
from harness.models.model import Model
from harness.models.queries import FROM_CANDIDATE, MAX, MEAN, TO_CANDIDATE
from harness.results.columns import to_columns
from harness.run.evaluation import Evaluation
from harness.run.folds import TrainingPlan
from harness.run.selection import naming_items
from harness.run.study.paper import Resamples
from harness.schema import Item, Prediction
from harness.scoring import Score
from harness.scoring.outcomes import item_outcomes
from harness.scoring.scores import score_method

Heads = NDArray[np.intp]
"""Indices into the heads of all layers in a row."""
View = tuple[int, int]
"""A direction and a pooling."""

PROBE_VIEW = TO_CANDIDATE, MEAN
MAS_VIEW = FROM_CANDIDATE, MAX


class Fit(NamedTuple):
    """A method on one fold."""

    leads: Array
    """For each test item, the right candidate's score less the wrong one's."""
    weights: Array


class HeadSweep:
    def __init__(self, model: Model, evaluations: Sequence[Evaluation]) -> None:
        """The evaluations are of `probe`, on the same items. They give folds and are not run."""
        first = evaluations[0]
        # The scored items come first, so that an item's row is also its place in the outcomes.
        row_of = {item: row for row, item in enumerate(first.items)}

        def rows(items: Sequence[Item]) -> NDArray[np.intp]:
            return np.array([row_of.setdefault(item, len(row_of)) for item in items], np.intp)

        self._folds = {
            each.plan: [
                (rows(usable_for_training(train)), rows([i for i in first.items if i.id in test]))
                for train, test in each.plan.folds
            ]
            for each in evaluations
        }
        self._items = list(row_of)
        self._unanswered = item_outcomes(
            to_columns(first.rows("probe", [Prediction(None)] * len(first.items)))
        )
        self._tuned_in = [
            lang for t in first.methods["probe"].exposure.training for lang in t.langs
        ]
        self._located = np.array([is_located(item.problem) for item in self._items])
        with naming_items(self._items):
            read = iter(
                read_attention(model, [i.problem for i in self._items if is_located(i.problem)])
            )
        nothing = np.zeros((2, 2, 2, model.facts.layers, model.facts.heads), np.float32)
        self._attention = [next(read) if located else nothing for located in self._located]
        self._mas = by_head(self._attention, *MAS_VIEW)
        self._margins: dict[View, Array] = {}

    def probe(
        self,
        plan: TrainingPlan,
        heads: Sequence[Heads] = (),
        view: View = PROBE_VIEW,
        l1: bool = False,
    ) -> list[Fit]:
        """A probe for each fold, on that fold's `heads` or on all."""
        if view not in self._margins:
            self._margins[view] = right_minus_wrong(by_head(self._attention, *view), self._items)
        signs = None
        if isinstance(plan, Resamples):
            signs = np.array([plan.signs.get(item.id, 0) for item in self._items])
        fits = []
        for number, (train, test) in enumerate(self._folds[plan]):
            margins = self._margins[view][:, heads[number] if heads else slice(None)]
            found = fit_weights(
                margins[train], signs=None if signs is None else signs[train], l1=l1
            )
            leads = weighted_sum(margins[test], weights := found[: margins.shape[1]])
            if signs is not None:
                # Where the features cannot tell the candidates apart, an intercept must not either.
                leads += found[-1] * signs[test] * (leads != 0)
            fits.append(Fit(leads, weights))
        return fits

    def mas(
        self, plan: TrainingPlan, heads: Sequence[Heads] = (), votes: bool = False
    ) -> list[Fit]:
        """The authors' protocol counts votes, as their code does."""
        fits, votes = [], votes or isinstance(plan, Resamples)
        for number, (_, test) in enumerate(self._folds[plan]):
            voters = self._mas[..., heads[number] if heads else slice(None)][test]
            leads = right_minus_wrong(
                mas_scores(voters, votes)[..., None], [self._items[row] for row in test]
            )
            fits.append(Fit(leads[:, 0], np.ones(voters.shape[-1])))
        return fits

    def scores(self, method: str, plan: TrainingPlan, fits: Sequence[Fit]) -> list[list[Score]]:
        """`[repeat][language]`: folds are pooled into one repeat, and resamples are not."""
        tests, leads = [test for _, test in self._folds[plan]], [fit.leads for fit in fits]
        if not isinstance(plan, Resamples):
            tests, leads = [np.concatenate(tests)], [np.concatenate(leads)]
        repeats = []
        for test, lead in zip(tests, leads, strict=True):
            order = np.argsort(test)
            blank, lead = self._unanswered[test[order]], lead[order]
            right = (lead > 0) & (blank.answer > 0)
            choice = np.where(right, blank.answer, np.where(blank.answer == 1, 2, 1)) * (lead != 0)
            tie = (lead == 0) & self._located[test[order]]
            outcomes = replace(blank, choice=choice, correct=right, tie=tie)
            repeats.append(
                score_method(outcomes, method, [*self._tuned_in, *plan.description.langs])
            )
        return repeats
