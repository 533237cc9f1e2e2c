"""A name under a title, such as Dr. Adams or Uncle Bob. The title stays, and the name changes."""

import re
from functools import lru_cache

from harness.variants.grammars.base import Grammar, Name
from harness.variants.language import Gender
from harness.variants.words import fold

SURNAME = "surname after a title"
"""The style of a name that is on the list `surnames`."""

_TITLE = re.compile(r"([^\W\d_]+)\.? (?=\S)")
_LONGEST_TITLE = 20


def split_title(phrase: str, grammar: Grammar) -> tuple[str, str]:
    """A phrase's leading title, with its stop and space, and the rest."""
    found = _TITLE.match(phrase)
    if found and _is_title(fold(found[1]), grammar) and phrase[found.end()].isupper():
        return found[0], phrase[found.end() :]
    return "", phrase


def title_before(text: str, position: int, grammar: Grammar) -> str:
    """The title that directly precedes `position`, folded and without its stop."""
    before = text[max(0, position - _LONGEST_TITLE) : position]
    if not before.endswith(" "):
        return ""
    return _as_title(before[:-1].rpartition(" ")[2], grammar)


@lru_cache(maxsize=2**14)
def _as_title(word: str, grammar: Grammar) -> str:
    written = word.lstrip('"“«(').rpartition("'")[2]
    # In "He saw his uncle. Bob left", the stop ends a sentence.
    title = fold(written.removesuffix(".") if written.istitle() else written)
    return title if _is_title(title, grammar) else ""


def titled_name(word: str, title: str, gender: Gender | None, grammar: Grammar) -> Name | None:
    """The listed name of which `word` is a form, if it is of a kind that this title takes."""
    if title in grammar.words["surname_titles"]:
        for surname in sorted(grammar.words["surnames"] | grammar.words["new_surnames"]):
            name = Name(surname, None, SURNAME)
            if word[:2] == surname[:2] and grammar.name_mentions(word, name) == [(0, len(word))]:
                return name
    return grammar.name(word, gender) if title in grammar.words["given_titles"] else None


def _is_title(word: str, grammar: Grammar) -> bool:
    return word in grammar.words["surname_titles"] or word in grammar.words["given_titles"]
