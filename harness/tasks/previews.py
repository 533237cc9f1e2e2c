"""What the rules of grammar would make of a task's items."""

from collections import Counter, defaultdict
from collections.abc import Container, Iterable
from dataclasses import dataclass

from harness.schema import BLANK, Item
from harness.variants import fill, make_variants

MOST_ITEMS = 1000
_SHOWN = 2


@dataclass(frozen=True)
class Preview:
    """One language's fills and variants, over its first `MOST_ITEMS` items."""

    has_own_file: bool
    items: int
    with_variants: int
    refused: dict[str, int]
    """Items with no variants, by reason."""
    first_refused: dict[str, str]
    """For each reason, the id and the options of one item."""
    pronouns: int
    """Items whose slot is a pronoun. A `_` is filled verbatim."""
    flagged: dict[str, int]
    """Items with a flagged fill, by flag."""
    fills: list[str]
    """Examples for some pronouns and for each flag, with the candidate in angle brackets."""
    variants: list[dict[str, str]]
    """Examples: an original and its variants, by their names."""


def previews(items: Iterable[Item], unquoted: Container[str] = ()) -> dict[str, Preview]:
    """The families in `unquoted` are counted, but give no example."""
    by_lang: dict[str, list[Item]] = defaultdict(list)
    for item in items:
        by_lang[item.problem.lang].append(item)
    return {lang: _preview(own[:MOST_ITEMS], unquoted) for lang, own in by_lang.items()}


def _preview(items: list[Item], unquoted: Container[str]) -> Preview:
    refused, flagged = Counter[str](), Counter[str]()
    fills: dict[str, str] = {}
    first_refused: dict[str, str] = {}
    first_flagged: dict[str, str] = {}
    variants: dict[str, dict[str, str]] = {}
    marked = [item for item in items if item.problem.pronoun != BLANK]
    for item in marked:
        problem = item.problem
        both = fill(problem, 0), fill(problem, 1)
        flagged.update(sorted({flag for each in both for flag in each.flags}))
        for prefix, candidate, suffix, flags in () if item.family in unquoted else both:
            text = f"{prefix}<{candidate}>{suffix}"
            if flags:
                first_flagged.setdefault(flags[0], f"{text} ({flags[0]})")
            else:
                fills.setdefault(problem.pronoun.lower(), text)
    for item in items:
        made, reason = make_variants(item, seed=0)
        if reason:
            refused[reason] += 1
            options = " and ".join(candidate.text for candidate in item.problem.candidates)
            first_refused.setdefault(reason, f"item {item.id}, with {options}")
        elif len(variants) < _SHOWN and item.family not in unquoted:
            shown = {each.variant: each.problem.marked_text for each in (item, *made[:2])}
            variants.setdefault(item.group, shown)
    return Preview(
        has_own_file=items[0].problem.language_file is not None,
        items=len(items),
        with_variants=len(items) - refused.total(),
        refused=dict(refused.most_common()),
        first_refused=first_refused,
        pronouns=len(marked),
        flagged=dict(flagged.most_common()),
        fills=list(fills.values())[: 2 * _SHOWN] + list(first_flagged.values()),
        variants=list(variants.values()),
    )
