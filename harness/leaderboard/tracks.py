"""Tracks: the kinds of supervision, within which entries are ranked."""

from typing import NamedTuple

from harness.methods.catalogue import CHAT_METHODS
from harness.methods.knowledge import RULES
from harness.results.format import MethodRecord, RunRecord, Training
from harness.results.labels import known_training


class Track(NamedTuple):
    title: str
    about: str


TRACKS = {
    "zero-shot": Track("Zero-shot", "The model is read as it is, and nothing is fitted."),
    "prompted": Track(
        "Prompted", "The model is asked a question or shown solved examples, and nothing is fitted."
    ),
    "english": Track(
        "Trained on English",
        "Fitted on English items of this task, apart from those it is scored on.",
    ),
    "in-language": Track(
        "Trained in the language",
        "Fitted on this task’s items in languages other than English, apart from those it is "
        "scored on.",
    ),
    "other-task": Track("Trained on another task", "Fitted or fine-tuned on another task’s items."),
    "knowledge": Track(
        "Written knowledge",
        "The solver applies written rules to a parse, alone or together with a model.",
    ),
    "imported": Track(
        "Imported", "Another program’s answers. Nothing tells what it was trained on."
    ),
    "control": Track("Chance and controls", "What can be scored without understanding. No rank."),
}


def track_of(run: RunRecord, method: str) -> str:
    record = run.system.methods[method]
    if record.track in ("knowledge", "control", "imported"):
        return record.track
    if sources := fitted_on(record):
        if any(source.task != run.benchmark.task for source in sources):
            return "other-task"
        return "english" if all(source.langs == ("en",) for source in sources) else "in-language"
    if method in CHAT_METHODS or record.settings.get("shots"):
        return "prompted"
    # A plug-in may bring its weights without saying from where.
    return "other-task" if record.track == "trained" or known_training(run, method) else "zero-shot"


def learnt_from(record: MethodRecord) -> list[Training]:
    """Its training, less the sentences that the solver's rules were written from."""
    return [source for source in record.training if source.protocol != RULES]


def fitted_on(record: MethodRecord) -> list[Training]:
    """That, less the items that a prompt's examples were drawn from, which come last."""
    return learnt_from(record)[: -1 if record.settings.get("shots") else None]
