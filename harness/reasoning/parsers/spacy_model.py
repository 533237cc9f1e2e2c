"""An English spaCy model, with its dependencies turned into Universal Dependencies."""

import json
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from importlib.metadata import version
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from harness.content.hashing import files_digest
from harness.reasoning.parsers.missing import no_parser
from harness.reasoning.passage import Passage, Word, mark
from harness.schema import Span

_RENAMED = {
    "ROOT": "root",
    "nsubjpass": "nsubj:pass",
    "csubjpass": "csubj:pass",
    "auxpass": "aux:pass",
    "dobj": "obj",
    "dative": "iobj",
    "poss": "nmod:poss",
    "relcl": "acl:relcl",
    "prt": "compound:prt",
    "neg": "advmod",
    "npadvmod": "obl",
    "oprd": "xcomp",
    "acomp": "xcomp",
    "attr": "xcomp",
}


class SpacyModel:
    def __init__(self, name: str) -> None:
        self._folder = _find(name)
        if find_spec("spacy") is None:
            raise no_parser(f"{name} is a spaCy model, but spaCy is not installed.")
        try:
            meta = json.loads((self._folder / "meta.json").read_bytes())
            title = f"{meta['lang']}_{meta['name']}-{meta['version']}"
            usable = meta["lang"] == "en" and "parser" in meta["pipeline"]
        except (OSError, ValueError, KeyError, TypeError) as error:
            raise no_parser(f"{self._folder} has no readable meta.json.") from error
        if not usable:
            raise no_parser(f"The spaCy model {title} has no English dependency parser.")
        # Besides the weights: the settings, the tokenizer's rules, the lemma tables, the vectors.
        files = [self._folder / "config.cfg", *self._folder.glob("tokenizer")]
        for part in ("vocab", *meta["pipeline"]):
            files += sorted(filter(Path.is_file, (self._folder / part).rglob("*")))
        self.identity = f"spacy {version('spacy')} {title} {files_digest(files)}"

    def parse(self, passages: Sequence[Passage]) -> list[list[Word]]:
        documents = self._pipeline.pipe(passage.text for passage in passages)
        return [_words(*pair) for pair in zip(documents, passages, strict=True)]

    @cached_property
    def _pipeline(self) -> Any:
        import spacy

        try:
            return spacy.load(self._folder, exclude=["ner"])
        except (OSError, ValueError) as error:
            raise no_parser(f"spaCy cannot load {self._folder}: {error}.") from error


def _find(name: str) -> Path:
    """The folder with the model's data: `name` itself, or the one inside its package."""
    places = [Path(name).expanduser()] if name else []
    if name.isidentifier() and (package := find_spec(name)):
        places += map(Path, package.submodule_search_locations or ())
    for place in places:
        for config in (
            *place.glob("config.cfg"),
            *sorted(place.glob(f"{place.name}-*/config.cfg")),
        ):
            return config.parent
    raise no_parser(f"The parser {name!r} is not stanza, a spaCy model or a CoNLL-U file.")


def _words(document: Any, passage: Passage) -> list[Word]:
    words = [
        Word(
            token.text,
            token.lemma_ or token.text,
            token.pos_,
            str(token.morph),
            None if token.head == token else token.head.i,
            token.dep_,
        )
        for token in document
    ]
    spans = [Span(token.idx, token.idx + len(token)) for token in document]
    return mark(universal(words), spans, passage.mentions)


def universal(parse: Sequence[Word]) -> list[Word]:
    """Make content words the heads of their prepositions and copulas, and rename the rest."""
    words = list(parse)
    for index in range(len(words)):
        head, relation = words[index].head, words[index].relation
        if head is None:
            continue
        if relation == "pobj":
            _promote(words, index, head, _oblique(words, words[head]), "case")
        elif relation == "pcomp":
            _promote(words, index, head, "advcl", "mark")
        elif relation in ("acomp", "attr") and words[head].lemma == "be":
            _promote(words, index, head, words[head].relation, "cop")
    return [replace(word, relation=_RENAMED.get(word.relation, word.relation)) for word in words]


def _oblique(words: Sequence[Word], preposition: Word) -> str:
    if preposition.relation == "agent":
        return "obl:agent"
    on_noun = preposition.head is not None and words[preposition.head].tag in ("NOUN", "PROPN")
    return "nmod" if on_noun else "obl"


def _promote(words: list[Word], child: int, head: int, relation: str, demoted_to: str) -> None:
    above = words[head].head
    for index, word in enumerate(words):
        if word.head == head:
            words[index] = replace(word, head=child)
    words[child] = replace(words[child], head=above, relation=relation)
    words[head] = replace(words[head], head=child, relation=demoted_to)
