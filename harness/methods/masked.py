"""Likelihoods from models that fill gaps: masked and encoder-decoder."""

from harness.methods.likelihood import Likelihood, Option
from harness.models.model import Model
from harness.models.queries import Scheme, ScoreQuery, TokenScores
from harness.schema import Problem, Span
from harness.variants import fill


class CandidateLikelihood(Likelihood):
    """The mean log-probability of the candidate's tokens, when they are hidden."""

    def __init__(self, model: Model, scheme: Scheme = "masked") -> None:
        super().__init__(model)
        self._scheme: Scheme = scheme

    def option(self, problem: Problem, index: int) -> Option:
        prefix, candidate, suffix, flags = fill(problem, index)
        span = Span(len(prefix), len(prefix) + len(candidate))
        return Option(ScoreQuery(prefix + candidate + suffix, span, self._scheme), flags)

    def value(self, scores: TokenScores) -> float:
        return scores.mean


class PseudoLikelihood(Likelihood):
    """The sum over all tokens of each one's log-probability, when it is masked in turn."""

    def __init__(self, model: Model, scheme: Scheme) -> None:
        super().__init__(model)
        self._scheme: Scheme = scheme

    def option(self, problem: Problem, index: int) -> Option:
        prefix, candidate, suffix, flags = fill(problem, index)
        text = prefix + candidate + suffix
        return Option(ScoreQuery(text, Span(0, len(text)), self._scheme), flags)
