"""Put each candidate in the slot and score the result: the shared part, and the masked kinds."""

from abc import abstractmethod
from collections.abc import Sequence
from typing import NamedTuple

from harness.methods.base import ZeroShot
from harness.models.model import Model
from harness.models.queries import Scheme, ScoreQuery, TokenScores, made_from
from harness.schema import Prediction, Problem, Span
from harness.variants import fill


class Option(NamedTuple):
    """How one candidate is scored."""

    query: ScoreQuery
    flags: tuple[str, ...] = ()


class Likelihood(ZeroShot):
    model: Model
    fills_slot = True

    def __init__(self, model: Model, scheme: Scheme = "masked") -> None:
        self.model, self.scheme = model, scheme

    @abstractmethod
    def option(self, problem: Problem, index: int) -> Option: ...

    def value(self, scores: TokenScores) -> float:
        return scores.total

    def predict(self, problems: Sequence[Problem]) -> list[Prediction]:
        predictions = []
        for one, two in self.token_scores(problems):
            flags = tuple(sorted({*one.flags, *two.flags}))
            predictions.append(Prediction.from_scores(self.value(one), self.value(two), flags))
        return predictions

    def texts(self, problem: Problem) -> list[str]:
        return [self.option(problem, index).query.text for index in (0, 1)]

    def explain(self, problem: Problem) -> list[str]:
        [both] = self.token_scores([problem])
        return [
            f"{candidate.text}: "
            + "  ".join(map("{} {:.2f}".format, scores.tokens, scores.log_probs))
            for candidate, scores in zip(problem.candidates, both, strict=True)
        ]

    def token_scores(self, problems: Sequence[Problem]) -> list[tuple[TokenScores, TokenScores]]:
        options = [self.option(problem, index) for problem in problems for index in (0, 1)]
        with made_from((o.query.text for o in options), (p for p in problems for _ in (0, 1))):
            answers = self.model.log_probs([option.query for option in options])
        scores = [
            answer._replace(flags=[*answer.flags, *option.flags])
            for option, answer in zip(options, answers, strict=True)
        ]
        return list(zip(scores[::2], scores[1::2], strict=True))


class CandidateLikelihood(Likelihood):
    """The mean log-probability of the candidate's tokens, when they are hidden."""

    predicts_candidate = True

    def option(self, problem: Problem, index: int) -> Option:
        prefix, candidate, suffix, flags = fill(problem, index)
        span = Span(len(prefix), len(prefix) + len(candidate))
        return Option(ScoreQuery(prefix + candidate + suffix, span, self.scheme), flags)

    def value(self, scores: TokenScores) -> float:
        return scores.mean


class PseudoLikelihood(Likelihood):
    """The sum over all tokens of each one's log-probability, when it is masked in turn."""

    def option(self, problem: Problem, index: int) -> Option:
        prefix, candidate, suffix, flags = fill(problem, index)
        text = prefix + candidate + suffix
        return Option(ScoreQuery(text, Span(0, len(text)), self.scheme), flags)
