"""Filing checked runs, compactly, in a folder of results."""

import shutil
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from harness.content.writing import to_json, write_file
from harness.errors import HarnessError
from harness.leaderboard.answer_keys import LEDGER, key_digests, ledger_name, read_ledger
from harness.leaderboard.checking import Submission
from harness.leaderboard.entries import slug, system_key
from harness.results.format import NUMBERED_VARIANTS, RunRecord
from harness.results.signature import run_identity
from harness.results.store import load_record, load_run, run_folders, save_run

# Settings that change with a release or an installation, where the user asked for the same.
_RENEWED = ("rules", "parser", "domains", "prompt", "reader", "pointer")


def file_runs(
    submissions: Sequence[Submission], results: Path, *, replacing: bool = False
) -> Iterator[str]:
    """File the runs, yielding a line for each thing done. One refusal files none."""
    places = _places(submissions, results, replacing)
    earlier = _filed_beside(places) if replacing else {}
    _record_keys(submissions, results / LEDGER)
    for place, submission in places.items():
        if not place.exists():
            _save(submission, place)
            yield f"Filed: {place}"
        elif replacing and not _same_rows(place, submission.folder):
            # The old run goes only once the new one is whole.
            _save(submission, whole := place.with_name(f".{place.name}.new"))
            shutil.rmtree(place)
            whole.rename(place)
            yield f"Replaced: {place}"
        else:
            yield f"Already filed: {place}"
    yield from _remove_replaced(earlier, [submission.record for submission in places.values()])


def _places(
    submissions: Sequence[Submission], results: Path, replacing: bool
) -> dict[Path, Submission]:
    places: dict[Path, Submission] = {}
    for submission in submissions:
        if problem := submission.fault or submission.unchecked:
            verdict = "ranked" if submission.fault else "checked against its task"
            remedy = "Only complete runs, on a task that can be loaded, are accepted."
            raise HarnessError(
                f"The run in {submission.folder} cannot be {verdict}: {problem}. Nothing was "
                f"filed. {submission.load_error or remedy}"
            )
        place = _place(submission.record, results)
        rival = places.setdefault(place, submission).folder
        remedy = "Leave out the one that you do not want."
        if place.exists() and not replacing:
            rival, remedy = place, "Pass --replace to file the new one in its place."
        if rival != submission.folder and not _same_rows(rival, submission.folder):
            raise HarnessError(
                f"{rival} has the signature of {submission.folder}, with other predictions. "
                f"Nothing was filed. {remedy}"
            )
    return places


def _filed_beside(places: dict[Path, Submission]) -> dict[Path, RunRecord]:
    """The other filed runs on the same tasks."""
    shelves = {place.parent for place in places if any(place.parent.glob("[!.]*/run.json"))}
    folders = (folder for shelf in sorted(shelves) for folder in run_folders(shelf))
    return {folder: load_record(folder) for folder in folders if folder not in places}


def _remove_replaced(filed: dict[Path, RunRecord], fresh: Sequence[RunRecord]) -> Iterator[str]:
    """A run goes once each of its methods has been run again, now or in a later filed run."""
    for folder, old in filed.items():
        if not any(_renews(new, old, method) for new in fresh for method in old.system.methods):
            continue
        later = [run for run in filed.values() if run.provenance.created > old.provenance.created]
        left = [
            method
            for method in old.system.methods
            if not any(_renews(new, old, method) for new in (*fresh, *later))
        ]
        if left:
            yield f"Kept: {folder}, as nothing replaces its {', '.join(left)}"
        else:
            shutil.rmtree(folder)
            yield f"Removed: {folder}"


def _renews(new: RunRecord, old: RunRecord, method: str) -> bool:
    """Whether `new` has the same system on the same split, and no less of it."""
    now, then = new.benchmark, old.benchmark
    return (
        method in new.system.methods
        and (now.task, now.split, now.seed) == (then.task, then.split, then.seed)
        and (now.langs is None or set(then.langs or [None]) <= set(now.langs))
        and (now.variants is not None or then.variants in (None, NUMBERED_VARIANTS))
        and new.format_version >= old.format_version
        and system_key(new, method, _RENEWED) == system_key(old, method, _RENEWED)
    )


def _save(submission: Submission, place: Path) -> None:
    save_run(load_run(submission.folder), place, submission.record.summary, packed=True)


def _record_keys(submissions: Sequence[Submission], path: Path) -> None:
    """So that the runs can still be checked once their task or its variants have changed."""
    ledger = read_ledger(path)
    keys = {ledger_name(each.record.benchmark): key_digests(each.key) for each in submissions}
    if keys.keys() - ledger.keys():
        write_file(path, to_json(dict(sorted((keys | ledger).items())), 1))


def _place(record: RunRecord, results: Path) -> Path:
    name = slug(record.system.model or " ".join(record.system.methods))
    return results / slug(record.benchmark.task) / f"{name}-{run_identity(record)}"


def _same_rows(one: Path, other: Path) -> bool:
    ours, theirs = ([replace(r, scores=None) for r in load_run(f).rows] for f in (one, other))
    return ours == theirs
