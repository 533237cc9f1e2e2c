"""Links between numbered rows, and the sets that they tie together."""

from collections import Counter
from collections.abc import Hashable, Iterable, Iterator, Sequence
from itertools import chain

Link = tuple[int, int]


def equal(keys: Iterable[Hashable]) -> Iterator[Link]:
    """Links from the first row with a key to each later one. An empty key links nothing."""
    first: dict[Hashable, int] = {}
    for n, key in enumerate(keys):
        if key and first.setdefault(key, n) != n:
            yield first[key], n


def components(links: Iterable[Link], size: int) -> list[int]:
    """For each row, a number that it shares with the rows linked to it."""
    import numpy as np
    from scipy.sparse import coo_array, csgraph

    ends = np.fromiter(chain.from_iterable(links), np.int32).reshape(-1, 2)
    graph = coo_array((np.ones(len(ends), bool), tuple(ends.T)), shape=(size, size))
    labels: list[int] = csgraph.connected_components(graph, directed=False)[1].tolist()
    return labels


def named(labels: Sequence[int], names: Sequence[str], order: Iterable[int] = ()) -> list[str]:
    """For each row, the name of its component's first row in `order`, made unique if need be."""
    uses: Counter[str] = Counter()
    chosen: dict[int, str] = {}
    taken: set[str] = set()
    for n in order or range(len(names)):
        if labels[n] not in chosen:
            name = names[n]
            while name in taken:
                uses[names[n]] += 1
                name = f"{names[n]}#{uses[names[n]] + 1}"
            chosen[labels[n]] = name
            taken.add(name)
    return [chosen[label] for label in labels]
