"""What a complete run must contain, according to the task itself."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

from pydantic import TypeAdapter

from harness.content.hashing import digest
from harness.content.paths import bundled
from harness.errors import HarnessError, cause_of
from harness.results.columns import Columns, to_rows
from harness.results.format import (
    NUMBERED_VARIANTS,
    Benchmark,
    Row,
    in_run,
    items_as_scored,
    variants_hash,
)
from harness.results.signature import benchmark_signature
from harness.schema import CONTROLS, ORIGINAL, OTHER_ORDER, Item, Task
from harness.tasks import list_tasks, load_task, parse_columns
from harness.tasks.language_files import language_digest, read_language_files, task_with
from harness.tasks.registry import REGISTERED, is_registered_source
from harness.variants import make_variants

# The fields of a row that the task fixes, whatever the method.
QUESTION = ("item", "variant", "answer", "lang", "group", "family", "paired", "first")
Question = tuple[Any, ...]
AnswerKey = frozenset[Question]


LEDGER = "answer-keys.json"
"""For each version of a task that runs were filed under, a digest of each language's questions."""
_LEDGER = TypeAdapter(dict[str, dict[str, str]])


class NoKey(NamedTuple):
    """Why the task as it is today gives no answer key for a run."""

    reason: str
    other_version: bool = False
    load_error: str | None = None
    """Why its data could not be loaded. It can name local paths, so it is not for the site."""


class AnswerKeys:
    """Finds a benchmark's task among the registered ones and those that the user names.

    A run may come from a stranger, so its own task name is never followed to a file or address.
    """

    def __init__(
        self,
        own_tasks: Sequence[str] = (),
        ledgers: Iterable[Path] = (),
        columns: str | None = None,
        language_files: Sequence[str] = (),
    ) -> None:
        self._columns = parse_columns(columns)
        self._language_files = read_language_files(language_files)
        self._own = [(source, self._load(source)) for source in own_tasks]
        self._loaded: dict[tuple[str, str], Task | HarnessError] = {}
        self._found: dict[Benchmark, AnswerKey | NoKey] = {}
        self._ledger: dict[str, dict[str, str]] = {}
        for path in (*ledgers, bundled("leaderboard", LEDGER)):
            self._ledger |= read_ledger(path)

    def find(self, benchmark: Benchmark, columns: Columns) -> AnswerKey | NoKey:
        """The answer key from the task as it is today, or why there is none."""
        if benchmark not in self._found:
            self._found[benchmark] = self._make(benchmark, columns)
        return self._found[benchmark]

    def recorded(self, benchmark: Benchmark) -> dict[str, str] | None:
        """What `key_digests` gave when this version of the task was current."""
        whole = self._ledger.get(ledger_name(benchmark.model_copy(update={"langs": None})))
        if whole and benchmark.langs:
            return {lang: whole.get(lang, "") for lang in benchmark.langs}
        return whole or self._ledger.get(ledger_name(benchmark))

    def _make(self, benchmark: Benchmark, columns: Columns) -> AnswerKey | NoKey:
        lack = NoKey("the task is not a registered one, and its file was not given with --task")
        for source in self._sources(benchmark.task):
            task = self._load_once(source, benchmark.split)
            if isinstance(task, HarnessError):
                lack = NoKey("the task’s data could not be loaded", load_error=str(task))
                continue
            if benchmark.language:
                task = task_with(task, self._language_files)
            if language_digest(in_run(task.items, benchmark)) != benchmark.language:
                lack = NoKey(
                    "its language file is not the one given with --language-file or its task"
                )
                continue
            items = items_as_scored(task.items, benchmark, _lazy_rows(columns))
            if items is None or task.version != benchmark.version:
                lack = NoKey("the task's version or data are not those of the run", True)
                continue
            asked = list(_asked(items, benchmark))
            key = frozenset(map(_question, asked))
            if benchmark.variants in (None, variants_hash(asked)):
                return key
            if benchmark.variants == NUMBERED_VARIANTS and key == frozenset(questions(columns)):
                return key
            lack = NoKey("its variants are not those that today's rules make")
        return lack

    def _load_once(self, source: str, split: str) -> Task | HarnessError:
        """Without a network, each try can take as long as a download's timeout."""
        if (source, split) not in self._loaded:
            try:
                self._loaded[source, split] = self._load(source, split)
            except HarnessError as error:
                self._loaded[source, split] = error
        return self._loaded[source, split]

    def _load(self, source: str, split: str | None = None) -> Task:
        return load_task(source, split, None if is_registered_source(source) else self._columns)

    def _sources(self, name: str) -> list[str]:
        registered = {info.name for info in list_tasks()}
        own = [source for source, task in self._own if task.name == name]
        return own or ([REGISTERED + name] if name in registered else [])


def read_ledger(path: Path) -> dict[str, dict[str, str]]:
    try:
        return _LEDGER.validate_json(path.read_bytes()) if path.exists() else {}
    except (OSError, ValueError) as error:
        raise HarnessError(f"Cannot read {path}: {cause_of(error)}. Restore it.") from error


def ledger_name(benchmark: Benchmark) -> str:
    """The signature without what changes no question."""
    parts = benchmark_signature(benchmark).split("|")
    return "|".join(part for part in parts if not part.startswith(("seed:", "controls:")))


@lru_cache(maxsize=8)
def key_digests(key: AnswerKey) -> dict[str, str]:
    by_lang: dict[str, list[Question]] = defaultdict(list)
    for question in key:
        by_lang[question[QUESTION.index("lang")]].append(question)
    return {lang: digest(sorted(own, key=lambda q: q[:2])) for lang, own in sorted(by_lang.items())}


def questions(columns: Columns) -> list[Question]:
    """What one method's rows were asked. Not every run has control inputs or the other order."""
    return _fields(columns, QUESTION, lambda variant: variant not in (*CONTROLS, OTHER_ORDER))


def order_faults(columns: Columns) -> list[str]:
    """A method that lists the options must have been asked each item the other way round too."""
    lists = columns["option_a"].map(bool) | columns["variant"].equals(OTHER_ORDER)
    if not lists.any():
        return []
    written, other = (
        _fields(columns, (*QUESTION, "option_a"), name.__eq__) for name in (ORIGINAL, OTHER_ORDER)
    )
    key = frozenset((item, OTHER_ORDER, *rest, a and 3 - a) for item, _, *rest, a in written)
    return faults(other, key)


def _fields(
    columns: Columns, names: Sequence[str], wanted: Callable[[str], object]
) -> list[Question]:
    kept = columns["variant"].map(wanted)
    return list(zip(*(columns[name].array()[kept].tolist() for name in names), strict=True))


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


def _lazy_rows(columns: Columns) -> Iterator[Row]:
    yield from to_rows(columns)


def _asked(items: Sequence[Item], benchmark: Benchmark) -> Iterator[Item]:
    for item in in_run(items, benchmark):
        yield item
        if benchmark.variants is not None:
            yield from make_variants(item, benchmark.seed).items


def _question(item: Item) -> Question:
    relatives = (item.problem.lang, item.group, item.family, item.paired)
    return (item.id, item.variant, item.answer, *relatives, item.problem.first_mentioned)
