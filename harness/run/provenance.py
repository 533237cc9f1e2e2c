"""Where a run came from, and the command that gives it again."""

import json
import platform
import shlex
from collections.abc import Mapping, Sequence
from datetime import UTC, datetime
from importlib.metadata import version
from time import perf_counter
from typing import Any

from harness.content.writing import to_json
from harness.models.model import Model
from harness.models.opening import Runtime
from harness.results.format import Provenance

_LIBRARIES = ("wino-harness", "torch", "transformers", "tokenizers", "scikit-learn", "clingo")


def provenance(
    command: Sequence[str],
    model: Model | None,
    runtime: Runtime,
    options: Mapping[str, Any],
    started: float,
) -> Provenance:
    """`options` are those of `harness COMMAND`, by their Python names."""
    words = ["harness", *command]
    if model is not None:
        words += ["--model", pinned_name(model.identity.name, model.identity.revision)]
        # A server's address is often private, and runs are published.
        words += ["--dtype", model.identity.dtype] if model.identity.dtype else ["--server", "URL"]
        words += ["--trust-remote-code"] * runtime.trust_remote_code
    for name, value in options.items():
        option = name.replace("_", "-")
        if isinstance(value, bool):
            words.append(f"--{option}" if value else f"--no-{option}")
        elif isinstance(value, tuple) and isinstance(value[0], tuple):
            for key, entry in value:
                words += [f"--{option}", f"{key}={to_json(entry).strip()}"]
        elif name == "language_file":
            words += [word for path in value for word in (f"--{option}", path)]
        else:
            words += [f"--{option}", ",".join(value) if isinstance(value, tuple) else str(value)]
    return Provenance(
        created=datetime.now(UTC).isoformat(timespec="seconds"),
        command=shlex.join(words),
        task_source=options["task"],
        options=json.loads(to_json(options)),
        device=None if model is None else model.device or "cache",
        cached_from=model.cached_from if model and not model.device else None,
        seconds=round(perf_counter() - started, 1),
        tokens=+model.server.client.tokens if model and model.server else {},
        versions={"python": platform.python_version()} | {n: version(n) for n in _LIBRARIES},
        platform=f"{platform.system()} {platform.machine()}",
    )


def pinned_name(name: str, revision: str) -> str:
    """The name that `--model` takes for exactly this model, as far as there is one."""
    on_hub = not revision.startswith(("local-", "memory-", "server"))
    return f"{name}@{revision}" if on_hub else name
