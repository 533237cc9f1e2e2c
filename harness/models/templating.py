"""Turns a conversation into a local model's tokens, under its chat template if it has one."""

import re
from datetime import datetime
from functools import cached_property
from typing import Any

from harness.errors import HarnessError
from harness.models.conversation import LETTERS, ChatQuery, Message
from harness.models.packing import shared_length
from harness.models.queries import UnusableText
from harness.models.tokenising import Ids, Input, TokenRead, continuation, start_tokens, too_long

# Some templates write today's date, and scores would then change from day to day.
_TODAY = re.compile(r"""strftime_now\(\s*(["'])(.*?)\1\s*\)""")
_DATE = datetime(2025, 1, 1)


class Template:
    def __init__(
        self,
        tokenizer: Any,
        arguments: dict[str, Any],
        limit: int | None,
        decoder_start: int | None,
    ) -> None:
        """Only an encoder-decoder has a `decoder_start`."""
        self._tokenizer, self._arguments = tokenizer, arguments
        self._limit, self._decoder_start = limit, decoder_start
        self.is_plain = not tokenizer.chat_template
        self._start = start_tokens(tokenizer) if self.is_plain and decoder_start is None else ()

    def text(self, query: ChatQuery) -> str:
        if not self.is_plain:
            return self._rendered(query.messages, add_generation_prompt=True)
        endings = {"system": "\n\n", "user": f"\n{query.cue}", "assistant": "\n\n"}
        turns = (
            " " * (role == "assistant") + said + endings[role] for role, said in query.messages
        )
        return "".join(turns)

    def input(self, query: ChatQuery) -> Input:
        """What the model has read when it begins to answer."""
        ids = self._ids(self.text(query), query)
        return Input(ids) if self._decoder_start is None else Input((self._decoder_start,), ids)

    def letter_reads(self, query: ChatQuery) -> list[TokenRead]:
        """Each letter as the start of the answer. Single tokens are read from one sequence."""
        asked = self.input(query)
        if asked.source:
            wholes = [asked.ids + self._encode(letter) for letter in LETTERS]
        else:
            text = self.text(query) + self._before_answer
            wholes = [self._ids(text + letter, query) for letter in LETTERS]
        if wholes[0] == wholes[1] or any(self._tokenizer.unk_token_id == w[-1] for w in wholes):
            raise HarnessError("This model's tokenizer lacks the letters A and B.")
        first = min(shared_length(asked.ids, whole) for whole in wholes)
        reads = (continuation(whole, first) for whole in wholes)
        return [read._replace(input=Input(read.input.ids, asked.source)) for read in reads]

    @cached_property
    def _before_answer(self) -> str:
        """The space, if any, that the template puts before an answer."""
        if self.is_plain:
            return " "
        turns = Message("user", "?"), Message("assistant", LETTERS[0])
        asked = self._rendered(turns[:1], add_generation_prompt=True)
        space = self._rendered(turns).removeprefix(asked).partition(LETTERS[0])[0]
        return space if space.isspace() else ""

    @cached_property
    def _undated(self) -> str:
        source = self._tokenizer.get_chat_template()
        return _TODAY.sub(lambda call: repr(_DATE.strftime(call[2])), source)

    def _ids(self, text: str, query: ChatQuery) -> Ids:
        # A chat template writes its own start token.
        ids = self._start + self._encode(text, self.is_plain and self._decoder_start is not None)
        if self._limit is not None and len(ids) >= self._limit:
            raise UnusableText(query.text, f"with its prompt {too_long(len(ids) + 1, self._limit)}")
        return ids

    def _encode(self, text: str, special: bool = False) -> Ids:
        return tuple(self._tokenizer(text, add_special_tokens=special, verbose=False)["input_ids"])

    def _rendered(self, messages: tuple[Message, ...], **options: bool) -> str:
        try:
            arguments = {**self._arguments, **options, "chat_template": self._undated}
            turns = [message._asdict() for message in messages]
            return str(self._tokenizer.apply_chat_template(turns, tokenize=False, **arguments))
        except Exception as error:  # A template is a program, and can raise anything.
            raise HarnessError(
                f"The model's chat template refuses the conversation: {error}. If it takes no "
                "system message, move that into the user's turn of --prompt."
            ) from error
