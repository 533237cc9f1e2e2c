"""One-line names for the two halves of a run's signature."""

from collections.abc import Mapping

from harness.content.hashing import digest
from harness.results.format import Benchmark, RunRecord, System, Training


def signatures(record: RunRecord) -> dict[str, str]:
    system = record.system
    if record.format_version == 1:
        # It cut a revision short, prefix and all.
        system = system.model_copy(update={"revision": system.revision and system.revision[:12]})
    return {"benchmark": benchmark_signature(record.benchmark), "system": system_signature(system)}


def run_identity(record: RunRecord) -> str:
    """Equal for two runs of one system on the same inputs, under the same labels."""
    return digest(signatures(record), *filter(None, [record.name, record.metadata]), length=8)


def short_revision(revision: str, length: int = 12) -> str:
    """The start of the hash, after any `local-` or `memory-`."""
    return revision[: revision.find("-") + 1 + length]


def benchmark_signature(benchmark: Benchmark) -> str:
    """Names the inputs of a run."""
    return _line(_benchmark_parts(benchmark))


def system_signature(system: System, method: str | None = None) -> str:
    """Names the system behind one method's scores, or behind all of a run's."""
    names = list(system.methods) if method is None else [method]
    records = [system.methods[name] for name in names]
    unsigned = {"head_weights", "model_unused"}
    setup = [r.model_dump(exclude=unsigned, exclude_defaults=True) for r in records]
    trained = (f"{t.task}/{'+'.join(t.langs)}" for record in records for t in record.training)
    return _line(
        {
            "model": system.model,
            "revision": system.revision and short_revision(system.revision),
            "dtype": system.dtype,
            "method": ",".join(names),
            "trained": ",".join(dict.fromkeys(trained)) or None,
            "settings": digest(setup, length=8),
        }
    )


def describe_training(training: Training) -> str:
    langs = ", ".join(training.langs)
    return f"{training.task} in {langs} ({training.items:,} items, {training.protocol})"


def benchmark_differences(one: Benchmark, other: Benchmark) -> list[str]:
    """Where two benchmarks differ, such as `seed: 0 against 1`. Empty if they are the same."""
    ours, theirs = _benchmark_parts(one), _benchmark_parts(other)
    return [
        f"{name}: {ours[name]} against {theirs[name]}".replace(
            " None", " built-in" if name == "language" else " all"
        )
        for name in ours
        if ours[name] != theirs[name] and name != "controls"
    ]


def _benchmark_parts(benchmark: Benchmark) -> dict[str, object]:
    langs = ",".join(sorted(benchmark.langs)) if benchmark.langs else None
    return benchmark.model_dump() | {"variants": benchmark.variants or "none", "langs": langs}


def _line(parts: Mapping[str, object]) -> str:
    return "|".join(f"{name}:{value}" for name, value in parts.items() if value is not None)
