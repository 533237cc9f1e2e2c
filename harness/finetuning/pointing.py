"""The pointer's objective: adapters and a readout of attention learn to find the referent."""

import random
import re
from collections import defaultdict
from collections.abc import Sequence
from contextlib import nullcontext
from itertools import islice
from pathlib import Path
from typing import Any

import peft
import torch
from peft.helpers import disable_input_dtype_casting
from safetensors.torch import save
from torch import Tensor
from torch.nn.functional import pad, softplus

from harness.content.writing import to_json
from harness.finetuning.loop import Objective
from harness.finetuning.recipe import PointerRecipe
from harness.methods.attention import attention_query
from harness.methods.linear import fit_weights
from harness.methods.pointer import FLOOR, SUM, masked
from harness.methods.pointer_files import Readout
from harness.models import loading
from harness.models.forward import pooled_attention
from harness.models.matmul import fastest_linear
from harness.models.opening import StoredModel
from harness.models.packing import can_pack
from harness.models.progress import progress_bar
from harness.models.queries import TO_CANDIDATE, made_from
from harness.models.source import CONFIG, READOUT
from harness.models.tokenising import AttentionRead, Tokeniser, check_ids
from harness.schema import RENAMES, Item
from harness.variants import make_variants

Example = list[list[AttentionRead]]
"""An item or a pair of twins, each in all its versions. The right candidate comes first."""

_SCALE = 2
_READOUT_RATE = 1e-3
_WARM_UP_STEPS = 40
_TWIN_WEIGHT = 0.5
# The readout starts as a logistic regression on this many examples, with this C.
_STARTING_EXAMPLES, _STARTING_C = 750, 0.02
_LAYER = re.compile(r"\.(\d+)\.")


class PointerObjective(Objective[Example]):
    # The easy rest has next to no gradient left.
    revisited = 0.6

    def __init__(
        self, base: StoredModel, recipe: PointerRecipe, dtype: str, seed: int, shown: bool
    ) -> None:
        super().__init__()
        self._base, self._recipe, self._seed, self._shown = base, recipe, seed, shown
        tuned = recipe.tuned_layers(base.facts.layers)
        # The lower tuned layers only prepare what the upper ones point with.
        self._read = tuned[len(tuned) * 5 // 12 :]
        self._tokenizer = loading.load_tokenizer(base.source)
        self._tokeniser = Tokeniser(self._tokenizer, base.facts.max_tokens)
        module, _ = loading.load_module(base.source, "encoder", dtype, "cpu")
        self._on_cpu = fastest_linear(module)
        self._adapter = peft.LoraConfig(
            r=recipe.rank,
            lora_alpha=_SCALE * recipe.rank,
            target_modules=_linear_maps(module, tuned, base.facts.layers),
        )
        torch.manual_seed(seed)
        self.adapted = peft.get_peft_model(module, self._adapter)
        self.readout = torch.nn.Parameter(torch.zeros(len(self._read), base.facts.heads))

    def examples(self, items: Sequence[Item], training: bool) -> list[Example]:
        twins = defaultdict(list)
        for item in items:
            twins[(item.problem.lang, item.group) if item.paired else item.id].append(item)
        if training:
            self.items_per_example = len(items) / len(twins)
        versions = [self._versions(i) if training else [i] for two in twins.values() for i in two]
        reads = iter(self._reads([version for each in versions for version in each]))
        by_item = (list(islice(reads, len(each))) for each in versions)
        return [list(islice(by_item, len(two))) for two in twins.values()]

    def _versions(self, item: Item) -> list[Item]:
        """As written, switched and renamed, so that no name can stand for an answer."""
        variants = make_variants(item, self._seed).items
        return [item, *(each for each in variants if each.variant not in RENAMES[1:])]

    def _reads(self, items: Sequence[Item]) -> list[AttentionRead]:
        problems = [masked(self._base, item.problem) for item in items]
        queries = [attention_query(problem, problem.slot) for problem in problems]
        with made_from((query.text for query in queries), (item.problem for item in items)):
            reads = self._tokeniser.attention(queries)
        check_ids(reads, self._tokenizer, self.adapted.get_base_model())
        return [
            read if item.answer == 1 else read._replace(candidates=read.candidates[::-1])
            for item, read in zip(items, reads, strict=True)
        ]

    def begin(self, examples: Sequence[Example]) -> None:
        sample = random.Random(self._seed).sample(examples, min(len(examples), _STARTING_EXAMPLES))
        reads, size = [item[0] for example in sample for item in example], self._recipe.batch_size
        parts = []
        with progress_bar("Starting readout", len(reads), self._shown) as advance, torch.no_grad():
            for start in range(0, len(reads), size):
                parts.append(self._margins(reads[start : start + size]))
                advance(len(parts[-1]))
            weights = fit_weights(torch.cat(parts).flatten(1).cpu().double().numpy(), _STARTING_C)
            self.readout.copy_(torch.tensor(weights).view_as(self.readout))

    def forward(self, examples: Sequence[Example]) -> tuple[Tensor, Tensor]:
        reads = [item[0] for example in examples for item in example]
        leads = (self._margins(reads) * self.readout).sum((1, 2))
        losses = [twin_loss(own) for own in leads.split([len(example) for example in examples])]
        return torch.stack(losses), leads > 0

    def drawn(self, example: Example, chance: random.Random) -> Example:
        # Twins are shown in the same version, where both have it.
        draw = chance.random()
        return [[versions[int(draw * len(versions))]] for versions in example]

    def _margins(self, reads: Sequence[AttentionRead]) -> Tensor:
        """`[read, layer, head]`: how much more each head looks at the right candidate, in nats."""
        module = self.adapted.get_base_model().eval()
        packed = can_pack(module, False, max(len(read.input.ids) for read in reads))
        device, is_halved = self.readout.device.type, module.dtype == torch.bfloat16
        # The adapters are kept in float32, and multiplied in the type of the frozen weights.
        with (
            self._on_cpu if device == "cpu" else nullcontext(),
            torch.autocast(device, torch.bfloat16, enabled=is_halved),
            disable_input_dtype_casting(module),
        ):
            attention = pooled_attention(module, reads, self._read.stop, packed, SUM)
        right, wrong = (attention[:, :, TO_CANDIDATE, 0, self._read.start :] + FLOOR).unbind(1)
        return right.log() - wrong.log()

    def parameter_groups(self) -> list[dict[str, Any]]:
        adapters = [weight for weight in self.adapted.parameters() if weight.requires_grad]
        return [
            {"params": adapters, "lr": self._recipe.learning_rate},
            {"params": [self.readout], "lr": _READOUT_RATE},
        ]

    def rate(self, step: int, steps: int) -> float:
        warm_up = min(_WARM_UP_STEPS, steps // 10) + 1
        return min((step + 1) / warm_up, 1 - step / steps)

    def save(self, folder: Path) -> None:
        identity, source = self._base.identity, self._base.source
        on_hub = not identity.revision.startswith("local-")
        # A local base must be found from wherever the pointer is used.
        base = identity.name if on_hub else str(source.folder.resolve())
        self._adapter.base_model_name_or_path = base
        self._adapter.revision = identity.revision if on_hub else None
        self._adapter.save_pretrained(str(folder))
        weights = peft.get_peft_model_state_dict(self.adapted, save_embedding_layers=False)
        halved = {name: weight.half().cpu() for name, weight in weights.items()}
        (folder / peft.utils.SAFETENSORS_WEIGHTS_NAME).write_bytes(save(halved, {"format": "pt"}))
        (folder / CONFIG).write_text(to_json(source.config), "utf-8")
        readout = Readout(
            model=identity.name,
            revision=identity.revision,
            weights=pad(self.readout, (0, 0, self._read.start, 0)).tolist(),
        )
        (folder / READOUT).write_text(to_json(readout.model_dump()), "utf-8")


def fastest_dtype(device: torch.device) -> str:
    """For the frozen weights: bfloat16 where the hardware has it. Adapters stay in float32."""
    if device.type == "cuda":
        has_it = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        features = torch.cpu.get_capabilities() if device.type == "cpu" else {}
        has_it = any(map(features.get, ("avx512_bf16", "amx_bf16", "bf16")))
    return "bfloat16" if has_it else "float32"


def twin_loss(leads: Tensor) -> Tensor:
    """From the right candidate's lead in each twin.

    Whatever favours one candidate in both twins cancels in the sum of their leads, which so
    rewards only the words in which they differ.
    """
    return torch.lerp(softplus(-leads).mean(), softplus(-leads.sum()), _TWIN_WEIGHT)


def _linear_maps(module: Any, tuned: range, layers: int) -> str:
    """A pattern for the linear maps of these layers, or of all if the layers share their maps."""
    body = set(module.base_model.modules())
    layer_of = {
        name: int(found[1])
        for name, part in module.named_modules()
        if isinstance(part, torch.nn.Linear) and part in body and (found := _LAYER.search(name))
    }
    shared = len(set(layer_of.values())) < layers
    chosen = {name: layer for name, layer in layer_of.items() if shared or layer in tuned}
    numbers = "|".join(map(str, sorted(set(chosen.values()))))
    shapes = {_LAYER.sub(lambda _: f".({numbers}).", name, count=1) for name in chosen}
    return "|".join(sorted(shapes))
