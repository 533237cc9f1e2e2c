"""The code behind the language files. A file's `grammar` key picks one of these classes."""

from functools import lru_cache

from harness.schema import Problem
from harness.variants.grammars.base import Grammar
from harness.variants.grammars.chinese import Chinese
from harness.variants.grammars.english import English
from harness.variants.grammars.german import German
from harness.variants.grammars.italian import Italian
from harness.variants.grammars.japanese import Japanese
from harness.variants.grammars.plain import Plain
from harness.variants.grammars.romance import Romance
from harness.variants.grammars.russian import Russian
from harness.variants.grammars.spanish import Spanish
from harness.variants.grammars.swedish import Swedish
from harness.variants.language import language

_GRAMMARS: dict[str, type[Grammar]] = {
    "plain": Plain,
    "english": English,
    "romance": Romance,
    "spanish": Spanish,
    "italian": Italian,
    "german": German,
    "swedish": Swedish,
    "russian": Russian,
    "japanese": Japanese,
    "chinese": Chinese,
}


def grammar_for(problem: Problem) -> Grammar:
    return grammar_of(problem.lang, problem.language_file)


@lru_cache(maxsize=256)
def grammar_of(lang: str, language_file: str | None = None) -> Grammar:
    """`language_file` is a user's file's content, so that one file never stands in for another."""
    rules = language(lang, language_file)
    return _GRAMMARS[rules.grammar](rules) if rules.grammar else Grammar(rules)
