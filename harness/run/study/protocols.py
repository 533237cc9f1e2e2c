"""The two ways to divide items into training and test: the harness's own, and the authors'."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np

from harness.errors import HarnessError
from harness.methods.attention import MIN_TRAINING, is_located, usable_for_training
from harness.methods.linear import Array, fit_weights, one_thread
from harness.results.format import Training
from harness.run.protocol import TooLittleTraining, plan_training
from harness.run.selection import languages, scored_items
from harness.run.settings import Settings
from harness.schema import Item, Task
from harness.scoring import ALL

Penalty = Literal["l1", "l2"]

_RESAMPLES = 5
# The fewest rows that leave both of the authors' labels in every resample.
_LEAST_PAPER_ROWS = 7


class Split(NamedTuple):
    train: list[Item]
    test: list[Item]


class Design(NamedTuple):
    """The splits for one set of training languages. Splits of equal number go together."""

    training: Training
    splits: list[Split]


class Protocol(ABC):
    name: str
    leaks: tuple[str, ...] = ()
    head_leaks: tuple[str, ...] = ()
    """What leaks besides, once heads are chosen."""
    resampled: bool
    """Whether every split scores the same items again, rather than its own share of them."""

    def __init__(self, task: Task, settings: Settings) -> None:
        self.task, self.settings = task, settings
        self.scored = scored_items(task, settings.lang, settings.limit)
        if not any(item.answer for item in self.scored):
            raise HarnessError(f"{task.name} has no answers to score. Use a split that has them.")

    @property
    @abstractmethod
    def trainable(self) -> tuple[str, ...]:
        """The languages in which there are items to train on."""

    @abstractmethod
    def design(self, langs: tuple[str, ...]) -> Design:
        """Raises `TooLittleTraining` if no probe can be fitted on these languages."""

    @abstractmethod
    def fit(self, margins: Array, items: Sequence[Item], penalty: Penalty) -> tuple[Array, float]:
        """Weights and intercept, from the items' right-minus-wrong features."""

    def signs(self, items: Sequence[Item]) -> Array:
        """+1 where the intercept favours the right answer, and -1 where the wrong one."""
        return np.zeros(len(items))


class Strict(Protocol):
    name = "strict"
    resampled = False

    @cached_property
    def trainable(self) -> tuple[str, ...]:
        everything = replace(self.settings, train_lang=(ALL,))
        return plan_training(self.task, everything).description.langs

    def design(self, langs: tuple[str, ...]) -> Design:
        plan = plan_training(self.task, replace(self.settings, train_lang=langs))
        plan.require("probe", MIN_TRAINING)
        splits = [
            Split(usable_for_training(train), [i for i in self.scored if i.family in families])
            for train, families in plan.folds
        ]
        return Design(plan.description, splits)

    def fit(self, margins: Array, items: Sequence[Item], penalty: Penalty) -> tuple[Array, float]:
        if penalty == "l2":
            return fit_weights(margins), 0.0
        # With no intercept, any signs give the same fit: they only supply the two classes.
        signs = np.resize([1.0, -1.0], len(margins))
        return _classify(margins, signs, penalty, fit_intercept=False)


class Paper(Protocol):
    name = "paper"
    leaks = (
        "rows are split at random, so test items have their twins in training",
        "other languages are scored on translations of training items",
    )
    head_leaks = ("the shared heads are chosen with the labels of the items that they then score",)
    resampled = True

    def __init__(self, task: Task, settings: Settings) -> None:
        if settings.train_task or settings.train_limit:
            raise HarnessError(
                "--protocol paper trains on the authors' share of the task's own rows. Leave out "
                "--train-task and --train-limit, or use --protocol strict."
            )
        super().__init__(task, settings)
        self._rows: dict[str, list[Item]] = {lang: [] for lang in languages(task.items)}
        for item in scored_items(task, (), settings.limit):
            if item.answer:
                self._rows[item.problem.lang].append(item)
        self._sign = {
            item.id: 1.0 if row % 2 else -1.0
            for items in self._rows.values()
            for row, item in enumerate(items)
        }

    @property
    def trainable(self) -> tuple[str, ...]:
        return tuple(self._rows)

    def design(self, langs: tuple[str, ...]) -> Design:
        from sklearn.model_selection import train_test_split

        trains: list[list[Item]] = [[] for _ in range(_RESAMPLES)]
        unscored: set[str] = set()
        for rows in (self._rows[lang] for lang in langs):
            if len(rows) < _LEAST_PAPER_ROWS:
                continue
            base, test = train_test_split(rows, random_state=0, train_size=0.9)
            unscored.update(item.id for item in base)
            for seed, train in enumerate(trains):
                kept, _dev = train_test_split(base, random_state=seed, test_size=len(test))
                train += (item for item in kept if is_located(item.problem))
        if any(len(set(self.signs(train))) < 2 for train in trains):
            raise TooLittleTraining(
                f"Too little is left to train probe on: the authors' splits need "
                f"{_LEAST_PAPER_ROWS} items with answers and both candidates in the text, and "
                f"{self.task.name} has fewer in {', '.join(langs)}. Use another --train-lang."
            )
        test = [item for item in self.scored if item.answer and item.id not in unscored]
        how = f"{_RESAMPLES} resamples by row"
        training = Training(task=self.task.name, langs=langs, items=len(trains[0]), protocol=how)
        return Design(training, [Split(train, test) for train in trains])

    def fit(self, margins: Array, items: Sequence[Item], penalty: Penalty) -> tuple[Array, float]:
        return _classify(margins, self.signs(items), penalty, fit_intercept=True)

    def signs(self, items: Sequence[Item]) -> Array:
        """The authors' labels: odd rows are right minus wrong, and even rows the reverse."""
        return np.array([self._sign[item.id] for item in items])


def _classify(
    margins: Array, signs: Array, penalty: Penalty, fit_intercept: bool
) -> tuple[Array, float]:
    from sklearn.linear_model import LogisticRegression

    classifier = LogisticRegression(fit_intercept=fit_intercept)
    if penalty == "l1":
        classifier.set_params(l1_ratio=1, solver="liblinear", random_state=0)
    with one_thread():
        classifier.fit(margins * signs[:, None], signs)
    return classifier.coef_[0], float(np.ravel(classifier.intercept_)[0])


PROTOCOLS: dict[str, type[Strict | Paper]] = {"strict": Strict, "paper": Paper}
