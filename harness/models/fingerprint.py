"""Identifies a model that is already in memory, and may have been changed there in any way.

Every attribute of every layer counts unless it is listed here as harmless, so a switch that this
file has never heard of, such as a new adapter's scale, makes another model.
"""

from collections.abc import Mapping
from enum import Enum
from functools import partial
from types import BuiltinFunctionType, FunctionType, MethodType
from typing import Any

import tokenizers
import torch
import xxhash
from accelerate.hooks import AlignDevicesHook
from accelerate.utils import align_module_device
from torch import Tensor, nn
from transformers import AttentionInterface

from harness.content.hashing import digest
from harness.models.foreign import forward_hooks, is_foreign, is_patched, library_of

# Where the model came from, where it lies, how it trains, and notes that the libraries keep.
_HARMLESS = {
    "name_or_path",
    "_name_or_path",
    "base_model_name_or_path",
    "vocab_file",
    "init_kwargs",
    "deprecation_warnings",
    "hf_device_map",
    "_weight_conversions",
    "_is_hf_initialized",
    "_output_capturing_hooks_installed",
    "inference_mode",
    "_kernels_mode",
    "_require_grads_hook",
    "_require_grads_hooks",
    "_gradient_checkpointing_func",
    *vars(nn.Module()).keys() - {"_parameters", "_buffers", "_modules"},
}
# The objects of these libraries keep all their state in attributes.
_PLAIN_PYTHON = ("transformers", "peft", "accelerate")


class _Unknown(Exception):
    """Something that can change a score cannot be read."""


def fingerprint(module: nn.Module, tokenizer: Any) -> str | None:
    """A digest of all that can change a score, or None if that cannot be known."""
    attention = AttentionInterface().get(module.config._attn_implementation)  # type: ignore[union-attr]
    if is_foreign(attention):
        return None
    try:
        return digest(_Reader().content([module, tokenizer]))
    except _Unknown:
        return None


class _Reader:
    def __init__(self) -> None:
        # Each object is kept, so that no other can get its id.
        self._met: dict[int, tuple[int, object]] = {}
        self._classes: dict[type, str] = {}

    def content(self, value: Any) -> object:
        """`value` as plain data that is the same in every process."""
        match value:
            case None | bool() | int() | float() | str():
                return value
            case Enum() | torch.dtype() | tokenizers.AddedToken():
                return repr(value)
            case torch.device():
                return None
            case Tensor():
                return _tensor_content(value)
            case list() | tuple():
                return [self.content(each) for each in value]
            case set() | frozenset():
                return sorted(map(self.content, value), key=repr)
            case dict():
                return self.content(list(value.items()))
            case type():
                return self._class(value)
            case tokenizers.Tokenizer():
                return _tokenizer_content(value)
        if id(value) in self._met:
            return {"same as": self._met[id(value)][0]}
        self._met[id(value)] = len(self._met), value
        return self._object(value)

    def _object(self, value: Any) -> object:
        if is_foreign(value):
            raise _Unknown
        match value:
            case partial():
                return self.content([value.func, value.args, value.keywords])
            case MethodType():
                return self.content([value.__func__, value.__self__])
            case FunctionType():
                enclosed = [cell.cell_contents for cell in value.__closure__ or ()]
                return [value.__module__, value.__code__.co_qualname, self.content(enclosed)]
            case BuiltinFunctionType() if not isinstance(value.__self__, Tensor):
                return [value.__module__, value.__qualname__]
            case nn.Module():
                # This brings back, for a moment, the weights that accelerate has offloaded.
                with align_module_device(value):
                    return [self._attributes(value), self.content(forward_hooks(value))]
        if type(value) is AlignDevicesHook:
            return None
        if library_of(value) not in _PLAIN_PYTHON or not hasattr(value, "__dict__"):
            raise _Unknown
        return self._attributes(value)

    def _attributes(self, value: Any) -> object:
        attributes: Mapping[str, Any] = vars(value)
        names = sorted(attributes.keys() - _HARMLESS)
        return [
            self._class(type(value)),
            [(name, self.content(attributes[name])) for name in names],
        ]

    def _class(self, cls: type) -> str:
        if cls not in self._classes:
            if is_foreign(cls) or is_patched(cls):
                raise _Unknown
            self._classes[cls] = f"{cls.__module__}.{cls.__qualname__}"
        return self._classes[cls]


def _tensor_content(tensor: Tensor) -> object:
    dense = tensor.layout == torch.strided and not tensor.is_quantized
    if tensor.is_meta or not dense or type(tensor) not in (Tensor, nn.Parameter):
        raise _Unknown
    raw = tensor.detach().reshape(-1).contiguous().view(torch.uint8).cpu().numpy()
    return [str(tensor.dtype), tuple(tensor.shape), xxhash.xxh3_128_hexdigest(raw.data)]


def _tokenizer_content(core: tokenizers.Tokenizer) -> str:
    try:
        return xxhash.xxh3_128_hexdigest(core.to_str().encode())
    except Exception as error:  # It has a part written in Python, and raises no finer type.
        raise _Unknown from error
