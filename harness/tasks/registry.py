"""Tasks by name."""

from pathlib import Path

from harness.content.paths import bundled
from harness.errors import unknown
from harness.schema import Task
from harness.tasks.manifest import read_manifest
from harness.tasks.xwino import read_xwino


def load_task(name_or_path: str | Path, split: str | None = None) -> Task:
    if name_or_path != "xwino":
        raise unknown("task", str(name_or_path), ["xwino"])
    manifest = read_manifest(bundled("tasks", "xwino"))
    split = manifest.choose_split(split)
    return Task("xwino", manifest.version, split, tuple(read_xwino(manifest, split)))
