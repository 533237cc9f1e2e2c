"""Cutting a domain out of a task, and saving it as a task of its own."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from harness.content.writing import new_folder, to_json
from harness.errors import HarnessError
from harness.schema import Item, Task
from harness.tasks.keywords import KeywordRule
from harness.tasks.manifest import MANIFEST, read_manifest
from harness.tasks.records import item_record
from harness.tasks.registry import describe, list_tasks, load_task, resolve
from harness.tasks.twins import mark_pairs

_ITEMS_FILE = "items.jsonl"


@dataclass(frozen=True)
class Domain:
    rule: KeywordRule
    source: Task
    items: list[Item]
    licence: str
    credit: str

    @property
    def paired(self) -> int:
        """How many items have their twin in the domain too."""
        return sum(item.paired for item in self.items)


def cut_domain(
    rule: KeywordRule, task: str, split: str | None = None, columns: Mapping[str, str] | None = None
) -> Domain:
    """WinoGrande is cut from its training set unless `split` says otherwise, as in the paper."""
    matches = rule.matcher()
    origin = resolve(task)
    source = load_task(task, split or ("train" if origin == "winogrande" else None), columns)
    items = mark_pairs([item for item in source.items if matches(item.problem.text)])
    if isinstance(origin, Path) and origin.is_dir():
        info = describe(read_manifest(origin))
        return Domain(rule, source, items, info.licence, info.credit)
    terms = {info.name: (info.licence, info.credit) for info in list_tasks()}
    return Domain(rule, source, items, *terms.get(source.name, ("", "")))


def write_domain(domain: Domain, folder: Path) -> None:
    rule, source = domain.rule, domain.source
    if not domain.items:
        raise HarnessError(
            f"No sentence of {source.name} ({source.split}) matches, so there is nothing to write. "
            "Try other keywords, or --ignore-case."
        )
    tables: dict[str, dict[str, object]] = {
        "": {
            "title": f"The sentences of {source.name} with {' or '.join(rule.keywords)}",
            "version": "1",
            "licence": domain.licence,
            "credit": domain.credit,
            "languages": sorted({item.problem.lang for item in domain.items}),
        },
        "[splits.all]\n": {"files": [_ITEMS_FILE]},
        "[source]\n": {"task": source.name, "version": source.version, "split": source.split},
        "[source.rule]\n": vars(rule),
    }
    # JSON's texts, lists and booleans are valid TOML.
    settings = "\n".join(
        heading + "".join(f"{key} = {to_json(value)}" for key, value in table.items())
        for heading, table in tables.items()
    )
    with new_folder(folder) as staging:
        (staging / MANIFEST).write_text(settings, "utf-8")
        rows = "".join(to_json(item_record(item)) for item in domain.items)
        (staging / _ITEMS_FILE).write_text(rows, "utf-8")
