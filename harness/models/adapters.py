"""PEFT adapters. Their layers are put inside the model, which then runs like any other."""

from collections.abc import Mapping
from typing import Any

from harness.errors import HarnessError
from harness.models.source import Source

# These act only when peft's wrapper makes the call, and by the place of a token in it.
_NEED_THE_WRAPPER = ("XLORA", "POLY", "SHADOW")
# peft saves a retrained embedding under two names, and then finds no layer for this one.
_SAVED_TWICE = {r"\.modules_to_save\.": "."}


def check_adapter(settings: Mapping[str, Any], name: str) -> None:
    """Refuse an adapter that is not wholly in the model's layers."""
    method = getattr(settings.get("peft_type"), "value", settings.get("peft_type"))
    if "num_virtual_tokens" in settings:
        cause = "adds virtual tokens to the text"
    elif settings.get("alora_invocation_tokens") or method in _NEED_THE_WRAPPER:
        cause = "is switched on or mixed anew for each input"
    else:
        return
    raise HarnessError(
        f"The {method} adapter of {name} {cause}, which the harness cannot score. "
        "It takes adapters that change a model's layers, such as LoRA, DoRA and IA3."
    )


def adapter_shapes(source: Source) -> dict[str, tuple[int, ...]]:
    """The shape of each tensor of the adapter, by its name in the base model."""
    from peft import load_peft_weights

    stored = load_peft_weights(str(source.adapter_weights.parent), device="cpu")
    return {
        name.removeprefix("base_model.model.").replace(".base_layer", ""): tuple(tensor.shape)
        for name, tensor in stored.items()
    }


def with_adapter(module: Any, source: Source, merged: bool) -> Any:
    """Unless `merged`, the adapter stays apart: merging in 16 bits would round much of it away."""
    from peft import PeftModel

    _fit_vocabulary(module, adapter_shapes(source))
    renamed = {**getattr(module, "_checkpoint_conversion_mapping", {}), **_SAVED_TWICE}
    wrapper = PeftModel.from_pretrained(
        module,
        str(source.folder),
        torch_device="cpu",
        key_mapping=renamed,
        # By default, peft only warns of weights that find no layer, and so would score the base.
        strict_adapter_check="error",
    )
    return wrapper.merge_and_unload().requires_grad_() if merged else wrapper.get_base_model()


def active_adapters(module: Any) -> list[str]:
    """The names of the adapters that act in a loaded model."""
    layers = [part for part in module.modules() if hasattr(type(part), "merged")]
    active = [layer.active_adapters for layer in layers if not layer.disable_adapters]
    return sorted({name for names in active for name in names})


def _fit_vocabulary(module: Any, shapes: Mapping[str, tuple[int, ...]]) -> None:
    """An adapter that was trained with added tokens brings embeddings of another size."""
    names = {part: f"{name}.weight" for name, part in module.named_modules()}
    embedding, head = module.get_input_embeddings(), module.get_output_embeddings()
    untied = head is not None and head.weight is not embedding.weight
    shape = shapes.get(names[embedding])
    if shape and shape != embedding.weight.shape and (not untied or names[head] in shapes):
        module.resize_token_embeddings(shape[0], mean_resizing=False)
