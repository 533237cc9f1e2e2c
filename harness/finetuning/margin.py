"""Kocijan et al.'s loss for fine-tuning a masked language model on Winograd items."""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor
from torch.nn.functional import cross_entropy
from torch.nn.utils.rnn import pad_sequence

from harness.models.forward import logits_at
from harness.models.tokenising import TokenRead

Example = tuple[TokenRead, TokenRead]
"""The masked sentence for the right candidate, and for the wrong one."""


def candidate_losses(module: Any, examples: Sequence[Example]) -> Tensor:
    """`[example, right or wrong]`: the mean negative log-probability of the masked candidate."""
    bare = getattr(module, "module", module)
    reads = [read for example in examples for read in example]
    # Candidates of equal length have the same masked sentence, which runs once.
    rows = {ids: row for row, ids in enumerate(dict.fromkeys(read.input.ids for read in reads))}
    sequences = [torch.tensor(ids, device=bare.device) for ids in rows]
    ids = pad_sequence(sequences, batch_first=True, padding_value=bare.config.pad_token_id or 0)
    mask = pad_sequence([torch.ones_like(sequence) for sequence in sequences], batch_first=True)
    needed = [rows[r.input.ids] * ids.shape[1] + place for r in reads for place in r.positions]

    inputs = {"input_ids": ids, "attention_mask": mask}
    logits = logits_at(module, inputs, ids.new_tensor(needed), bare.get_output_embeddings())
    targets = ids.new_tensor([target for read in reads for target in read.targets])
    losses = cross_entropy(logits.float(), targets, reduction="none")
    per_read = losses.split([len(read.targets) for read in reads])
    return torch.stack([tokens.mean() for tokens in per_read]).view(-1, 2)


def margin_loss(losses: Tensor, alpha: float, beta: float) -> Tensor:
    """For each example, `L_right + α·max(0, β + L_right − L_wrong)`."""
    right, wrong = losses.unbind(1)
    return right + alpha * (beta + right - wrong).relu()
