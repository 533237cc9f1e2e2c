"""Ways to divide items that keep twins and translations together."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence

from harness.content.hashing import digest
from harness.normalising import letters
from harness.schema import Item, Problem

FOLDS = 5


def assign_folds(items: Iterable[Item], seed: int, folds: int = FOLDS) -> dict[str, int]:
    """The fold of each family. Folds hold equally many families, whatever the item order."""
    families = sorted({item.family for item in items}, key=lambda family: digest(seed, family))
    return {family: rank % folds for rank, family in enumerate(families)}


def limit_items(items: Sequence[Item], limit: int) -> list[Item]:
    """The first `limit` items of each language, and the twins that complete their groups."""
    groups: dict[tuple[str, str], int] = Counter((item.problem.lang, item.group) for item in items)
    taken: dict[str, int] = defaultdict(int)
    kept = set()
    for (lang, group), size in groups.items():
        if taken[lang] < limit:
            taken[lang] += size
            kept.add((lang, group))
    return [item for item in items if (item.problem.lang, item.group) in kept]


def sample_families(items: Sequence[Item], size: int, seed: int) -> list[Item]:
    """Whole families, drawn at random until they hold `size` items, in their input order."""
    sizes = Counter(item.family for item in items)
    kept, total = set(), 0
    for family in sorted(sizes, key=lambda family: digest(seed, "sample", family)):
        if total >= size:
            break
        kept.add(family)
        total += sizes[family]
    return [item for item in items if item.family in kept]


def fingerprint(problem: Problem) -> str:
    """Recognises a sentence in another data set, whatever its case, punctuation or slot form."""
    around_slot = problem.text[: problem.slot.start] + problem.text[problem.slot.end :]
    return digest(letters(around_slot), length=12)


def family_fingerprints(members: Iterable[Item], items: Iterable[Item]) -> set[str]:
    """The fingerprints of `members` and of their twins and translations among `items`."""
    members = list(members)
    families = {item.family for item in members}
    relatives = (item for item in items if item.family in families)
    return {fingerprint(item.problem) for item in (*members, *relatives)}


def overlapping_families(items: Iterable[Item], fingerprints: Collection[str]) -> set[str]:
    """The families that have a sentence among `fingerprints`."""
    if not fingerprints:
        return set()
    return {item.family for item in items if fingerprint(item.problem) in fingerprints}
