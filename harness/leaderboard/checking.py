"""Deciding whether a stored run may be ranked, from its rows alone."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

from harness.leaderboard.answer_keys import (
    LEDGER,
    QUESTION,
    AnswerKey,
    AnswerKeys,
    NoKey,
    faults,
    key_digests,
    order_faults,
    questions,
)
from harness.leaderboard.entries import Check, Entry, make_entry, slug
from harness.leaderboard.items import items_of
from harness.results.columns import Columns, of_method
from harness.results.labels import partial_run
from harness.results.store import (
    PACKED_FILE,
    StoredRecord,
    damaged,
    load_columns,
    load_record,
    run_folders,
)
from harness.schema import ORIGINAL
from harness.scoring import ALL, Score
from harness.scoring.outcomes import item_outcomes
from harness.scoring.scores import score_method

_ALWAYS_STORED = {"method", "lang", "n", "accuracy"}


@dataclass(frozen=True)
class Submission:
    """A sound run. It has entries unless it has a fault."""

    folder: Path
    record: StoredRecord
    entries: list[Entry]
    fault: str | None = None
    """Why it is not ranked."""
    key: AnswerKey = frozenset()
    """What its rows were held against: the task's questions, or failing those its own."""
    unchecked: str | None = None
    """Why it could not be held against the task."""
    load_error: str | None = None
    """What went wrong, if that is because the task could not be loaded."""


def check_runs(
    paths: Iterable[Path],
    own_tasks: Sequence[str] = (),
    columns: str | None = None,
    language_files: Sequence[str] = (),
) -> list[Submission]:
    """Check every run in or under `paths`. A damaged one raises HarnessError."""
    folders = {folder.resolve(): folder for path in paths for folder in run_folders(path)}
    # A filed run lies in RESULTS/TASK/RUN, and `add` keeps its ledger in RESULTS.
    keys = AnswerKeys(
        own_tasks,
        sorted({folder.parent.parent / LEDGER for folder in folders}),
        columns,
        language_files,
    )
    known: dict[AnswerKey, AnswerKey] = {}
    return [_check(folder, keys, known) for folder in folders.values()]


def _check(folder: Path, keys: AnswerKeys, known: dict[AnswerKey, AnswerKey]) -> Submission:
    record = load_record(folder)
    columns = load_columns(folder, record)
    by_method = {method: of_method(columns, method) for method in record.system.methods}
    if not by_method:
        raise damaged(folder, "it lists no method")
    outcomes = {method: item_outcomes(own) for method, own in by_method.items()}
    scores = {
        method: score_method(own, method, record.system.methods[method].train_langs)
        for method, own in outcomes.items()
    }
    if mismatch := next(_summary_mismatches(record, chain(*scores.values())), None):
        raise damaged(folder, f"its stored summary does not follow from its rows ({mismatch})")
    if cause := partial_run(record.benchmark):
        return Submission(folder, record, [], f"it is a partial run, with {cause}")

    asked = next(iter(by_method.values()))
    key = keys.find(record.benchmark, asked)
    is_filed = folder.parent.name == slug(record.benchmark.task) and (folder / PACKED_FILE).exists()
    filed_as = f"{folder.parent.name}/{folder.name}" if is_filed else None
    check, fault, load_error = Check(filed_as, is_current=True), None, None
    if isinstance(key, NoKey):
        recorded, load_error = keys.recorded(record.benchmark), key.load_error
        # A ledger stands in for a version that is gone, not for data that is out of reach.
        unchecked = None if recorded and not load_error else key.reason
        check = Check(filed_as, unchecked, key.other_version)
        key = _own_key(asked)
        key = known.setdefault(key, key)  # One copy, however many runs share it.
        if recorded and key_digests(key) != recorded:
            fault = "its items or answers are not those of its version of the task"
    fault = fault or _first_fault(by_method, key)
    items = items_of(key, record.benchmark.data)
    if not (fault or items.places):
        fault = "its items have no answers"
    entries = [
        make_entry(record, method, check, items, own, outcomes[method], scores[method])
        for method, own in by_method.items()
        if not fault
    ]
    return Submission(folder, record, entries, fault, key, check.unchecked, load_error)


def _own_key(columns: Columns) -> AnswerKey:
    asked = {question[:2]: question for question in questions(columns)}
    return frozenset(question for (item, _), question in asked.items() if (item, ORIGINAL) in asked)


def _first_fault(by_method: dict[str, Columns], key: AnswerKey) -> str | None:
    sound = None
    for method, columns in by_method.items():
        # A run's methods are asked the same questions in the same order, so one check serves all.
        layout = [columns[name].codes.tobytes() for name in QUESTION]
        found = faults(questions(columns), key) if layout != sound else []
        if found := found or order_faults(columns):
            return f"{method} has {' and '.join(found)}"
        sound = layout
    return None


def _summary_mismatches(record: StoredRecord, scores: Iterable[Score]) -> Iterator[str]:
    """Only what was stored is checked: a figure or a pool may have been added since."""
    computed = {(score.method, score.lang): vars(score) for score in scores}
    stored = {(str(line.get("method")), str(line.get("lang"))): line for line in record.summary}
    yield from (
        f"{method} is missing" for method in record.system.methods if (method, ALL) not in stored
    )
    for (method, lang), line in stored.items():
        for name, value in computed.get((method, lang), {"n": 0}).items():
            if (name in line or name in _ALWAYS_STORED) and not _same(line.get(name), value):
                yield f"{name} of {method}, {lang} is {value}, not {line.get(name)}"


def _same(stored: object, value: object) -> bool:
    if isinstance(stored, list) and isinstance(value, tuple):
        return len(stored) == len(value) and all(map(_same, stored, value))
    if isinstance(stored, float) and isinstance(value, float):
        return math.isclose(stored, value, abs_tol=1e-9)
    return stored == value
