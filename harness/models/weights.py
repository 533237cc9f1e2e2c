"""The type and size of a checkpoint's weights, from its configuration and its files' headers."""

import math
import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from harness.errors import HarnessError

FLOAT32_UP_TO = 2_000_000_000

_FLOATS = {"F32": "float32", "BF16": "bfloat16", "F16": "float16"}
_BYTES = {"float32": 4, "bfloat16": 2, "float16": 2}
# GPTQ and AWQ keep these integers beside the packed weights.
_BOOKKEEPING = ("qzeros", "g_idx")


class StoredTensor(NamedTuple):
    name: str
    shape: Sequence[int]
    type: str
    """As safetensors names it: BF16, I32, F8_E4M3."""

    @property
    def size(self) -> int:
        return math.prod(self.shape)

    @property
    def bytes(self) -> int:
        width = re.search(r"\d+", self.type)
        return self.size * (int(width[0]) if width else 8) // 8


def stated_dtype(config: Mapping[str, Any]) -> str | None:
    parts = (config, config.get("text_config") or {})
    stated = (part.get(key) for part in parts for key in ("dtype", "torch_dtype"))
    return next((dtype for dtype in stated if dtype in _BYTES), None)


class Weights:
    def __init__(self, files: Sequence[Path], config: Mapping[str, Any]) -> None:
        self._stated = stated_dtype(config)
        self._packed_bits = _packed_bits(config)
        self._tensors = [tensor for path in files for tensor in self._read(path)]

    @property
    def dtype(self) -> str:
        """The type that the configuration states, or else the one that most weights have."""
        sizes: Counter[str] = Counter()
        for tensor in self._tensors:
            if tensor.type in _FLOATS:
                sizes[_FLOATS[tensor.type]] += tensor.size
        return self._stated or max(sizes, key=sizes.__getitem__, default="float32")

    @property
    def parameters(self) -> int:
        """A packed integer counts for as many weights as it holds."""
        return sum(
            8 * tensor.bytes // self._packed_bits
            if self._packed_bits and tensor.type.startswith(("I", "U"))
            else tensor.size
            for tensor in self._tensors
            if not tensor.name.endswith(_BOOKKEEPING)
        )

    def loaded_bytes(self, dtype: str) -> int:
        """Floats are converted to `dtype`, and quantised weights stay as they are stored."""
        return sum(
            tensor.size * _BYTES[dtype] if tensor.type in _FLOATS else tensor.bytes
            for tensor in self._tensors
        )

    def _read(self, path: Path) -> Iterator[StoredTensor]:
        if path.suffix == ".safetensors":
            yield from _header(path)
        elif self._packed_bits:
            yield StoredTensor(path.name, [path.stat().st_size], "U8")
        else:
            # Only torch can look inside a pickle.
            dtype = self._stated or "float32"
            code = next(code for code, name in _FLOATS.items() if name == dtype)
            yield StoredTensor(path.name, [path.stat().st_size // _BYTES[dtype]], code)


def _header(path: Path) -> Iterator[StoredTensor]:
    from safetensors import SafetensorError, safe_open

    try:
        with safe_open(path, framework="numpy") as file:
            names = file.keys()
            for name in names:
                stored = file.get_slice(name)
                yield StoredTensor(name, stored.get_shape(), stored.get_dtype())
    except SafetensorError as error:
        raise HarnessError(f"The weights in {path} are damaged: {error}") from error


def _packed_bits(config: Mapping[str, Any]) -> int | None:
    """The bits of one quantised weight, under the names that the quantisers give them."""
    text = config.get("text_config") or {}
    settings = config.get("quantization_config") or text.get("quantization_config") or {}
    if settings.get("load_in_4bit") or settings.get("quant_method") == "mxfp4":
        return 4
    stated = [settings.get("bits"), settings.get("w_bit")]
    if "pack" in str(settings.get("format")):
        groups = settings.get("config_groups", {}).values()
        stated += [(group.get("weights") or {}).get("num_bits") for group in groups]
    return next((bits for bits in stated if isinstance(bits, int)), None)
