"""WSC273, with the switchable and associative subsets of Trichelair et al."""

import json

from harness.schema import Item, Task
from harness.tasks.adapting import read_kin
from harness.tasks.manifest import Manifest
from harness.tasks.neighbours import link_in_order
from harness.tasks.records import problem_from_text


def load_wsc273(manifest: Manifest, split: str) -> Task:
    rows = json.loads(manifest.download("WSC_switched_label.json").read_bytes())
    labels = json.loads(manifest.download("WSC_associative_label.json").read_bytes())
    associative = {label["index"] for label in labels if label["is_associative"]}
    # Its rows are the first of WSC285. XWINO words some of them otherwise.
    kin, items = read_kin("wsc285"), []
    for row in rows:
        subsets = {"switchable": row["is_switchable"], "associative": row["index"] in associative}
        items.append(
            Item(
                str(row["index"]),
                problem_from_text(row["sentence"], row["answer0"], row["answer1"], "en"),
                1 if row["correct_answer"] == row["answer0"] else 2,
                group="",
                family="",
                tags=tuple(name for name, member in subsets.items() if member),
                switching="always" if row["is_switchable"] else "never",
                origins=kin[str(row["index"])].origins,
            )
        )
    return manifest.task(split, [i for i in link_in_order(items) if split in ("all", *i.tags)])
