"""What a model's configuration says about how it reads text."""

from collections.abc import Mapping
from typing import Any

from harness.errors import HarnessError
from harness.models.queries import Kind

_HEADS = ("LM", "LMHeadModel", "LMHead", "PreTraining", "ConditionalGeneration", "Text2Text")
_OWN_CODE: dict[str, Kind] = {
    "AutoModelForMaskedLM": "encoder",
    "AutoModelForCausalLM": "causal",
    "AutoModelForImageTextToText": "causal",
    "AutoModelForSeq2SeqLM": "encoder-decoder",
}


def model_kind(config: Mapping[str, Any]) -> Kind:
    """From the class that the model was saved as, or else from its type."""
    architecture = _architecture(config)
    if config.get("is_encoder_decoder") or architecture.endswith("T5ForConditionalGeneration"):
        return "encoder-decoder"
    if architecture.endswith(("ForMaskedLM", "ForPreTraining")):
        return "encoder"
    if config.get("is_decoder") or architecture.endswith(("ForCausalLM", "GPT2LMHeadModel")):
        return "causal"
    if "vision_config" in config and architecture.endswith("ForConditionalGeneration"):
        return "causal"
    for auto_class, kind in _OWN_CODE.items():
        if auto_class in config.get("auto_map", {}):
            return kind

    # Only now, because this imports torch.
    from transformers.models.auto import modeling_auto as auto

    tables: list[tuple[Mapping[str, str], Kind]] = [
        (auto.MODEL_FOR_MULTIMODAL_LM_MAPPING_NAMES, "causal"),
        (auto.MODEL_FOR_SEQ_TO_SEQ_CAUSAL_LM_MAPPING_NAMES, "encoder-decoder"),
        (auto.MODEL_FOR_MASKED_LM_MAPPING_NAMES, "encoder"),
        (auto.MODEL_FOR_CAUSAL_LM_MAPPING_NAMES, "causal"),
        # What is left of these are text encoders that have no masked-language head.
        (auto.MODEL_FOR_TOKEN_CLASSIFICATION_MAPPING_NAMES, "encoder"),
    ]
    for table, kind in tables:
        if config.get("model_type") in table:
            return kind
    raise HarnessError(
        f"transformers knows no language model of the type {config.get('model_type')!r}, so the "
        "harness cannot tell how it reads text. Give a masked, causal or encoder-decoder language "
        "model; if this is a recent one, upgrade transformers."
    )


def may_have_head(config: Mapping[str, Any]) -> bool:
    """False when the configuration already shows that there is no language-model head."""
    architecture, own_classes = _architecture(config), config.get("auto_map", {})
    own_heads = [own_classes[name].rpartition(".")[2] for name in _OWN_CODE if name in own_classes]
    return not architecture or architecture.endswith(_HEADS) or architecture in own_heads


def _architecture(config: Mapping[str, Any]) -> str:
    return str((config.get("architectures") or [""])[0])
