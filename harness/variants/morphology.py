"""Russian word forms, through pymorphy3, which is loaded on first use."""

from functools import cache, lru_cache
from typing import Any

from harness.variants.text import fold


@cache
def _analyzer() -> Any:
    import pymorphy3

    return pymorphy3.MorphAnalyzer()


@lru_cache(maxsize=50_000)
def parses(word: str) -> list[Any]:
    return list(_analyzer().parse(word))


def lemmas(word: str) -> set[str]:
    return {fold(word), *(fold(parse.normal_form) for parse in parses(word))}
