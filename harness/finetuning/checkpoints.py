"""Checkpoints beside the output folder. `progress.json` is written last, and names the rest."""

import shutil
from collections.abc import Callable
from pathlib import Path

from pydantic import ValidationError

from harness.content.writing import new_folder, write_file
from harness.errors import HarnessError
from harness.finetuning.recipe import Progress

Writer = Callable[[Path], None]


class Checkpoints:
    def __init__(self, output: Path) -> None:
        self.folder = output.resolve().with_name(f"{output.resolve().name}.checkpoint")
        self._record = self.folder / "progress.json"

    def progress(self, job: str) -> Progress:
        """How far this job had come."""
        if not self._record.exists():
            if any(not self._is_own(path) for path in self.folder.glob("*")):
                raise self._in_the_way()
            return Progress(job=job)
        try:
            progress = Progress.model_validate_json(self._record.read_bytes())
        except ValidationError as error:
            raise self._in_the_way() from error
        if progress.job != job:
            raise self._in_the_way()
        return progress

    def state(self, progress: Progress) -> Path:
        return self.folder / f"state-{progress.step}"

    def best(self, progress: Progress) -> Path:
        return self.folder / f"best-{progress.best_epoch}"

    def save(self, progress: Progress, state: Writer | None, best: Writer | None) -> None:
        """Each writer fills a folder: with what resuming needs, and with the best model so far."""
        kept = {self.state(progress): state, self.best(progress): best}
        for path, write in kept.items():
            if write:
                # A job that was killed here may have left it, and `progress.json` does not name it.
                shutil.rmtree(path, ignore_errors=True)
                with new_folder(path) as folder:
                    write(folder)
        write_file(self._record, progress.model_dump_json())
        for path in self.folder.iterdir():
            if path.is_dir() and path not in kept:
                shutil.rmtree(path)

    def remove(self) -> None:
        shutil.rmtree(self.folder)

    def _is_own(self, path: Path) -> bool:
        return path.name.lstrip(".").startswith(("state-", "best-", self._record.name))

    def _in_the_way(self) -> HarnessError:
        return HarnessError(
            f"{self.folder} does not hold a checkpoint of this job. Repeat the command that made "
            "it to resume that one, or choose another --output."
        )
