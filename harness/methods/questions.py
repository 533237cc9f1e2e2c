"""The problem as a two-way question, answered by a letter's probability or in text."""

import copy
import math
from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, Self

from pydantic import JsonValue

from harness.errors import HarnessError
from harness.methods.base import Context, ZeroShot
from harness.methods.causal import draw_examples
from harness.methods.prompts import Prompt, listed, option_a
from harness.methods.replies import read_answer, reader_digest
from harness.models.chat import Chat
from harness.models.conversation import LETTERS, ChatQuery, Message, without_secrets
from harness.models.model import Model
from harness.models.queries import made_from
from harness.schema import UNREADABLE, Choice, Item, Prediction, Problem

UNLIKELY_LETTERS = "unlikely-letters"
ONE_LETTER = "one-letter-scored"
_LEAST_PROBABILITY = 0.01


class Question(ZeroShot):
    model: Model
    depends_on_order = True
    may_think = True

    def __init__(self, model: Model, context: Context) -> None:
        self.model, self._context = model, context
        self._chat, self._prompt = Chat(model, context.decoding), Prompt(context.prompt)
        self._examples: tuple[Message, ...] = ()
        self.needs_training, self.min_training = context.shots > 0, context.shots
        self.track = "trained" if context.shots else "zero-shot"

    def fit(self, train: Sequence[Item]) -> Self:
        """Draws the examples, which become earlier turns of every conversation."""
        fitted, seed = copy.copy(self), self._context.seed
        fitted._examples = ()
        for example in draw_examples(train, self._context.shots, seed):
            first = option_a(example.problem, seed)
            answer = Message("assistant", LETTERS[example.answer != first])
            fitted._examples += (self._prompt.question(example.problem, first), answer)
        return fitted

    def predict(self, problems: Sequence[Problem]) -> list[Prediction]:
        queries = list(map(self._query, problems))
        with made_from((query.text for query in queries), problems):
            answers = self.ask(queries)
        firsts = (option_a(problem, self._context.seed) for problem in problems)
        return [
            replace(self.read(answer, problem, first), option_a=first)
            for answer, problem, first in zip(answers, problems, firsts, strict=True)
        ]

    @abstractmethod
    def ask(self, queries: Sequence[ChatQuery]) -> Sequence[Any]: ...

    @abstractmethod
    def read(self, answer: Any, problem: Problem, first: Choice) -> Prediction:
        """`first` is the candidate that was listed as A."""

    def texts(self, problem: Problem) -> list[str]:
        return self._chat.texts(self._query(problem), self.may_think)

    @property
    def settings(self) -> dict[str, JsonValue]:
        context = self._context
        return {
            "shots": context.shots,
            "thinking": context.decoding.thinking,
            "extra": without_secrets(context.decoding.extra),
            "prompt": self._prompt.digest,
            "own_prompt": context.prompt and {k: dict(v) for k, v in context.prompt.items()},  # type: ignore[dict-item]
        }

    def _query(self, problem: Problem) -> ChatQuery:
        wording = self._prompt.wording(problem.lang)
        system = [Message("system", wording.system)] if wording.system else []
        question = self._prompt.question(problem, option_a(problem, self._context.seed))
        return ChatQuery((*system, *self._examples, question), wording.cue)


class LetterChoice(Question):
    """The likelier of A and B, as the first token of the answer."""

    may_think = False

    def __init__(self, model: Model, context: Context) -> None:
        if context.decoding.thinks:
            raise HarnessError(
                "choice reads the first token, which leaves no room to think. Use --method "
                f"generate alone with --thinking {context.decoding.thinking}."
            )
        super().__init__(model, context)

    def ask(self, queries: Sequence[ChatQuery]) -> Sequence[Any]:
        return self._chat.letters(queries)

    def read(self, answer: Any, problem: Problem, first: Choice) -> Prediction:
        one, two = answer if first == 1 else answer[::-1]
        if one is None and two is None:
            return Prediction(None, reason=UNREADABLE)
        probability = sum(math.exp(value) for value in answer if value is not None)
        flags = (UNLIKELY_LETTERS,) * (probability < _LEAST_PROBABILITY)
        if one is None or two is None:
            return Prediction(2 if one is None else 1, flags=(*flags, ONE_LETTER))
        return Prediction.from_scores(one, two, flags)


class Generate(Question):
    """The option that the model's reply names."""

    def ask(self, queries: Sequence[ChatQuery]) -> Sequence[Any]:
        return self._chat.replies(queries)

    def read(self, answer: Any, problem: Problem, first: Choice) -> Prediction:
        options = listed(problem, first)
        place = None if answer.fault else read_answer(answer.text, options, problem.lang)
        if place is None:
            return Prediction(None, reason=answer.fault or UNREADABLE, reply=answer)
        return Prediction(1 if (place == 0) == (first == 1) else 2, reply=answer)

    @property
    def settings(self) -> dict[str, JsonValue]:
        decoding = self._context.decoding
        own = {"max_tokens": decoding.token_limit, "temperature": float(decoding.temperature)}
        return {**own, **super().settings, "reader": reader_digest()}
