"""The stored form of a run: `run.json` and the rows of `predictions.jsonl`."""

from collections.abc import Iterable
from dataclasses import dataclass
from operator import attrgetter
from typing import Literal

from pydantic import BaseModel, ConfigDict, JsonValue

from harness.content.hashing import digest
from harness.schema import Choice, Item

FORMAT_VERSION = 1

Track = Literal["zero-shot", "trained", "knowledge", "control"]

_ITEM_FIELDS = attrgetter("id", "answer", "group", "family", "paired", "switching")
_PROBLEM_FIELDS = attrgetter("lang", "text", "slot", "candidates")


@dataclass(frozen=True, slots=True)
class Row:
    """One method's prediction for one variant of one item. It holds no sentence text."""

    item: str
    variant: str
    lang: str
    group: str
    family: str
    method: str
    by: str
    choice: Choice | None
    answer: Choice | None
    scores: tuple[float, float] | None
    paired: bool = False
    """Whether the item counts for pair accuracy."""
    first: Choice | None = None
    """The candidate mentioned first, from which the `first` floor is computed."""
    seen: bool = False
    """Whether the probe or model was trained on this item, a twin or a translation."""
    reason: str | None = None
    flags: tuple[str, ...] = ()
    tags: tuple[str, ...] = ()


class _Record(BaseModel):
    model_config = ConfigDict(frozen=True)


class Benchmark(_Record):
    """The half of the signature that decides which runs may be compared."""

    task: str
    version: str
    split: str
    data: str
    """`data_hash` of the whole split, before `--lang` and `--limit`."""
    variants: str | None
    """The version of the variant rules; null for a run without variants."""
    seed: int
    langs: tuple[str, ...] | None = None
    """The languages scored; null for all."""
    limit: int | None = None


class Training(_Record):
    """What a method was fitted on, or a model fine-tuned on."""

    task: str
    langs: tuple[str, ...]
    items: int
    protocol: str
    """How: `5 folds by family`, `training split`, `saved probe` or `fine-tuned`."""


class MethodRecord(_Record):
    track: Track
    settings: dict[str, JsonValue] = {}
    """Whatever else changes the predictions: shots, filler, rule hash, parser."""
    training: tuple[Training, ...] = ()
    head_weights: list[list[float]] | None = None
    """For a probe, the weight of each head as `[layer][head]`, averaged over the folds."""

    @property
    def train_langs(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(lang for source in self.training for lang in source.langs))


class System(_Record):
    """The half of the signature that names an entry."""

    model: str | None
    revision: str | None
    """The Hub commit, or a fingerprint of local weights and tokenizer."""
    dtype: str | None
    methods: dict[str, MethodRecord]


class Provenance(_Record):
    created: str
    command: str
    """A shell command that reproduces the run."""
    task_source: str | None = None
    """What `--task` was given, from which `show` reads the sentences again."""
    device: str | None
    seconds: float
    versions: dict[str, str]
    platform: str


class RunRecord(_Record):
    """All of `run.json` but what is derived from the rows when it is written."""

    format_version: int = FORMAT_VERSION
    benchmark: Benchmark
    system: System
    provenance: Provenance
    no_variants: dict[str, int] = {}
    """How many items got no variants, by reason."""


@dataclass(frozen=True)
class Run:
    record: RunRecord
    rows: tuple[Row, ...]


def data_hash(items: Iterable[Item]) -> str:
    """A digest of everything in a split that can change a score."""
    return digest([(*_ITEM_FIELDS(item), *_PROBLEM_FIELDS(item.problem)) for item in items])
