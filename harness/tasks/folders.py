"""Tasks that are local files: a folder with a task.toml, or one file by itself."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import chain
from pathlib import Path

from harness.errors import HarnessError, unknown
from harness.schema import Item, Task
from harness.tasks.headers import Header
from harness.tasks.manifest import MANIFEST, Manifest, read_manifest
from harness.tasks.readers import READERS, read_rows
from harness.tasks.reading import Reading, read_items, users_task
from harness.tasks.rows import within_limit

_WHOLE_FILE = "all"


def load_path(path: Path, split: str | None, columns: Mapping[str, str] | None = None) -> Task:
    if path.is_dir():
        manifest = _manifest(path, columns)
        return load_folder(manifest, manifest.choose_split(split))
    items = read_path(path, split, columns).complete()
    return users_task(Task(path.name, "1", _WHOLE_FILE, tuple(items)))


def read_path(path: Path, split: str | None, columns: Mapping[str, str] | None = None) -> Reading:
    """The items at `path`, with their lines, whether or not every row is good."""
    if path.is_dir():
        manifest = _manifest(path, columns)
        return _read_split(manifest, manifest.choose_split(split))
    if split not in (None, _WHOLE_FILE):
        raise unknown(f"{path.name} split", str(split), [_WHOLE_FILE])
    return read_items(read_rows(path, Header(columns)))


def load_folder(manifest: Manifest, split: str) -> Task:
    items = _read_split(manifest, split).complete()
    training_files = manifest.splits[split].train

    def load_training() -> Sequence[Item]:
        training = _read_files(manifest, training_files, id_prefix="train-").complete()
        if any(item.answer is None for item in training):
            raise HarnessError(f"The train files in {manifest.folder} need an answer column.")
        # Both files may number their rows from 1, and derived family names come from those ids.
        return [replace(item, family=f"train:{item.family}") for item in training]

    return users_task(manifest.task(split, items, load_training if training_files else None))


def _manifest(folder: Path, columns: Mapping[str, str] | None) -> Manifest:
    manifest = read_manifest(folder)
    return manifest.model_copy(update={"columns": {**manifest.columns, **(columns or {})}})


def _read_split(manifest: Manifest, split: str) -> Reading:
    spec = manifest.splits[split]
    names = spec.files
    if not names and len(manifest.splits) == 1:
        found = sorted(path.name for path in manifest.folder.glob("[!.~]*"))
        suffixes = READERS.keys() - {".txt"}
        names = [n for n in found if Path(n).suffix.lower() in suffixes and n not in spec.train]
    if not names:
        raise HarnessError(
            f"Split {split} has no data files. List them under [splits.{split}] in "
            f'{manifest.folder / MANIFEST}, as files = ["data.csv"].'
        )
    return _read_files(manifest, names)


def _read_files(manifest: Manifest, names: Sequence[str], id_prefix: str = "") -> Reading:
    columns = Header(manifest.columns)
    each = (read_rows(manifest.folder / name, columns) for name in names)
    rows = within_limit(chain.from_iterable(each), manifest.folder)
    if len(manifest.languages) > 1 and not any(r.xwino or r.cells.get("lang") for r in rows):
        raise HarnessError(
            f"{manifest.folder / MANIFEST} lists several languages, so its rows need a lang column."
        )
    return read_items(rows, next(iter(manifest.languages), None), id_prefix)
