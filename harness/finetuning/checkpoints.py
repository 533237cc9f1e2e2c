"""Checkpoints beside the output folder. `progress.json` is written last, and names the rest."""

import shutil
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from harness.content.writing import write_file
from harness.errors import HarnessError
from harness.finetuning.recipe import Progress


class Checkpoints:
    def __init__(self, output: Path) -> None:
        self.folder = output.resolve().with_name(f"{output.resolve().name}.checkpoint")
        self._pointer = self.folder / "progress.json"

    def progress(self, job: str) -> Progress:
        """How far this job had come."""
        if not self._pointer.exists():
            if any(not self._is_own(path) for path in self.folder.glob("*")):
                raise self._in_the_way()
            return Progress(job=job)
        try:
            progress = Progress.model_validate_json(self._pointer.read_bytes())
        except ValidationError as error:
            raise self._in_the_way() from error
        if progress.job != job:
            raise self._in_the_way()
        return progress

    def state(self, progress: Progress) -> Path:
        return self.folder / f"state-{progress.step}"

    def best(self, progress: Progress) -> Path:
        return self.folder / f"best-{progress.best_epoch}"

    def save(self, accelerator: Any, module: Any, progress: Progress, is_best: bool) -> None:
        accelerator.save_state(self.state(progress), safe_serialization=False)
        accelerator.wait_for_everyone()
        if accelerator.is_main_process:
            if is_best:
                accelerator.unwrap_model(module).save_pretrained(self.best(progress))
            write_file(self._pointer, progress.model_dump_json())
            for path in self.folder.iterdir():
                if path.is_dir() and path not in (self.state(progress), self.best(progress)):
                    shutil.rmtree(path)
        accelerator.wait_for_everyone()

    def remove(self) -> None:
        shutil.rmtree(self.folder)

    def _is_own(self, path: Path) -> bool:
        return path.name.startswith(("state-", "best-", f".{self._pointer.name}"))

    def _in_the_way(self) -> HarnessError:
        return HarnessError(
            f"{self.folder} does not hold a checkpoint of this job. Repeat the command that made "
            "it to resume that one, or choose another --output."
        )
