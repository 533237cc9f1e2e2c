"""Loads weights and tokenizers, and places them on a device."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import torch
import transformers
import xxhash
from safetensors import SafetensorError

from harness.content.hashing import digest
from harness.errors import HarnessError
from harness.models.distributed import process_device
from harness.models.queries import Kind
from harness.models.source import Source

_SHARE_OF_GPU_FOR_WEIGHTS = 0.8


def load_config(source: Source) -> Any:
    with _loading(source):
        return transformers.AutoConfig.from_pretrained(source.folder, **_trust(source))


def load_tokenizer(source: Source) -> Any:
    with _loading(source):
        tokenizer = transformers.AutoTokenizer.from_pretrained(source.folder, **_trust(source))
    check_tokenizer(tokenizer, source.name)
    return tokenizer


def check_tokenizer(tokenizer: Any, name: str) -> None:
    if not getattr(tokenizer, "is_fast", False):
        raise HarnessError(
            f"The tokenizer of {name} gives no character offsets. It needs a tokenizer.json."
        )
    # With no vocabulary file, transformers quietly builds a tokenizer of special tokens alone.
    if len(tokenizer) <= len(tokenizer.all_special_ids) + 1:
        raise HarnessError(f"{name} has no tokenizer files. Save the tokenizer beside the model.")


def load_module(source: Source, kind: Kind, dtype: str, device: str) -> tuple[Any, bool]:
    """The model, and whether the checkpoint held its language-model head."""
    config = load_config(source)
    placement = _placement(source, device, dtype)
    with _loading(source):
        module, report = _auto_class(config, kind).from_pretrained(
            source.folder,
            dtype=dtype,
            device_map=placement,
            attn_implementation="eager" if kind == "encoder" else None,
            output_loading_info=True,
            **_trust(source),
        )
    missing = sorted(key for key in report["missing_keys"] if "pooler" not in key)
    has_head = module.base_model is not module or kind == "encoder-decoder"
    body = [key for key in missing if not has_head or key.startswith(module.base_model_prefix)]
    if body:
        raise HarnessError(f"The checkpoint of {source.name} lacks weights, such as {body[0]}.")
    return module, has_head and not missing


def weights_fingerprint(module: Any, tokenizer: Any) -> str:
    """Identifies a model that is already in memory, and may have been changed there."""
    content = xxhash.xxh3_128(tokenizer.backend_tokenizer.to_str().encode())
    for name, tensor in module.state_dict().items():
        content.update(name.encode())
        if not tensor.is_meta:
            content.update(tensor.detach().reshape(-1).view(torch.uint8).cpu().numpy().data)
    settings = module.config.to_json_string(), str(tokenizer.special_tokens_map)
    return "memory-" + digest(content.hexdigest(), settings)


def resolve_device(device: str) -> torch.device:
    """The device that `--device` names, refused now if it is not there."""
    if device == "auto":
        device = str(torch.accelerator.current_accelerator(check_available=True) or "cpu")
    try:
        chosen = process_device(torch.device(device))
        torch.empty(1, device=chosen)
    except (RuntimeError, AssertionError, ImportError) as error:
        cause = str(error).partition("\n")[0]
        raise HarnessError(
            f"Cannot use the device {device!r}: {cause}. Try --device cpu."
        ) from error
    return torch.device(chosen)


def _placement(source: Source, device: str, dtype: str) -> str | torch.device:
    chosen = resolve_device(device)
    stored_bytes = sum(path.stat().st_size for path in source.weights)
    if device == "auto" and chosen == torch.device("cuda"):
        stored = source.config.get("dtype") or source.config.get("torch_dtype") or "float32"
        needed = stored_bytes * getattr(torch, dtype).itemsize / getattr(torch, stored).itemsize
        if needed > _SHARE_OF_GPU_FOR_WEIGHTS * torch.cuda.mem_get_info()[0]:
            return "auto"
    return chosen


def _auto_class(config: Any, kind: Kind) -> Any:
    if kind == "causal":
        return transformers.AutoModelForCausalLM
    if kind == "encoder-decoder":
        return transformers.AutoModelForSeq2SeqLM
    remote = "AutoModelForMaskedLM" in getattr(config, "auto_map", {})
    masked = remote or type(config) in transformers.MODEL_FOR_MASKED_LM_MAPPING
    return transformers.AutoModelForMaskedLM if masked else transformers.AutoModel


def _trust(source: Source) -> dict[str, bool]:
    return {"trust_remote_code": source.trust_remote_code}


@contextmanager
def quietly() -> Iterator[None]:
    """Silences the reports and bars of transformers. What matters in them is checked here."""
    logging = transformers.utils.logging
    verbosity, bars = logging.get_verbosity(), logging.is_progress_bar_enabled()
    logging.set_verbosity_error()
    logging.disable_progress_bar()
    try:
        yield
    finally:
        logging.set_verbosity(verbosity)
        if bars:
            logging.enable_progress_bar()


@contextmanager
def _loading(source: Source) -> Iterator[None]:
    try:
        with quietly():
            yield
    except (OSError, ValueError, RuntimeError, ImportError, SafetensorError) as error:
        cause = str(error).strip().partition("\n")[0]
        if "trust_remote_code" in str(error):
            cause = "it comes with its own code. If you trust that code, add --trust-remote-code."
        raise HarnessError(f"Cannot load {source.name}: {cause}") from error
