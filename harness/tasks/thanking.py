"""Hong and Bennett's thanking domain, with their two experiments and a development pool."""

import csv
from collections.abc import Collection
from dataclasses import replace

from harness.schema import Item, Task
from harness.tasks.manifest import Manifest
from harness.tasks.records import published_item
from harness.tasks.twins import mark_pairs

TWIN_IN_POOL = "twin-in-pool"
_EXPERIMENTS = ("ex1", "ex2")
_LETTERS = {"1": "a", "2": "b"}


def load_thanking(manifest: Manifest, split: str) -> Task:
    paired = [
        _item(row, row["pairing"] + _LETTERS[row["answer"]], row["pairing"])
        for row in _table(manifest, "krr_ws_both_paired.csv")
    ]
    unpaired = [
        _item(row, f"u{number}", f"u{number}")
        for number, row in enumerate(_table(manifest, "krr_ws_both_non_paired.csv"), 1)
    ]
    if split == "all":
        return manifest.task(split, paired + unpaired)

    def select(ids: Collection[str]) -> list[Item]:
        return [item for item in paired if item.id in ids]

    tables = {name: _table(manifest, f"{name}_table.csv") for name in _EXPERIMENTS}
    training = {name: {row["train"] for row in table} for name, table in tables.items()}
    never_tested = select(set.intersection(*training.values()))
    if split == "dev":
        return manifest.task(split, never_tested + unpaired)
    pool_groups = {item.group for item in never_tested}
    tested = [
        replace(item, tags=(TWIN_IN_POOL,)) if item.group in pool_groups else item
        for item in select({row["test"] for row in tables[split]})
    ]
    task = manifest.task(split, tested, lambda: mark_pairs(select(training[split])))
    return replace(task, trains_on_twins=split == "ex1")


def _item(row: dict[str, str], id: str, group: str) -> Item:
    # The paper switches the candidates of every sentence, names or not.
    return replace(published_item(row, id, group), family=group, switching="always")


def _table(manifest: Manifest, file_name: str) -> list[dict[str, str]]:
    with manifest.download(file_name).open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))
