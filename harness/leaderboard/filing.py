"""Filing checked runs, compactly, in a folder of results."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from harness.content.writing import to_json, write_file
from harness.errors import HarnessError
from harness.leaderboard.answer_keys import LEDGER, key_digests, ledger_name, read_ledger
from harness.leaderboard.checking import Submission
from harness.leaderboard.entries import slug
from harness.results.signature import run_identity
from harness.results.store import load_run, save_run


def file_runs(submissions: Sequence[Submission], results: Path) -> Iterator[tuple[Path, bool]]:
    """File the runs, yielding each one's place and whether it is new. One refusal files none."""
    places: dict[Path, Submission] = {}
    for submission in submissions:
        if problem := submission.fault or submission.unchecked:
            verdict = "ranked" if submission.fault else "checked against its task"
            remedy = "Only complete runs, on a task that can be loaded, are accepted."
            raise HarnessError(
                f"The run in {submission.folder} cannot be {verdict}: {problem}. Nothing was "
                f"filed. {submission.load_error or remedy}"
            )
        place = _place(submission, results)
        rival = place if place.exists() else places.setdefault(place, submission).folder
        if rival != submission.folder and not _same_rows(rival, submission.folder):
            raise HarnessError(
                f"{rival} has the signature of {submission.folder}, with other predictions. "
                "Nothing was filed. Remove the one that you do not want."
            )
        places.setdefault(place, submission)
    _record_keys(submissions, results / LEDGER)
    for place, submission in places.items():
        if is_new := not place.exists():
            save_run(load_run(submission.folder), place, submission.record.summary, packed=True)
        yield place, is_new


def _record_keys(submissions: Sequence[Submission], path: Path) -> None:
    """So that the runs can still be checked once their task or its variants have changed."""
    ledger = read_ledger(path)
    keys = {ledger_name(each.record.benchmark): key_digests(each.key) for each in submissions}
    if keys.keys() - ledger.keys():
        write_file(path, to_json(dict(sorted((keys | ledger).items())), 1))


def _place(submission: Submission, results: Path) -> Path:
    record = submission.record
    name = slug(record.system.model or " ".join(record.system.methods))
    return results / slug(record.benchmark.task) / f"{name}-{run_identity(record)}"


def _same_rows(one: Path, other: Path) -> bool:
    ours, theirs = ([replace(r, scores=None) for r in load_run(f).rows] for f in (one, other))
    return ours == theirs
