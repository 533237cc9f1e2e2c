"""The back end for an OpenAI-compatible completions server that echoes log-probabilities."""

import math
import os
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from os.path import commonprefix
from typing import Any, NamedTuple

import httpx

from harness.errors import HarnessError
from harness.models.queries import STRADDLES, AttentionQuery, Facts, Floats, ScoreQuery, TokenScores

KEY_VARIABLE = "HARNESS_API_KEY"
CONCURRENT_REQUESTS = 8
RETRY_WAITS = (0.5, 1.0, 2.0, 4.0, 8.0)
_TRANSIENT = {408, 409, 429, 500, 502, 503, 504}
_TIMEOUT_SECONDS = 120
# A server may add no start token, and then gives the first token no probability.
_START = "\n"


class _Echo(NamedTuple):
    tokens: list[str]
    log_probs: list[float | None]


class ServerBackend:
    device = "server"

    def __init__(self, url: str, model: str, concurrency: int | None = None) -> None:
        try:
            address = httpx.URL(url)
        except httpx.InvalidURL as error:
            raise HarnessError(f"--server is not a valid address: {error}.") from error
        if address.scheme not in ("http", "https") or address.userinfo or address.query:
            raise HarnessError(
                "--server takes a plain address such as http://localhost:8000/v1. "
                f"A key goes in the variable {KEY_VARIABLE}."
            )
        self._url = url.rstrip("/").removesuffix("/completions") + "/completions"
        self._model = model
        self._concurrency = concurrency or CONCURRENT_REQUESTS
        self._key = os.environ.get(KEY_VARIABLE, "").strip()

    def facts(self) -> Facts:
        return Facts(start_token="the server's, and a newline before a whole sentence")

    def count_tokens(self, texts: Sequence[str]) -> list[int]:
        raise HarnessError("A completions server does not count tokens.")

    def attention(
        self, queries: Sequence[AttentionQuery], depth: int
    ) -> Iterator[dict[int, Floats]]:
        raise HarnessError("A completions server gives no attention weights.")

    def log_probs(self, queries: Sequence[ScoreQuery]) -> Iterator[dict[int, TokenScores]]:
        headers = {"Authorization": f"Bearer {self._key}"} if self._key else {}
        with httpx.Client(headers=headers, timeout=_TIMEOUT_SECONDS) as client:
            pool = ThreadPoolExecutor(self._concurrency)
            try:
                answers = pool.map(lambda query: self._score(client, query), queries)
                for place, scores in enumerate(answers):
                    yield {place: scores}
            finally:
                pool.shutdown(cancel_futures=True)

    def _score(self, client: httpx.Client, query: ScoreQuery) -> TokenScores:
        """Finds the span by echoing its context too: servers' own offsets count start tokens."""
        start = "" if query.span.start else _START
        context = start + query.text[: query.span.start].rstrip()
        prompts = [context, start + query.text[: query.span.end], start + query.text]
        unique = list(dict.fromkeys(prompts))
        echoes = dict(zip(unique, self._echo(client, unique), strict=True))
        head, through, whole = (echoes[prompt] for prompt in prompts)
        first, end = (len(commonprefix([e.tokens, whole.tokens])) for e in (head, through))  # noqa: RUF071
        straddles = first < len(head.tokens) or end < len(through.tokens)
        first, end = max(first, 1), end + (end < len(through.tokens))
        values = [value for value in whole.log_probs[first:end] if value is not None]
        complete = values and len(values) == end - first
        if not complete or not all(map(math.isfinite, values)):
            raise HarnessError(f"The server left tokens of {query.text[:60]!r} without a score.")
        return TokenScores(whole.tokens[first:end], values, [STRADDLES] * straddles)

    def _echo(self, client: httpx.Client, prompts: list[str]) -> list[_Echo]:
        request = {"model": self._model, "prompt": prompts, "echo": True, "logprobs": 1}
        response = self._post(client, {**request, "max_tokens": 1, "temperature": 0})
        try:
            choices = sorted(response.json()["choices"], key=lambda choice: choice["index"])
            # The last token is the one generated.
            echoes = [
                _Echo(choice["logprobs"]["tokens"][:-1], choice["logprobs"]["token_logprobs"][:-1])
                for choice in choices
            ]
        except (ValueError, KeyError, TypeError):
            echoes = []
        if len(echoes) != len(prompts) or not echoes[-1].tokens:
            raise HarnessError(
                f"{self._url} returned no log-probabilities for the prompt. "
                "It must support `echo` with `logprobs`, as vLLM does."
            )
        return echoes

    def _post(self, client: httpx.Client, request: dict[str, Any]) -> httpx.Response:
        for wait in (*RETRY_WAITS, None):
            try:
                response = client.post(self._url, json=request)
            except httpx.TransportError as error:
                cause = str(error) or type(error).__name__
            else:
                if response.is_success:
                    return response
                cause = f"status {response.status_code}: {response.text}"
                if response.status_code not in _TRANSIENT:
                    break
            if wait is not None:
                time.sleep(wait)
        if self._key:
            cause = cause.replace(self._key, "[key]")
        raise HarnessError(
            f"{self._url} failed ({cause[:300]}). Check the address, --model and {KEY_VARIABLE}."
        )
