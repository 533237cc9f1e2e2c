"""Loads weights and tokenizers, and places them on a device."""

import copy
import json
import shutil
import tempfile
import textwrap
import weakref
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import torch
import transformers

from harness.errors import HarnessError
from harness.models.adapters import adapter_shapes, with_adapter
from harness.models.distributed import process_device
from harness.models.forward import input_device
from harness.models.kinds import may_have_head
from harness.models.queries import Kind
from harness.models.source import ADAPTER_CONFIG, Source, has_vocabulary
from harness.models.weights import Weights

_SHARE_OF_GPU_FOR_WEIGHTS = 0.8
_LONGEST_CAUSE = 500


def load_config(source: Source) -> Any:
    with _loading(source):
        return transformers.AutoConfig.from_pretrained(source.base.folder, **_trust(source))


def load_tokenizer(source: Source) -> Any:
    folder, config = source.tokenizer_folder, load_config(source)
    try:
        with _loading(source):
            tokenizer = transformers.AutoTokenizer.from_pretrained(
                folder, config=config, **_trust(source)
            )
    except HarnessError as error:
        # transformers asks for packages and files that would not help in these two cases.
        if slow := _slow_tokenizer_class(folder):
            raise _no_offsets(source.name, slow) from error
        if not has_vocabulary(folder):
            raise _no_tokenizer(source.name) from error
        raise
    check_tokenizer(tokenizer, source.name)
    return tokenizer


def check_tokenizer(tokenizer: Any, name: str) -> None:
    if not getattr(tokenizer, "is_fast", False):
        raise _no_offsets(name, type(tokenizer).__name__)
    # With no vocabulary file, transformers quietly builds a tokenizer of special tokens alone.
    if len(tokenizer) <= len(tokenizer.all_special_ids) + 1:
        raise _no_tokenizer(name)


def load_module(
    source: Source, kind: Kind, dtype: str, device: str, merged: bool = False
) -> tuple[Any, bool]:
    """The model with its adapter, and whether the checkpoint held its language-model head.

    If `merged`, an adapter becomes part of the weights, which can then be trained and saved.
    """
    config = load_config(source)
    placement = _placement(source, device, dtype)
    with _loading(source):
        module, report = _auto_class(source, config, kind).from_pretrained(
            _base_folder(source),
            dtype=dtype,
            device_map=placement,
            attn_implementation="eager" if kind == "encoder" else None,
            output_loading_info=True,
            **_trust(source),
        )
    missing = sorted(key for key in report["missing_keys"] if "pooler" not in key)
    has_body = module.base_model is not module
    body = [key for key in missing if not has_body or key.startswith(module.base_model_prefix)]
    if body:
        raise HarnessError(f"The checkpoint of {source.name} lacks weights, such as {body[0]}.")
    if source.adapter is not None:
        with _loading(source):
            module = with_adapter(module, source, merged)
    return module, (has_body or kind != "encoder") and not missing


def converted(module: Any, dtype: str, device: str) -> Any:
    """A loaded model itself, or a copy if it has another type or lies on another device."""
    own = input_device(module)
    wanted = own if device == "auto" else resolve_device(device)
    # "cuda" is whichever GPU the model is on.
    if wanted.type == own.type and wanted.index in (None, own.index or 0):
        wanted = own
    wanted_dtype = module.dtype if dtype == "auto" else getattr(torch, dtype)
    if (wanted, wanted_dtype) == (own, module.dtype):
        return module
    if any(weight.is_meta for weight in module.parameters()):
        raise HarnessError(
            "A model with offloaded weights cannot be converted or moved. Leave dtype and device "
            "out, or load it as you want it to run."
        )
    return copy.deepcopy(module).to(wanted, wanted_dtype)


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
    if device == "auto" and chosen == torch.device("cuda"):
        needed = Weights(source.weights, source.config).loaded_bytes(dtype)
        if needed > _SHARE_OF_GPU_FOR_WEIGHTS * torch.cuda.mem_get_info()[0]:
            return "auto"
    return chosen


def _auto_class(source: Source, config: Any, kind: Kind) -> Any:
    def fitting(*names: str) -> list[Any]:
        own = getattr(config, "auto_map", {})
        classes = [getattr(transformers, f"AutoModelFor{name}") for name in names]
        return [c for c in classes if c.__name__ in own or type(config) in c._model_mapping]

    if kind == "encoder-decoder":
        return transformers.AutoModelForSeq2SeqLM
    if kind == "encoder":
        bare_adapter = source.adapter is not None and not may_have_head(source.config)
        return [*fitting("MaskedLM") * (not bare_adapter), transformers.AutoModel][0]
    # Where an image-text model has a class for its text alone, that one saves memory. An adapter
    # needs the class that it was trained on.
    classes = fitting("CausalLM", "ImageTextToText", "MultimodalLM")
    if source.adapter is not None and any("language_model." in n for n in adapter_shapes(source)):
        classes.reverse()
    return classes[0] if classes else transformers.AutoModelForCausalLM


def _base_folder(source: Source) -> Path:
    """A folder with the weights and no adapter.

    transformers applies an adapter that it finds, and then no longer tells what the base lacks.
    """
    folder = source.weights[0].parent
    if source.base.adapter is None:
        return folder
    links = Path(tempfile.mkdtemp())
    weakref.finalize(source, shutil.rmtree, links)
    for path in folder.iterdir():
        if path.name != ADAPTER_CONFIG:
            (links / path.name).symlink_to(path.resolve())
    return links


def _slow_tokenizer_class(folder: Path) -> str | None:
    with suppress(OSError, ValueError, KeyError, TypeError, AttributeError, ImportError):
        name: str = json.loads((folder / "tokenizer_config.json").read_bytes())["tokenizer_class"]
        if not issubclass(getattr(transformers, name), transformers.PreTrainedTokenizerFast):
            return name
    return None


def _no_offsets(name: str, tokenizer_class: str) -> HarnessError:
    return HarnessError(
        f"The tokenizer of {name}, a {tokenizer_class}, is not a fast tokenizer and gives no "
        "character offsets, by which the harness finds words. Use a model with a fast tokenizer."
    )


def _no_tokenizer(name: str) -> HarnessError:
    return HarnessError(f"{name} has no tokenizer files. Save the tokenizer beside the model.")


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
    except HarnessError:
        raise
    except Exception as error:  # Damaged or unusual files can raise nearly anything.
        cause = textwrap.shorten(str(error), _LONGEST_CAUSE)
        if "trust_remote_code" in str(error):
            cause = "it comes with its own code. If you trust that code, add --trust-remote-code."
        raise HarnessError(f"Cannot load {source.name}: {cause}") from error
