"""`kb-blend+METHOD`: the solver's evidence and a method's margin, weighed."""

import tomllib
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from statistics import fmean
from typing import NamedTuple, Self

import numpy as np
from pydantic import JsonValue

from harness.content.paths import bundled
from harness.errors import HarnessError
from harness.methods.base import Predictor
from harness.methods.knowledge import Ensemble
from harness.reasoning import Solution, Solver
from harness.reasoning.restating import under_placeholders, without_clause
from harness.schema import SWITCH, Item, Prediction, Problem
from harness.variants import make_variants

WEIGHTS = bundled("kb", "core", "blend.toml")
_HIDDEN_WORDS = 3
_MARGIN_OF_A_BARE_CHOICE = 2.0
"""The log-odds given to a method that chooses without scores."""
# clingo's integers have 32 bits, and a method's scores can be of any size.
_MOST_POINTS = 10_000


@dataclass(frozen=True)
class Weights:
    margin: float
    """Log-odds for each unit of the method's margin."""
    evidence: float
    """Log-odds for each point of the solver's evidence."""
    judgement: float
    """Points of cue for each unit of the method's margin on a question."""

    @classmethod
    def shipped(cls) -> Self:
        return cls(**tomllib.loads(WEIGHTS.read_text("utf-8")))


class Reading(NamedTuple):
    """What the two parts make of one problem. Figures above zero speak for the first option."""

    solution: Solution
    margin: float
    flags: tuple[str, ...]

    @property
    def evidence(self) -> int:
        return self.solution.evidence * _sign(self.solution.choice)


@dataclass(frozen=True)
class FittedBlend:
    solver: Solver
    method: Predictor
    name: str
    weights: Weights
    filler: str | None
    """What hides the slot's clause, if the method's margin without that clause is subtracted."""

    def predict(self, problems: Sequence[Problem]) -> list[Prediction]:
        covered = list(map(self.solver.covers, problems))
        inside, outside = (
            [p for p, is_in in zip(problems, covered, strict=True) if is_in == wanted]
            for wanted in (True, False)
        )
        blended = map(self.weigh, self.read(inside))
        passed_on = (replace(answer, by=self.name) for answer in self.method.predict(outside))
        return [next(blended if is_in else passed_on) for is_in in covered]

    def read(self, problems: Sequence[Problem]) -> list[Reading]:
        solutions = self.solver.solve(problems, self._judge)
        controls = [_control(*pair, self.filler) for pair in zip(problems, solutions, strict=True)]
        found = self._margins([*problems, *filter(None, controls)])
        readings = []
        for problem, solution, control in zip(problems, solutions, controls, strict=True):
            margin, flags = found[problem]
            readings.append(
                Reading(solution, margin - (found[control][0] if control else 0), flags)
            )
        return readings

    def shares(self, reading: Reading) -> tuple[float, float]:
        """The solver's and the method's, in log-odds."""
        return self.weights.evidence * reading.evidence, self.weights.margin * reading.margin

    def weigh(self, reading: Reading) -> Prediction:
        rules, method = self.shares(reading)
        total = rules + method
        one, two = -np.logaddexp(0, [-total, total])
        answer = Prediction.from_scores(one, two, reading.flags)
        if rules * total <= 0:
            return replace(answer, by=self.name)
        by = "both" if method * total > 0 else "kb"
        return replace(answer, by=by, reason=reading.solution.reason)

    def _judge(self, questions: Sequence[Problem]) -> list[int]:
        found = self._margins(questions)
        points = (self.weights.judgement * found[question][0] for question in questions)
        return [round(np.clip(each, -_MOST_POINTS, _MOST_POINTS)) for each in points]

    def _margins(self, problems: Sequence[Problem]) -> dict[Problem, tuple[float, tuple[str, ...]]]:
        """Each problem's mean margin over its castings, and their flags."""
        versions = {problem: castings(problem) for problem in problems}
        asked = list(dict.fromkeys(one for own in versions.values() for one in own))
        answers = dict(zip(asked, self.method.predict(asked), strict=True))
        return {
            problem: (
                fmean(self._margin(answers[one]) for one in own),
                tuple(sorted({flag for one in own for flag in answers[one].flags})),
            )
            for problem, own in versions.items()
        }

    def _margin(self, answer: Prediction) -> float:
        if answer.scores is None:
            return _MARGIN_OF_A_BARE_CHOICE * _sign(answer.choice)
        if not np.isfinite(margin := float(answer.scores[0] - answer.scores[1])):
            raise HarnessError(f"{self.name} gave the scores {answer.scores}, which are invalid.")
        return margin


class Blend(Ensemble):
    """Inside the solver's domains, a weighed sum. Outside them, the method's own answer."""

    def prepare(self, problems: Sequence[Problem]) -> None:
        # Only training reads a sentence of the domains under its own names.
        read_as_written = (p for p in problems if self.needs_training or not self.solver.covers(p))
        self.method.prepare(list(read_as_written))

    def fit(self, train: Sequence[Item]) -> FittedBlend:
        fitted = self.method.fit(train)
        return FittedBlend(self.solver, fitted, self.name, self._weights, self._filler)

    @property
    def settings(self) -> dict[str, JsonValue]:
        return super().settings | {"blend": asdict(self._weights)}

    def solution(self, problem: Problem) -> Solution:
        if self.needs_training or not self.solver.covers(problem):
            return super().solution(problem)
        return self.fit([]).read([problem])[0].solution

    def texts(self, problem: Problem) -> list[str]:
        if not self.solver.covers(problem):
            return self.method.texts(problem)
        [solution] = self.solver.solve([problem])
        control = _control(problem, solution, self._filler)
        read = filter(None, (problem, control, *solution.questions))
        return [text for each in read for one in castings(each) for text in self.method.texts(one)]

    def explain(self, problem: Problem) -> list[str]:
        if not self.solver.covers(problem):
            return super().explain(problem)
        if self.needs_training:
            note = f"(This is without {self.name}'s part, which would need its training again.)"
            return [*self.solution(problem).derivation, note]
        fitted = self.fit([])
        [reading] = fitted.read([problem])
        rules, method = (_leaning(problem, share) for share in fitted.shares(reading))
        weighed = f"In log-odds, the solver gives {rules}, and {self.name} gives {method}."
        return [*reading.solution.derivation, weighed]

    @cached_property
    def _weights(self) -> Weights:
        return Weights.shipped()

    @property
    def _filler(self) -> str | None:
        if self.method.predicts_candidate and self.model and (mask := self.model.facts.mask_token):
            return " ".join([mask] * _HIDDEN_WORDS)
        return None


def castings(problem: Problem) -> list[Problem]:
    """Each candidate in each place. Names are replaced, so that they cannot move the answer."""
    if renamed := under_placeholders(problem):
        return renamed
    variants = make_variants(Item("", problem, None, "", "", switching="always"), seed=0).items
    switched = (item.problem for item in variants if item.variant == SWITCH)
    return [problem, *(replace(one, other_order=problem.other_order) for one in switched)]


def _control(problem: Problem, solution: Solution, filler: str | None) -> Problem | None:
    """The problem without the slot's clause. A margin on that is only what the model expected."""
    return without_clause(problem, solution.clause, filler) if filler and solution.clause else None


def _sign(choice: int | None) -> int:
    return {1: 1, 2: -1, None: 0}[choice]


def _leaning(problem: Problem, share: float) -> str:
    return f"{abs(share):.2f} to {problem.candidates[share < 0].text}" if share else "nothing"
