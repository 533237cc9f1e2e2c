"""Fits the blend's weights and writes them to kb/core/: python -m tests.reasoning.weigh"""

from dataclasses import asdict, replace

import numpy as np

from harness.methods.base import Context
from harness.methods.blend import WEIGHTS, Weights
from harness.methods.linear import fit_weights
from harness.methods.registry import build_method
from harness.models.opening import Runtime, open_model
from tests.reasoning.twins import read_twins

JUDGEMENTS = (1, 2, 3, 4, 6)
_PENALTY = 0.1


def fit(blend, examples):
    """A logistic regression for each scale of the model's cue, of which the likeliest is kept."""
    problems, answers = zip(*examples, strict=True)
    signs = np.where(np.array(answers) == 1, 1, -1)[:, None]
    fits = {}
    for judgement in JUDGEMENTS:
        readings = replace(blend, weights=Weights(0, 0, judgement)).read(problems)
        leads = signs * np.array([(one.margin, one.evidence) for one in readings])
        found = fit_weights(leads, c=1 / _PENALTY)
        weights = Weights(*found.round(2).tolist(), judgement)
        fits[weights] = np.logaddexp(0, -leads @ found).mean()
    return min(fits, key=fits.get)


if __name__ == "__main__":
    model = open_model("roberta-large", Runtime("bfloat16", progress=True))
    blend = build_method("kb-blend+mlm", Context(model)).fit([])
    weights = asdict(fit(blend, read_twins("*-weighing.txt")))
    lines = (f"{name} = {value}\n" for name, value in weights.items())
    WEIGHTS.write_text(
        "# The weights of kb-blend, from tests/reasoning/weigh.py.\n" + "".join(lines)
    )
