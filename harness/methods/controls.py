"""Rules that read nothing but positions. Whatever they score above chance is an artefact."""

from collections.abc import Sequence

from harness.methods.attention import is_located
from harness.methods.base import ZeroShot
from harness.schema import NOT_IN_TEXT, TIE, Prediction, Problem

_CHOOSING = {1: Prediction(1), 2: Prediction(2), None: Prediction(None, reason=TIE)}


class First(ZeroShot):
    """The candidate mentioned first in the text."""

    track = "control"

    def predict(self, problems: Sequence[Problem]) -> list[Prediction]:
        absent = Prediction(None, reason=NOT_IN_TEXT)
        return [self.choose(problem) if is_located(problem) else absent for problem in problems]

    def choose(self, problem: Problem) -> Prediction:
        return _CHOOSING[problem.first_mentioned]


class Nearest(First):
    """The candidate with the fewest characters between it and the slot."""

    def choose(self, problem: Problem) -> Prediction:
        slot, spans = problem.slot, (option.span for option in problem.candidates)
        one, two = (max(slot.start - s.end, s.start - slot.end, 0) for s in spans if s)
        return Prediction.from_scores(-one, -two)
