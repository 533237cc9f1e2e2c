"""Asks questions of a transformers model in this process."""

from collections.abc import Iterator, Sequence
from inspect import signature
from typing import Any

import numpy as np

from harness.errors import HarnessError
from harness.models.batching import Batcher
from harness.models.conversation import ChatQuery, Decoding, LetterScores, as_reply, open_thinking
from harness.models.generation import generate, steers_tokens
from harness.models.loading import quietly
from harness.models.local import LocalBackend
from harness.models.sharing import Memory, bytes_per_token
from harness.models.templating import Template
from harness.models.tokenising import TokenRead, check_ids
from harness.schema import CUT_OFF, Reply

# In the prompts of a batch. A step of decoding has one token for each, so it takes many prompts.
_CPU_TOKENS, _ACCELERATOR_TOKENS = 4096, 32_768
# A CPU takes more, up to these limits, if the keys and values are small. Replies add to them.
_MOST_CPU_TOKENS, _CPU_CACHE_BYTES = 12_288, 2**29


class LocalChat:
    def __init__(self, backend: LocalBackend, decoding: Decoding) -> None:
        self._backend, self._decoding, self._tokenizer = backend, decoding, backend.tokenizer
        self._limit = backend.facts().max_tokens
        [switch] = decoding.effort or ["enable_thinking"]
        source = str(self._tokenizer.chat_template)
        may_think = decoding.thinks or "think" in source
        if decoding.thinking and may_think and switch not in source:
            raise HarnessError(
                f"--thinking {decoding.thinking} would have no effect: this model's chat template "
                f"has no {switch}. Leave it out, or set the template's own switch with --extra."
            )

    def template(self, thinking: bool) -> Template:
        """Without `thinking`, the template is told that the answer must come at once."""
        arguments = self._decoding.effort | self._decoding.template_arguments
        if not thinking:
            arguments["enable_thinking"] = False
        config, start = self._backend.config, None
        if config.is_encoder_decoder:
            start = getattr(config, "decoder_start_token_id", None)
            start = config.decoder.bos_token_id if start is None else start
        return Template(self._tokenizer, arguments, self._limit, start)

    def letters(self, queries: Sequence[ChatQuery]) -> Iterator[dict[int, LetterScores]]:
        template = self.template(thinking=False)
        text = template.text(queries[0])
        if open_thinking(text) or "<|channel|>" in str(self._tokenizer.chat_template):
            raise HarnessError(
                "This model always thinks before it answers, so its first token is not its "
                "choice. Use --method generate."
            )
        for batch in self._backend.read([template.letter_reads(query) for query in queries]):
            yield {job: (float(a.sum()), float(b.sum())) for job, (a, b) in batch.items()}

    def replies(self, queries: Sequence[ChatQuery]) -> Iterator[dict[int, Reply]]:
        template, backend = self.template(thinking=True), self._backend
        jobs = [[TokenRead(template.input(query), (), ())] for query in queries]
        module = backend.language_model
        check_ids((read for [read] in jobs), self._tokenizer, module)
        is_causal = not backend.config.is_encoder_decoder
        endings = self._endings(module, at_newline=template.is_plain and is_causal)

        may_pack = is_causal and not steers_tokens(module)
        packed = may_pack and backend.can_pack(jobs, self._decoding.token_limit)
        memory = Memory() if packed else None

        def forward(reads: list[TokenRead]) -> list[Any]:
            with backend.running(packed), quietly():
                inputs = [read.input for read in reads]
                return list(generate(module, inputs, self._decoding, endings, self._limit, memory))

        # A model that takes no positions may count padding as text, and gets equal lengths.
        may_pad = not is_causal or "position_ids" in signature(module.forward).parameters
        budget = _CPU_TOKENS if backend.device == "cpu" else _ACCELERATOR_TOKENS
        if packed:
            budget = max(budget, min(_MOST_CPU_TOKENS, _CPU_CACHE_BYTES // bytes_per_token(module)))
        opened = open_thinking(template.text(queries[0]))
        batcher = Batcher(budget, backend.batch_size, caches=True)
        for batch in batcher.run(jobs, forward, may_pad, causal=packed):
            yield {job: self._reply(list(ids), endings, opened) for job, [ids] in batch.items()}

    def _reply(self, ids: list[Any], endings: Sequence[int], opened: str) -> Reply:
        has_ended = ids[-1] in endings
        # Special tokens stay, because some mark the thinking.
        text = self._tokenizer.decode(ids[:-1] if has_ended else ids)
        return as_reply(opened + text, fault=None if has_ended else CUT_OFF)

    def _endings(self, module: Any, at_newline: bool) -> list[int]:
        """A model without a template would go on to invent further questions."""
        own = module.generation_config.eos_token_id
        endings = {*np.ravel([] if own is None else own).tolist(), self._tokenizer.eos_token_id}
        if at_newline:
            pieces = self._tokenizer.decode([[token] for token in range(len(self._tokenizer))])
            ends_line = ("\n" in piece and not any(map(str.isalnum, piece)) for piece in pieces)
            endings |= {token for token, ends in enumerate(ends_line) if ends}
        return sorted(endings - {None})
