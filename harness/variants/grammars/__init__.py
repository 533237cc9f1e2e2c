"""The code behind the language files. A file's `grammar` key picks one of these classes."""

from functools import cache

from harness.variants.grammars.base import Grammar
from harness.variants.grammars.chinese import Chinese
from harness.variants.grammars.english import English
from harness.variants.grammars.japanese import Japanese
from harness.variants.grammars.romance import Romance
from harness.variants.grammars.russian import Russian
from harness.variants.language import language

_GRAMMARS: dict[str, type[Grammar]] = {
    "plain": Grammar,
    "english": English,
    "romance": Romance,
    "russian": Russian,
    "japanese": Japanese,
    "chinese": Chinese,
}


@cache
def grammar_of(lang: str) -> Grammar:
    rules = language(lang)
    return _GRAMMARS[rules.grammar or "plain"](rules)
