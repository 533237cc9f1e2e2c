"""The XWINO authors' splits, which go by row and therefore leak."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

from harness.errors import HarnessError
from harness.methods.attention import is_located
from harness.results.format import Training
from harness.run.folds import Fold, TooLittleTraining, TrainingPlan
from harness.run.selection import languages, scored_items
from harness.run.settings import Settings
from harness.schema import Item, Problem, Task

LEAKS = (
    "rows are split at random, so test items have their twins in training",
    "other languages are scored on translations of training items",
)
HEAD_LEAK = "the shared heads are chosen with the labels of the items that they then score"

_RESAMPLES = 5
# The fewest rows that leave both of the authors' labels in every resample.
_LEAST_ROWS = 7


@dataclass(frozen=True, eq=False)
class Resamples(TrainingPlan):
    """Folds that all score the same items."""

    signs: Mapping[str, float]
    """The authors' labels, by id: odd rows are right minus wrong, and even rows the reverse."""

    def require(self, method: str, least: int, usable: Callable[[Problem], bool]) -> None:
        if any(len({self.signs[item.id] for item in fold.train}) < 2 for fold in self.folds):
            raise TooLittleTraining(
                f"Too little is left to train {method} on: the authors' splits need {_LEAST_ROWS} "
                f"items with answers and both candidates in the text, and {self.description.task} "
                f"has fewer in {', '.join(self.description.langs)}. Use another --train-lang."
            )


def plan_resamples(task: Task, settings: Settings) -> Resamples:
    from sklearn.model_selection import train_test_split

    if settings.train_task or settings.train_limit:
        raise HarnessError(
            "--protocol paper trains on the authors' share of the task's own rows. Leave out "
            "--train-task and --train-limit, or use --protocol strict."
        )
    items = [item for item in scored_items(task, (), settings.limit) if item.answer]
    rows = {lang: [i for i in items if i.problem.lang == lang] for lang in languages(task.items)}
    signs = {i.id: 1.0 if n % 2 else -1.0 for own in rows.values() for n, i in enumerate(own)}
    langs = tuple(rows) if settings.train_lang == ("all",) else settings.train_lang
    trains: list[list[Item]] = [[] for _ in range(_RESAMPLES)]
    pool: list[Item] = []
    for own in (rows[lang] for lang in langs if len(rows[lang]) >= _LEAST_ROWS):
        base, test = train_test_split(own, random_state=0, train_size=0.9)
        pool += base
        for seed, train in enumerate(trains):
            kept, _dev = train_test_split(base, random_state=seed, test_size=len(test))
            train += (item for item in kept if is_located(item.problem))
    tested = signs.keys() - {item.id for item in pool}
    how = f"{_RESAMPLES} resamples by row"
    training = Training(task=task.name, langs=langs, items=len(trains[0]), protocol=how)
    return Resamples(pool, [Fold(t, tested) for t in trains], training, items, items, {}, signs)
