"""Finding twins, and telling which groups are true pairs."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from harness.schema import Item


def mark_pairs(items: Sequence[Item]) -> list[Item]:
    """Set `paired` on groups of two items with different texts and different referents."""
    groups: dict[tuple[str, str], list[Item]] = defaultdict(list)
    for item in items:
        groups[item.problem.lang, item.group].append(item)
    pairs = {key for key, members in groups.items() if _is_pair(members)}
    return [replace(item, paired=(item.problem.lang, item.group) in pairs) for item in items]


def _is_pair(members: Sequence[Item]) -> bool:
    if len(members) != 2:
        return False
    one, two = members
    if one.answer is None or two.answer is None:
        return False
    referents = {_letters(i.problem.candidates[(i.answer or 0) - 1].text) for i in members}
    return len(referents) == 2 and _letters(one.problem.text) != _letters(two.problem.text)


def _letters(text: str) -> str:
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKC", text).casefold())
