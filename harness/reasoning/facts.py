"""A parse as the facts that the rules start from. Words are numbered from 1."""

import json
import re
from collections.abc import Iterator, Sequence
from typing import Any

from harness.reasoning.lexicon import Lexicon
from harness.reasoning.passage import Word

Atom = Sequence[Any]
"""A predicate and its arguments: numbers, constants, and quoted strings as lists of one."""

_FEATURES = {"VerbForm=Fin": "finite", "Tense=Past": "past", "Number=Plur": "plural"}


def facts_of(words: Sequence[Word], named: Sequence[str], lexicon: Lexicon) -> list[Atom]:
    return [
        *(fact for at, word in enumerate(words, start=1) for fact in _word_facts(at, word)),
        *(("class", index + 1, name) for index, name in lexicon.classify(words)),
        *(("named", party) for party in named),
    ]


def _word_facts(at: int, word: Word) -> Iterator[Atom]:
    if word.party:
        yield "mention", at, word.party
        yield "tag", at, "propn"
    else:
        yield "word", at, [word.lemma.lower()]
        yield "tag", at, _constant(word.tag)
        features = word.features.split("|")
        forms = {form for feature, form in _FEATURES.items() if feature in features}
        if word.form.endswith("ed"):  # Taggers take "appreciated" for an adjective.
            forms.add("past")
        yield from (("form", at, form) for form in sorted(forms))
    if word.head is not None:
        yield "dep", word.head + 1, _constant(word.relation), at


def _constant(label: str) -> str:
    return "_".join(re.findall("[a-z]+", label.lower())) or "x"


def render(atom: Atom) -> str:
    """The atom as it would stand in a .lp file."""
    name, *arguments = atom
    terms = (
        json.dumps(term[0], ensure_ascii=False) if isinstance(term, list) else str(term)
        for term in arguments
    )
    return f"{name}({','.join(terms)})." if arguments else f"{name}."
