"""Groups and families for rows in any order, and which groups are true pairs."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from itertools import chain

from harness.frozen import replacer
from harness.normalising import letters
from harness.schema import Item
from harness.splits import fingerprint
from harness.tasks.cosines import WINDOW
from harness.tasks.links import Link, components, equal, named
from harness.tasks.neighbours import continuations, filled_down
from harness.tasks.resemblance import (
    cast,
    frame,
    lookalikes,
    nearby,
    option_letters,
    overlap,
    strong_matches,
    units,
)

# A family errs towards joining, but a false pair would enter pair accuracy. So twins must agree up
# to the slot or overlap this much, and more if their options are worded differently.
_TWIN_OVERLAP = 0.4
_REWORDED_OVERLAP = 0.5

_related = replacer(Item, "group", "family", "paired", "declared")
_marked = replacer(Item, "paired")


def link_relatives(items: Sequence[Item]) -> list[Item]:
    """Fill in empty groups, mark pairs, and widen families to hold all that look like a schema."""
    problems = [item.problem for item in items]
    groups = filled_down([item.group for item in items])
    families = filled_down([item.family for item in items])
    texts = [(problem.lang, letters(problem.text)) for problem in problems]
    kin = [*equal(texts), *equal(groups), *equal(families)]
    for names in (groups, families):
        if any(names) and not all(names):
            kin += continuations(problems, names)
    if not all(item.group and item.family for item in items):
        kin += lookalikes(problems, [not item.group for item in items])
    labels = components(kin, len(items))

    twins = list(equal(name and (p.lang, name) for p, name in zip(problems, groups, strict=True)))
    whole = set(chain.from_iterable(twins))
    twins += equal(not name and text for name, text in zip(groups, texts, strict=True))
    repeats = {later for _, later in twins}
    single = (n for n in range(len(items)) if n not in whole and n not in repeats)
    twins += _pairs(items, single, labels, groups)

    own = [group or item.id for item, group in zip(items, groups, strict=True)]
    order = sorted(range(len(items)), key=lambda n: not groups[n])
    group_names = named(components(twins, len(items)), own, order)
    # Folds are dealt by name, so a family's name must not depend on which row comes first.
    own = [family or name for family, name in zip(families, own, strict=True)]
    order.sort(key=lambda n: (not families[n], not groups[n], len(own[n]), own[n]))
    given = zip(groups, families, strict=True)
    declared = (tuple(f"{k}:{v}" for k, v in (("group", g), ("family", f)) if v) for g, f in given)
    paired = _paired(items, group_names, texts)
    return list(map(_related, items, group_names, named(labels, own, order), paired, declared))


def links_translations(items: Sequence[Item]) -> bool:
    """Whether the families can be trusted to hold every translation.

    Outside the largest language, each item must have a relative in it or a family that the file
    names, and most of each language must have the relative.
    """
    sizes = Counter(item.problem.lang for item in items)
    if len(sizes) < 2:
        return True
    largest = max(sorted(sizes), key=sizes.__getitem__)
    tied = {item.family for item in items if item.problem.lang == largest}
    untied = [item for item in items if item.family not in tied]
    counts = Counter(item.problem.lang for item in untied)
    return all(2 * count < sizes[lang] for lang, count in counts.items()) and all(
        any(name.startswith("family:") for name in item.declared) for item in untied
    )


def related_families(training: Sequence[Item], test: Sequence[Item]) -> dict[str, set[str]]:
    """For each family of `training` that has relatives in `test`, the families of those.

    Relatives share a sentence or a declared name, or would be twins if they were in one file.
    Between files, a weak likeness counts only if both items lack a twin in their own.
    """
    items = [*training, *test]
    groups = [(n < len(training), item.problem.lang, item.group) for n, item in enumerate(items)]
    sizes = Counter(groups)
    alone = [n for n, group in enumerate(groups) if sizes[group] == 1]
    weak = lookalikes([items[n].problem for n in alone], [True] * len(alone))
    links = [(alone[one], alone[two]) for one, two in weak]
    links += strong_matches([item.problem for item in items])
    marks: dict[Hashable, int] = {}
    for n, item in enumerate(items):
        sentence = (letters(item.problem.text),)
        for mark in (fingerprint(item.problem), *item.origins, sentence, *item.declared):
            links.append((marks.setdefault(mark, n), n))
    labels = components(links, len(items))
    tested = defaultdict(set)
    for item, label in zip(test, labels[len(training) :], strict=True):
        tested[label].add(item.family)
    related: dict[str, set[str]] = defaultdict(set)
    for family, label in set(zip((item.family for item in training), labels, strict=False)):
        if label in tested:
            related[family] |= tested[label]
    return dict(related)


def mark_pairs(items: Sequence[Item]) -> list[Item]:
    """Set `paired` on groups of two items with different texts and different referents."""
    texts = [letters(item.problem.text) for item in items]
    marks = zip(items, _paired(items, [item.group for item in items], texts), strict=True)
    return [item if item.paired == mark else _marked(item, mark) for item, mark in marks]


def referent(item: Item) -> str | None:
    """The right candidate, whichever way round the two are listed."""
    return option_letters(item.problem.candidates[item.answer - 1].text) if item.answer else None


def _paired(items: Sequence[Item], groups: Sequence[str], texts: Sequence[object]) -> list[bool]:
    members = defaultdict(list)
    for n, (item, group) in enumerate(zip(items, groups, strict=True)):
        members[item.problem.lang, group].append(n)
    paired = [False] * len(items)
    for one, two in (rows for rows in members.values() if len(rows) == 2):
        referents = {referent(items[one]), referent(items[two]), None}
        paired[one] = paired[two] = len(referents) == 3 and texts[one] != texts[two]
    return paired


def _pairs(
    items: Sequence[Item], rows: Iterable[int], families: Sequence[int], groups: Sequence[str]
) -> Iterator[Link]:
    """Two by two within a family: first rows with the same candidates, then any that are left."""
    left = set(rows)
    for same_cast in (True, False):
        buckets: dict[Hashable, list[int]] = defaultdict(list)
        for n in left:
            problem = items[n].problem
            buckets[families[n], problem.lang, same_cast and cast(problem)].append(n)
        for bucket in buckets.values():
            if len(bucket) == 1 or all(groups[n] for n in bucket):
                continue
            for one, two in _closest_first(items, bucket, same_cast):
                if one in left and two in left and not (groups[one] and groups[two]):
                    left -= {one, two}
                    yield one, two


def _closest_first(items: Sequence[Item], rows: Sequence[int], same_cast: bool) -> list[Link]:
    """Likely twins among `rows`. Those with different answers come first."""
    problems = {n: items[n].problem for n in rows}
    openings = {n: problem.text[: problem.slot.start] for n, problem in problems.items()}
    if same_cast and len(rows) == 2 and openings[rows[0]] == openings[rows[1]] != "":
        return [(rows[0], rows[1])]
    found = {n: units(problem.text) for n, problem in problems.items()}
    forward = sorted(rows, key=lambda n: problems[n].text)
    backward = sorted(rows, key=lambda n: problems[n].text[::-1])
    frames = {} if same_cast else {n: frame(problem) for n, problem in problems.items()}
    alike = {}
    for one, two in chain(nearby(forward), nearby(backward) if rows[WINDOW + 1 :] else ()):
        share = overlap(found[one], found[two])
        if same_cast:
            are_twins = share >= _TWIN_OVERLAP or openings[one] == openings[two] != ""
        else:  # A copy of a sentence under other names is not its twin.
            are_twins = share >= _REWORDED_OVERLAP and frames[one] != frames[two]
        if are_twins:
            alike[one, two] = share
    answers = {n: referent(items[n]) for n in rows}
    return sorted(alike, key=lambda link: (answers[link[0]] == answers[link[1]], -alike[link]))
