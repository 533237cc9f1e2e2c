"""XWinograd: XWINO with a `_` for the pronoun, and more Chinese items."""

from harness.schema import Task, language_code
from harness.tasks.hub import PinnedRows
from harness.tasks.manifest import Manifest
from harness.tasks.neighbours import link_in_order
from harness.tasks.records import published_item
from harness.tasks.xwino import with_xwino_annotations


def load_xwinograd(manifest: Manifest, split: str) -> Task:
    items = []
    for config, size in manifest.source["sizes"].items():
        pinned = PinnedRows(manifest.source["repository"], config, split, size)
        lang = language_code(config)
        rows = enumerate(pinned.load(f"xwinograd/{config}.jsonl"), 1)
        items += [published_item(row, f"{lang}-{number}", lang=lang) for number, row in rows]
    return manifest.task(split, link_in_order(with_xwino_annotations(items)))
