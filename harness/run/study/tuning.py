"""How tuning a pointer changed the heads: each one's own accuracy, before and after."""

import numpy as np

from harness.errors import HarnessError
from harness.methods.attention import heaviest_heads, right_minus_wrong
from harness.methods.linear import Array
from harness.methods.pointer import attention_from_mask, can_point
from harness.methods.pointer_files import open_pointer
from harness.models.model import Model
from harness.run.selection import naming_items
from harness.run.study.findings import Study, over_resamples
from harness.run.study.head_analysis import check_top
from harness.run.study.setup import Setup
from harness.schema import Item


def tuning_study(setup: Setup, top: int) -> Study:
    check_top(setup.model, top)
    if setup.protocol != "strict" or setup.settings.asks_to_train:
        raise HarnessError(
            "--method pointer studies the pointer as it was tuned. Leave out --protocol and the "
            "--train-... options."
        )
    evaluation = setup.evaluation("pointer", ())
    result = evaluation.run()
    seen = {row.item for row in result.run.rows if row.seen}
    items = [i for i in evaluation.items if i.answer and i.id not in seen and can_point(i.problem)]
    if not items:
        raise HarnessError(
            f"The pointer was tuned on all that it can answer in {setup.task.name}. Name another "
            "--task."
        )
    tuned, weights = open_pointer(setup.model)
    with naming_items(items):
        before, after = (
            _accuracy_alone(model, items, len(weights))
            for model in (tuned.without_adapter(), tuned)
        )
    details = setup.details("heads", {"": evaluation}, {"method": "pointer", "top": top})
    details |= {
        "items": len(items),
        "heaviest": [list(head) for head in heaviest_heads(weights, top)],
        "weights": weights.round(4).tolist(),
        "before": before.round(4).tolist(),
        "after": after.round(4).tolist(),
    }
    return Study(over_resamples([result.scores]), details)


def _accuracy_alone(model: Model, items: list[Item], depth: int) -> Array:
    """`[layer, head]`: how often a head looks more at the right candidate. A tie counts half."""
    attention = attention_from_mask(model, [item.problem for item in items], depth)
    margins = right_minus_wrong(attention.reshape(len(items), 2, -1).astype(np.float64), items)
    shares: Array = (np.sign(margins).mean(axis=0) + 1) / 2
    return shares.reshape(depth, -1)
