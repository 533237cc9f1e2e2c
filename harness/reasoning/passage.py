"""A problem as the parser and the rules see it: three parties, with no names and no order."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from harness.schema import BLANK, Choice, Problem, Span

FIRST, SECOND, SLOT = "first", "second", "slot"
# Every parser knows these for names, and the answer cannot depend on the real ones.
_PLACEHOLDERS = {FIRST: "John", SECOND: "David", SLOT: "Michael"}
_ARTICLE_BEFORE = re.compile(r"\b(?:the|an?) $", re.IGNORECASE)
_UNPRINTABLE = re.compile(r"[\s\x00-\x1f\ud800-\udfff]")


class Mention(NamedTuple):
    span: Span
    party: str


@dataclass(frozen=True, slots=True)
class Passage:
    """A text and where it mentions the first candidate in it, the second, and the slot."""

    text: str
    mentions: tuple[Mention, ...]

    def neutral(self) -> "Passage":
        """With a placeholder name for each candidate and for a blank, and single spaces."""
        text, mentions = "", []
        for between, (span, party) in zip(self.between(), self.mentions, strict=False):
            text += re.sub(" +", " ", between)
            written = span.of(self.text)
            name = written if party == SLOT and BLANK not in written else _PLACEHOLDERS[party]
            mentions.append(Mention(Span(len(text), len(text) + len(name)), party))
            text += name
        return Passage(text + re.sub(" +", " ", self.between()[-1]), tuple(mentions))

    def between(self) -> list[str]:
        """The text before, between and after the mentions."""
        edges = [0, *(edge for mention in self.mentions for edge in mention.span), len(self.text)]
        return [self.text[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True)]


class Cast(NamedTuple):
    """What links the parties of a passage back to the problem."""

    passage: Passage
    choices: Mapping[str, Choice]
    names: Mapping[str, str]
    named: tuple[str, ...]
    """The candidates that are proper names, and so surely people."""

    @property
    def listed(self) -> list[str]:
        """The candidates' parties, in the order of the options."""
        return sorted(self.choices, key=self.choices.__getitem__)


def cast(problem: Problem) -> Cast | None:
    """The parties of a problem, or None unless the text has both candidates, apart."""
    if problem.first_mentioned is None:
        return None
    text = _UNPRINTABLE.sub(" ", problem.text).replace("’", "'")
    choices: dict[str, Choice] = {FIRST: 1, SECOND: 2}
    if problem.first_mentioned == 2:
        choices = {FIRST: 2, SECOND: 1}
    candidates = {party: problem.candidates[choice - 1] for party, choice in choices.items()}
    given = [Mention(one.span, party) for party, one in candidates.items() if one.span]
    repeated = [
        Mention(Span(*match.span()), party)
        for span, party in sorted(given, key=lambda mention: mention.span.start - mention.span.end)
        for match in re.finditer(rf"(?<!\w){re.escape(span.of(text))}(?!\w)", text)
    ]
    mentions: list[Mention] = []
    for span, party in (Mention(problem.slot, SLOT), *given, *repeated):
        whole = _with_article(span, text)
        if not any(whole.overlaps(mention.span) for mention in mentions):
            mentions.append(Mention(whole, party))
    if {mention.party for mention in mentions} != set(_PLACEHOLDERS):
        return None
    named = tuple(party for span, party in given if _is_name(_with_article(span, text).of(text)))
    names = {party: one.text for party, one in candidates.items()} | {SLOT: f"[{problem.pronoun}]"}
    return Cast(Passage(text, tuple(sorted(mentions))), choices, names, named)


def _with_article(span: Span, text: str) -> Span:
    article = _ARTICLE_BEFORE.search(text, max(0, span.start - len("the ")), span.start)
    return Span(article.start(), span.end) if article else span


def _is_name(written: str) -> bool:
    return not any(word[0].islower() for word in written.split())


@dataclass(frozen=True, slots=True)
class Word:
    """A word of a Universal Dependencies parse. Its head is an index, or None for a root."""

    form: str
    lemma: str
    tag: str
    features: str
    head: int | None
    relation: str
    party: str | None = None


def mark(words: Sequence[Word], spans: Sequence[Span], mentions: Sequence[Mention]) -> list[Word]:
    """The parse with each mention reduced to its head word, which is marked with the party."""
    merged_into: dict[int, int] = {}
    parties: dict[int, str] = {}
    for span, party in mentions:
        inside = [index for index, place in enumerate(spans) if place.overlaps(span)]
        if inside:
            head = next((index for index in inside if words[index].head not in inside), inside[0])
            parties[head] = party
            merged_into |= {index: head for index in inside if index != head}
    kept = [index for index in range(len(words)) if index in parties or index not in merged_into]
    renumbered: dict[int | None, int] = {old: new for new, old in enumerate(kept)}
    renumbered = {old: renumbered.get(head, 0) for old, head in merged_into.items()} | renumbered
    return [
        replace(words[index], head=renumbered.get(words[index].head), party=parties.get(index))
        for index in kept
    ]
