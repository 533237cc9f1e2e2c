"""What a complete run must contain, according to the task itself."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from typing import Any

from harness.errors import HarnessError
from harness.results.columns import Columns
from harness.results.format import Benchmark, data_hash
from harness.schema import CONTROLS, ORIGINAL, Item, Task
from harness.tasks import list_tasks, load_task
from harness.tasks.registry import REGISTERED
from harness.variants import VARIANTS_VERSION, make_variants

# The fields of a row that the task fixes, whatever the method.
QUESTION = ("item", "variant", "answer", "lang", "group", "family", "paired", "first")
Question = tuple[Any, ...]
AnswerKey = frozenset[Question]


class AnswerKeys:
    """Finds a benchmark's task among the registered ones and those that the user names.

    A run may come from a stranger, so its own task name is never followed to a file or address.
    """

    def __init__(self, own_tasks: Sequence[str] = ()) -> None:
        self._own = [(source, load_task(source)) for source in own_tasks]
        self._found: dict[Benchmark, AnswerKey | str] = {}

    def find(self, benchmark: Benchmark) -> AnswerKey | str:
        """The answer key, or why there is none."""
        if benchmark not in self._found:
            self._found[benchmark] = self._make(benchmark)
        return self._found[benchmark]

    def _make(self, benchmark: Benchmark) -> AnswerKey | str:
        if benchmark.variants not in (None, VARIANTS_VERSION):
            return f"its variant rules are version {benchmark.variants}, not {VARIANTS_VERSION}"
        reason = "the task is not a registered one, and its file was not given with --task"
        for source in self._sources(benchmark.task):
            try:
                task = load_task(source, benchmark.split)
            except HarnessError as error:
                raise HarnessError(f"Cannot check the runs on {benchmark.task}. {error}") from error
            if (task.version, data_hash(task.items)) == (benchmark.version, benchmark.data):
                return frozenset(map(_question, _asked(task, benchmark)))
            reason = "the task's version or data are not those of the run"
        return reason

    def _sources(self, name: str) -> list[str]:
        registered = {info.name for info in list_tasks()}
        own = [source for source, task in self._own if task.name == name]
        return own or ([REGISTERED + name] if name in registered else [])


def questions(columns: Columns) -> list[Question]:
    """What one method's rows were asked. Control inputs are optional, so they are left out."""
    asked = columns["variant"].map(lambda variant: variant not in CONTROLS)
    return list(zip(*(columns[name].array()[asked].tolist() for name in QUESTION), strict=True))


def faults(asked: Sequence[Question], key: AnswerKey) -> list[str]:
    """How one method's rows depart from the answer key."""
    if len(asked) == len(key) and key == frozenset(asked):
        return []
    expected = {question[:2]: question for question in key}
    times = Counter(question[:2] for question in asked)
    wrong = [q for q in asked if q not in key and q[:2] in expected]
    found: dict[str, Collection[Question]] = {
        "missing rows": expected.keys() - times.keys(),
        "repeated rows": [name for name, count in times.items() if count > 1],
        "rows that the task does not have": times.keys() - expected.keys(),
        "answers that differ from the task's": [q[:2] for q in wrong if q[2] != expected[q[:2]][2]],
        "rows whose language, relatives or order of mention differ from the task's": [
            q[:2] for q in wrong if q[3:] != expected[q[:2]][3:]
        ],
    }
    return [f"{fault} ({_examples(rows)})" for fault, rows in found.items() if rows]


def _examples(rows: Collection[Question]) -> str:
    item, variant = min(rows)
    return f"{len(rows):,}, such as item {item}{'' if variant == ORIGINAL else f', {variant}'}"


def _asked(task: Task, benchmark: Benchmark) -> Iterator[Item]:
    for item in task.items:
        if benchmark.langs is None or item.problem.lang in benchmark.langs:
            yield item
            if benchmark.variants is not None:
                yield from make_variants(item, benchmark.seed).items


def _question(item: Item) -> Question:
    relatives = (item.problem.lang, item.group, item.family, item.paired)
    return (item.id, item.variant, item.answer, *relatives, item.problem.first_mentioned)
