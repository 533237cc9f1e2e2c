"""From problems to answers: find the domain, parse, solve, and accept a single answer."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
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
from harness.reasoning.restating import Clause, Question, locate_clause, restated
from harness.schema import NOT_IN_TEXT, Choice, Problem

MAX_CHARACTERS = 2000
NO_RULE = "no rule"
CONFLICT = "conflict"
NOT_ENGLISH = "not English"


@dataclass(frozen=True, slots=True)
class Party:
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
    slot: Party = field(default_factory=Party)
    evidence: int = 0
    """What the choice weighs, on the scale of the cues."""
    clause: Clause | None = None
    questions: tuple[Problem, ...] = ()
    """What the rules ask of a judge, whether or not there is one."""


Judge = Callable[[Sequence[Problem]], Sequence[int]]
"""Gives each problem the weight of a cue: above zero for its first option, below for its second."""


class _Case(NamedTuple):
    """A problem in a domain, parsed."""

    problem: Problem
    parties: Cast
    words: Sequence[Word]

    def derivation(self, atoms: Sequence[Atom]) -> Derivation:
        return Derivation(atoms, self.words, self.parties.names)

    def clause(self, derivation: Derivation) -> Clause | None:
        places = derivation.clause_places
        return locate_clause(self.parties.passage, self.words, places) if places else None

    def questions(self, derived: list[Atom] | Failure) -> dict[Question, Problem]:
        derivation = self.derivation(() if isinstance(derived, Failure) else derived)
        if not (derivation.questions and (clause := self.clause(derivation))):
            return {}
        return {q: restated(self.problem, self.parties, clause, q) for q in derivation.questions}


@dataclass
class _Attempt:
    """One domain's work on one problem."""

    case: _Case
    domain: str
    facts: list[Atom]
    derived: list[Atom] | Failure = field(default_factory=list)
    questions: dict[Question, Problem] = field(default_factory=dict)
    is_judged: bool = False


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

    def solve(self, problems: Sequence[Problem], judge: Judge | None = None) -> list[Solution]:
        """With a `judge`, the rules' questions are put to it, and its answers join the cues."""
        screened = [self._screen(problem) for problem in problems]
        casts = {index: one for index, one in enumerate(screened) if isinstance(one, Cast)}
        parses = self._parser.parse([one.passage for one in casts.values()])
        by_problem = {
            index: self._attempts(_Case(problems[index], parties, words))
            for (index, parties), words in zip(casts.items(), parses, strict=True)
        }
        attempts = [attempt for own in by_problem.values() for attempt in own]
        with Engine() as engine:
            self._derive(engine, attempts)
            for attempt in attempts:
                attempt.questions = attempt.case.questions(attempt.derived)
            if judge and (asking := [attempt for attempt in attempts if attempt.questions]):
                _add_judgements(asking, judge)
                self._derive(engine, asking)
        return [
            _conclude(by_problem[index]) if isinstance(one, Cast) else one
            for index, one in enumerate(screened)
        ]

    def covers(self, problem: Problem) -> bool:
        """Whether the rules are run on it. Nothing is parsed to find out."""
        return isinstance(self._screen(problem), Cast)

    def _attempts(self, case: _Case) -> list[_Attempt]:
        names = (domain.name for domain in self._domains if _is_about(domain, case.parties))
        return [
            _Attempt(case, name, facts_of(case.words, case.parties.named, self._lexicons[name]))
            for name in names
        ]

    def _derive(self, engine: Engine, attempts: Sequence[_Attempt]) -> None:
        for domain, program in self._programs.items():
            own = [attempt for attempt in attempts if attempt.domain == domain]
            derived = engine.solve(program, [attempt.facts for attempt in own])
            for attempt, atoms in zip(own, derived, strict=True):
                attempt.derived = atoms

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


def _add_judgements(attempts: Sequence[_Attempt], judge: Judge) -> None:
    asked = [(attempt, question) for attempt in attempts for question in attempt.questions]
    weights = judge([attempt.questions[question] for attempt, question in asked])
    for (attempt, question), weight in zip(asked, weights, strict=True):
        is_first_option = attempt.case.parties.choices[question.former] == 1
        for_former = int(weight if is_first_option else -weight)
        attempt.facts.append(("judged", [question.wording], for_former))
        attempt.is_judged = True


def _conclude(attempts: Sequence[_Attempt]) -> Solution:
    case, parties = attempts[0].case, attempts[0].case.parties
    derivations: dict[str, Derivation] = {}
    facts: dict[str, None] = {}
    for attempt in attempts:
        facts |= dict.fromkeys(map(render, attempt.facts))
        if isinstance(attempt.derived, Failure):
            return Solution(None, attempt.derived.value, (), tuple(facts))
        facts |= dict.fromkeys(sorted(map(render, attempt.derived)))
        derivations[attempt.domain] = case.derivation(attempt.derived)
    # For each candidate, the first principle that points to it.
    found = {
        match.party: (domain, match)
        for domain, derivation in reversed(derivations.items())
        for match in reversed(derivation.matches)
    }
    used = [derivations[name] for name in sorted({d for d, _ in found.values()} or derivations)]
    questions = dict.fromkeys(q for attempt in attempts for q in attempt.questions.values())
    is_judged = any(attempt.is_judged for attempt in attempts)
    lines = [f'The model is asked: "{one.marked_text}"' for one in questions if is_judged]
    lines += (line for one in used for line in (*one.judgement_lines(), *one.role_lines()))
    for party in sorted(found):
        domain, match = found[party]
        lines += derivations[domain].reasoning(match)
    one, two = (_party(p, used) for p in parties.listed)
    unsolved = Solution(
        None,
        NO_RULE,
        facts=tuple(facts),
        candidates=(one, two),
        slot=_party(SLOT, used),
        clause=case.clause(used[0]),
        questions=tuple(questions),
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
        evidence=derivations[domain].evidence,
    )


def _party(party: str, derivations: Sequence[Derivation]) -> Party:
    """Domains share the core's cues, so their sums are not added: the clearest one stands."""
    roles = {role for derivation in derivations for role in derivation.roles(party)}
    return Party(tuple(sorted(roles)), max((one.cue_sum(party) for one in derivations), key=abs))
