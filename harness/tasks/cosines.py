"""Sentences with much the same words, found without comparing every two.

They are sorted by how they start, by how they end and by their rarest shared word. Each is then
compared with the few that follow it.
"""

from collections.abc import Sequence
from itertools import chain
from typing import TYPE_CHECKING, Any

from harness.tasks.links import Link

if TYPE_CHECKING:
    from numpy.typing import NDArray

STRONG = 0.4
WEAK = 0.15
WINDOW = 3
MASK = "*"
"""Stands for a candidate. It counts only beside another token."""

# An unweighted cosine, for a template so frequent that its words weigh nothing.
_NEAR_COPY = 0.75
_CHUNK = 20_000

Tokens = tuple[str, ...]


def matching_rows(sentences: Sequence[Tokens], least: float) -> set[Link]:
    """Strong matches, and each sentence's best if its cosine is at least `least`."""
    import numpy as np

    vectors, rarest = _vectors(sentences)
    rows = range(len(sentences))
    orders = (
        np.array(sorted(rows, key=sentences.__getitem__)),
        np.array(sorted(rows, key=lambda n: sentences[n][::-1])),
        np.argsort(rarest, kind="stable"),
    )
    compared = []
    for order in orders:
        for start in range(0, len(order), _CHUNK):
            part = order[start : start + _CHUNK + WINDOW]
            block = vectors[part]
            sizes = np.diff(block.indptr).astype(float)
            for gap in range(1, min(WINDOW + 1, len(part))):
                shared = block[:-gap] * block[gap:]
                cosine = shared.sum(axis=1)
                is_copy = np.diff(shared.indptr) > _NEAR_COPY * np.sqrt(sizes[:-gap] * sizes[gap:])
                cosine[is_copy] = np.maximum(cosine[is_copy], STRONG)
                alike = cosine >= least
                compared.append((part[:-gap][alike], part[gap:][alike], cosine[alike]))
    one, two, cosine = map(np.concatenate, zip(*compared, strict=True))
    best = np.zeros(len(sentences))
    np.maximum.at(best, one, cosine)
    np.maximum.at(best, two, cosine)
    linked = cosine >= np.minimum(STRONG, np.minimum(best[one], best[two]))
    return set(zip(one[linked].tolist(), two[linked].tolist(), strict=True))


def _vectors(sentences: Sequence[Tokens]) -> "tuple[Any, NDArray[Any]]":
    """Unit vectors of tokens and token pairs, the rarer the heavier, and the rarest shared one."""
    import numpy as np
    from scipy.sparse import csr_array

    numbers = {token: n for n, token in enumerate(dict.fromkeys(chain.from_iterable(sentences)))}
    tokens = np.fromiter(map(numbers.__getitem__, chain.from_iterable(sentences)), np.int64)
    rows = np.repeat(np.arange(len(sentences), dtype=np.int32), list(map(len, sentences)))
    within = rows[1:] == rows[:-1]
    kinds, pairs = np.unique((tokens[:-1] * len(numbers) + tokens[1:])[within], return_inverse=True)
    plain = tokens != numbers.get(MASK)
    rows = np.concatenate([rows[plain], rows[1:][within]])
    features = np.concatenate([tokens[plain], pairs + len(numbers)], dtype=np.int32)
    width = len(numbers) + len(kinds) + 1
    vectors = csr_array((np.ones(len(rows), bool), (rows, features)), (len(sentences), width))
    rows = np.repeat(np.arange(len(sentences), dtype=np.int32), np.diff(vectors.indptr))
    counts = np.bincount(vectors.indices)[vectors.indices]
    weights = np.log((len(sentences) + 2) / counts)
    vectors.data = weights / np.sqrt(np.bincount(rows, weights**2))[rows]
    rarest, shared = np.full(len(sentences), np.iinfo(np.int64).max), counts > 1
    np.minimum.at(rarest, rows[shared], (counts * width + vectors.indices)[shared])
    return vectors, rarest
