"""The stored form of a run: `run.json` and the rows of `predictions.jsonl`."""

import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from json.encoder import encode_basestring_ascii
from operator import attrgetter
from typing import TYPE_CHECKING, Literal

from pydantic import BaseModel, ConfigDict, JsonValue

from harness.content.hashing import digest, json_digest
from harness.schema import CONTROLS, ORIGINAL, Choice, Item, Reply

if TYPE_CHECKING:
    from harness.results.columns import Columns

FORMAT_VERSION = 2

NUMBERED_VARIANTS = "1"
"""What format 1 has for its variants, which says nothing of their content."""

Track = Literal["zero-shot", "trained", "knowledge", "control", "imported"]

_PROBLEM = ("problem.lang", "problem.text", "problem.slot", "problem.candidates")
_AS_DATA = attrgetter("id", "answer", "group", "family", "paired", "switching", *_PROBLEM)


@dataclass(frozen=True, slots=True)
class Row:
    """One method's prediction for one variant of one item. It holds no sentence text.

    A new field needs a default, which rows stored without it then get.
    """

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
    option_a: Choice | None = None
    """The candidate that was listed as A, if the method lists them."""

    @property
    def key(self) -> tuple[str, str, str]:
        return self.item, self.variant, self.method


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
    """A digest of the variants; null for a run without. In format 1, the rules' number."""
    seed: int
    langs: tuple[str, ...] | None = None
    """The languages scored; null for all."""
    limit: int | None = None
    subset: str | None = None
    """For imported answers to only some items, their count and a digest of their ids."""
    controls: str | None = None
    """A digest of the control inputs. They change no other figure, so no comparison."""
    language: str | None = None
    """A digest of the user's language files that the scored items use, by their content."""


class Training(_Record):
    """What a method was fitted on, or a model fine-tuned on."""

    task: str
    langs: tuple[str, ...]
    items: int
    protocol: str
    """How: `5 folds by family`, `training split`, `saved probe`, `fine-tuned`..."""
    data: str | None = None
    """A digest of the items, where they are fitted on in the run."""


class MethodRecord(_Record):
    track: Track
    settings: dict[str, JsonValue] = {}
    """Whatever else changes the predictions: shots, filler, rule hash, parser."""
    training: tuple[Training, ...] = ()
    fills: str | None = None
    """A digest of the sentences with each candidate in the slot, for a method that reads them."""
    head_weights: list[list[float]] | None = None
    """For a probe, the weight of each head as `[layer][head]`, averaged over the folds."""
    model_unused: bool = False
    """Whether it made no use of the model that other methods of its run had."""

    @property
    def train_langs(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(lang for source in self.training for lang in source.langs))


class System(_Record):
    """The half of the signature that names an entry."""

    model: str | None
    revision: str | None
    """The Hub commit, or a fingerprint of local weights and tokenizer."""
    dtype: str | None
    base: str | None = None
    """The model under an adapter."""
    methods: dict[str, MethodRecord]


class Provenance(_Record):
    created: str
    command: str
    """A shell command that reproduces the run."""
    task_source: str | None = None
    """What `--task` was given, from which `show` reads the sentences again."""
    options: dict[str, JsonValue] = {}
    """The command's options, by their Python names."""
    device: str | None
    cached_from: str | None = None
    """If the device is `cache`, the one that last computed a value of this model for it."""
    seconds: float
    tokens: dict[str, int] = {}
    """The `prompt` and `completion` tokens that a server counted."""
    versions: dict[str, str]
    platform: str


class RunRecord(_Record):
    """All of `run.json` but what is derived from the rows when it is written."""

    format_version: int = FORMAT_VERSION
    name: str | None = None
    metadata: dict[str, JsonValue] = {}
    """With `name`, the user's own labels. They are in no signature."""
    benchmark: Benchmark
    system: System
    provenance: Provenance
    no_variants: dict[str, int] = {}
    """How many items got no variants, by reason."""
    left_out: dict[str, int] = {}
    """How many of its source's problems the task lacks, by reason."""


@dataclass(frozen=True)
class Run:
    record: RunRecord
    rows: tuple[Row, ...]
    replies: Mapping[tuple[str, str, str], Reply] = field(default_factory=dict)
    """By their row's `key`. They can quote the sentences, so they are never published."""

    @cached_property
    def columns(self) -> "Columns":
        """The rows as both scoring and storing take them."""
        from harness.results.columns import to_columns

        return to_columns(self.rows)


def data_hash(items: Iterable[Item]) -> str:
    """A digest of everything in a split that can change a score."""
    return digest(list(map(_AS_DATA, items)))


def _inputs_hash(items: Iterable[Item]) -> str:
    """A digest of generated inputs: it changes exactly when a rule or a list changes one."""
    # The JSON that `digest` would write, with each span and candidate encoded only once.
    text, part, rows = encode_basestring_ascii, cache(json.dumps), []
    for item in items:
        problem, (one, two) = item.problem, item.problem.candidates
        rows.append(
            f"[{text(item.id)}, {text(item.variant)}, {text(problem.lang)}, {text(problem.text)}, "
            f"{part(problem.slot)}, [{part(one)}, {part(two)}]]"
        )
    return json_digest(f"[[{', '.join(rows)}]]", length=12)


def variants_hash(versions: Iterable[Item]) -> str:
    return _inputs_hash(item for item in versions if item.variant not in (ORIGINAL, *CONTROLS))


def controls_hash(versions: Iterable[Item]) -> str:
    return _inputs_hash(item for item in versions if item.variant in CONTROLS)


def in_run(items: Iterable[Item], benchmark: Benchmark) -> list[Item]:
    """The items in the languages that a run scored."""
    return [i for i in items if benchmark.langs is None or i.problem.lang in benchmark.langs]


def items_as_scored(
    items: Sequence[Item], benchmark: Benchmark, rows: Iterable[Row]
) -> list[Item] | None:
    """The split's items if they are the run's, be it that twins were then found by another rule."""
    if data_hash(items) == benchmark.data:
        return list(items)
    then = {row.item: row for row in rows}
    regrouped = [
        replace(item, group=row.group, family=row.family, paired=row.paired)
        for item in items
        if (row := then.get(item.id))
    ]
    is_same = len(regrouped) == len(items) and data_hash(regrouped) == benchmark.data
    return regrouped if is_same else None
