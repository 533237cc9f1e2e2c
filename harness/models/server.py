"""The back end for an OpenAI-compatible server, and the likelihoods that its echoes give."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property
from os.path import commonprefix
from typing import Annotated, NamedTuple

from pydantic import BaseModel, Field
from tokenizers.decoders import ByteLevel

from harness.errors import HarnessError
from harness.models.client import KEY_VARIABLE, Body, Client, Failure, Request, Usage
from harness.models.queries import (
    STRADDLES,
    AttentionQuery,
    Facts,
    Floats,
    Poolings,
    ScoreQuery,
    TokenScores,
    UnusableText,
)

# A server's rounding can take a certainty just past zero.
LogProb = Annotated[float, Field(strict=True, allow_inf_nan=False, le=1e-3)]

# A server may add no start token, and then gives the first token no probability.
_START = "\n"
_TRIAL = ("One, two, three,", "Monday, Tuesday,")
_MOST_PROMPTS = 3
_NOT_THE_ITEMS_FAULT = (None, *range(300, 400), 401, 402, 404, 405, 429)


class _Echo(BaseModel):
    tokens: list[str] = []
    token_logprobs: list[LogProb | None] = []


class _Choice(BaseModel):
    index: int = 0
    logprobs: _Echo | None = None


class _Completion(Body):
    choices: list[_Choice] = Field(min_length=1)


class _Prompts(NamedTuple):
    """The span is found by echoing its context too: servers' own offsets count start tokens."""

    context: str
    through_span: str
    whole: str


class ServerBackend:
    device = "server"

    def __init__(self, client: Client) -> None:
        self.client = client

    def facts(self) -> Facts:
        return Facts(start_token="the server's, and a newline before a whole sentence")

    def count_tokens(self, texts: Sequence[str]) -> list[int]:
        raise HarnessError("A server does not count tokens.")

    def attention(
        self, queries: Sequence[AttentionQuery], depth: int, poolings: Poolings
    ) -> Iterator[dict[int, Floats]]:
        raise HarnessError("A server gives no attention weights.")

    @cached_property
    def prompts_per_request(self) -> int:
        """How many it echoes at once: 0 if it gives no log-probabilities for a prompt."""
        return self.client.remembered(
            "prompts per request",
            lambda: _MOST_PROMPTS if self._echoes(_TRIAL) else int(self._echoes(_TRIAL[:1])),
        )

    def log_probs(self, queries: Sequence[ScoreQuery]) -> Iterator[dict[int, TokenScores]]:
        needs = list(map(_prompts, queries))
        readers: dict[tuple[str, ...], list[int]] = defaultdict(list)
        for place, prompts in enumerate(needs):
            unique = tuple(dict.fromkeys(prompts))
            for group in [unique] if self.prompts_per_request > 1 else zip(unique):
                readers[group].append(place)
        groups = list(readers)
        found: dict[int, dict[str, _Echo]] = defaultdict(dict)
        try:
            for number, echoes in self.client.ask("completions", [*map(_request, groups)], _read):
                for place in readers[groups[number]]:
                    found[place].update(zip(groups[number], echoes, strict=True))
                    if len(found[place]) == len(set(needs[place])):
                        own = found.pop(place)
                        yield {place: _scores(queries[place], *(own[p] for p in needs[place]))}
        except Failure as failure:
            text = queries[readers[groups[failure.place]][0]].text
            raise explained(failure, self.client, text) from None

    def _echoes(self, prompts: Sequence[str]) -> bool:
        def read(_: Request, body: str) -> bool:
            echoes = [each.logprobs for each in _Completion.model_validate_json(body).choices]
            scored = [echo for echo in echoes if echo and any(echo.token_logprobs[:-1])]
            return len(scored) == len(prompts)

        is_list = len(prompts) > 1
        try:
            [(_, echoes)] = self.client.ask("completions", [_request(prompts)], read, (), is_list)
        except Failure as failure:
            if failure.is_limit or failure.status == 401 or (failure.is_transient and not is_list):
                raise explained(failure, self.client) from None
            return False
        return echoes


def explained(failure: Failure, client: Client, text: str | None = None) -> HarnessError:
    """The error to show for the request about `text`."""
    if failure.is_limit:
        return HarnessError(f"{client.url} takes no more requests ({failure}). Try again later.")
    if text is None or failure.status in _NOT_THE_ITEMS_FAULT:
        return HarnessError(
            f"{client.url} failed ({failure}). Check the address, --model, --method and "
            f"{KEY_VARIABLE}."
        )
    if failure.is_transient:
        return UnusableText(text, f"got no usable answer ({failure}). Check the server.")
    return UnusableText(
        text, f"was refused by the server ({failure}). Change what it objects to, and run again."
    )


def _prompts(query: ScoreQuery) -> _Prompts:
    text, (start, end) = query.text, query.span
    context = text[:start].rstrip()
    lead = "" if context else _START
    return _Prompts(lead + context, lead + text[:end], lead + text)


def _request(prompts: Sequence[str]) -> Request:
    prompt = list(prompts) if len(prompts) > 1 else prompts[0]
    return {"prompt": prompt, "echo": True, "logprobs": 1, "max_tokens": 1, "temperature": 0}


def _read(request: Request, body: str) -> list[_Echo]:
    """Each prompt's own tokens, without the one that was generated after them."""
    prompts = [request["prompt"]] if isinstance(request["prompt"], str) else request["prompt"]
    completion = _Completion.model_validate_json(body)
    choices = sorted(completion.choices, key=lambda choice: choice.index)
    if [choice.index for choice in choices] != list(range(len(prompts))):
        raise ValueError("it has not one echo for each prompt")
    generated = (completion.usage or Usage()).completion_tokens
    echoes = []
    for prompt, choice in zip(prompts, choices, strict=True):
        echo = choice.logprobs or _Echo()
        tokens, values = echo.tokens, echo.token_logprobs
        if len(tokens) < 2 or len(tokens) != len(values) or None in values[1:-1]:
            raise ValueError("it has no log-probabilities for some of the prompt")
        too_few = generated is not None and generated < len(prompts)
        if too_few or _ending_spelt(tokens, prompt) > _ending_spelt(tokens[:-1], prompt):
            raise ValueError("the echo lacks its generated token")
        echoes.append(_Echo.model_construct(tokens=tokens[:-1], token_logprobs=values[:-1]))
    return echoes


def _ending_spelt(tokens: list[str], prompt: str) -> int:
    """How much of the prompt's end the tokens spell, be they text or a tokenizer's own symbols."""
    spellings = "".join(tokens).replace("▁", " "), ByteLevel().decode(tokens)
    wanted, *spelt = ("".join(text.split())[::-1] for text in (prompt, *spellings))
    return max(len(commonprefix([wanted, each])) for each in spelt)  # noqa: RUF071


def _scores(query: ScoreQuery, head: _Echo, through: _Echo, whole: _Echo) -> TokenScores:
    first, end = (len(commonprefix([e.tokens, whole.tokens])) for e in (head, through))  # noqa: RUF071
    straddles = first < len(head.tokens) or end < len(through.tokens)
    first, end = max(first, 1), end + (end < len(through.tokens))
    values = [value for value in whole.token_logprobs[first:end] if value is not None]
    if not values or len(values) < end - first:
        raise UnusableText(query.text, "has tokens that the server left without a score.")
    return TokenScores(whole.tokens[first:end], values, [STRADDLES] * straddles)
