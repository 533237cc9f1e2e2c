"""From problems to answers: find the domain, parse, solve, and accept a single answer."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from harness.content.hashing import digest, files_digest
from harness.errors import HarnessError
from harness.reasoning.derivation import Derivation
from harness.reasoning.domain import Domain, load_domains
from harness.reasoning.engine import Engine, Failure
from harness.reasoning.facts import Atom, facts_of, render
from harness.reasoning.lexicon import SENTIMENT, Lexicon, load_sentiment
from harness.reasoning.parsers import open_parser
from harness.reasoning.passage import Cast, Word, cast
from harness.schema import NOT_IN_TEXT, Choice, Problem

MAX_CHARACTERS = 2000
NO_RULE = "no rule"
CONFLICT = "conflict"
NOT_ENGLISH = "not English"


@dataclass(frozen=True, slots=True)
class Solution:
    choice: Choice | None
    reason: str
    """The domain and principle behind the choice, or why there is none. It quotes no text."""
    derivation: tuple[str, ...] = ()
    facts: tuple[str, ...] = ()


class _Attempt(NamedTuple):
    """One domain's work on one problem."""

    domain: str
    facts: list[Atom]
    derived: list[Atom] | Failure


class Solver:
    """`domains` are bundled names or folders. With none, all the bundled ones are used."""

    def __init__(self, parser: str = "stanza", domains: Sequence[str] = (), cache: bool = True):
        self._domains = load_domains(domains)
        with Engine() as engine:
            self._programs = {one.name: engine.compile(one.rules, cache) for one in self._domains}
        self._parser = open_parser(parser, cache)
        rules = [files_digest([*domain.files, SENTIMENT]) for domain in self._domains]
        self.written_from = {k: v for d in self._domains for k, v in d.written_from.items()}
        self.settings: dict[str, str] = {
            "rules": digest(rules, length=12),
            "domains": ",".join(domain.name for domain in self._domains),
            "parser": self._parser.identity,
        }

    def solve(self, problems: Sequence[Problem]) -> list[Solution]:
        screened = [self._screen(problem) for problem in problems]
        casts = {index: one for index, one in enumerate(screened) if isinstance(one, Cast)}
        passages = [one.passage for one in casts.values()]
        parses = dict(zip(casts, self._parser.parse(passages), strict=True))
        attempts: dict[int, list[_Attempt]] = defaultdict(list)
        with Engine() as engine:
            for domain in self._domains:
                facts = {
                    index: facts_of(parses[index], one.named, self._lexicons[domain.name])
                    for index, one in casts.items()
                    if _is_about(domain, one)
                }
                derived = engine.solve(self._programs[domain.name], list(facts.values()))
                for index, atoms in zip(facts, derived, strict=True):
                    attempts[index].append(_Attempt(domain.name, facts[index], atoms))
        return [
            _conclude(one, parses[index], attempts[index]) if isinstance(one, Cast) else one
            for index, one in enumerate(screened)
        ]

    def _screen(self, problem: Problem) -> Cast | Solution:
        """The parties of a problem that is worth parsing, or else the abstention."""
        if problem.lang.split("-")[0] != "en":
            return Solution(None, NOT_ENGLISH)
        if not any(domain.trigger.search(problem.text) for domain in self._domains):
            return Solution(None, NO_RULE, (self._outside_domains(),))
        if len(problem.text) > MAX_CHARACTERS:
            raise HarnessError(
                f"The text that starts {problem.text[:40]!r} has {len(problem.text):,} characters, "
                f"and the solver reads at most {MAX_CHARACTERS:,}. Shorten it or leave it out."
            )
        parties = cast(problem)
        if parties is None:
            return Solution(None, NOT_IN_TEXT)
        if not any(_is_about(domain, parties) for domain in self._domains):
            return Solution(None, NO_RULE, (self._outside_domains(),))
        return parties

    def _outside_domains(self) -> str:
        return f"The sentence has no word of {' or '.join(self._programs)}."

    @cached_property
    def _lexicons(self) -> Mapping[str, Lexicon]:
        good_and_bad = load_sentiment()
        return {one.name: Lexicon([*one.lexicons, good_and_bad]) for one in self._domains}


def _is_about(domain: Domain, parties: Cast) -> bool:
    """Whether a trigger stands outside the mentions, so that Lenny Lentz is no loan."""
    return any(map(domain.trigger.search, parties.passage.between()))


def _conclude(parties: Cast, words: Sequence[Word], attempts: Sequence[_Attempt]) -> Solution:
    derivations: dict[str, Derivation] = {}
    facts: dict[str, None] = {}
    for domain, given, derived in attempts:
        facts |= dict.fromkeys(map(render, given))
        if isinstance(derived, Failure):
            return Solution(None, derived.value, (), tuple(facts))
        facts |= dict.fromkeys(sorted(map(render, derived)))
        derivations[domain] = Derivation(derived, words, parties.names)
    # For each candidate, the first principle that points to it.
    found = {
        match.party: (domain, match)
        for domain, derivation in reversed(derivations.items())
        for match in reversed(derivation.matches)
    }
    used = {domain for domain, _ in found.values()} or set(derivations)
    lines = [line for domain in sorted(used) for line in derivations[domain].roles()]
    for party in sorted(found):
        domain, match = found[party]
        lines += derivations[domain].reasoning(match)
    if len(found) != 1:
        lines.append("The principles disagree." if found else "No principle fits.")
        return Solution(None, CONFLICT if found else NO_RULE, tuple(lines), tuple(facts))
    [(party, (domain, match))] = found.items()
    return Solution(
        parties.choices[party], f"{domain}/{match.principle}", tuple(lines), tuple(facts)
    )
