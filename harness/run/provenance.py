"""Where a run came from, and the command that gives it again."""

import platform
import shlex
from collections.abc import Sequence
from dataclasses import fields
from datetime import UTC, datetime
from importlib.metadata import version

from harness.models.model import Model
from harness.models.opening import Runtime
from harness.results.format import Provenance
from harness.run.settings import Settings

_LIBRARIES = ("wino-harness", "torch", "transformers", "tokenizers", "scikit-learn", "clingo")


def provenance(command: str, task_source: str, model: Model | None, seconds: float) -> Provenance:
    return Provenance(
        created=datetime.now(UTC).isoformat(timespec="seconds"),
        command=command,
        task_source=task_source,
        device=None if model is None else model.device or "cache",
        seconds=round(seconds, 1),
        versions={"python": platform.python_version()} | {n: version(n) for n in _LIBRARIES},
        platform=f"{platform.system()} {platform.machine()}",
    )


def eval_command(
    model: Model | None, task: str, methods: Sequence[str], settings: Settings, runtime: Runtime
) -> str:
    words = ["harness", "eval"]
    if model is not None:
        words += ["--model", pinned_name(model.identity.name, model.identity.revision)]
        # A server's address is often private, and runs are published.
        words += ["--dtype", model.identity.dtype] if model.identity.dtype else ["--server", "URL"]
        words += ["--trust-remote-code"] * runtime.trust_remote_code
    words += ["--task", task, "--method", ",".join(methods)]
    for field in fields(settings):
        value, option = getattr(settings, field.name), field.name.replace("_", "-")
        if value == field.default:
            continue
        if isinstance(value, bool):
            words.append(f"--{option}" if value else f"--no-{option}")
        else:
            words += [f"--{option}", ",".join(value) if isinstance(value, tuple) else str(value)]
    return shlex.join(words)


def pinned_name(name: str, revision: str) -> str:
    """The name that `--model` takes for exactly this model, as far as there is one."""
    on_hub = not revision.startswith(("local-", "memory-", "server"))
    return f"{name}@{revision}" if on_hub else name
