"""Links between numbered rows, and the sets that they tie together."""

from collections import Counter
from collections.abc import Hashable, Iterable, Iterator, Sequence

Link = tuple[int, int]


def equal(keys: Iterable[Hashable]) -> Iterator[Link]:
    """Links from the first row with a key to each later one. An empty key links nothing."""
    first: dict[Hashable, int] = {}
    for n, key in enumerate(keys):
        if key and first.setdefault(key, n) != n:
            yield first[key], n


def components(links: Iterable[Link], size: int) -> list[int]:
    """For each row, a number that it shares with the rows linked to it."""
    # SciPy has this too, but takes longer to import than this takes for the largest task.
    parent = list(range(size))

    def root(row: int) -> int:
        while row != parent[row]:
            parent[row] = parent[parent[row]]
            row = parent[row]
        return row

    for one, two in links:
        parent[root(two)] = root(one)
    return list(map(root, range(size)))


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
