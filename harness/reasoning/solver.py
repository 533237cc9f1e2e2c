"""From problems to answers: find the domain, parse, solve, and accept a single answer."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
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
from harness.reasoning.passage import SLOT, Cast, Word, cast
from harness.schema import NOT_IN_TEXT, Choice, Problem

MAX_CHARACTERS = 2000
NO_RULE = "no rule"
CONFLICT = "conflict"
NOT_ENGLISH = "not English"


class Party(NamedTuple):
    """What the rules found about a candidate or the slot."""

    roles: tuple[str, ...] = ()
    cue_sum: int = 0
    """Above zero on the giving side, and below it on the receiving side."""


@dataclass(frozen=True, slots=True)
class Solution:
    choice: Choice | None
    reason: str
    """The domain and principle behind the choice, or why there is none. It quotes no text."""
    derivation: tuple[str, ...] = ()
    facts: tuple[str, ...] = ()
    domain: str | None = None
    principle: str | None = None
    candidates: tuple[Party, Party] = (Party(), Party())
    """In the order of the options."""
    slot: Party = Party()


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
    used = [derivations[name] for name in sorted({d for d, _ in found.values()} or derivations)]
    lines = [line for derivation in used for line in derivation.role_lines()]
    for party in sorted(found):
        domain, match = found[party]
        lines += derivations[domain].reasoning(match)
    one, two = (_party(p, used) for p in sorted(parties.choices, key=parties.choices.__getitem__))
    unsolved = Solution(
        None, NO_RULE, facts=tuple(facts), candidates=(one, two), slot=_party(SLOT, used)
    )
    if not found:
        return replace(unsolved, derivation=(*lines, "No principle fits."))
    if len(found) > 1:
        return replace(unsolved, reason=CONFLICT, derivation=(*lines, "The principles disagree."))
    [(party, (domain, match))] = found.items()
    return replace(
        unsolved,
        choice=parties.choices[party],
        reason=f"{domain}/{match.principle}",
        derivation=tuple(lines),
        domain=domain,
        principle=match.principle,
    )


def _party(party: str, derivations: Sequence[Derivation]) -> Party:
    """Domains share the core's cues, so their sums are not added: the clearest one stands."""
    roles = {role for derivation in derivations for role in derivation.roles(party)}
    return Party(tuple(sorted(roles)), max((one.cue_sum(party) for one in derivations), key=abs))
