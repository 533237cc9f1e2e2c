"""The command that gives one entry again, and nothing else of its run."""

import re
import shlex

from harness.leaderboard.entries import Entry
from harness.leaderboard.tracks import learnt_from
from harness.reasoning.parsers import split_pin

_FLAGS = ("--no-variants", "--controls", "--trust-remote-code")
_OF_MODEL = ("--model", "--dtype", "--server", "--trust-remote-code")
_OF_TRAINING = ("--train-lang", "--train-task", "--train-limit")
# A method took one of these options if it has the setting.
_SETTINGS = {
    "--shots": "shots",
    "--prompt": "prompt",
    "--thinking": "thinking",
    "--extra": "extra",
    "--max-tokens": "max_tokens",
    "--temperature": "temperature",
    "--probe": "probe",
    "--parser": "parser",
    "--kb": "domains",
}
_PROBE = re.compile(r"(.*\+)?probe(-top\d+)?")


def entry_command(entry: Entry) -> str:
    """The run's command, narrowed. It is quoted anew, so that it is one command to a shell."""
    declared = entry.run.provenance.command
    try:
        words = shlex.split(declared)
    except ValueError:
        return shlex.quote(declared)
    if words[:2] != ["harness", "eval"]:
        return shlex.join(words)
    given, record = _options(words[2:]), entry.record
    unused = {option for option, setting in _SETTINGS.items() if setting not in record.settings}
    unused.update(() if entry.model else _OF_MODEL)
    unused.update(() if entry.system else ("--name", "--metadata"))
    unused.update(() if learnt_from(record) else _OF_TRAINING)
    own = {"--method": entry.method}
    values = {option: value for option, *value in given}
    if isinstance(identity := record.settings.get("parser"), str) and identity.strip():
        name, _ = split_pin("".join(values.get("--parser", ["stanza"])))
        own["--parser"] = name + _pin(identity, entry.run.format_version)
    is_fitted_probe = _PROBE.fullmatch(entry.method) and "--probe" in unused and record.training
    if is_fitted_probe and "--probe" in values and values.keys().isdisjoint(_OF_TRAINING):
        # Beside a saved probe it was fitted in the run. Alone, a published one could stand in.
        own["--train-lang"] = ",".join(record.training[-1].langs)
    kept = [
        [option, own.pop(option)] if option in own else [option, *value]
        for option, *value in given
        if option not in unused
    ]
    return shlex.join([*words[:2], *(word for each in (*kept, *own.items()) for word in each)])


def _options(words: list[str]) -> list[list[str]]:
    """Each option with its value, which may itself look like an option."""
    rest = iter(words)
    return [[word] if word in _FLAGS else [word, next(rest, "")] for word in rest]


def _pin(identity: str, format_version: int) -> str:
    """Format 1 took its fingerprints from fewer files, so only a Stanza model's name holds."""
    kind, *parts = identity.split()
    if format_version > 1 and parts:
        return f"@{parts[-1]}"
    return f"@{parts[-2]}" if kind == "stanza" and len(parts) > 1 else ""
