"""What is said to a chat model, how it is to reply, and where its thinking ends."""

import math
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

from pydantic import JsonValue

from harness.content.hashing import digest
from harness.errors import HarnessError, unknown
from harness.schema import CUT_OFF, Reply

LETTERS = ("A", "B")
THINKING = ("on", "off", "none", "minimal", "low", "medium", "high", "xhigh")
TEMPLATE_FIELD = "chat_template_kwargs"

LetterScores = tuple[float | None, float | None]
"""The log-probabilities of A and B. A server gives none for a letter outside its likeliest."""

_MAX_TOKENS, _MAX_TOKENS_THINKING = 1024, 8192
_OWN_FIELDS = ("model", "messages", "stream", "n", "max_tokens", "temperature")
# Any other text in a request field may be a secret.
_PUBLIC_FIELDS = {"reasoning_effort", "effort", "verbosity", "type", "stop", "service_tier"}
_HIDDEN = re.compile(r"hidden-[0-9a-f]{8}")
_TAG = r"(?:seed:)?(?:think|thinking|thought|reasoning)"
_THINKING_MARKS = re.compile(
    rf"(?P<opens><{_TAG}>|\[THINK\]|◁think▷|<\|channel\|>analysis<\|message\|>|<\|channel>thought"
    r"|<\|START_THINKING\|>|<\|begin_of_thought\|>)"
    rf"|</{_TAG}>|\[/THINK\]|◁/think▷|<\|channel\|>final<\|message\|>|<channel\|>"
    r"|<\|END_THINKING\|>|<\|end_of_thought\|>",
    re.IGNORECASE,
)


class Message(NamedTuple):
    role: Literal["system", "user", "assistant"]
    content: str


class ChatQuery(NamedTuple):
    messages: tuple[Message, ...]
    cue: str
    """What precedes each answer, for a model without a chat template."""

    @property
    def text(self) -> str:
        return self.messages[-1].content


@dataclass(frozen=True)
class Decoding:
    """Each field but `seed` is the option of the same name."""

    max_tokens: int | None = None
    temperature: float = 0.0
    thinking: str | None = None
    extra: Mapping[str, Any] = field(default_factory=dict, repr=False)
    seed: int = 0

    def __post_init__(self) -> None:
        if self.max_tokens is not None and self.max_tokens < 1:
            raise HarnessError(f"max_tokens must be at least 1, not {self.max_tokens}.")
        if not 0 <= self.temperature < math.inf:
            raise HarnessError(f"temperature must be 0 or more, not {self.temperature}.")
        if self.thinking not in (None, *THINKING):
            raise unknown("value of --thinking:", str(self.thinking), THINKING)
        if taken := [name for name in _OWN_FIELDS if self.extra.get(name) is not None]:
            raise HarnessError(
                f"--extra cannot set {taken[0]}, which the harness sets. See --model, --prompt, "
                "--max-tokens and --temperature."
            )
        if not isinstance(self.extra.get(TEMPLATE_FIELD, {}), dict):
            raise HarnessError(f"In --extra, {TEMPLATE_FIELD} must be a JSON object.")

    @property
    def thinks(self) -> bool:
        return self.thinking not in (None, "off", "none")

    @property
    def token_limit(self) -> int:
        return self.max_tokens or (_MAX_TOKENS_THINKING if self.thinks else _MAX_TOKENS)

    @property
    def effort(self) -> dict[str, str]:
        is_effort = self.thinking not in (None, "on", "off")
        return {"reasoning_effort": str(self.thinking)} if is_effort else {}

    @property
    def template_arguments(self) -> dict[str, Any]:
        switch = {"enable_thinking": self.thinks} if self.thinking in ("on", "off") else {}
        return {**switch, **self.extra.get(TEMPLATE_FIELD, {})}

    def secrets(self) -> list[str]:
        """The texts in `extra` that must not be stored or shown."""
        found = list(_private_texts(self.extra))
        if stand_in := next(filter(_HIDDEN.fullmatch, found), None):
            raise HarnessError(
                f"In --extra, {stand_in} stands for a text that a run did not store. Give the text."
            )
        return found


def without_secrets(value: Any, name: str = "") -> JsonValue:
    """Request fields as they may be stored: a text that could be a secret becomes its digest."""
    if isinstance(value, Mapping):
        return {key: without_secrets(inner, key) for key, inner in value.items()}
    if isinstance(value, list):
        return [without_secrets(inner, name) for inner in value]
    is_private = isinstance(value, str) and name not in _PUBLIC_FIELDS
    if is_private and not _HIDDEN.fullmatch(value):
        return f"hidden-{digest(value, length=8)}"
    return value  # type: ignore[no-any-return]


def _private_texts(value: Any, name: str = "") -> Iterator[str]:
    if isinstance(value, Mapping):
        for key, inner in value.items():
            yield from _private_texts(inner, key)
    elif isinstance(value, list):
        for inner in value:
            yield from _private_texts(inner, name)
    elif isinstance(value, str) and name not in _PUBLIC_FIELDS:
        yield value


def open_thinking(text: str) -> str:
    """The mark at the end of `text` that opens thinking, if there is one."""
    last = [*_THINKING_MARKS.finditer(text)][-1:]
    return "".join(m[0] for m in last if m["opens"] and not text[m.end() :].strip())


def as_reply(text: str, thinking: str = "", fault: str | None = None) -> Reply:
    """Moves all up to the last end of thinking out of the text. A template may have opened it."""
    marks = list(_THINKING_MARKS.finditer(text))
    if marks and marks[-1]["opens"]:
        end, fault = len(text), fault or CUT_OFF
    else:
        end = marks[-1].end() if marks else 0
    return Reply(
        text[end:].strip(), (thinking + _THINKING_MARKS.sub("", text[:end])).strip(), fault
    )
