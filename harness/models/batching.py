"""Orders sequences and cuts them into batches by a budget of tokens."""

import math
import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import TypeVar

import torch

from harness.errors import HarnessError
from harness.models.packing import shared_length
from harness.models.queries import Floats
from harness.models.tokenising import AttentionRead, Input, TokenRead

Read = TypeVar("Read", AttentionRead, TokenRead)

# Inside attention an encoder's pack is padded to its longest sequence.
_PADDED_TOKENS_PER_TOKEN = 1.2
# Only CUDA's allocator raises a type of its own. The rest, and cuBLAS and cuDNN, say it in words.
_NO_MEMORY = re.compile(
    r"out.of.(\w+.)?memory|(not enough|insufficient) memory|invalid buffer size"
    r"|(can't|cannot|failed to|unable to) allocate|alloc(ation)?.failed|bad.alloc",
    re.IGNORECASE,
)


@dataclass
class Batcher:
    tokens: int
    """The budget of a batch. It is halved whenever memory runs out."""
    sequences: int | None = None
    caches: bool = False
    """Whether each sequence takes the room of the longest, as in a key-value cache."""

    def run(
        self,
        jobs: Sequence[Sequence[Read]],
        forward: Callable[[list[Read]], list[Floats]],
        packed: bool,
        causal: bool,
    ) -> Iterator[dict[int, list[Floats]]]:
        """After each batch, yield the values of the jobs that it completed, by job number."""
        readers: dict[Input, list[tuple[int, int]]] = defaultdict(list)
        for job, reads in enumerate(jobs):
            for part, read in enumerate(reads):
                readers[read.input].append((job, part))
        share_prefixes = packed and causal
        # Longest first, so that too little memory shows at the start.
        queue = sorted(readers) if share_prefixes else sorted(readers, key=_length, reverse=True)

        partial: dict[int, dict[int, Floats]] = defaultdict(dict)
        start = 0
        while start < len(queue):
            end = self._batch_end(queue, start, packed, share_prefixes)
            places = [place for sequence in queue[start:end] for place in readers[sequence]]
            try:
                values = forward([jobs[job][part] for job, part in places])
            except (RuntimeError, MemoryError) as error:
                self._back_off(error, end - start)
                continue
            finished = {}
            for (job, part), value in zip(places, values, strict=True):
                partial[job][part] = value
                if len(partial[job]) == len(jobs[job]):
                    finished[job] = [value for _, value in sorted(partial.pop(job).items())]
            yield finished
            start = end

    def _batch_end(self, queue: list[Input], start: int, packed: bool, share: bool) -> int:
        tokens = widest = 0
        room = self.tokens * (1 if self.caches else math.inf if share else _PADDED_TOKENS_PER_TOKEN)
        for end in range(start, len(queue)):
            sequence, taken = queue[end], end - start
            tokens += len(sequence.ids) + len(sequence.source)
            if share and end:
                tokens -= shared_length(queue[end - 1].ids, sequence.ids)
            widest = max(widest, len(sequence.ids))
            full = tokens > self.tokens or taken == self.sequences or widest * (taken + 1) > room
            if taken and (full or (not packed and _length(sequence) != _length(queue[start]))):
                return end
        return len(queue)

    def _back_off(self, error: Exception, batch_size: int) -> None:
        typed = isinstance(error, torch.OutOfMemoryError | MemoryError)
        if not typed and not _NO_MEMORY.search(str(error)):
            raise error
        if batch_size == 1:
            raise HarnessError(
                "Out of memory on a single sentence. Try --dtype bfloat16 or another --device."
            ) from error
        self.tokens //= 2


def _length(sequence: Input) -> int:
    return len(sequence.source or sequence.ids)
