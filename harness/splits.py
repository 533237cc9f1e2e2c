"""Ways to divide items that keep twins and translations together."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence, Set
from itertools import product

from harness.content.hashing import digest
from harness.normalising import is_unspaced, letters, words
from harness.schema import BLANK, Item, Problem

FOLDS = 5
_LONGEST_PRONOUN = 10
# Trying each word as the slot takes time in the square of a text's length.
_LONGEST_SEARCHED = 2000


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
    return {mark for i in (*members, *relatives) for mark in (fingerprint(i.problem), *i.origins)}


def overlapping_families(items: Iterable[Item], fingerprints: Set[str]) -> set[str]:
    """The families that have a sentence among `fingerprints`, whichever pronoun was its slot."""
    found: set[str] = set()
    for item in items if fingerprints else ():
        if item.family not in found and not fingerprints.isdisjoint(_possible_fingerprints(item)):
            found.add(item.family)
    return found


def _possible_fingerprints(item: Item) -> Iterator[str]:
    yield from item.origins
    for remainder in _without_a_pronoun(item.problem):
        yield digest(remainder, length=12)
        if not remainder.isalnum():
            # Probes and models stored by version 0.1 left out marks, such as Hindi's vowel signs.
            yield digest("".join(filter(str.isalnum, remainder)), length=12)


def _without_a_pronoun(problem: Problem) -> Iterator[str]:
    """The text's letters less the slot's, and then less each stretch that could be a slot."""
    text, (start, end) = problem.text, problem.slot
    yield letters(text[:start] + text[end:])
    if problem.pronoun == BLANK or len(text) > _LONGEST_SEARCHED:
        return
    whole, position = letters(text), 0
    for word in words(text):
        if len(word) <= _LONGEST_PRONOUN:
            yield whole[:position] + whole[position + len(word) :]
        if is_unspaced(word):
            for at, size in product(range(position, position + len(word)), (1, 2, 3)):
                yield whole[:at] + whole[at + size :]
        position += len(word)
