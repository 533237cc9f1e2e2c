"""Problems whose candidates are personal names, and the same problems with other names."""

import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from typing import NamedTuple

from harness.content.hashing import digest
from harness.schema import BLANK, Candidate, Problem, Span
from harness.variants.filling import pronoun_span
from harness.variants.grammars.base import Grammar, Name
from harness.variants.language import GENDERS, Gender
from harness.variants.mentions import outside
from harness.variants.refusals import Reason, Refusal
from harness.variants.rewriting import Rewrite
from harness.variants.text import (
    fold,
    is_unspaced,
    lead,
    looks_like_name,
    occurrences,
    starts_sentence,
    word_after,
    word_before,
)


class Person(NamedTuple):
    name: Name
    span: Span
    """The candidate's own mention, without an article or an honorific."""
    mentions: list[Span]


@dataclass(frozen=True)
class Cast:
    """The two people in a problem, in the order of its candidates."""

    problem: Problem
    grammar: Grammar
    people: tuple[Person, Person]

    def switched(self) -> Problem:
        one, two = self.people
        return self._recast([two.name.text, one.name.text])

    def renamed(self, seed: int, count: int) -> list[Problem]:
        """Problems with new names. Twins draw the same ones, since only the old names seed it."""
        old = sorted(person.name.text for person in self.people)
        draw = random.Random(digest(seed, old))
        taken: set[str] = set()
        new = {}
        for person in sorted(self.people):
            tiers = self.grammar.new_names(person.name), self.grammar.spare_names(person.name)
            # Only random() is promised to repeat across Python versions, so there is no shuffle.
            pool = [name for tier in tiers for name in sorted(tier, key=lambda _: draw.random())]
            if not pool:
                raise Refusal(Reason.UNKNOWN_GENDER)
            chosen = new[person.name] = list(islice(self._fitting(person, pool, taken), count))
            if len(chosen) < count:
                raise Refusal(Reason.UNCLEAR_FORM)
            taken.update(chosen)
        pairs = zip(*(new[person.name] for person in self.people), strict=True)
        return [self._recast(names) for names in pairs]

    def _fitting(self, person: Person, pool: list[str], taken: set[str]) -> Iterator[str]:
        text, grammar = self.problem.text, self.grammar
        for new in pool:
            if new in taken or grammar.name_mentions(text, person.name._replace(text=new)):
                continue
            if all(grammar.respell(text, span, person.name, new) for span in person.mentions):
                yield new

    def _recast(self, names: Sequence[str]) -> Problem:
        text, edits = self.problem.text, []
        for person, new in zip(self.people, names, strict=True):
            for span in person.mentions:
                form = self.grammar.respell(text, span, person.name, new)
                if form is None:
                    raise Refusal(Reason.UNCLEAR_FORM)
                edits += self.grammar.edits(text, span, form)
        rewrite = Rewrite(text, edits)
        candidates = []
        for (option, span), person, new in zip(
            self.problem.candidates, self.people, names, strict=True
        ):
            assert span is not None
            before, old, after = _parts(option, self.grammar)
            # An option in the dictionary form stays in it, whatever case the text has.
            if old == person.span.of(text):
                new = rewrite.moved(person.span).of(rewrite.text)
            candidates.append(Candidate(before + new + after, rewrite.moved(span)))
        one, two = candidates
        return replace(
            self.problem,
            text=rewrite.text,
            slot=rewrite.moved(self.problem.slot),
            candidates=(one, two),
        )


def cast_of(problem: Problem, grammar: Grammar) -> Cast:
    """The problem's two people, if their names are listed and can safely be changed."""
    text = problem.text
    pronoun = fold(span.of(text)) if (span := pronoun_span(problem)) else ""
    if problem.pronoun != BLANK and grammar.rules.pronouns.get(pronoun, "other") == "other":
        raise Refusal(Reason.NOT_NAMES)
    gender = grammar.rules.gender_of(pronoun)
    spans = [_name_span(text, candidate, grammar) for candidate in problem.candidates]
    names = _names(problem, grammar, gender)
    gender = _shared_gender(problem, grammar, gender, names)
    found = [grammar.name_mentions(text, name._replace(gender=gender)) for name in names]
    mentions = outside(found[0], found[1]), outside(found[1], found[0])
    everyone = {*mentions[0], *mentions[1]}
    if names[0].text == names[1].text or len(everyone) < sum(map(len, mentions)):
        raise Refusal(Reason.UNCLEAR_FORM)
    if any(span not in own for span, own in zip(spans, mentions, strict=True)):
        raise Refusal(Reason.UNCLEAR_FORM)
    edges = {position for span in everyone for position in span}
    if not grammar.are_peers(*names) or any(
        _is_extended(text, span, edges, grammar) for span in everyone
    ):
        raise Refusal(Reason.LONGER_NAME)
    one, two = (
        Person(name._replace(gender=gender), span, own)
        for name, span, own in zip(names, spans, mentions, strict=True)
    )
    return Cast(problem, grammar, (one, two))


def _parts(phrase: str, grammar: Grammar) -> tuple[str, str, str]:
    """An article, the name and an honorific. The first and last stay where they are."""
    article, rest = grammar.split_article(phrase) if grammar.names_take_articles else ("", phrase)
    honorific = next((word for word in grammar.words["honorifics"] if rest.endswith(word)), "")
    return article, rest.removesuffix(honorific), honorific


def _name_span(text: str, candidate: Candidate, grammar: Grammar) -> Span:
    assert candidate.span is not None
    before, _, after = _parts(candidate.span.of(text), grammar)
    return Span(candidate.span.start + len(before), candidate.span.end - len(after))


def _names(problem: Problem, grammar: Grammar, gender: Gender | None) -> list[Name]:
    words = [_parts(candidate.text, grammar)[1] for candidate in problem.candidates]
    if gender is None:
        # With no pronoun to tell, a form that has two readings follows the other name.
        gender = next(
            (
                g
                for g in GENDERS
                if all((n := grammar.name(w, g)) and n.gender in (g, None) for w in words)
            ),
            None,
        )
    names = [name for word in words if (name := grammar.name(word, gender))]
    if len(names) < len(words):
        proper = all(looks_like_name(word) or grammar.name(word, gender) for word in words)
        raise Refusal(Reason.UNLISTED if proper else Reason.NOT_NAMES)
    return names


def _shared_gender(
    problem: Problem, grammar: Grammar, of_pronoun: Gender | None, names: list[Name]
) -> Gender | None:
    genders = {of_pronoun, *(name.gender for name in names)} - {None}
    if len(genders) > 1:
        raise Refusal(Reason.GENDER_CLASH)
    if not genders:
        rules = grammar.rules
        present = (word for word in rules.pronouns if any(occurrences(problem.text, word)))
        genders = set(map(rules.gender_of, present)) - {None}
    return genders.pop() if len(genders) == 1 else None


def _is_extended(text: str, span: Span, edges: set[int], grammar: Grammar) -> bool:
    """Whether a title, a surname or a second given name goes with this mention."""
    if is_unspaced(span.of(text)):
        return grammar.runs_on(text, span)
    after = word_after(text, span.end + text.startswith("-", span.end))
    if after.istitle() and len(after) > 1 and text.index(after, span.end) not in edges:
        return True
    end = (
        span.start - text.endswith((". ", "-"), 0, span.start) - text.endswith(". ", 0, span.start)
    )
    before = lead(f"{text[max(0, end - 20) : end].rstrip()} ", 21).rstrip()
    if fold(before) in grammar.words["titles"]:
        return True
    if (
        not before.istitle()
        or len(before) == 1
        or text[end : span.start] == ". "
        or span.start - 1 in edges
    ):
        return False
    start = text.rindex(before, 0, span.start)
    explained = (
        starts_sentence(text, start) or word_before(text, start) in grammar.words["locatives"]
    )
    return not explained or grammar.name(before, None) is not None
