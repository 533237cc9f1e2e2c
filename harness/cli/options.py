"""Options that several commands share. Each has the name of the Python API's argument."""

from collections.abc import Callable
from inspect import Parameter, signature
from pathlib import Path
from typing import Annotated, Any, TypeVar

from typer import Option

Command = TypeVar("Command", bound=Callable[..., None])

TaskName = Annotated[
    str,
    Option("--task", "-t", help="A registered task, a task folder, a file or hf:OWNER/DATASET."),
]
Json = Annotated[bool, Option("--json", help="Print JSON on standard output, and nothing else.")]
Output = Annotated[Path | None, Option("--output", "-o", help="A new folder for the results.")]
ByTag = Annotated[bool, Option("--by-tag", help="Also break the scores down by the items' tags.")]
Facts = Annotated[bool, Option("--facts", help="For kb: also print the facts given to the solver.")]
Split = Annotated[str | None, Option(help="The task's split. `harness list` shows them.")]
Metadata = Annotated[
    list[str] | None, Option(help="A label of your own, such as step=500. May be repeated.")
]
Columns = Annotated[
    str | None,
    Option(help="The data's own names for our columns, such as sentence=text,option1=a."),
]
LanguageFile = Annotated[
    list[str] | None,
    Option(help="Your TOML file of a language's names and pronouns. Repeatable."),
]

ITEMS = ("split", "columns", "lang", "limit", "seed", "language_file")
TRAINING = ("train_lang", "train_task", "train_limit")
CHAT = ("prompt", "max_tokens", "temperature", "thinking", "extra")
SOLVER = ("parser", "kb")
RUNTIME = ("dtype", "device", "batch_size", "cache", "trust_remote_code")


def _option(
    panel: str | None, kind: Any, default: object, text: str, *flags: str, least: int | None = None
) -> tuple[Any, object]:
    return Annotated[kind, Option(*flags, help=text, min=least, rich_help_panel=panel)], default


_TRAIN, _RUN, _KB = "Training", "Running the model", "The solver"
_CHAT = "Asking a chat model"
_TEXT, _NUMBER = str | None, int | None
_SHARED = {
    "split": (Split, None),
    "columns": (Columns, None),
    "language_file": (LanguageFile, None),
    "lang": _option(None, _TEXT, None, "Languages to use, such as en,fr."),
    "limit": _option(None, _NUMBER, None, "Items per language; twins stay together.", least=1),
    "seed": _option(None, int, 0, "Seeds the folds, the variants and the examples.", least=0),
    "train_lang": _option(_TRAIN, _TEXT, None, "Languages to train on, or all. By default en."),
    "train_task": _option(_TRAIN, _TEXT, None, "Train on this task, less what overlaps the test."),
    "train_limit": _option(_TRAIN, _NUMBER, None, "Most items to train on.", least=1),
    "shots": _option(_TRAIN, int, 0, "Solved examples to put before each problem.", least=0),
    "probe": _option(_TRAIN, _TEXT, None, "Apply a saved probe, by published name or file."),
    "prompt": _option(_CHAT, _TEXT, None, "A file with {sentence}, {option_a} and {option_b}."),
    "max_tokens": _option(
        _CHAT, _NUMBER, None, "Longest reply: 1024, or 8192 with thinking.", least=1
    ),
    "temperature": _option(_CHAT, float, 0.0, "0 takes the likeliest token.", least=0),
    "thinking": _option(_CHAT, _TEXT, None, "on, off, or an effort such as low or high."),
    "extra": _option(
        _CHAT, list[str] | None, None, "A request field, such as top_p=0.9. May be repeated."
    ),
    "parser": _option(_KB, str, "stanza", "stanza, a spaCy model or a CoNLL-U file."),
    "kb": _option(_KB, _TEXT, None, "Domains by name or folder. By default, all."),
    "dtype": _option(_RUN, str, "auto", "auto, float32, bfloat16 or float16."),
    "device": _option(_RUN, str, "auto", "auto, cpu, cuda, cuda:1, mps..."),
    "batch_size": _option(_RUN, _NUMBER, None, "Most sequences in a batch.", least=1),
    "cache": _option(_RUN, bool, True, "Read and write cached values."),
    "trust_remote_code": _option(
        _RUN, bool, False, "Run the model's own code.", "--trust-remote-code"
    ),
    "server": _option(_RUN, _TEXT, None, "An OpenAI-compatible server. Key: HARNESS_API_KEY."),
}


def takes(*names: str) -> Callable[[Command], Command]:
    """Gives a command these shared options, which it gets as `**options`."""

    def decorate(command: Command) -> Command:
        own = [p for p in signature(command).parameters.values() if p.kind is not p.VAR_KEYWORD]
        for name in names:
            kind, default = _SHARED[name]
            own.append(Parameter(name, Parameter.KEYWORD_ONLY, default=default, annotation=kind))
            command.__annotations__[name] = kind
        command.__dict__["__signature__"] = signature(command).replace(parameters=own)
        return command

    return decorate
