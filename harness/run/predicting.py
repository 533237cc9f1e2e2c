"""Applies one method to the items, fold by fold, and checks what it returns."""

import math
from collections.abc import Sequence

import numpy as np

from harness.errors import HarnessError
from harness.frozen import builder
from harness.methods.base import Method
from harness.run.folds import Fold
from harness.schema import Choice, Item, Prediction

_CHOICES: dict[Choice | None, Choice | None] = {1: 1, 2: 2, None: None}
_new_prediction = builder(Prediction)


def predict(
    name: str, method: Method, items: Sequence[Item], folds: Sequence[Fold]
) -> tuple[list[Prediction], list[list[float]] | None]:
    """The predictions and, for a probe, its heads' mean weights."""
    tests = [[place for place, item in enumerate(items) if item.id in fold.test] for fold in folds]
    used = [(fold.train, test) for fold, test in zip(folds, tests, strict=True) if test]
    problems = [item.problem for item in items]
    training = [item.problem for train, _ in used for item in train]
    method.prepare(list(dict.fromkeys(problems + training)) if training else problems)

    found: dict[int, Prediction] = {}
    weights = []
    for train, test in used:
        predictor = method.fit(train)
        answers = predictor.predict([problems[place] for place in test])
        if len(answers) != len(test):
            raise HarnessError(f"{name} gave {len(answers)} predictions for {len(test)} problems.")
        found.update(zip(test, answers, strict=True))
        if (head_weights := getattr(predictor, "head_weights", None)) is not None:
            weights.append(head_weights)

    mean_weights = np.mean(weights, axis=0).round(4).tolist() if weights else None
    # A method without scores gives the same few objects over and over.
    checked: dict[int, Prediction] = {}
    for place, answer in found.items():
        if id(answer) not in checked:
            checked[id(answer)] = _checked(answer, name, items[place])
    return [checked[id(found[place])] for place in range(len(items))], mean_weights


def _checked(answer: Prediction, method: str, item: Item) -> Prediction:
    """A third party's method may also answer in NumPy's numbers, which JSON does not take."""
    scores = () if answer.scores is None else tuple(map(float, answer.scores))
    valid_scores = not scores or (len(scores) == 2 and all(map(math.isfinite, scores)))
    if answer.choice not in _CHOICES or answer.option_a not in _CHOICES or not valid_scores:
        raise HarnessError(f"{method} gave {answer} for item {item.id}, which is invalid.")
    pair = (scores[0], scores[1]) if scores else None
    choice, option_a = _CHOICES[answer.choice], _CHOICES[answer.option_a]
    flags = tuple(answer.flags)
    return _new_prediction(choice, pair, answer.by, answer.reason, flags, option_a, answer.reply)
