"""Hong and Bennett's knowledge-based solver as a method, and their ensemble."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from pydantic import JsonValue

from harness.methods.base import Exposure, Method, Predictor, ZeroShot
from harness.reasoning import Solution, Solver
from harness.results.format import Training
from harness.schema import Item, Prediction, Problem

RULES = "rules written from them"


class Knowledge(ZeroShot):
    track = "knowledge"

    def __init__(self, solver: Solver) -> None:
        self._solver = solver

    def predict(self, problems: Sequence[Problem]) -> list[Prediction]:
        return [
            Prediction(solution.choice, by="kb", reason=solution.reason)
            for solution in self._solver.solve(problems)
        ]

    @property
    def settings(self) -> dict[str, JsonValue]:
        return dict(self._solver.settings)

    @property
    def exposure(self) -> Exposure:
        sources = self._solver.written_from
        training = (
            Training(task=name, langs=("en",), items=len(own), protocol=RULES)
            for name, own in sources.items()
        )
        return Exposure(tuple(training), frozenset[str]().union(*sources.values()))

    def explain(self, problem: Problem) -> list[str]:
        return list(self._solver.solve([problem])[0].derivation)


@dataclass(frozen=True)
class _FirstThatAnswers:
    first: Predictor
    fallback: Predictor
    fallback_name: str

    def predict(self, problems: Sequence[Problem]) -> list[Prediction]:
        answers = self.first.predict(problems)
        left = [p for p, answer in zip(problems, answers, strict=True) if answer.choice is None]
        others = iter(self.fallback.predict(left))
        return [
            answer if answer.choice else replace(next(others), by=self.fallback_name)
            for answer in answers
        ]


class Ensemble(Method):
    """The solver's single answer, or else the other method's."""

    track = "knowledge"

    def __init__(self, solver: Solver, method: Method, name: str) -> None:
        self.solver, self.method, self.name = solver, method, name
        self._rules = Knowledge(solver)
        self.model, self.fills_slot = method.model, method.fills_slot
        self.needs_training, self.min_training = method.needs_training, method.min_training
        self.depends_on_order = method.depends_on_order

    def can_train_on(self, problem: Problem) -> bool:
        return self.method.can_train_on(problem)

    def prepare(self, problems: Sequence[Problem]) -> None:
        self.method.prepare(problems)

    def fit(self, train: Sequence[Item]) -> Predictor:
        return _FirstThatAnswers(self._rules, self.method.fit(train), self.name)

    @property
    def settings(self) -> dict[str, JsonValue]:
        return self._rules.settings | self.method.settings

    @property
    def exposure(self) -> Exposure:
        return self._rules.exposure | self.method.exposure

    def solution(self, problem: Problem) -> Solution:
        return self.solver.solve([problem])[0]

    def texts(self, problem: Problem) -> list[str]:
        return self.method.texts(problem)

    def explain(self, problem: Problem) -> list[str]:
        [answer] = self._rules.predict([problem])
        if answer.choice:
            return self._rules.explain(problem)
        return [f"The solver abstains: {answer.reason}.", *self.method.explain(problem)]
