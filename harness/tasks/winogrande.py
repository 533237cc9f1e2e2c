"""WinoGrande, and the lending domain that is cut out of its training set."""

import json
from collections.abc import Iterable

from harness.content.paths import bundled
from harness.schema import Item, Task
from harness.splits import assign_folds
from harness.tasks.hub import PinnedRows, Records
from harness.tasks.keywords import KeywordRule
from harness.tasks.manifest import Manifest, read_manifest
from harness.tasks.neighbours import link_in_order
from harness.tasks.records import published_item


def load_winogrande(manifest: Manifest, split: str) -> Task:
    if split == "train":
        rows = _training_rows(manifest)
        return manifest.task(split, _training_items(rows, range(len(rows))))
    items = []
    groups: dict[str, str] = {}
    for number, line in enumerate(manifest.download("dev.jsonl").read_bytes().splitlines(), 1):
        row = json.loads(line)
        # Twins share their qID up to its last part, which is the answer.
        group = groups.setdefault(row["qID"].rpartition("-")[0], str(number))
        items.append(published_item(row, str(number), group))
    return manifest.task(
        split, link_in_order(items), lambda: load_winogrande(manifest, "train").items
    )


def load_lending(manifest: Manifest, split: str) -> Task:
    rows = _training_rows(read_manifest(bundled("tasks", "winogrande")))
    in_domain = KeywordRule(**manifest.source["rule"]).matcher()
    withheld = KeywordRule(**manifest.source["withheld"]).matcher()
    chosen = [
        n
        for n, row in enumerate(rows)
        if in_domain(row["sentence"]) and not any(withheld(rows[m]["sentence"]) for m in (n, n ^ 1))
    ]
    items = _training_items(rows, chosen)
    halves = assign_folds(items, seed=0, folds=2)
    half = ("dev", "test").index(split)
    return manifest.task(split, [item for item in items if halves[item.family] == half])


def _training_rows(manifest: Manifest) -> Records:
    pinned = PinnedRows(**manifest.source, size=manifest.splits["train"].size or 0)
    return pinned.load("winogrande/train_xl.jsonl")


def _training_items(rows: Records, chosen: Iterable[int]) -> list[Item]:
    """Counting from 0, rows 2k and 2k + 1 are twins. Ids count from 1."""
    return link_in_order(
        [published_item(rows[n], f"train-{n + 1}", f"train-{n - n % 2 + 1}") for n in chosen]
    )
