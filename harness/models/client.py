"""Sends requests to a server that charges for them: patiently, and none of them twice."""

import json
import logging
import os
import queue
import random
import ssl
import threading
import time
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, TypeVar

import httpx
import tenacity
from pydantic import BaseModel

from harness.content.cache import Cache
from harness.content.hashing import digest
from harness.errors import HarnessError, cause_of
from harness.models.throttle import Stopped, Throttle, retry_after

Answer = TypeVar("Answer")
Request = Mapping[str, Any]

KEY_VARIABLE = "HARNESS_API_KEY"
CONCURRENT_REQUESTS = 8
RETRY_WAITS = (0.25, 0.5, 1.0, 2.0, 4.0, 8.0, 8.0, 8.0, 8.0)
PATIENCE_SECONDS = 600
"""How long one request waits for a rate limit to lift."""

_LOG = logging.getLogger(__name__)
_TRANSIENT = {408, 409, 425, 429, *range(500, 600)} - {501, 505}
_TRIES_OF_A_SILENT_ADDRESS = 4
_TIMEOUT = httpx.Timeout(600, connect=10)
_GRACE_SECONDS = 0.5
_LARGEST_BODY = 16 * 2**20
# A shorter text is a placeholder, such as vLLM's EMPTY, and may be a word of the reply.
_SHORTEST_SECRET = 8
_LONGEST_CAUSE = 300


class Failure(HarnessError):
    """A request that got no usable answer."""

    place = 0
    """Which of the requests it was."""

    def __init__(self, cause: str, status: int | None = None, wait: float | None = None) -> None:
        super().__init__(cause)
        self.status, self.wait = status, wait
        self.is_transient = status is None or status in _TRANSIENT or status < 300
        self.is_limit = status == 429 or (self.is_transient and wait is not None)
        if status == 429 and "insufficient_quota" in cause:
            self.is_transient = False


class Usage(BaseModel):
    prompt_tokens: int | None = None
    completion_tokens: int | None = None


class Body(BaseModel):
    usage: Usage | None = None


class Client:
    def __init__(self, url: str, model: str, concurrency: int | None, resumable: bool) -> None:
        self.url, self._model, self._key = _base_address(url), model, _key()
        self.tokens: Counter[str] = Counter()
        """As the server counted them, for the answers of this run."""
        self._concurrency = concurrency or CONCURRENT_REQUESTS
        # Loading the certificates takes a tenth of a second, and plain HTTP uses none.
        is_plain = httpx.URL(self.url).scheme == "http"
        self._tls = (
            ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT) if is_plain else httpx.create_ssl_context()
        )
        self._throttle = Throttle(self._concurrency)
        # Nothing tells when a server's weights change, so answers last only as long as their run.
        label = f"{model} (unfinished runs on a server)"
        self._journal = Cache(label, self.url, model, enabled=resumable, durable=False)
        # SQLite's own lock makes a second writer sleep.
        self._writing = threading.Lock()
        self._resumable, self._used, self._has_answered = resumable, set[str](), False
        self._latest: list[str] = []
        self._limit_field = "max_tokens"

    def ask(
        self,
        path: str,
        requests: Sequence[Request],
        read: Callable[[Request, str], Answer],
        secrets: Sequence[str] = (),
        may_crash: bool = False,
    ) -> Iterator[tuple[int, Answer]]:
        """Yields each request's place and answer. `read` raises ValueError for a bad body.

        With `may_crash`, a status of 500 is likely the server's way to refuse, and is tried twice.
        """
        keys = [digest(path, request, length=32) for request in requests]
        self._used.update(keys)
        self._latest = keys
        kept, pending = self._journal.read(keys), queue.SimpleQueue[int]()
        if kept:
            _LOG.info("Going on with %s answers of an unfinished run.", f"{len(kept):,}")
        # In the order of the digests: a file's order gives answers away, and groups its languages.
        for place in sorted(range(len(keys)), key=keys.__getitem__):
            try:
                answer = read(requests[place], body := kept[keys[place]].decode())
            except (KeyError, ValueError):
                pending.put(place)
            else:
                self._count(body)
                yield place, answer

        def answer_one(place: int, http: httpx.Client, stop: threading.Event) -> tuple[str, Answer]:
            def accept(body: str) -> tuple[str, Answer]:
                answer = read(requests[place], body)
                with self._writing:
                    self._journal.write({keys[place]: body.encode()})
                return body, answer

            try:
                outcome: tuple[str, Answer] = self._retrying(stop, may_crash)(
                    self._post, http, path, requests[place], accept, [self._key, *secrets], stop
                )
            except Failure as failure:
                failure.place = place
                raise
            return outcome

        for place, (body, answer) in self._in_parallel(pending, answer_one):
            self._count(body)
            yield place, answer

    def remembered(self, name: str, find: Callable[[], int]) -> int:
        """What the server can do, which a resumed run need not try again. A 0 is not kept."""
        self._used.add(name)
        if kept := self._journal.read([name]):
            return int(kept[name])
        earlier = set(self._used)
        found = find()
        self._journal.write({name: b"%d" % found} if found else {})
        self._journal.delete(list(self._used - earlier))
        return found

    def forget_latest(self) -> None:
        """Forget what the last `ask` got, because the same command could not go on from it."""
        self._journal.delete(self._latest)
        self._latest = []

    def finish(self) -> None:
        """Forget the answers of a run that is safely over."""
        self._journal.delete(list(self._used))
        self._used.clear()
        self.tokens.clear()

    @property
    def spending(self) -> str:
        return f"{self.tokens.total():,} tokens" if self.tokens.total() else ""

    def report_unfinished(self) -> None:
        if self.tokens:
            can_go_on = self._resumable and bool(self._latest)
            kept = " The answers are kept: repeat the command to go on." * can_go_on
            _LOG.warning("Used so far: %s.%s", self.spending or "no counted tokens", kept)

    def _count(self, body: str) -> None:
        usage = Body.model_validate_json(body).usage or Usage()
        self.tokens.update(prompt=usage.prompt_tokens or 0, completion=usage.completion_tokens or 0)

    def _retrying(self, stop: threading.Event, may_crash: bool) -> tenacity.Retrying:
        """A rate limit is waited out. Any other passing failure has a fixed number of tries."""
        failures = 0

        def wait(state: Any) -> float:
            if (asked := state.outcome.exception().wait) is not None:
                return float(max(asked, RETRY_WAITS[0]))
            step = min(state.attempt_number, len(RETRY_WAITS)) - 1
            return float(RETRY_WAITS[step] * random.uniform(1, 1.2))

        def give_up(state: Any) -> bool:
            nonlocal failures
            if (failure := state.outcome.exception()).is_limit:
                return bool(state.seconds_since_start + state.upcoming_sleep > PATIENCE_SECONDS)
            failures += 1
            most = len(RETRY_WAITS) + 1 if self._has_answered else _TRIES_OF_A_SILENT_ADDRESS
            return failures >= (2 if may_crash and failure.status == 500 else most)

        def sleep(seconds: float) -> None:
            stop.wait(seconds)

        return tenacity.Retrying(
            retry=tenacity.retry_if_exception(lambda e: isinstance(e, Failure) and e.is_transient),
            wait=wait,
            stop=give_up,
            sleep=sleep,
            reraise=True,
        )

    def _post(
        self,
        http: httpx.Client,
        path: str,
        request: Request,
        accept: Callable[[str], Answer],
        secrets: Sequence[str],
        stop: threading.Event,
    ) -> Answer:
        fields = {self._limit_field if k == "max_tokens" else k: v for k, v in request.items()}
        with self._throttle.turn(stop) as slow_down:
            try:
                response, body = _exchange(
                    http, f"{self.url}/{path}", {"model": self._model, **fields}
                )
            except httpx.RequestError as error:
                self._has_answered |= not isinstance(
                    error, httpx.ConnectError | httpx.TimeoutException
                )
                raise Failure(_shown(str(error) or type(error).__name__, secrets)) from None
            self._has_answered, status = True, response.status_code
            if response.is_success:
                try:
                    return accept(_hidden(body, [s for s in secrets if len(s) >= _SHORTEST_SECRET]))
                except ValueError as error:
                    cause = _shown(f"{cause_of(error)}, in {body}", secrets)
                    raise Failure(f"a malformed reply: {cause}", status) from None
            wait, cause = retry_after(response.headers), f"status {status}: {_shown(body, secrets)}"
            failure = Failure(
                cause + (f"; it asks for {wait:,.0f} s" if wait else ""), status, wait
            )
            if status == 400 and "max_completion_tokens" in body and "max_tokens" in fields:
                # OpenAI's reasoning models know the limit only by this name.
                self._limit_field, failure.is_transient = "max_completion_tokens", True
            elif failure.is_transient and (failure.is_limit or status in (503, 529)):
                slow_down(min(wait or 0, PATIENCE_SECONDS))
            raise failure

    def _in_parallel(
        self,
        pending: queue.SimpleQueue[int],
        work: Callable[[int, httpx.Client, threading.Event], Answer],
    ) -> Iterator[tuple[int, Answer]]:
        """The threads are daemons, unlike a pool's, so that Ctrl-C need not wait for the server."""
        total, stop, done = pending.qsize(), threading.Event(), queue.SimpleQueue[Any]()
        headers = {"Authorization": f"Bearer {self._key}"} if self._key else {}

        def serve() -> None:
            try:
                # A shared client looks over all its connections at each request.
                with httpx.Client(headers=headers, timeout=_TIMEOUT, verify=self._tls) as http:
                    while True:
                        place = pending.get_nowait()
                        done.put((place, work(place, http, stop)))
            except (queue.Empty, Stopped):
                pass
            except Exception as error:  # Raised again in the caller's thread.
                stop.set()
                done.put(error)

        count = min(self._concurrency, total)
        workers = [threading.Thread(target=serve, daemon=True) for _ in range(count)]
        try:
            for worker in workers:
                worker.start()
            for _ in range(total):
                if isinstance(outcome := done.get(), Exception):
                    raise outcome
                yield outcome
        finally:
            stop.set()
            deadline = time.monotonic() + _GRACE_SECONDS
            for worker in filter(threading.Thread.is_alive, workers):
                worker.join(max(deadline - time.monotonic(), 0))


def _exchange(http: httpx.Client, url: str, fields: Request) -> tuple[httpx.Response, str]:
    with http.stream("POST", url, json=fields) as response:
        content = bytearray()
        for piece in response.iter_bytes():
            content += piece
            if len(content) > _LARGEST_BODY:
                raise Failure(f"a reply of over {_LARGEST_BODY >> 20} MB", 413)
    return response, content.decode(errors="replace")


def _base_address(url: str) -> str:
    try:
        address = httpx.URL(url)
    except httpx.InvalidURL as error:
        raise HarnessError(f"--server is not a valid address: {error}.") from error
    if address.scheme not in ("http", "https") or address.userinfo or address.query:
        raise HarnessError(
            "--server takes a plain address such as http://localhost:8000/v1. "
            f"A key goes in the variable {KEY_VARIABLE}."
        )
    return url.rstrip("/").removesuffix("/completions").removesuffix("/chat")


def _key() -> str:
    key = os.environ.get(KEY_VARIABLE, "").strip()
    if not (key.isascii() and key.isprintable()):
        raise HarnessError(f"{KEY_VARIABLE} has a character that no key has. Set it again.")
    return key


def _hidden(text: str, secrets: Sequence[str]) -> str:
    for secret in filter(None, secrets):
        escaped = json.dumps(secret)[1:-1]
        for form in (secret, escaped, escaped.replace("/", r"\/")):
            text = text.replace(form, "[hidden]")
    return text


def _shown(text: str, secrets: Sequence[str]) -> str:
    return " ".join(_hidden(text, secrets).split())[:_LONGEST_CAUSE]
