"""Who trains on what. No item is predicted by a method that saw it, its twin or a translation."""

import logging
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from harness.errors import HarnessError
from harness.results.format import Training, data_hash
from harness.run.selection import in_languages, languages, open_task, scored_items
from harness.run.settings import Settings
from harness.schema import Item, Problem, Task
from harness.splits import (
    FOLDS,
    assign_folds,
    family_fingerprints,
    fingerprint,
    limit_items,
    sample_families,
)
from harness.tasks.language_files import files_of_items, task_with
from harness.tasks.twins import related_families

_LOG = logging.getLogger(__name__)

# A pass over all of WinoGrande's 40,398 training items takes hours on a CPU.
DEFAULT_TRAIN_LIMIT = 5000
# `--limit` asks for a quick run, so it shrinks the training too, but not below this.
_LEAST_TRAINING_UNDER_LIMIT = 200


class TooLittleTraining(HarnessError):
    """Too few labelled items are left, that are known not to leak, for a method to be fitted."""


class Fold(NamedTuple):
    train: list[Item]
    test: set[str]
    """The ids of the items that it predicts."""


@dataclass(frozen=True, eq=False)
class TrainingPlan:
    pool: list[Item]
    """Every item that some fold trains on."""
    folds: list[Fold]
    description: Training
    source: Sequence[Item]
    """The items that the pool was taken from, in all languages."""
    test: Sequence[Item]
    related: Mapping[str, set[str]]
    """For a family of a separate source, its relatives' families in the test."""

    @property
    def seen(self) -> set[str]:
        """The test's families that have a relative among the items trained on."""
        return {family for item in self.pool for family in self.related.get(item.family, ())}

    def require(self, method: str, least: int, usable: Callable[[Problem], bool]) -> None:
        counts = (sum(usable(item.problem) for item in fold.train) for fold in self.folds)
        if (fewest := min(counts)) < least:
            source = self.description
            raise TooLittleTraining(
                f"Too little is left to train {method} on: it needs {least} usable items, "
                f"and {source.task} leaves {fewest} in {', '.join(source.langs)} once the scored "
                "items, their twins and their translations are held out. Use --train-task xwino, "
                "another --train-lang, or a method that needs no training."
            )

    def fingerprints(self, trained: Sequence[Item]) -> set[str]:
        """Of the items trained on, and of their twins and translations in the source and test."""
        exposed = {family for item in trained for family in self.related.get(item.family, ())}
        in_test = {fingerprint(item.problem) for item in self.test if item.family in exposed}
        return family_fingerprints(trained, self.source) | in_test


def plan_training(task: Task, settings: Settings, whole: bool = False) -> TrainingPlan:
    """Folds of the task itself, unless it has a training split or another task is named.

    `whole` takes all of a training split, overlap too, for a model that declares what it saw.
    """
    source = task
    if settings.train_task:
        other = open_task(settings.train_task, replace(settings, split=None))
        source = task_with(other, files_of_items(task.items))
    relatives = source.load_training() if source.load_training else source.items
    in_folds = relatives is task.items or tuple(relatives) == task.items

    present = languages(relatives)
    langs = settings.train_lang or (["en"] if "en" in present else present)
    pool = in_languages(relatives, langs, source.name)
    trained_langs = languages(pool)
    if in_folds and not task.links_translations:
        _refuse_across_languages(
            task, {*trained_langs, *languages(scored_items(task, settings.lang, None))}
        )
    pool = [item for item in pool if item.answer]
    related = {} if in_folds else related_families(relatives, task.items)
    if source is task and not in_folds:
        for family in {item.family for item in task.items}:
            related.setdefault(family, set()).add(family)
    keeps_overlap = whole or (source is task and task.trains_on_twins)
    if not keeps_overlap and (dropped := sum(item.family in related for item in pool)):
        pool = [item for item in pool if item.family not in related]
        _LOG.warning(
            "Left out %d training items that share a sentence, twin, group or family with %s.",
            dropped,
            task.name,
        )
    if settings.limit is not None and settings.train_limit is None:
        pool = limit_items(pool, max(settings.limit, _LEAST_TRAINING_UNDER_LIMIT))
    if most := settings.train_limit or (None if whole else DEFAULT_TRAIN_LIMIT):
        pool = sample_families(pool, most, settings.seed)

    if in_folds:
        folds, how = strict_folds(task.items, pool, settings.seed), f"{FOLDS} folds by family"
    else:
        folds, how = [Fold(pool, {item.id for item in task.items})], "training split"
    description = Training(
        task=source.name, langs=trained_langs, items=len(pool), protocol=how, data=data_hash(pool)
    )
    return TrainingPlan(pool, folds, description, relatives, task.items, related)


def _refuse_across_languages(task: Task, langs: set[str]) -> None:
    if len(langs) > 1:
        raise TooLittleTraining(
            f"{task.name} does not say which of its rows translate which, so a fold could train on "
            "translations of its test items. Give translations one name in a family column, train "
            "on another task with --train-task, or name one language in --lang and --train-lang."
        )


def strict_folds(items: Sequence[Item], pool: Sequence[Item], seed: int) -> list[Fold]:
    """Each family of `items` is tested in one fold, which trains on the rest of `pool`."""
    fold_of = assign_folds(items, seed)
    # A user's file may repeat a sentence under another family, which would leak just the same.
    folds_with: dict[str, set[int]] = {}
    prints = [fingerprint(item.problem) for item in items]
    for item, mark in zip(items, prints, strict=True):
        folds_with.setdefault(mark, set()).add(fold_of[item.family])
    barred: dict[str, set[int]] = {}
    for item, mark in zip(items, prints, strict=True):
        barred.setdefault(item.family, set()).update(folds_with[mark])
    return [
        Fold(
            [item for item in pool if fold not in barred[item.family]],
            {item.id for item in items if fold_of[item.family] == fold},
        )
        for fold in range(FOLDS)
    ]
