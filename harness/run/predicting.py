"""Applies one method to the items, fold by fold, and checks what it returns."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from harness.errors import HarnessError
from harness.methods.base import Method
from harness.run.protocol import Fold
from harness.schema import Item, Prediction


class Predicted(NamedTuple):
    predictions: list[Prediction]
    head_weights: list[list[float]] | None


def predict(name: str, method: Method, items: Sequence[Item], folds: Sequence[Fold]) -> Predicted:
    tests = [
        [place for place, item in enumerate(items) if item.family in fold.test_families]
        for fold in folds
    ]
    used = [(fold.train, test) for fold, test in zip(folds, tests, strict=True) if test]
    training = (item.problem for train, _ in used for item in train)
    method.prepare(list(dict.fromkeys((*(item.problem for item in items), *training))))

    found: dict[int, Prediction] = {}
    weights = []
    for train, test in used:
        predictor = method.fit(train)
        answers = predictor.predict([items[place].problem for place in test])
        if len(answers) != len(test):
            raise HarnessError(f"{name} gave {len(answers)} predictions for {len(test)} problems.")
        found.update(zip(test, answers, strict=True))
        if (head_weights := getattr(predictor, "head_weights", None)) is not None:
            weights.append(head_weights)

    for place, answer in found.items():
        if answer.choice not in (1, 2, None) or not all(map(math.isfinite, answer.scores or ())):
            raise HarnessError(
                f"{name} gave {answer} for item {items[place].id}, which is invalid."
            )
    mean_weights = np.mean(weights, axis=0).round(4).tolist() if weights else None
    return Predicted([found[place] for place in range(len(items))], mean_weights)
