"""Filing checked runs, compactly, in a folder of results."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from harness.content.hashing import digest
from harness.errors import HarnessError
from harness.leaderboard.checking import Submission
from harness.leaderboard.entries import slug
from harness.results.store import load_run, save_run


def file_runs(submissions: Sequence[Submission], results: Path) -> Iterator[tuple[Path, bool]]:
    """File the runs, yielding each one's place and whether it is new. One refusal files none."""
    places: dict[Path, Submission] = {}
    for submission in submissions:
        if problem := submission.fault or submission.unchecked:
            verdict = "ranked" if submission.fault else "checked against its task"
            raise HarnessError(
                f"The run in {submission.folder} cannot be {verdict}: {problem}. Nothing was "
                "filed. Only complete runs, on a task that can be loaded, are accepted."
            )
        place = _place(submission, results)
        rival = place if place.exists() else places.setdefault(place, submission).folder
        if rival != submission.folder and not _same_rows(rival, submission.folder):
            raise HarnessError(
                f"{rival} has the signature of {submission.folder}, with other predictions. "
                "Nothing was filed. Remove the one that you do not want."
            )
        places.setdefault(place, submission)
    for place, submission in places.items():
        if is_new := not place.exists():
            save_run(load_run(submission.folder), place, submission.record.summary, packed=True)
        yield place, is_new


def _place(submission: Submission, results: Path) -> Path:
    record = submission.record
    name = slug(record.system.model or " ".join(record.system.methods))
    return results / slug(record.benchmark.task) / f"{name}-{digest(record.signature, length=8)}"


def _same_rows(one: Path, other: Path) -> bool:
    ours, theirs = ([replace(r, scores=None) for r in load_run(f).rows] for f in (one, other))
    return ours == theirs
