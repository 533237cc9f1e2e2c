"""Deciding whether a stored run may be ranked, from its rows alone."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from harness.leaderboard.answer_keys import (
    LEDGER,
    QUESTION,
    AnswerKey,
    AnswerKeys,
    faults,
    key_digests,
    order_faults,
    questions,
)
from harness.leaderboard.entries import Entry, make_entry
from harness.results.columns import Columns, of_method
from harness.results.labels import partial_run
from harness.results.store import (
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
    fault: str | None
    """Why it is not ranked."""
    key: AnswerKey
    """What its rows were held against: the task's questions, or failing those its own."""
    unchecked: str | None
    """Why it could not be held against the task."""
    is_current: bool = False
    """Whether it was held against the task itself, and not against a ledger."""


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
    entries, scores = [], []
    for method, own in by_method.items():
        outcomes = item_outcomes(own)
        own_scores = score_method(outcomes, method, record.system.methods[method].train_langs)
        scores += own_scores
        entries.append(make_entry(record, method, own, outcomes, own_scores))
    if mismatch := next(_summary_mismatches(record, scores), None):
        raise damaged(folder, f"its stored summary does not follow from its rows ({mismatch})")
    if cause := partial_run(record.benchmark):
        return Submission(
            folder, record, [], f"it is a partial run, with {cause}", frozenset(), None
        )

    asked = next(iter(by_method.values()))
    key, unchecked, fault = keys.find(record.benchmark, asked), None, None
    is_current = not isinstance(key, str)
    if isinstance(key, str):
        recorded = keys.recorded(record.benchmark)
        unchecked, key = None if recorded else key, _own_key(asked)
        key = known.setdefault(key, key)  # One copy, however many runs share it.
        if recorded and key_digests(key) != recorded:
            fault = "its items or answers are not those of its version of the task"
    fault = fault or _first_fault(by_method, key)
    if not fault and any(entry.pooled.accuracy is None for entry in entries):
        fault = "its items have no answers"
    return Submission(folder, record, [] if fault else entries, fault, key, unchecked, is_current)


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


def _summary_mismatches(record: StoredRecord, scores: list[Score]) -> Iterator[str]:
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
