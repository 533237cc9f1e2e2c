"""Finding twins and families in linear time, and telling which groups are true pairs."""

from collections import Counter, defaultdict, deque
from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain, islice, pairwise

from harness.normalising import is_unspaced, letters, words
from harness.schema import Item, Problem
from harness.splits import fingerprint

_MIN_OVERLAP = 0.5
# Bounds the work when thousands of rows share their two candidates.
_LOOK_BACK = 32
_MOST_COMPARED = 1000

Link = tuple[int, int]


def link_relatives(items: Sequence[Item]) -> list[Item]:
    """Fill in empty groups, and widen families to hold whole groups and repeated sentences."""
    texts = [(item.problem.lang, letters(item.problem.text)) for item in items]
    ungrouped = {n: item.problem for n, item in enumerate(items) if not item.group}
    adjacent, distant = _lookalikes(ungrouped)
    twins = [
        *_equal(item.group and (item.problem.lang, item.group) for item in items),
        *_equal(n in ungrouped and text for n, text in enumerate(texts)),
        *adjacent,
    ]
    # Twins that a shuffle has parted pair up, but never enlarge a group that is already whole.
    linked = set(chain.from_iterable(twins))
    twins += [link for link in distant if linked.isdisjoint(link)]
    kin = chain(
        twins,
        distant,
        _equal(texts),
        _equal(item.group for item in items),
        _equal(item.family for item in items),
    )
    groups = _name_components(twins, [item.group or item.id for item in items])
    families = _name_components(kin, [i.family or g for i, g in zip(items, groups, strict=True)])
    return [
        replace(item, group=group, family=family)
        for item, group, family in zip(items, groups, families, strict=True)
    ]


def related_families(training: Sequence[Item], test: Sequence[Item]) -> dict[str, set[str]]:
    """For each family of `training` that has relatives in `test`, the families of those.

    Relatives share a sentence or a declared name, or have the same candidates and similar words.
    """
    marked: dict[str, set[str]] = defaultdict(set)
    by_options: dict[Hashable, list[tuple[set[str], str]]] = defaultdict(list)
    for item in test:
        for mark in (fingerprint(item.problem), *item.origins, *item.declared):
            marked[mark].add(item.family)
        by_options[_options(item.problem)].append((_units(item.problem.text), item.family))
    related: dict[str, set[str]] = defaultdict(set)
    for item in training:
        marks = (fingerprint(item.problem), *item.origins, *item.declared)
        found = {family for mark in marks for family in marked.get(mark, ())}
        if rivals := by_options.get(_options(item.problem)):
            units = _units(item.problem.text)
            found |= {name for its, name in rivals[:_MOST_COMPARED] if _similar(units, its)}
        if found:
            related[item.family] |= found
    return dict(related)


def mark_pairs(items: Sequence[Item]) -> list[Item]:
    """Set `paired` on groups of two items with different texts and different referents."""
    groups: dict[tuple[str, str], list[Item]] = defaultdict(list)
    for item in items:
        groups[item.problem.lang, item.group].append(item)
    pairs = {key for key, members in groups.items() if _is_pair(members)}
    return [replace(item, paired=(item.problem.lang, item.group) in pairs) for item in items]


def referent(item: Item) -> str | None:
    """The right candidate, whichever way round the two are listed."""
    return letters(item.problem.candidates[item.answer - 1].text) if item.answer else None


def _is_pair(members: Sequence[Item]) -> bool:
    return (
        len(members) == 2
        and len({referent(item) for item in members} - {None}) == 2
        and len({letters(item.problem.text) for item in members}) == 2
    )


def _lookalikes(problems: dict[int, Problem]) -> tuple[list[Link], list[Link]]:
    """Neighbours with the same candidates or similar words, and other rows with both."""
    adjacent, distant = [], []
    previous: dict[str, tuple[int, Hashable, set[str]]] = {}
    recent: dict[Hashable, deque[tuple[int, set[str]]]] = defaultdict(
        lambda: deque(maxlen=_LOOK_BACK)
    )
    for n, problem in problems.items():
        options, units = _options(problem), _units(problem.text)
        if problem.lang in previous:
            neighbour, its_options, its_units = previous[problem.lang]
            if its_options == options or _similar(units, its_units):
                adjacent.append((neighbour, n))
        alike = (other for other, others in reversed(recent[options]) if _similar(units, others))
        distant += [(other, n) for other in islice(alike, 1)]
        previous[problem.lang] = (n, options, units)
        recent[options].append((n, units))
    return adjacent, distant


def _options(problem: Problem) -> Hashable:
    return problem.lang, frozenset(letters(option.text) for option in problem.candidates)


def _units(text: str) -> set[str]:
    return set(map("".join, pairwise(letters(text))) if is_unspaced(text) else words(text))


def _similar(one: set[str], two: set[str]) -> bool:
    shared = len(one & two)
    return shared >= _MIN_OVERLAP * (len(one) + len(two) - shared)


def _equal(keys: Iterable[Hashable]) -> Iterator[Link]:
    """Links between the rows that share a key. An empty key links nothing."""
    first: dict[Hashable, int] = {}
    for n, key in enumerate(keys):
        if key and first.setdefault(key, n) != n:
            yield first[key], n


def _name_components(links: Iterable[Link], names: Sequence[str]) -> list[str]:
    """For each row, the name of the first row linked to it, made unique if need be."""
    parent = list(range(len(names)))

    def root(n: int) -> int:
        while parent[n] != n:
            parent[n] = parent[parent[n]]
            n = parent[n]
        return n

    for link in links:
        first, second = sorted(map(root, link))
        parent[second] = first
    uses: Counter[str] = Counter()
    unique = {}
    for n, name in enumerate(names):
        if parent[n] == n:
            uses[name] += 1
            unique[n] = name if uses[name] == 1 else f"{name}#{uses[name]}"
    return [unique[root(n)] for n in range(len(names))]
