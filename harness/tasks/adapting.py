"""What the loaders of translated sets share: a fair option order, and links to other tasks."""

import csv
from dataclasses import replace
from typing import NamedTuple

from harness.content.hashing import digest
from harness.content.paths import bundled
from harness.schema import Item


class Kin(NamedTuple):
    group: str
    family: str
    origins: tuple[str, ...]


def read_kin(task: str) -> dict[str, Kin]:
    """For each row of a task's source, what its `origins.tsv` says.

    A line of that table is a twin group. The first line of a family has the family's origins.
    """
    kin: dict[str, Kin] = {}
    origins: dict[str, tuple[str, ...]] = {}
    with bundled("tasks", task, "origins.tsv").open(encoding="utf-8", newline="") as file:
        for line in csv.DictReader(file, delimiter="\t", restval=""):
            rows, family = line["rows"].split(), line["family"]
            origins.setdefault(family, tuple(line["origins"].split()))
            kin |= dict.fromkeys(rows, Kin(rows[0], family, origins[family]))
    return kin


def deal_options(item: Item, key: str) -> Item:
    """The item with its options in an order that a hash of `key` decides. Twins share a key."""
    if int(digest("options", key), 16) % 2:
        return item
    one, two = item.problem.candidates
    problem = replace(item.problem, candidates=(two, one))
    return replace(item, problem=problem, answer=2 if item.answer == 1 else 1)
