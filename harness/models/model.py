"""A model as methods see it: each value is computed once, and remembered."""

import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from importlib.metadata import version
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol, TypeVar

import numpy as np

from harness.content.cache import Cache
from harness.content.hashing import digest, files_digest
from harness.models.declaration import Declaration
from harness.models.distributed import shared_work
from harness.models.progress import progress_bar
from harness.models.queries import (
    MEAN_AND_MAX,
    AttentionQuery,
    Facts,
    Floats,
    Kind,
    Poolings,
    ScoreQuery,
    TokenScores,
    UnusableText,
)
from harness.models.tokenising import too_long

if TYPE_CHECKING:
    from harness.models.server import ServerBackend


class HasText(Protocol):
    @property
    def text(self) -> str: ...


Query = TypeVar("Query", bound=HasText)

# The modules whose code can change a cached value. Their source is part of the cache's key.
COMPUTING_MODULES = (
    "adapters",
    "allocation",
    "batching",
    "foreign",
    "forward",
    "head",
    "kinds",
    "loading",
    "local",
    "matmul",
    "model",
    "opening",
    "packing",
    "precision",
    "queries",
    "sharing",
    "streamlining",
    "tokenising",
)
# Queries are tokenised this many at a time, which bounds the memory of a large task.
_WINDOW = 20_000
_ROOM_FOR_SPECIAL_TOKENS = 8
_DEVICE = "device"
SERVED = "server"
"""The revision of a model on a server, which tells none."""


@dataclass(frozen=True)
class Identity:
    name: str
    revision: str
    """Equal for two models only if, at one precision, they give the same values."""
    kind: Kind
    dtype: str | None
    has_head: bool = True
    """False when the configuration already shows that there is no language-model head."""
    remote_code: bool = False
    training: Declaration | None = None
    base: str | None = None
    """The name of the model under the adapter, if there is an adapter."""

    @property
    def is_served(self) -> bool:
        return self.revision == SERVED


class Backend(Protocol):
    """Its iterators yield answers as batches finish, keyed by the query's place in the list."""

    @property
    def device(self) -> str | None:
        """Where the model ran, if it had to."""

    def facts(self) -> Facts: ...

    def count_tokens(self, texts: Sequence[str]) -> list[int]: ...

    def attention(
        self, queries: Sequence[AttentionQuery], depth: int, poolings: Poolings
    ) -> Iterator[dict[int, Floats]]: ...

    def log_probs(self, queries: Sequence[ScoreQuery]) -> Iterator[dict[int, TokenScores]]: ...


class Model:
    def __init__(
        self,
        identity: Identity,
        open_backend: Callable[[], Backend],
        cache: bool = True,
        progress: bool = False,
        server: "ServerBackend | None" = None,
    ) -> None:
        self.identity, self.server = identity, server
        self._open_backend = open_backend
        self._progress = progress
        self._known: dict[tuple[Any, object], bytes] = {}
        libraries = ["transformers", "tokenizers"] + ["peft"] * bool(identity.base)
        self._cache = Cache(
            f"{identity.name} ({identity.revision[:14]}, {identity.dtype})",
            files_digest(Path(__file__).with_name(f"{name}.py") for name in COMPUTING_MODULES),
            identity.revision,
            identity.dtype,
            identity.remote_code,
            [version(library) for library in libraries],
            enabled=cache,
        )

    @cached_property
    def facts(self) -> Facts:
        return Facts(*self._small_value("facts", lambda: self.backend.facts()))

    @property
    def device(self) -> str | None:
        """Where the model ran; None if every value came from the cache."""
        return self.backend.device if "backend" in vars(self) else None

    @property
    def cached_from(self) -> str | None:
        """Where the latest of its cached values were computed."""
        return self._cache.read([_DEVICE]).get(_DEVICE, b"").decode() or None

    @property
    def gives_likelihoods(self) -> bool:
        """False for a server that scores no prompts. Finding that out takes a request or two."""
        return self.server is None or self.server.prompts_per_request > 0

    def finish(self) -> None:
        """Ends a run whose result is safe: a server's answers were kept only to resume it."""
        if self.server:
            self.server.client.finish()

    def check_lengths(self, texts: Iterable[str]) -> None:
        """Refuse a text past the model's length, before any is run."""
        if (limit := self.facts.max_tokens) is None:
            return
        # A token takes at least a byte, which clears nearly every text without a tokenizer.
        long = sorted({t for t in texts if len(t.encode()) + _ROOM_FOR_SPECIAL_TOKENS > limit})
        if long:
            counts = self._small_value(digest(long), lambda: self.backend.count_tokens(long))
            for text, count in zip(long, counts, strict=True):
                if count > limit:
                    raise UnusableText(text, too_long(count, limit))

    def attention(
        self,
        queries: Sequence[AttentionQuery],
        depth: int | None = None,
        poolings: Poolings = MEAN_AND_MAX,
    ) -> list[Floats]:
        """For each query, `[candidate, direction, pooling, layer, head]` up to layer `depth`."""
        layers = self.facts.layers
        depth = depth or layers

        def compute(missing: Sequence[AttentionQuery]) -> Iterator[dict[int, bytes]]:
            for batch in self.backend.attention(missing, depth, poolings):
                yield {place: values.tobytes() for place, values in batch.items()}

        # The candidates go in text order, so that the order of the options changes nothing.
        ordered = [query._replace(candidates=_in_order(query)) for query in queries]
        # A pass through all the layers also answers a query for fewer.
        settings = (depth, poolings), (layers, poolings)
        stored = self.answers("Attention", ordered, compute, settings)
        shape = (2, 2, len(poolings), -1, self.facts.heads)
        arrays = (np.frombuffer(raw, np.float32).reshape(shape)[..., :depth, :] for raw in stored)
        return [
            array if query == asked else array[::-1]
            for array, query, asked in zip(arrays, queries, ordered, strict=True)
        ]

    def log_probs(self, queries: Sequence[ScoreQuery]) -> list[TokenScores]:
        def compute(missing: Sequence[ScoreQuery]) -> Iterator[dict[int, bytes]]:
            for batch in self.backend.log_probs(missing):
                yield {place: json.dumps(scores).encode() for place, scores in batch.items()}

        stored = self.answers("Likelihoods", queries, compute, settings=(None,))
        return [TokenScores(*json.loads(raw)) for raw in stored]

    @cached_property
    def backend(self) -> Backend:
        return self._open_backend()

    def answers(
        self,
        label: str,
        queries: Sequence[Query],
        compute: Callable[[Sequence[Query]], Iterator[dict[int, bytes]]],
        settings: tuple[object, ...],
    ) -> list[bytes]:
        """From memory, else the cache under any of `settings`, else computed under the first."""
        own = settings[0]

        def fetch(wanted: Sequence[Query]) -> dict[Query, bytes]:
            found: dict[Query, bytes] = {}
            for setting in dict.fromkeys(settings):
                keys = {_key(query, setting): query for query in wanted if query not in found}
                found |= {keys[key]: raw for key, raw in self._cache.read(list(keys)).items()}
            if missing := [query for query in wanted if query not in found]:
                found |= self._compute(label, missing, compute, own)
            return found

        new = []
        for query in dict.fromkeys(queries):
            usable = [self._known[query, s] for s in settings if (query, s) in self._known]
            if usable:
                self._known[query, own] = usable[0]
            else:
                new.append(query)
        if new:
            self._known |= {(query, own): raw for query, raw in shared_work(new, fetch).items()}
        return [self._known[query, own] for query in queries]

    def _compute(
        self,
        label: str,
        queries: list[Query],
        compute: Callable[[Sequence[Query]], Iterator[dict[int, bytes]]],
        setting: object,
    ) -> dict[Query, bytes]:
        found: dict[Query, bytes] = {}
        # Time follows bytes far more closely than it follows the count of sentences.
        total = sum(len(query.text.encode()) for query in queries)
        with progress_bar(label, total, self._progress, self._spending) as advance:
            for start in range(0, len(queries), _WINDOW):
                window = queries[start : start + _WINDOW]
                for batch in compute(window):
                    done = {window[place]: raw for place, raw in batch.items()}
                    self._cache.write({_key(query, setting): raw for query, raw in done.items()})
                    found |= done
                    advance(sum(len(query.text.encode()) for query in done))
        if self.device:
            self._cache.write({_DEVICE: self.device.encode()})
        return found

    def _spending(self) -> str:
        return self.server.client.spending if self.server else ""

    def _small_value(self, key: str, compute: Callable[[], object]) -> Any:
        if not (stored := self._cache.read([key])):
            stored = {key: json.dumps(compute()).encode()}
            self._cache.write(stored)
        return json.loads(stored[key])


def _key(query: HasText, setting: object) -> str:
    return digest(query, setting, length=32)


def _in_order(query: AttentionQuery) -> Any:
    return tuple(sorted(query.candidates))
