"""Options that several commands share."""

from pathlib import Path
from typing import Annotated

from typer import Option

TaskName = Annotated[
    str,
    Option("--task", "-t", help="A registered task, a task folder, a file or hf:OWNER/DATASET."),
]
Split = Annotated[str | None, Option(help="The task's split. `harness list` shows them.")]
Langs = Annotated[str | None, Option("--lang", help="Languages to use, such as en,fr.")]
Limit = Annotated[int | None, Option(min=1, help="Items per language; twins stay together.")]
Seed = Annotated[int, Option(min=0, help="Seeds the folds, the variants and the examples.")]
Json = Annotated[bool, Option("--json", help="Print JSON on standard output, and nothing else.")]
Output = Annotated[Path | None, Option("--output", "-o", help="A new folder for the results.")]
ModelName = Annotated[
    str | None, Option("--model", "-m", help="A Hub id, a local folder or an alias such as mbert.")
]
Dtype = Annotated[
    str,
    Option(help="auto (float32 up to 2 billion parameters), float32, bfloat16 or float16."),
]
Device = Annotated[str, Option(help="auto, cpu, cuda, cuda:1, mps...")]
BatchSize = Annotated[
    int | None, Option(min=1, help="Most sequences in a batch. By default a token budget decides.")
]
NoCache = Annotated[bool, Option("--no-cache", help="Neither read nor write cached values.")]
TrustRemoteCode = Annotated[
    bool, Option("--trust-remote-code", help="Run code that comes with the model.")
]
Parser = Annotated[str, Option(help="For kb: stanza, a spaCy model or a CoNLL-U file.")]
Kb = Annotated[str | None, Option(help="For kb: domains by name or folder. By default, all.")]
Probe = Annotated[str | None, Option(help="Apply a saved probe, by published name or file.")]
Server = Annotated[
    str | None,
    Option(help="An OpenAI-compatible server that has the model. Key: HARNESS_API_KEY."),
]
ByTag = Annotated[bool, Option("--by-tag", help="Also break the scores down by the items' tags.")]
Facts = Annotated[bool, Option("--facts", help="For kb: also print the facts given to the solver.")]


def comma_list(value: str | None) -> list[str]:
    """The entries of an option such as `en, fr`."""
    return [entry.strip() for entry in (value or "").split(",") if entry.strip()]
