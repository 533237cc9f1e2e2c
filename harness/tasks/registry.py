"""Which task a name means: a bundled one, a third party's, a Hub data set or a local path."""

import os
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

from harness.content.paths import bundled
from harness.errors import HarnessError, unknown
from harness.frozen import in_bulk
from harness.schema import Item, Task
from harness.tasks import hub
from harness.tasks.folders import load_folder, load_path
from harness.tasks.language_files import Paths, files_for, task_with
from harness.tasks.manifest import MANIFEST, Manifest, read_manifest
from harness.tasks.swewinograd import load_swewinograd
from harness.tasks.thanking import load_thanking
from harness.tasks.winogender import load_winogender
from harness.tasks.winogrande import load_lending, load_winogrande
from harness.tasks.winogrande_afr import load_winogrande_afr
from harness.tasks.wsc273 import load_wsc273
from harness.tasks.wsc285 import load_wsc285
from harness.tasks.xwino import load_xwino
from harness.tasks.xwinograd import load_xwinograd

if TYPE_CHECKING:
    from importlib.metadata import EntryPoint

ENTRY_POINTS = "wino_harness.tasks"
REGISTERED = "registered:"

Loader = Callable[[str | None], Task]
"""Takes a split's name, or None for the default one."""

_BUNDLED: dict[str, Callable[[Manifest, str], Task]] = {
    # Its 2,400 items are only 300 in each language.
    "everyday": lambda *chosen: replace(load_folder(*chosen), too_small_to_train=True),
    "wino6": load_folder,
    "xwino": load_xwino,
    "xwinograd": load_xwinograd,
    "winogrande": load_winogrande,
    "winogrande-afr": load_winogrande_afr,
    "wsc273": load_wsc273,
    "wsc285": load_wsc285,
    "swewinograd": load_swewinograd,
    "winogender": load_winogender,
    "thanking": load_thanking,
    "lending": load_lending,
}
_ADDED: dict[str, Loader] = {}


@dataclass(frozen=True)
class TaskInfo:
    """What can be said of a task without loading it. Of a third party's, only the name."""

    name: str
    title: str = ""
    languages: tuple[str, ...] = ()
    splits: tuple[str, ...] = ()
    """The first is the default."""
    size: int | None = None
    """Items in the default split."""
    licence: str = ""
    credit: str = ""


@in_bulk()
def load_task(
    name_or_path: str | Path,
    split: str | None = None,
    columns: Mapping[str, str] | None = None,
    language_file: Paths = None,
) -> Task:
    """One split of a registered task, of `hf:OWNER/NAME[:CONFIG]`, of a task folder or a file.

    `columns` maps our column names to the data's own, as in `{"sentence": "text"}`.
    `language_file` is a file or several, as docs/variants.md describes them.
    """
    source = resolve(name_or_path)
    task = _load(source, split, columns)
    return task_with(task, files_for(source, task.items, language_file))


def all_splits(name_or_path: str) -> list[Item]:
    """The items of every split of a bundled task, or else of the default one."""
    splits = next((info.splits for info in list_tasks() if info.name == name_or_path), ())
    return [item for split in splits or [None] for item in load_task(name_or_path, split).items]


def _load(source: str | Path, split: str | None, columns: Mapping[str, str] | None) -> Task:
    if isinstance(source, Path):
        task = load_path(source, split, columns)
        # Stored runs know a task by its name, so a local one cannot go by a registered name.
        return replace(task, name=f"./{task.name}") if _is_registered(task.name) else task
    if source.startswith(hub.PREFIX):
        return hub.load_hub_task(source, split, columns)
    if columns:
        raise HarnessError(
            f"{source} is a registered task, with no columns to map. Drop --columns."
        )
    if source in _BUNDLED:
        manifest = read_manifest(bundled("tasks", source))
        return _BUNDLED[source](manifest, manifest.choose_split(split))
    return _load_third_party(source, split)


def resolve(name_or_path: str | Path) -> str | Path:
    """The registered name, Hub name or existing path that the argument means."""
    name = str(name_or_path)
    if isinstance(name_or_path, str):
        if name.startswith(hub.PREFIX):
            return name
        if _is_registered(bare := name.removeprefix(REGISTERED)):
            if bare == name and os.access(Path(name, MANIFEST), os.F_OK):
                _refuse_namesake(name)
            return bare
    path = Path(os.path.expanduser(name))  # noqa: PTH111 (Path.expanduser raises on ~nobody)
    if name and os.access(path, os.F_OK):
        path = path.parent if path.name == MANIFEST else path
        return path.resolve().name if _is_bundled(path) else path
    if path.suffix or len(path.parts) > 1 or isinstance(name_or_path, Path):
        raise HarnessError(f"There is no file or folder {name}. Check the path.")
    raise unknown("task", name, (info.name for info in list_tasks()))


def is_registered_source(name_or_path: str) -> bool:
    source = resolve(name_or_path)
    return isinstance(source, str) and not source.startswith(hub.PREFIX)


def list_tasks() -> list[TaskInfo]:
    """The registered tasks. Nothing is loaded or downloaded."""
    own = [describe(read_manifest(bundled("tasks", name))) for name in _BUNDLED]
    return own + [TaskInfo(name) for name in sorted({*_ADDED, *_entry_points()} - {*_BUNDLED})]


def describe(manifest: Manifest) -> TaskInfo:
    return TaskInfo(
        manifest.name,
        manifest.title,
        tuple(manifest.languages),
        tuple(manifest.splits),
        manifest.splits[manifest.choose_split(None)].size,
        manifest.licence,
        manifest.credit,
    )


def register_task(name: str, loader: Loader) -> None:
    """Make `loader(split)` the task `name` in this process."""
    if not name or ":" in name or "/" in name:
        raise HarnessError(f"{name!r} cannot name a task. Choose a name without : or /.")
    if _is_registered(name) and _ADDED.get(name) is not loader:
        raise HarnessError(f"The task {name!r} is already registered. Choose another name.")
    _ADDED[name] = loader


def _is_registered(name: str) -> bool:
    return name in _BUNDLED or name in _ADDED or name in _entry_points()


def _is_bundled(path: Path) -> bool:
    folder = path.resolve()
    return folder.name in _BUNDLED and folder == bundled("tasks", folder.name).resolve()


def _refuse_namesake(name: str) -> None:
    if not _is_bundled(Path(name)):
        raise HarnessError(
            f"{name} is both a registered task and a task folder here. "
            f"Write ./{name} for the folder, or {REGISTERED}{name} for the registered task."
        )


def _entry_points() -> dict[str, "EntryPoint"]:
    from importlib.metadata import entry_points

    return {point.name: point for point in entry_points(group=ENTRY_POINTS)}


def _load_third_party(name: str, split: str | None) -> Task:
    loader = _ADDED.get(name)
    if loader is None:
        point = _entry_points()[name]
        try:
            loader = point.load()
        except (ImportError, AttributeError) as error:
            raise HarnessError(
                f"The task {name} cannot be imported from {point.value}: {error}. "
                "Reinstall the package that provides it."
            ) from error
    task = loader(split)
    if not isinstance(task, Task) or not 0 < len({i.id for i in task.items}) == len(task.items):
        raise HarnessError(f"The loader of {name} must return a Task of items with distinct ids.")
    return replace(task, name=name)
