"""Finds a model's files and identifies them, without loading them."""

import json
import math
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any

import xxhash

from harness.content.cache import Cache
from harness.content.hashing import digest
from harness.errors import HarnessError
from harness.models.aliases import ALIASES
from harness.models.queries import Kind

FLOAT32_UP_TO = 2_000_000_000

_SETTINGS = ["*.json", "*.txt", "*.model"]
_WEIGHTS = ("model*.safetensors", "pytorch_model*.bin")
_VOCABULARIES = ("tokenizer.json", "vocab.*", "*.model")
# What transformers reads. Notes or probes kept beside a model do not make it another model.
_IDENTIFYING = (
    "*config.json",
    "*token*",
    "*vocab*",
    "merges.txt",
    "*.model",
    "*.index.json",
    "*.py",
)
_SHARD = re.compile(r"-of-(\d+)")


class Source:
    """A model named by Hub id, `id@revision`, alias or local folder."""

    def __init__(self, name: str, trust_remote_code: bool = False) -> None:
        self.trust_remote_code = trust_remote_code
        local = Path(name).expanduser()
        self._is_local = (local / "config.json").is_file()
        if self._is_local:
            self.name, self.folder = name, local
        elif local.exists() and name not in ALIASES:
            raise HarnessError(
                f"{name} has no config.json. Give the folder that save_pretrained() wrote."
            )
        else:
            repository, _, revision = name.partition("@")
            self.name = ALIASES.get(repository, repository)
            self.folder = self._settings_from_hub(revision or None)
        try:
            self.config: dict[str, Any] = json.loads((self.folder / "config.json").read_bytes())
        except (OSError, ValueError) as error:
            raise HarnessError(f"{name} has no readable config.json: {error}") from error

    @cached_property
    def revision(self) -> str:
        """The Hub commit, or a fingerprint of a local folder's weights and settings."""
        if not self._is_local:
            return self.folder.name
        settings = [path for pattern in _IDENTIFYING for path in self.folder.glob(pattern)]
        files = sorted(filter(Path.is_file, {*self.weights, *settings}))
        return "local-" + digest([(path.name, _file_hash(path)) for path in files])

    @cached_property
    def weights(self) -> list[Path]:
        """The weight files, downloaded if need be."""
        if found := _complete_weights(self.folder):
            return found
        if not self._is_local:
            for pattern in _WEIGHTS:
                self._download(self.folder.name, [pattern])
                if found := _complete_weights(self.folder):
                    return found
        raise HarnessError(
            f"{self.name} has no complete set of weights (model.safetensors or pytorch_model.bin)."
        )

    def automatic_dtype(self) -> str:
        """Float32 up to 2 billion parameters, and the checkpoint's own type above."""
        own = str(self.config.get("dtype") or self.config.get("torch_dtype") or "float32")
        if own == "float32":
            return own
        return "float32" if sum(map(_parameters, self.weights)) <= FLOAT32_UP_TO else own

    def _settings_from_hub(self, revision: str | None) -> Path:
        from huggingface_hub import try_to_load_from_cache

        with _hub_errors(self.name):
            cached = try_to_load_from_cache(self.name, "config.json", revision=revision)
        if isinstance(cached, str) and not self.trust_remote_code:
            folder = Path(cached).parent
            has_vocabulary = any(any(folder.glob(pattern)) for pattern in _VOCABULARIES)
            if has_vocabulary and _complete_weights(folder):
                return folder
        return self._download(revision, _SETTINGS + ["*.py"] * self.trust_remote_code)

    def _download(self, revision: str | None, patterns: list[str]) -> Path:
        from huggingface_hub import snapshot_download

        with _hub_errors(self.name):
            folder = snapshot_download(
                self.name, revision=revision, allow_patterns=patterns, ignore_patterns=["*/*"]
            )
        return Path(folder)


def model_kind(config: Mapping[str, Any]) -> Kind:
    """How the model reads text, from the class that it was saved as."""
    architecture = (config.get("architectures") or [""])[0]
    if config.get("is_encoder_decoder") or architecture.endswith("T5ForConditionalGeneration"):
        return "encoder-decoder"
    if architecture.endswith(("ForMaskedLM", "ForPreTraining")):
        return "encoder"
    if config.get("is_decoder") or architecture.endswith(("ForCausalLM", "GPT2LMHeadModel")):
        return "causal"

    from transformers.models.auto import modeling_auto as auto

    family = config.get("model_type")
    if family in auto.MODEL_FOR_SEQ_TO_SEQ_CAUSAL_LM_MAPPING_NAMES:
        return "encoder-decoder"
    if family in auto.MODEL_FOR_MASKED_LM_MAPPING_NAMES:
        return "encoder"
    return "causal" if family in auto.MODEL_FOR_CAUSAL_LM_MAPPING_NAMES else "encoder"


@contextmanager
def _hub_errors(name: str) -> Iterator[None]:
    from huggingface_hub.errors import HfHubHTTPError

    try:
        yield
    except (HfHubHTTPError, OSError, ValueError) as error:
        cause = str(error).strip().partition("\n")[0]
        raise HarnessError(
            f"Cannot get the model {name!r}: it is not a local folder, and the Hugging Face Hub "
            f"did not supply it ({cause}). Check the name and the network; a gated model needs "
            f"`hf auth login`. Aliases: {', '.join(ALIASES)}."
        ) from error


def _complete_weights(folder: Path) -> list[Path]:
    for pattern in _WEIGHTS:
        files = sorted(folder.glob(pattern))
        shards = [match for path in files if (match := _SHARD.search(path.name))]
        if files and (not shards or len(shards) >= int(shards[0][1])):
            return files
    return []


def _parameters(path: Path) -> int:
    if path.suffix != ".safetensors":
        return path.stat().st_size // 2
    from safetensors import SafetensorError, safe_open

    try:
        with safe_open(path, framework="numpy") as file:
            names = file.keys()
            return sum(math.prod(file.get_slice(name).get_shape()) for name in names)
    except SafetensorError as error:
        raise HarnessError(f"The weights in {path} are damaged: {error}") from error


def _file_hash(path: Path) -> str:
    """The hash of a file's content, remembered until the file is touched."""
    stat = path.stat()
    key = digest(str(path.resolve()), stat.st_size, stat.st_ino, stat.st_mtime_ns, stat.st_ctime_ns)
    # A small file is cheap to read, and can be rewritten within one tick of the file clock.
    cache = Cache("fingerprints of local models", "file-hash", enabled=stat.st_size > 2**27)
    if known := cache.read([key]):
        return known[key].decode()
    content = xxhash.xxh3_128()
    with path.open("rb") as file:
        while block := file.read(2**22):
            content.update(block)
    cache.write({key: content.hexdigest().encode()})
    return content.hexdigest()
