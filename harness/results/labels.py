"""How one method of one run is named to a reader, and what must be said beside its figures."""

import re
import tomllib
from collections.abc import Sequence
from functools import cache

from harness.content.paths import bundled
from harness.results.format import Benchmark, RunRecord
from harness.results.signature import short_revision

# Runs of format 1 do not say which of their items the solver's rules were written from.
_FITTED = {("thanking", "dev"), ("thanking", "ex1"), ("thanking", "all"), ("lending", "dev")}
_MODEL_FREE = ("kb", "first", "nearest")


def credited_model(run: RunRecord, method: str) -> str | None:
    """A control or the solver owes nothing to the model that shared its run."""
    record = run.system.methods[method]
    # Earlier runs do not record it. An ensemble's name ends with its other method's.
    is_model_free = record.track == "control" or method.rpartition("+")[2] in _MODEL_FREE
    return None if record.model_unused or is_model_free else run.system.model


def partial_run(benchmark: Benchmark) -> str | None:
    """Why a run has only some of the items in its languages."""
    if benchmark.subset:
        return f"answers to only {int(benchmark.subset.partition('-')[0]):,} items"
    return f"--limit {benchmark.limit}" if benchmark.limit else None


def known_training(run: RunRecord, method: str) -> str | None:
    """The evidence, if it met the task's sentences in a way that the run's rows do not show."""
    model = credited_model(run, method) and f"{run.system.model} {run.system.base}"
    benchmark, evidence = run.benchmark, []
    for entry in _known_training():
        pairs = (entry["models"], model or ""), (entry["tasks"], benchmark.task)
        if all(re.search(pattern, name, re.IGNORECASE) for pattern, name in pairs):
            evidence.append(entry["source"])
    is_solver = run.system.methods[method].track == "knowledge"
    if is_solver and run.format_version == 1 and (benchmark.task, benchmark.split) in _FITTED:
        evidence.append(
            "the solver's rules were written from this split's sentences or their twins"
        )
    return ", and ".join(evidence) or None


def traits(run: RunRecord, method: str) -> list[str]:
    """All that can tell it from another entry of the same name, the plainest first."""
    record, system, benchmark = run.system.methods[method], run.system, run.benchmark
    found = [f"{name} {value}" for name, value in (run.metadata | record.settings).items()]
    found += [f"trained on {t.task} {'+'.join(t.langs)}, {t.protocol}" for t in record.training]
    found += [f"seed {benchmark.seed}", f"{'+'.join(benchmark.langs or ['all'])} languages"]
    if credited_model(run, method):
        found += [str(system.model), str(system.dtype)]
        found += [f"revision {short_revision(system.revision or '', 8)}"]
    found += [f"limit {benchmark.limit or 'none'}", f"variants {benchmark.variants or 'none'}"]
    return [*found, run.provenance.created]


def distinguishing(namesakes: Sequence[Sequence[str]]) -> list[list[str]]:
    """Of each one's traits, the first few that no other has all of."""
    shared = set(namesakes[0]).intersection(*namesakes)
    own = [[trait for trait in each if trait not in shared] for each in namesakes]
    for length in range(max(map(len, own))):
        if len({tuple(each[:length]) for each in own}) == len(own):
            return [each[:length] for each in own]
    return own


@cache
def _known_training() -> list[dict[str, str]]:
    return list(tomllib.loads(bundled("tasks", "known-training.toml").read_text("utf-8"))["entry"])
