"""What every grammar can do. By itself, it serves a language with no file."""

from typing import NamedTuple

from harness.schema import Problem, Span
from harness.variants.grammars.capitals import mid_sentence
from harness.variants.language import Gender, Language
from harness.variants.rewriting import Edit
from harness.variants.words import (
    fold,
    is_edge,
    lead,
    occurrences,
    span_at,
    starts_sentence,
    unaccented,
    word_before,
)

UNGRAMMATICAL = "ungrammatical-fill"
UNCERTAIN = "uncertain-fill"
UNCOVERED = "uncovered-fill"


class Filled(NamedTuple):
    """A text with a candidate in its slot: exactly `prefix + candidate + suffix`."""

    prefix: str
    candidate: str
    suffix: str
    flags: tuple[str, ...] = ()


class Name(NamedTuple):
    """A personal name in its dictionary form."""

    text: str
    gender: Gender | None
    style: str
    """The list that it is on."""


class Grammar:
    """Takes words to keep their form wherever they stand. Subclasses know better."""

    swaps_nouns = True
    """Whether common nouns can trade places with no other word changing."""
    names_take_articles = False

    def __init__(self, rules: Language) -> None:
        self.rules = rules
        self.words = rules.words
        self._nicknames: dict[str, set[str]] = {}
        for group in (listed.split("/") for listed in self.words["nicknames"]):
            for name in group:
                self._nicknames.setdefault(unaccented(name), set()).update(group)
        self._listed = _listed_names(rules)
        self._articles = [a if a.endswith("'") else f"{a} " for a in self.words["articles"]]

    # Finding a candidate

    def split_article(self, phrase: str) -> tuple[str, str]:
        """A phrase's leading article, with its space, and the rest."""
        folded = fold(phrase)
        for start in self._articles:
            if folded.startswith(start) and (rest := phrase[len(start) :].lstrip()):
                return phrase[: -len(rest)], rest
        return "", phrase

    def with_article(self, text: str, span: Span) -> Span:
        if word_before(text, span.start) in self.words["articles"]:
            return Span(span.start - len(lead(text, span.start)), span.end)
        return span

    def with_ending(self, text: str, span: Span) -> Span:
        """A mention with any ending that is written onto it, as in Annas."""
        return span

    def mentions(self, text: str, phrase: str) -> list[Span]:
        """Where the text has any form of `phrase`."""
        return occurrences(text, phrase)

    # Filling the slot

    def fill(self, problem: Problem, index: int) -> Filled:
        """Replace a listed pronoun. The caller restores a capital at the start of a sentence."""
        filled = self.paste(problem, index)
        mark = self.rules.tables.get("marks", {}).get(fold(problem.pronoun), "")
        return filled._replace(suffix=mark + filled.suffix)

    def paste(self, problem: Problem, index: int, *flags: str) -> Filled:
        """Put the candidate over the slot, and change nothing around it."""
        text, slot = problem.text, problem.slot
        return Filled(
            text[: slot.start], mid_sentence(problem, index, self), text[slot.end :], flags
        )

    def is_common_noun(self, problem: Problem, index: int, phrase: str) -> bool:
        """Tells `Lions` from `Google` at the start of a sentence, by the other candidate's form."""
        rival, rival_span = problem.candidates[1 - index]
        rival = rival_span.of(problem.text) if rival_span else rival
        if not phrase[1:].islower() or self.rules.pronouns.get(fold(problem.pronoun)) != "other":
            return False
        article, rival_noun = self.split_article(rival)
        if self.is_plural(phrase):
            return any(word.islower() for word in rival_noun.split()[-1:])
        is_mass_noun = not article and " " not in rival and not self.is_plural(rival)
        return is_mass_noun and rival.islower()

    def is_plural(self, phrase: str) -> bool:
        return False

    def is_modified(self, text: str, span: Span) -> bool:
        """Whether adjectives stand between this noun and its determiner."""
        return False

    def agrees(self, text: str, span: Span, phrase: str) -> bool:
        """Whether the words that agree with what is at `span` would also agree with `phrase`."""
        return True

    def link(self, before: str, phrase: str) -> str:
        """`before`, with its last word in the form that it takes in front of `phrase`."""
        return before

    # Changing names

    def name(self, word: str, gender: Gender | None) -> Name | None:
        """The listed name of which `word` is a form. `gender` decides between two readings."""
        found = self._listed.get(word) or self._listed.get(unaccented(word))
        return Name(word, *found) if found and word not in self.words["not_names"] else None

    def new_names(self, old: Name) -> list[str]:
        """The names that can stand in for `old`. There are none if its gender is needed."""
        new = self.rules.names[old.style].new
        return new.get(old.gender or "either") or new.get("either", [])

    def spare_names(self, old: Name) -> list[str]:
        """Names to fall back on, where too few of `new_names` have a clear form."""
        return []

    def are_peers(self, one: Name, two: Name) -> bool:
        """Whether the names say nothing about their bearers that could decide the answer."""
        return True

    def name_mentions(self, text: str, name: Name) -> list[Span]:
        found, end = [], 0
        while (start := text.find(name.text, end)) >= 0:
            end = start + len(name.text)
            if is_edge(text, start) and is_edge(text, end):
                found.append(span_at(start, end))
        return found

    def is_name_at(self, text: str, span: Span, name: str) -> bool | None:
        """Whether this is the name and not a word with its spelling. None if nothing tells."""
        if name in self.words["word_names"] and starts_sentence(text, span.start):
            return None
        return True

    def may_be_surname(self, word: str) -> bool:
        """Whether a capitalised word after a name may be part of it."""
        return True

    def nicknames(self, name: Name) -> set[str]:
        """What else the bearer of this name may be called."""
        return self._nicknames.get(unaccented(name.text), set())

    def is_pet_name(self, word: str, name: Name) -> bool:
        """Whether `word` is a nickname, or a diminutive such as Tomm-y or Pedr-inho."""
        names = {name.text, *self.nicknames(name)}
        if word in names or self.name(word, None):
            return word in names
        endings = [ending for ending in self.words["diminutives"] if word.endswith(ending)]
        if not endings:
            return False
        stems = {stem for each in names for stem in (each, each + each[-1], each[:-1], each[:-2])}
        return any(word.removesuffix(end) in stems and len(word) > len(end) + 2 for end in endings)

    def is_derived(self, text: str, name: Name) -> bool:
        """Whether the text also has the name inside a word that no rule can rebuild."""
        return False

    def runs_on(self, text: str, span: Span) -> bool:
        """Whether a mention in a script without spaces is only a part of someone's name."""
        return any(
            text.endswith(dot, 0, span.start) or text.startswith(dot, span.end) for dot in "・·＝"
        )

    def takes_any_name(self, text: str, span: Span) -> bool:
        """Whether any name can be pasted here with nothing else changing. It only saves time."""
        return False

    def respell(self, text: str, span: Span, old: Name, new: str) -> str | None:
        """The form that `new` takes in place of this mention of `old`, if that is clear."""
        return new

    def edits(self, text: str, span: Span, phrase: str) -> list[Edit]:
        """Put `phrase` over `span`, and adjust its neighbours."""
        before = lead(text, span.start)
        linked = self.link(before, phrase)
        neighbour = Edit(Span(span.start - len(before), span.start), linked)
        return [Edit(span, phrase)] if linked == before else [neighbour, Edit(span, phrase)]


def _listed_names(rules: Language) -> dict[str, tuple[Gender | None, str]]:
    """Each name's gender and style, also without its accents. An exact spelling wins."""
    exact: dict[str, tuple[Gender | None, str]] = {}
    bare: dict[str, tuple[Gender | None, str]] = {}
    for style, names in rules.names.items():
        for name, gender in names.genders.items():
            exact.setdefault(name, (gender, style))
            if bare.setdefault(unaccented(name), (gender, style))[0] != gender:
                bare[unaccented(name)] = (None, style)
    return bare | exact
