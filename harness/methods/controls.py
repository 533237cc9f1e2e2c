"""Rules that read nothing but positions. Whatever they score above chance is an artefact."""

from collections.abc import Callable, Sequence

from harness.methods.attention import NOT_IN_TEXT
from harness.methods.base import ZeroShot
from harness.schema import Prediction, Problem, Span


class PositionRule(ZeroShot):
    """Chooses the candidate with the smaller `distance(candidate, slot)`."""

    track = "control"

    def __init__(self, distance: Callable[[Span, Span], int]) -> None:
        self._distance = distance

    def predict(self, problems: Sequence[Problem]) -> list[Prediction]:
        return [self._choose(problem) for problem in problems]

    def _choose(self, problem: Problem) -> Prediction:
        one, two = (candidate.span for candidate in problem.candidates)
        if one is None or two is None:
            return Prediction(None, reason=NOT_IN_TEXT)
        return Prediction.from_scores(
            -self._distance(one, problem.slot), -self._distance(two, problem.slot)
        )


def from_start(candidate: Span, slot: Span) -> int:
    return candidate.start


def from_slot(candidate: Span, slot: Span) -> int:
    return max(slot.start - candidate.end, candidate.start - slot.end, 0)
