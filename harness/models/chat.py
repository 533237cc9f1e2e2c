"""A model as the chat methods see it: local or served, with each answer remembered."""

import json
import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import asdict
from functools import cached_property
from pathlib import Path
from typing import Any

from harness.content.hashing import digest, files_digest
from harness.errors import HarnessError
from harness.models.conversation import TEMPLATE_FIELD, ChatQuery, Decoding, LetterScores
from harness.models.model import Model
from harness.schema import CUT_OFF, Reply

# With those of the model itself, their source is part of a cached answer's key.
CHAT_MODULES = ("chat", "conversation", "generation", "local_chat", "templating")
_FEWEST_TO_JUDGE = 20


class MostlyCutOff(HarnessError):
    """A run whose figures would say more about the token limit than about the model."""


class Chat:
    def __init__(self, model: Model, decoding: Decoding) -> None:
        self._model, self._decoding = model, decoding
        if not model.identity.is_served and (fields := decoding.extra.keys() - {TEMPLATE_FIELD}):
            raise HarnessError(
                f"--extra {min(fields)} is for a server. A local model takes only {TEMPLATE_FIELD}."
            )

    def texts(self, query: ChatQuery, thinking: bool) -> list[str]:
        """A local model's one text, or the messages to which a server applies its template."""
        if self._model.identity.is_served:
            return [message.content for message in query.messages]
        return [self._backend.template(thinking).text(query)]

    def letters(self, queries: Sequence[ChatQuery]) -> list[LetterScores]:
        found = self._answers("Letters", queries, lambda missing: self._backend.letters(missing))
        return [(a, b) for a, b in found]

    def replies(self, queries: Sequence[ChatQuery]) -> list[Reply]:
        def watched(missing: Sequence[ChatQuery]) -> Iterator[Mapping[int, Reply]]:
            count = cut = 0
            for batch in self._backend.replies(missing):
                yield batch
                count += len(batch)
                cut += sum(reply.fault == CUT_OFF for reply in batch.values())
                # Three standard errors, so that an unlucky start stops no sound run.
                self._check_cut_off(cut, count, margin=1.5 * math.sqrt(count))

        try:
            replies = [Reply(*each) for each in self._answers("Replies", queries, watched)]
            self._check_cut_off(sum(reply.fault == CUT_OFF for reply in replies), len(replies))
        except MostlyCutOff:
            # The remedy may be a setting of the server, and then the requests stay the same.
            if server := self._model.server:
                server.client.forget_latest()
            raise
        return replies

    @cached_property
    def _backend(self) -> Any:
        if server := self._model.server:
            from harness.models.server_chat import ServerChat

            return ServerChat(server.client, self._decoding)
        local: Any = self._model.backend
        from harness.models.local_chat import LocalChat

        return LocalChat(local, self._decoding)

    def _answers(
        self,
        label: str,
        queries: Sequence[ChatQuery],
        compute: Callable[[Sequence[ChatQuery]], Iterator[Mapping[int, object]]],
    ) -> list[Any]:
        def encoded(missing: Sequence[ChatQuery]) -> Iterator[dict[int, bytes]]:
            for batch in compute(missing):
                yield {place: json.dumps(answer).encode() for place, answer in batch.items()}

        code = files_digest(Path(__file__).with_name(f"{name}.py") for name in CHAT_MODULES)
        setting = digest(label, code, asdict(self._decoding))
        return [json.loads(raw) for raw in self._model.answers(label, queries, encoded, (setting,))]

    def _check_cut_off(self, cut: int, count: int, margin: float = 0) -> None:
        if count >= _FEWEST_TO_JUDGE and cut > count / 2 + margin:
            limit = self._decoding.token_limit
            raise MostlyCutOff(
                f"{cut:,} of {count:,} replies were cut off, with a limit of {limit:,} tokens, so "
                "the run was stopped. Raise --max-tokens, add --thinking off, or use "
                "--method choice."
            )
