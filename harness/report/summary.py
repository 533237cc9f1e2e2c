"""Reads a study's JSON: its scores by name, and the words that must go with them."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

from harness.scoring import ALL
from harness.scoring.intervals import includes_chance
from harness.scoring.scores import FULL_COVERAGE

Result = Mapping[str, Any]

OTHERS = "all others"
CHOICES = ("top", "shared", "random")


class Line(NamedTuple):
    """One row of the transfer matrix."""

    name: str
    items: int | None
    cells: list[Result | None]


@dataclass(frozen=True)
class Summary:
    json: Mapping[str, Any]

    def __getitem__(self, key: str) -> Any:
        return self.json[key]

    @property
    def columns(self) -> list[str]:
        """The scored languages, and their pool if there are several."""
        return [*self["langs"], *[ALL] * (len(self["langs"]) > 1)]

    @property
    def subject(self) -> str:
        source = f", trained on {self['train_task']}" if self["train_task"] else ""
        return f"{self['model']} on {self['task']}{source}"

    @property
    def is_of_tuning(self) -> bool:
        """Whether it is the study of how tuning changed a pointer's heads."""
        return "after" in self.json

    @property
    def protocol_note(self) -> str:
        if self["leaks"]:
            return f"Paper protocol, which leaks: {'; '.join(self['leaks'])}."
        return "Strict protocol: no item is scored after training on it, its twin or a translation."

    @property
    def notes(self) -> list[str]:
        """What a reader must know besides the protocol."""
        notes = []
        if self["protocol"] == "paper":
            notes.append(
                "Means of five resamples. A training language is scored on its test tenth."
                + " MAS gives each head one vote." * (self["study"] == "heads")
            )
        if limit := self.json.get("limit"):
            notes.append(f"Partial run, with --limit {limit}.")
        if self.json.get("skipped"):
            notes.append(f"Too little to train on: {', '.join(self['skipped'])}.")
        if tuned := "; ".join(self["fine_tuned_on"]):
            notes.append(f"The model was fine-tuned on {tuned}. Items that it saw are left out.")
        if self["study"] == "transfer" and self["method"] == "pointer":
            notes.append("Training adjusts only the readout, and the row none leaves it as tuned.")
        return notes

    def result(self, name: str, lang: str) -> Result | None:
        """The score of a training set in a transfer study, or of a method in a study of heads."""
        return self._results.get((name, lang))

    def matrix(self) -> list[Line]:
        """The rows that leave one language out become one, which has each on that language."""
        names = dict.fromkeys(result["train_lang"] for result in self["results"])
        lines = [
            Line(
                name,
                self["training"].get(name, {}).get("items"),
                [self.result(name, lang) for lang in self.columns],
            )
            for name in names
            if not name.startswith(f"{ALL}-but-")
        ]
        left_out = [self.result(f"{ALL}-but-{lang}", lang) for lang in self.columns]
        return lines + [Line(OTHERS, None, left_out)] * any(left_out)

    def coverage_by_column(self) -> list[float] | None:
        """The share of each column's items that can be answered, if any falls short."""
        columns = zip(*(line.cells for line in self.matrix()), strict=True)
        shares = [max((c["coverage"] for c in cells if c), default=1.0) for cells in columns]
        return shares if min(shares) < FULL_COVERAGE else None

    @property
    def choices(self) -> dict[str, str]:
        """The ways in which heads were chosen, with their labels."""
        labels = f"top for {self['train_lang']}", "shared", "random"
        named = zip(CHOICES, labels, strict=True)
        return {name: label for name, label in named if name != "shared" or self["shared"]}

    @property
    def head_count(self) -> int:
        return sum(map(len, next(iter(self["weights"].values()))))

    @cached_property
    def _results(self) -> dict[tuple[str, str], Result]:
        key = "train_lang" if self["study"] == "transfer" else "method"
        scored = (result for result in self["results"] if result["accuracy"] is not None)
        return {(result[key], result["lang"]): result for result in scored}


def is_chance(result: Result) -> bool:
    return includes_chance(result["ci95"])
