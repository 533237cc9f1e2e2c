"""The core types: what a method sees, what a task holds and what a method answers."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple, Self

Choice = Literal[1, 2]
Switching = Literal["names", "always", "never"]

BLANK = "_"
ORIGINAL = "original"
SWITCH = "switch"
RENAMES = ("rename-1", "rename-2", "rename-3")
CONTROLS = ("no-candidates", "partial-sentence")
OTHER_ORDER = "other-order"
TIE = "tie"
UNREADABLE, CUT_OFF, REFUSED = "unreadable", "cut off", "refused"
NOT_IN_TEXT = "candidate not in the text"


def language_code(code: str) -> str:
    """The code under which a language is stored. XWINO's files call Japanese `jp`."""
    code = code.strip().lower()
    return "ja" if code == "jp" else code


class Span(NamedTuple):
    """Characters `[start, end)` of a text."""

    start: int
    end: int

    def of(self, text: str) -> str:
        return text[self.start : self.end]

    def overlaps(self, other: "Span") -> bool:
        return self.start < other.end and other.start < self.end


class Candidate(NamedTuple):
    """A possible referent. It has no span when the text does not mention it."""

    text: str
    span: Span | None


@dataclass(frozen=True, slots=True)
class Problem:
    """All that a method sees. It has no id, because ids and row order give answers away."""

    lang: str
    text: str
    slot: Span
    """The pronoun, or the `_` that stands for it. The text holds no brackets around it."""
    candidates: tuple[Candidate, Candidate]
    language_file: str | None = field(default=None, repr=False)
    """The content of the user's file for its language. It travels here, so that none is global."""
    other_order: bool = False
    """Asks a method that lists the candidates to list them the other way round."""

    @property
    def pronoun(self) -> str:
        return self.text[self.slot.start : self.slot.end]

    @property
    def marked_text(self) -> str:
        """The sentence as a user's file has it: with `_` or `[she]`."""
        if self.pronoun == BLANK:
            return self.text
        return f"{self.text[: self.slot.start]}[{self.pronoun}]{self.text[self.slot.end :]}"

    @property
    def first_mentioned(self) -> Choice | None:
        """The candidate that comes first in the text, if both are in it at different places."""
        (_, one), (_, two) = self.candidates
        if one is None or two is None or one == two:
            return None
        return 1 if one < two else 2


@dataclass(frozen=True, slots=True)
class Item:
    """A problem with its answer and its relatives."""

    id: str
    problem: Problem
    answer: Choice | None
    group: str
    """Shared by twins, within one language."""
    family: str
    """Shared by twins and all their translations: the unit of folds and intervals."""
    paired: bool = False
    """Whether the group is a true pair: two items with different texts and referents."""
    tags: tuple[str, ...] = ()
    switching: Switching = "names"
    """When the candidates may trade places. By default, only if both are personal names."""
    variant: str = ORIGINAL
    declared: tuple[str, ...] = field(default=(), compare=False)
    """The group and family that a file gave the item. Unlike derived names, they span files."""
    origins: tuple[str, ...] = field(default=(), compare=False)
    """The fingerprints of other tasks' sentences that it translates or restates."""


@dataclass(frozen=True, slots=True)
class Task:
    """One split of a data set."""

    name: str
    version: str
    split: str
    items: tuple[Item, ...]
    load_training: Callable[[], Sequence[Item]] | None = None
    """Reads the task's own training items. Without any, trained methods use folds."""
    too_small_to_train: bool = False
    """Whether a published probe is preferred to one fitted on this task's folds."""
    trains_on_twins: bool = False
    """Whether its own training items are, by design, twins of its test items."""
    source: str | None = None
    """What `--task` was given, if that is not the name."""
    left_out: Mapping[str, int] = field(default_factory=dict, compare=False)
    """How many of the source's problems it lacks, by reason. Translations count once."""
    links_translations: bool = True
    """Whether families hold every translation. If not, folds must not train across languages."""


class Reply(NamedTuple):
    """What a model wrote."""

    text: str
    thinking: str = ""
    fault: str | None = None
    """`CUT_OFF` or `REFUSED`, if the model did not finish it."""


@dataclass(frozen=True, slots=True)
class Prediction:
    """A choice or an abstention. It is published, so only `reply` may quote the sentence."""

    choice: Choice | None
    scores: tuple[float, float] | None = None
    by: str | None = None
    """Which part of a composite method answered."""
    reason: str | None = None
    """Why the method abstained, or the rule that it followed."""
    flags: tuple[str, ...] = ()
    option_a: Choice | None = None
    """The candidate that was listed as A, if the method lists them."""
    reply: Reply | None = None
    """It is stored apart from the rows, and never published."""

    @classmethod
    def from_scores(cls, one: float, two: float, flags: tuple[str, ...] = ()) -> Self:
        """Choose the higher score. An exact tie is an abstention."""
        scores = (float(one), float(two))
        if one == two:
            return cls(None, scores, reason=TIE, flags=flags)
        return cls(1 if one > two else 2, scores, flags=flags)
