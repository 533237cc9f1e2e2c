"""What row order says about twins, in the files where it says something."""

from collections import Counter, defaultdict, deque
from collections.abc import Hashable, Iterator, Sequence
from itertools import chain, islice, pairwise

from harness.frozen import replacer
from harness.normalising import letters
from harness.schema import Item, Problem
from harness.tasks.links import Link, components, equal, named
from harness.tasks.resemblance import cast, overlap, units

_MIN_OVERLAP = 0.5
# Bounds the work when thousands of rows share their two candidates.
_LOOK_BACK = 32
_LONGEST_BLOCK = 24

_linked = replacer(Item, "group", "family")


def link_in_order(items: Sequence[Item]) -> list[Item]:
    """Groups and families for a pinned file that numbers its twins or lists them side by side.

    Stored runs and folds rest on the result, so this rule must not change.
    """
    texts = [(item.problem.lang, letters(item.problem.text)) for item in items]
    ungrouped = {n: item.problem for n, item in enumerate(items) if not item.group}
    adjacent, distant = _lookalikes(ungrouped)
    twins = [
        *equal(item.group and (item.problem.lang, item.group) for item in items),
        *equal(n in ungrouped and text for n, text in enumerate(texts)),
        *adjacent,
    ]
    # Twins that stand apart pair up, but never enlarge a group that is already whole.
    linked = set(chain.from_iterable(twins))
    twins += [link for link in distant if linked.isdisjoint(link)]
    kin = chain(
        twins,
        distant,
        equal(texts),
        equal(item.group for item in items),
        equal(item.family for item in items),
    )
    groups = named(components(twins, len(items)), [item.group or item.id for item in items])
    names = [item.family or group for item, group in zip(items, groups, strict=True)]
    families = named(components(kin, len(items)), names)
    return list(map(_linked, items, groups, families))


def filled_down(names: Sequence[str]) -> Sequence[str]:
    """A column's names in every row, if each plainly heads a block of rows of one size."""
    heads = [n for n, name in enumerate(names) if name]
    size = len(names) // len(heads) if heads else 1
    if heads == list(range(0, len(names), size)) and (len(heads) > 1 or size == 2):
        return [names[n - n % size] for n in range(len(names))]
    return names


def continuations(problems: Sequence[Problem], names: Sequence[str]) -> Iterator[Link]:
    """Links down from a name that is written once, through a few like rows that have none."""
    keys = [(problem.lang, name) for problem, name in zip(problems, names, strict=True)]
    uses = Counter(keys)
    heads = [n for n, name in enumerate(names) if name]
    for head, end in pairwise([*heads, len(names)]):
        if uses[keys[head]] == 1 and end - head <= _LONGEST_BLOCK:
            for n in range(head + 1, end):
                above, own = problems[n - 1], problems[n]
                if above.lang != own.lang or not (cast(above) & cast(own) or _alike(above, own)):
                    break
                yield n - 1, n


def _alike(one: Problem, two: Problem) -> bool:
    return cast(one) == cast(two) or overlap(units(one.text), units(two.text)) >= _MIN_OVERLAP


def _lookalikes(problems: dict[int, Problem]) -> tuple[list[Link], list[Link]]:
    """Neighbours with the same candidates or similar words, and other rows with both."""
    adjacent, distant = [], []
    previous: dict[str, int] = {}
    recent: dict[Hashable, deque[tuple[int, set[str]]]] = defaultdict(
        lambda: deque(maxlen=_LOOK_BACK)
    )
    for n, problem in problems.items():
        if problem.lang in previous and _alike(problems[previous[problem.lang]], problem):
            adjacent.append((previous[problem.lang], n))
        own, rivals = units(problem.text), recent[problem.lang, cast(problem)]
        alike = (other for other, its in reversed(rivals) if overlap(own, its) >= _MIN_OVERLAP)
        distant += [(other, n) for other in islice(alike, 1)]
        previous[problem.lang] = n
        rivals.append((n, own))
    return adjacent, distant
