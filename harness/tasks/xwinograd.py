"""XWinograd: XWINO with a `_` for the pronoun, and more Chinese items."""

from dataclasses import replace

from harness.content.paths import bundled
from harness.schema import Task, language_code
from harness.splits import fingerprint
from harness.tasks.hub import PinnedRows
from harness.tasks.manifest import Manifest, read_manifest
from harness.tasks.records import published_item
from harness.tasks.twins import link_relatives
from harness.tasks.xwino import load_xwino


def load_xwinograd(manifest: Manifest, split: str) -> Task:
    items = []
    for config, size in manifest.source["sizes"].items():
        pinned = PinnedRows(manifest.source["repository"], config, split, size)
        lang = language_code(config)
        rows = enumerate(pinned.load(f"xwinograd/{config}.jsonl"), 1)
        items += [published_item(row, f"{lang}-{number}", lang=lang) for number, row in rows]
    # It does not say which rows translate which, and folds would leak without knowing.
    xwino = load_xwino(read_manifest(bundled("tasks", "xwino")), "all")
    sources = {fingerprint(item.problem): item for item in xwino.items}
    for n, item in enumerate(items):
        if source := sources.get(fingerprint(item.problem)):
            items[n] = replace(item, family=source.family, switching=source.switching)
    return manifest.task(split, link_relatives(items))
