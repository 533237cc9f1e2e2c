"""Evaluating models on tasks, with each run stored in a folder that is found for it."""

import logging
import re
from collections.abc import Iterator, Sequence
from datetime import datetime
from itertools import count
from pathlib import Path
from typing import Any

from harness.content.hashing import digest
from harness.content.writing import check_new_folder, check_writable
from harness.errors import HarnessError
from harness.models.distributed import is_main_process
from harness.results.signature import run_identity
from harness.results.store import RECORD_FILE, load_record
from harness.run.api import plan_evaluations, probe_saver
from harness.run.evaluation import Evaluation
from harness.run.result import Result, load_result
from harness.run.settings import Names, names

_LOG = logging.getLogger(__name__)
_RUNS = Path("runs")


def sweep(
    models: Names,
    tasks: Names,
    methods: Names,
    output: Path | None,
    save_probe: Path | None,
    **options: Any,
) -> tuple[list[Result], Path]:
    """The runs of each model on each task, and the folder that holds them.

    A sweep that was stopped goes on in its folder. `options` are those of `evaluate`.
    """
    models, tasks = names(models), names(tasks) or ("",)
    several = len(models) > 1 or len(tasks) > 1
    if save_probe and several:
        raise HarnessError("--save-probe takes one model and one task.")
    if output and not several:
        check_new_folder(output)
    else:
        check_writable(output or _RUNS / "run")
    queue = plan_evaluations(models or [None], tasks, methods, options)
    if not several:
        save = probe_saver(queue[0], save_probe) if save_probe else None
        result = queue[0].run()
        folder = _store(result, output or dated_folder(*_names(queue[0])))
        queue[0].finish()
        if save:
            save()
        return [result], folder

    home = output or _unfinished_sweep(queue)
    pending = list(zip(queue, _finished(queue, home), strict=True))
    del queue
    results = []
    while pending:
        # Taken off the list, so that a model's weights are freed after its last task.
        evaluation, done = pending.pop(0)
        results.append(load_result(done) if done else evaluation.run())
        folder = done or _store(results[-1], _free(home / _folder_name(*_names(evaluation))))
        evaluation.finish()
        if is_main_process():
            _LOG.info("%s %s", "Kept" if done else "Finished", folder)
    return results, home


def _finished(queue: Sequence[Evaluation], home: Path) -> list[Path | None]:
    """The folder in `home` that already has each evaluation's run."""
    found: list[Path | None] = [None] * len(queue)
    for folder in sorted(home.glob("[!.]*/")):
        record = load_record(folder) if (folder / RECORD_FILE).exists() else None
        places = [
            n for n, each in enumerate(queue) if record and each.identity == run_identity(record)
        ]
        if not places:
            raise HarnessError(
                f"{home} already exists, and {folder.name} in it is not a run of this sweep. "
                "Choose another --output, or repeat the command that made it."
            )
        for place in places:
            found[place] = folder
    if not any(found):
        check_new_folder(home)
    return found


def _unfinished_sweep(queue: Sequence[Evaluation]) -> Path:
    homes = _numbered(_RUNS / f"sweep-{digest([each.identity for each in queue], length=8)}")
    return next(home for home in homes if not all(_finished(queue, home)))


def _store(result: Result, folder: Path) -> Path:
    if is_main_process():
        result.save(folder)
    return folder


def dated_folder(task: str, system: str) -> Path:
    """A free folder in `runs/`, for a run that was given none."""
    return _free(_RUNS / f"{_folder_name(task, system)}-{datetime.now():%Y%m%d-%H%M%S}")


def _names(evaluation: Evaluation) -> tuple[str, str]:
    system = evaluation.model.identity.name if evaluation.model else "-".join(evaluation.methods)
    return evaluation.task.name, evaluation.settings.name or Path(system).name


def _folder_name(task: str, system: str) -> str:
    return re.sub(r"[^\w.+-]+", "-", f"{task}-{system}").lstrip(".-")[:60]


def _numbered(folder: Path) -> Iterator[Path]:
    yield folder
    yield from (folder.with_name(f"{folder.name}-{number}") for number in count(2))


def _free(folder: Path) -> Path:
    return next(each for each in _numbered(folder) if not each.exists())
