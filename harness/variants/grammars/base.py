"""The grammar of a language whose words keep their form wherever they stand."""

from typing import NamedTuple

from harness.schema import Problem, Span
from harness.variants.language import Gender, Language
from harness.variants.rewriting import Edit
from harness.variants.words import (
    fold,
    lead,
    occurrences,
    starts_sentence,
    uncapitalised,
    word_after,
    word_before,
)

UNGRAMMATICAL = "ungrammatical-fill"
UNCERTAIN = "uncertain-fill"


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
    """Works from the language file alone. Subclasses add what takes code."""

    swaps_nouns = True
    """Whether common nouns can trade places with no other word changing."""
    names_take_articles = False

    def __init__(self, rules: Language) -> None:
        self.rules = rules
        self.words = rules.words

    # Finding a candidate

    def split_article(self, phrase: str) -> tuple[str, str]:
        """A phrase's leading article, with its space, and the rest."""
        folded = fold(phrase)
        for article in self.words["articles"]:
            start = article if article.endswith("'") else f"{article} "
            if folded.startswith(start) and (rest := phrase[len(start) :].lstrip()):
                return phrase[: -len(rest)], rest
        return "", phrase

    def with_article(self, text: str, span: Span) -> Span:
        if word_before(text, span.start) in self.words["articles"]:
            return Span(span.start - len(lead(text, span.start)), span.end)
        return span

    def mentions(self, text: str, phrase: str) -> list[Span]:
        """Where the text has any form of `phrase`."""
        return list(occurrences(text, phrase))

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
            text[: slot.start], self.mid_sentence(problem, index), text[slot.end :], flags
        )

    def mid_sentence(self, problem: Problem, index: int) -> str:
        """The candidate without a capital that it owes only to its position."""
        phrase, span = problem.candidates[index]
        if not phrase[:1].isupper():
            return phrase
        first = fold(self.split_article(phrase)[0].strip() or word_after(phrase, 0))
        text = problem.text
        if span and fold(span.of(text)[:2]) == fold(phrase[:2]):
            if span.of(text)[0].islower():
                return uncapitalised(phrase)
            if not starts_sentence(text, span.start):
                return phrase
        determined = first in self.words["articles"] or first in self.words["determiners"]
        if (determined and first != fold(phrase)) or self.is_common_noun(problem, index):
            return uncapitalised(phrase)
        return phrase

    def is_common_noun(self, problem: Problem, index: int) -> bool:
        """Tells `Lions` from `Google` at the start of a sentence, by the other candidate's form."""
        phrase, text = problem.candidates[index].text, problem.text
        rival, rival_span = problem.candidates[1 - index]
        first = word_after(phrase, 0)
        if not phrase[1:].islower() or self.rules.pronouns.get(fold(problem.pronoun)) != "other":
            return False
        if self.name(first, None):
            return False
        for span in occurrences(text, first):
            if not starts_sentence(text, span.start):
                return span.of(text).islower()
        rival = rival_span.of(text) if rival_span else rival
        article, rival_noun = self.split_article(rival)
        if self.is_plural(phrase):
            return any(word.islower() for word in rival_noun.split()[-1:])
        is_mass_noun = not article and " " not in rival and not self.is_plural(rival)
        return is_mass_noun and rival.islower()

    def is_plural(self, phrase: str) -> bool:
        return False

    def link(self, before: str, phrase: str) -> str:
        """`before`, with its last word in the form that it takes in front of `phrase`."""
        return before

    # Changing names

    def name(self, word: str, gender: Gender | None) -> Name | None:
        """The listed name of which `word` is a form. `gender` decides between two readings."""
        for style, names in self.rules.names.items():
            if word in names.genders:
                return Name(word, names.genders[word], style)
        return None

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
        return [span for span in occurrences(text, name.text) if span.of(text) == name.text]

    def is_derived(self, text: str, name: Name) -> bool:
        """Whether the text also has the name inside a word that no rule can rebuild."""
        return False

    def runs_on(self, text: str, span: Span) -> bool:
        """Whether a mention in a script without spaces is only a part of someone's name."""
        return any(
            text.endswith(dot, 0, span.start) or text.startswith(dot, span.end) for dot in "・·＝"
        )

    def respell(self, text: str, span: Span, old: Name, new: str) -> str | None:
        """The form that `new` takes in place of this mention of `old`, if that is clear."""
        return new

    def edits(self, text: str, span: Span, phrase: str) -> list[Edit]:
        """Put `phrase` over `span`, and adjust its neighbours."""
        before = lead(text, span.start)
        linked = self.link(before, phrase)
        neighbour = Edit(Span(span.start - len(before), span.start), linked)
        return [Edit(span, phrase)] if linked == before else [neighbour, Edit(span, phrase)]
