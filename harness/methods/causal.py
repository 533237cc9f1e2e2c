"""Likelihoods from left-to-right models, with or without examples."""

import copy
from collections.abc import Sequence
from typing import Self

from pydantic import JsonValue

from harness.content.hashing import digest
from harness.methods.likelihood import Likelihood, Option
from harness.models.model import Model
from harness.models.queries import Scheme, ScoreQuery
from harness.schema import Item, Problem, Span
from harness.splits import fingerprint
from harness.variants import fill

NOTHING_FOLLOWS = "nothing-after-slot"
_BETWEEN_EXAMPLES = "\n\n"


def draw_examples(train: Sequence[Item], shots: int, seed: int) -> list[Item]:
    solved = (item for item in train if item.answer)
    return sorted(solved, key=lambda item: digest(seed, fingerprint(item.problem)))[:shots]


class Sentence(Likelihood):
    """The log-probability of the whole sentence."""

    scheme: Scheme = "causal"

    def __init__(self, model: Model, shots: int = 0, seed: int = 0) -> None:
        super().__init__(model, self.scheme)
        self._shots, self._seed, self._examples = shots, seed, ""
        self.needs_training, self.min_training = shots > 0, shots
        self.track = "trained" if shots else "zero-shot"

    def parts(self, problem: Problem, index: int) -> tuple[str, str, tuple[str, ...]]:
        """The context, the text that is scored after it, and the flags."""
        prefix, candidate, suffix, flags = fill(problem, index)
        return "", prefix + candidate + suffix, flags

    def option(self, problem: Problem, index: int) -> Option:
        context, scored, flags = self.parts(problem, index)
        text = self._examples + context + scored
        return Option(
            ScoreQuery(text, Span(len(text) - len(scored), len(text)), self.scheme), flags
        )

    def fit(self, train: Sequence[Item]) -> Self:
        """Draws the examples, which every problem and both its options then share."""
        drawn = draw_examples(train, self._shots, self._seed)
        solved = [(item.problem, int(item.answer == 2)) for item in drawn]
        fitted = copy.copy(self)
        fitted._examples = "".join(
            "".join(self.parts(*example)[:2]) + _BETWEEN_EXAMPLES for example in solved
        )
        return fitted

    @property
    def settings(self) -> dict[str, JsonValue]:
        start = self.model.facts.start_token if self.scheme == "causal" else "the tokenizer's own"
        return {"shots": self._shots, "start_token": start}


class Suffix(Sentence):
    """The log-probability of the text after the candidate, as written."""

    def parts(self, problem: Problem, index: int) -> tuple[str, str, tuple[str, ...]]:
        prefix, candidate, suffix, flags = fill(problem, index)
        if any(map(str.isalnum, problem.text[problem.slot.end :])) and suffix.strip():
            return prefix + candidate, suffix, flags
        # A full stop says nothing about the referent, so the whole sentence decides.
        return "", prefix + candidate + suffix, (*flags, NOTHING_FOLLOWS)


class LmEvalSuffix(Sentence):
    """lm-eval's protocol: the option pasted verbatim, then one space and the stripped rest."""

    scheme: Scheme = "lm-eval"
    fills_slot = False

    def parts(self, problem: Problem, index: int) -> tuple[str, str, tuple[str, ...]]:
        context = problem.text[: problem.slot.start] + problem.candidates[index].text
        rest = problem.text[problem.slot.end :].strip()
        if any(map(str.isalnum, rest)):
            return context, " " + rest, ()
        # With no rest at all, lm-eval would score a lone space, which some tokenizers drop.
        return context, " " + (rest or "."), (NOTHING_FOLLOWS,)
