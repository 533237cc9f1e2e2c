"""Asks questions through a server's `/chat/completions`."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any, TypeVar

from pydantic import BaseModel, Field

from harness.errors import HarnessError
from harness.models.client import Body, Client, Failure, Request
from harness.models.conversation import (
    LETTERS,
    TEMPLATE_FIELD,
    ChatQuery,
    Decoding,
    LetterScores,
    as_reply,
    open_thinking,
)
from harness.models.server import LogProb, explained
from harness.schema import CUT_OFF, REFUSED, Reply

Answer = TypeVar("Answer")

_TOP_TOKENS = 20
_FAULTS = {"length": CUT_OFF, "max_tokens": CUT_OFF, "content_filter": REFUSED, "refusal": REFUSED}
_BROKEN_OFF = ("error", "abort")


class _Part(BaseModel):
    type: str
    text: str = ""


class _Message(BaseModel):
    content: str | list[_Part] | None = None
    reasoning_content: str | None = None
    reasoning: str | None = None
    refusal: str | None = None


class _Token(BaseModel):
    token: str
    logprob: LogProb


class _Position(BaseModel):
    top_logprobs: list[_Token] | None = None


class _LogProbs(BaseModel):
    content: list[_Position] | None = None


class _Choice(BaseModel):
    message: _Message
    finish_reason: str | None = None
    logprobs: _LogProbs | None = None


class _ChatCompletion(Body):
    choices: list[_Choice] = Field(min_length=1, max_length=1)


class ServerChat:
    def __init__(self, client: Client, decoding: Decoding) -> None:
        self._client, self._decoding = client, decoding

    def letters(self, queries: Sequence[ChatQuery]) -> Iterator[dict[int, LetterScores]]:
        fields = {"max_tokens": 1, "temperature": 0, "logprobs": True, "top_logprobs": _TOP_TOKENS}
        return self._ask(queries, fields, _letters)

    def replies(self, queries: Sequence[ChatQuery]) -> Iterator[dict[int, Reply]]:
        own = self._decoding
        fields = {"max_tokens": own.token_limit, "temperature": own.temperature}
        return self._ask(queries, fields | ({"seed": own.seed} if own.temperature else {}), _reply)

    def _ask(
        self,
        queries: Sequence[ChatQuery],
        fields: dict[str, Any],
        read: Callable[[Request, str], Answer],
    ) -> Iterator[dict[int, Answer]]:
        own = self._decoding
        fields = {**fields, **own.effort, **own.extra}
        fields[TEMPLATE_FIELD] = own.template_arguments or None
        fields = {name: value for name, value in fields.items() if value is not None}
        requests = [{"messages": [m._asdict() for m in q.messages], **fields} for q in queries]
        try:
            for place, answer in self._client.ask(
                "chat/completions", requests, read, own.secrets()
            ):
                yield {place: answer}
        except Failure as failure:
            raise explained(failure, self._client, queries[failure.place].text) from None


def _reply(_: Request, body: str) -> Reply:
    [choice] = _ChatCompletion.model_validate_json(body).choices
    message, text = choice.message, choice.message.content
    thinking = message.reasoning_content or message.reasoning or ""
    fault = REFUSED if message.refusal else _FAULTS.get(choice.finish_reason or "")
    if choice.finish_reason in _BROKEN_OFF or (text is None and not (fault or thinking)):
        raise ValueError("it has no finished message")
    if isinstance(text, list):
        text = "".join(part.text for part in text if part.type == "text")
    return as_reply(text or message.refusal or "", thinking, fault)


def _letters(_: Request, body: str) -> LetterScores:
    [choice] = _ChatCompletion.model_validate_json(body).choices
    positions = choice.logprobs.content if choice.logprobs else None
    top = sorted(positions[0].top_logprobs or (), key=lambda t: t.logprob) if positions else []
    if choice.message.refusal or _FAULTS.get(choice.finish_reason or "") == REFUSED:
        return None, None
    if not top:
        raise HarnessError(
            "The server gives no top log-probabilities, which choice needs. Use --method generate."
        )
    if open_thinking(top[-1].token):
        raise HarnessError(
            "The model thinks before it answers, so its first token is not its choice. Add "
            "--thinking off, or use --method generate."
        )
    # Of a letter's spellings, the likeliest comes last.
    likeliest = {each.token.strip().lstrip("▁Ġ"): each.logprob for each in top}
    return likeliest.get(LETTERS[0]), likeliest.get(LETTERS[1])
