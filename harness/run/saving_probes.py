"""Fits a probe on all of an evaluation's training items, to be applied elsewhere."""

from collections.abc import Callable
from pathlib import Path

import numpy as np

from harness.content.writing import check_writable
from harness.errors import HarnessError
from harness.methods.probe import Probe
from harness.methods.probe_files import SavedProbe
from harness.models.distributed import is_main_process
from harness.run.evaluation import Evaluation


def probe_saver(evaluation: Evaluation, path: Path) -> Callable[[], None]:
    """Checks now that the run's first probe can be saved; the function returned saves it."""
    probes = ((n, m) for n, m in evaluation.methods.items() if isinstance(m, Probe))
    if (found := next(probes, None)) is None:
        raise HarnessError(
            "--save-probe needs a probe that this run trains: use --method probe or probe-top5, "
            "and --train-lang to train one where a published probe is the default."
        )
    name, method = found
    if path.exists():
        raise HarnessError(f"{path} already exists. Choose another name, or remove it.")
    check_writable(path)

    def save() -> None:
        plan, identity = evaluation.training, method.model.identity
        weights = method.fit(plan.pool).head_weights
        used = zip(*np.nonzero(weights), strict=True)
        if not weights.any():
            raise HarnessError("The probe learnt nothing: all its weights are zero.")
        probe = SavedProbe(
            method=name,
            model=identity.name,
            revision=identity.revision,
            layers=weights.shape[0],
            heads=weights.shape[1],
            training=plan.description.model_copy(update={"protocol": "saved probe"}),
            weights=[(int(layer), int(head), float(weights[layer, head])) for layer, head in used],
            fingerprints=sorted(plan.fingerprints(plan.pool)),
        )
        if is_main_process():
            probe.save(path)

    return save
