"""The back end for a transformers model in this process."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from functools import cached_property
from typing import Any

import numpy as np
import torch

from harness.errors import HarnessError
from harness.models.allocation import keep_freed_memory
from harness.models.batching import Batcher, Read
from harness.models.foreign import is_altered
from harness.models.forward import (
    check_causal,
    check_finite,
    input_device,
    read_attention,
    read_log_probs,
    read_packed_log_probs,
)
from harness.models.matmul import fastest_linear
from harness.models.packing import can_pack, first_position
from harness.models.queries import (
    AttentionQuery,
    Facts,
    Floats,
    Kind,
    Poolings,
    ScoreQuery,
    TokenScores,
)
from harness.models.sharing import Memory
from harness.models.streamlining import streamlined
from harness.models.tokenising import Tokeniser, TokenRead, check_ids

# On a CPU, the most for which a large encoder's activations are still kept for reuse when freed.
_CPU_TOKENS = 1920
_ACCELERATOR_TOKENS = 32_768
_NO_STATED_LIMIT = 10**9
_SURELY_CAUSAL = ("ForCausalLM", "GPT2LMHeadModel")


class LocalBackend:
    def __init__(
        self,
        kind: Kind,
        config: Any,
        tokenizer: Any,
        load: Callable[[], tuple[Any, bool]],
        batch_size: int | None = None,
    ) -> None:
        """`load` gives the module and whether it has a trained head. It is called once, late."""
        self._causal = kind == "causal"
        self.config, self.tokenizer, self._load = config, tokenizer, load
        self.batch_size = batch_size
        self._tokeniser = Tokeniser(
            tokenizer, self._max_tokens(), getattr(config, "decoder_start_token_id", None)
        )
        self.device: str | None = None

    def facts(self) -> Facts:
        config, start = self.config.get_text_config(), self._tokeniser.start
        return Facts(
            layers=getattr(config, "num_hidden_layers", 0),
            heads=getattr(config, "num_attention_heads", 0),
            max_tokens=self._max_tokens(),
            mask_token=self.tokenizer.mask_token,
            start_token=self.tokenizer.decode(list(start)) if self._causal else None,
        )

    def count_tokens(self, texts: Sequence[str]) -> list[int]:
        return [len(ids) for ids in self.tokenizer(list(texts), verbose=False)["input_ids"]]

    def attention(
        self, queries: Sequence[AttentionQuery], depth: int, poolings: Poolings
    ) -> Iterator[dict[int, Floats]]:
        jobs = [[read] for read in self._tokeniser.attention(queries)]
        module, packed = self._loaded[0], self.can_pack(jobs)
        batches = self._run(
            jobs, packed, lambda reads: read_attention(module, reads, depth, packed, poolings)
        )
        for finished in batches:
            yield {job: values[0] for job, values in finished.items()}

    def log_probs(self, queries: Sequence[ScoreQuery]) -> Iterator[dict[int, TokenScores]]:
        plans = self._tokeniser.scores(queries)
        for finished in self.read([plan.reads for plan in plans]):
            yield {
                job: TokenScores(
                    self.tokenizer.convert_ids_to_tokens(
                        [target for read in plans[job].reads for target in read.targets]
                    ),
                    np.concatenate(values).tolist(),
                    plans[job].flags,
                )
                for job, values in finished.items()
            }

    def read(self, jobs: Sequence[Sequence[TokenRead]]) -> Iterator[dict[int, list[Floats]]]:
        """The log-probabilities of each job's reads."""
        module = self.language_model
        if self.can_pack(jobs):
            memory = Memory() if self._causal else None
            return self._run(jobs, True, lambda reads: read_packed_log_probs(module, reads, memory))
        causal, narrow = self._causal, not is_altered(module)
        return self._run(jobs, False, lambda reads: read_log_probs(module, reads, causal, narrow))

    def can_pack(self, jobs: Sequence[Sequence[Read]], new_tokens: int = 0) -> bool:
        module = self._loaded[0]
        longest = max(len(read.input.ids) for reads in jobs for read in reads) + new_tokens
        return can_pack(module, self._causal, longest) and not is_altered(module)

    @property
    def language_model(self) -> Any:
        module, has_head = self._loaded
        if not has_head:
            raise HarnessError(
                "This checkpoint has no trained language-model head, so its likelihoods would be "
                "noise. On an encoder, use the attention methods: probe, probe-top5, mas, mas-top5."
            )
        return module

    @contextmanager
    def running(self, packed: bool) -> Iterator[None]:
        """Only a model that can be packed is known well enough to be streamlined."""
        module = self._loaded[0]
        layers = streamlined(module) if packed and self.device == "cpu" else nullcontext()
        with _evaluating(module), self._linear, layers:
            yield

    def _run(
        self,
        jobs: Sequence[Sequence[Read]],
        packed: bool,
        forward: Callable[[list[Read]], list[Floats]],
    ) -> Iterator[dict[int, list[Floats]]]:
        check_ids((read for reads in jobs for read in reads), self.tokenizer, self._loaded[0])

        def checked(reads: list[Read]) -> list[Floats]:
            with self.running(packed):
                values = forward(reads)
            check_finite(np.concatenate(values))
            return values

        return self._batcher.run(jobs, checked, packed, self._causal)

    @cached_property
    def _loaded(self) -> tuple[Any, bool]:
        module, has_head = self._load()
        device = input_device(module)
        self.device = torch.cuda.get_device_name(device) if device.type == "cuda" else device.type
        if device.type == "cpu":
            keep_freed_memory()
        # Image-text models and the like are causal by no promise of their class.
        if self._causal and has_head and not type(module).__name__.endswith(_SURELY_CAUSAL):
            ordinary = self.tokenizer.encode("a b c d", add_special_tokens=False)
            with _evaluating(module):
                check_causal(module, ordinary)
        return module, has_head

    @cached_property
    def _linear(self) -> Any:
        module = self._loaded[0]
        return fastest_linear(module) if self.device == "cpu" else nullcontext()

    @cached_property
    def _batcher(self) -> Batcher:
        on_cpu = input_device(self._loaded[0]).type == "cpu"
        return Batcher(_CPU_TOKENS if on_cpu else _ACCELERATOR_TOKENS, self.batch_size)

    def _max_tokens(self) -> int | None:
        positions = getattr(self.config.get_text_config(), "max_position_embeddings", None)
        limit = self.tokenizer.model_max_length
        if positions and positions > 0:
            limit = min(limit, positions - first_position(self.config))
        return int(limit) if limit < _NO_STATED_LIMIT else None


@contextmanager
def _evaluating(module: Any) -> Iterator[None]:
    """Switches dropout off, and gives the caller's model back in the mode that it had."""
    training = [part for part in module.modules() if part.training]
    for part in training:
        part.training = False
    try:
        # Not inference_mode: tensors that a model memoises in it could not be trained with later.
        # The caller's autocast would change the precision under the same identity.
        with torch.no_grad(), torch.autocast(input_device(module).type, enabled=False):
            yield
    finally:
        for part in training:
            part.training = True
