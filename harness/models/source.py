"""Finds a model's files and identifies them, without loading them."""

import json
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any

import xxhash

from harness.content.cache import Cache
from harness.content.hashing import digest
from harness.errors import HarnessError
from harness.models.aliases import ALIASES
from harness.models.declaration import Declaration, declared_training
from harness.models.weights import FLOAT32_UP_TO, Weights, stated_dtype

CONFIG, ADAPTER_CONFIG = "config.json", "adapter_config.json"
READOUT = "pointer.json"

_SETTINGS = ["*.json", "*.txt", "*.model", "*.jinja"]
_WEIGHTS = ("model*.safetensors", "pytorch_model*.bin")
_ADAPTER_WEIGHTS = ("adapter_model.safetensors", "adapter_model.bin")
_VOCABULARIES = ("tokenizer.json", "tekken.json", "vocab.*", "*.model", "*.tiktoken")
# What transformers reads. Notes or probes kept beside a model do not make it another model.
_IDENTIFYING = (
    "*config.json",
    "*token*",
    "*vocab*",
    "merges.txt",
    "tekken.json",
    "*.model",
    "*.index.json",
    "*.py",
    "chat_template.*",
    "additional_chat_templates/*",
)
_SHARD = re.compile(r"-of-(\d+)")
# The revision of a Hub model that is more than its commit: digest+commit, and +base for an adapter.
_COMPOUND = re.compile(r"[0-9a-f]{16}\+([0-9a-f]{40})(?:\+(.+))?")


class Source:
    """A model or an adapter, named by Hub id, `id@revision`, alias or local folder."""

    def __init__(self, name: str, trust_remote_code: bool = False, is_base: bool = False) -> None:
        self.trust_remote_code = trust_remote_code
        local, base_revision = Path(name).expanduser(), None
        self._is_local = (local / CONFIG).is_file() or (local / ADAPTER_CONFIG).is_file()
        if self._is_local:
            self.name, self.folder = name, local
        elif local.exists() and name not in ALIASES:
            raise HarnessError(
                f"{name} has no {CONFIG} or {ADAPTER_CONFIG}. "
                "Give the folder that save_pretrained() wrote."
            )
        else:
            repository, _, revision = name.partition("@")
            if compound := _COMPOUND.fullmatch(revision):
                revision, base_revision = compound.groups()
            self.name = ALIASES.get(repository, repository)
            self.folder = self._settings_from_hub(revision or None)

        self.adapter: dict[str, Any] | None = None
        """The settings of the PEFT adapter in `folder`, if there is one."""
        self.base = self
        """Where the configuration and the weights under the adapter are."""
        if (self.folder / ADAPTER_CONFIG).is_file():
            if is_base:
                raise HarnessError(f"{name} is an adapter too. Merge it into its own base first.")
            self.adapter = self._json(ADAPTER_CONFIG)
            # As in transformers, only a local folder is taken to hold its adapter's base.
            holds_base = (self.folder / CONFIG).is_file() and _complete_weights(self.folder)
            if not (self._is_local and holds_base):
                self.base = self._named_base(self.adapter, base_revision)
        self.config: dict[str, Any] = self._json(CONFIG) if self.base is self else self.base.config
        if self.adapter and self.adapter.get("task_type") == "FEATURE_EXTRACTION":
            # Such an adapter was trained on the body alone.
            self.config = self.config | {"architectures": ["AutoModel"]}

    @cached_property
    def revision(self) -> str:
        """The Hub commit or a fingerprint of the folder, with whatever else goes into the model."""
        more: list[object] = [self._own_code()] if self._auto_maps else []
        if self.adapter is not None:
            more.append(_file_hash(self.adapter_weights))
        if self.base is not self:
            more += [self.base.revision, self.tokenizer_folder == self.folder]
        if self._is_local:
            files = {*_matching(self.folder, _IDENTIFYING), *self.weights * (self.base is self)}
            return "local-" + digest(_hashes(files), *more)
        commit = self.folder.name
        if not more:
            return commit
        # The digest comes first, because a signature shows only the start of a revision.
        base = [] if self.base is self or self.base._is_local else [self.base.revision]
        return "+".join([digest(commit, *more), commit, *base])

    @cached_property
    def weights(self) -> list[Path]:
        """The base's weight files, downloaded if need be."""
        if self.base is not self:
            return self.base.weights
        for pattern in _WEIGHTS:
            if not (self._is_local or _complete_weights(self.folder)):
                self._download(self.name, self.folder.name, [pattern])
        if found := _complete_weights(self.folder):
            return found
        raise HarnessError(
            f"{self.name} has no complete set of weights (model.safetensors or pytorch_model.bin)."
        )

    @cached_property
    def adapter_weights(self) -> Path:
        """The adapter's weight file, downloaded if need be."""
        for name in _ADAPTER_WEIGHTS:
            if not (self._is_local or _matching(self.folder, _ADAPTER_WEIGHTS)):
                self._download(self.name, self.folder.name, [name])
            if (self.folder / name).is_file():
                return self.folder / name
        raise HarnessError(f"{self.name} has an {ADAPTER_CONFIG}, but no {_ADAPTER_WEIGHTS[0]}.")

    @property
    def is_pointer(self) -> bool:
        """Whether `finetune --method pointer` wrote the folder."""
        return self.adapter is not None and (self.folder / READOUT).is_file()

    @property
    def tokenizer_folder(self) -> Path:
        """An adapter that was saved without a tokenizer uses its base's."""
        return self.folder if has_vocabulary(self.folder) else self.base.folder

    @property
    def training(self) -> Declaration | None:
        """What the model declares that it was trained on. An adapter keeps its base's too."""
        own = [self._json(CONFIG)] if (self.folder / CONFIG).is_file() else []
        return declared_training(self.config, *own)

    def automatic_dtype(self) -> str:
        """Float32 up to 2 billion parameters, and the checkpoint's own type above."""
        if stated_dtype(self.config) == "float32":
            return "float32"
        stored = Weights(self.weights, self.config)
        return "float32" if stored.parameters <= FLOAT32_UP_TO else stored.dtype

    def _json(self, name: str) -> dict[str, Any]:
        try:
            return dict(json.loads((self.folder / name).read_bytes()))
        except (OSError, ValueError, TypeError) as error:
            raise HarnessError(f"{self.name} has no readable {name}: {error}") from error

    def _named_base(self, adapter: Mapping[str, Any], revision: str | None) -> "Source":
        name, revision = adapter.get("base_model_name_or_path"), revision or adapter.get("revision")
        remedy = f"Set base_model_name_or_path in its {ADAPTER_CONFIG}."
        if not name:
            raise HarnessError(f"The adapter {self.name} does not name its base model. {remedy}")
        if revision and not Path(name).expanduser().exists():
            name = f"{name}@{revision}"
        try:
            return Source(name, self.trust_remote_code, is_base=True)
        except HarnessError as error:
            raise HarnessError(
                f"The adapter {self.name} needs its base model. {error} If the base has moved: "
                f"{remedy}"
            ) from error

    @cached_property
    def _auto_maps(self) -> list[Any]:
        """The tables by which the model names code of its own, if that code may run."""
        names = [name for name in (CONFIG, "tokenizer_config.json") if self.trust_remote_code]
        settings = [self._json(name) for name in names if (self.folder / name).is_file()]
        return [each["auto_map"] for each in settings if each.get("auto_map")]

    def _own_code(self) -> list[object]:
        """The content of that code, which may lie in other repositories, as `owner/name--Class`."""
        others = sorted(set(re.findall(r'"([^"]+?)--', json.dumps(self._auto_maps))))
        folders = [self.folder, *(self._download(other, None, ["*.py"]) for other in others)]
        return [_hashes(folder.rglob("*.py")) for folder in folders]

    def _settings_from_hub(self, revision: str | None) -> Path:
        from huggingface_hub import try_to_load_from_cache

        for name in () if self.trust_remote_code else (ADAPTER_CONFIG, CONFIG):
            with _hub_errors(self.name):
                cached = try_to_load_from_cache(self.name, name, revision=revision)
            if isinstance(cached, str):
                folder = Path(cached).parent
                is_model = has_vocabulary(folder) and _complete_weights(folder)
                if _matching(folder, _ADAPTER_WEIGHTS) if name == ADAPTER_CONFIG else is_model:
                    return folder
        return self._download(self.name, revision, _SETTINGS + ["*.py"] * self.trust_remote_code)

    @staticmethod
    def _download(repository: str, revision: str | None, patterns: list[str]) -> Path:
        from huggingface_hub import snapshot_download

        with _hub_errors(repository):
            folder = snapshot_download(
                repository, revision=revision, allow_patterns=patterns, ignore_patterns=["*/*"]
            )
        return Path(folder)


def has_vocabulary(folder: Path) -> bool:
    return bool(_matching(folder, _VOCABULARIES))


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


def _matching(folder: Path, patterns: Sequence[str]) -> list[Path]:
    return [path for pattern in patterns for path in folder.glob(pattern) if path.is_file()]


def _complete_weights(folder: Path) -> list[Path]:
    for pattern in _WEIGHTS:
        files = sorted(folder.glob(pattern))
        shards = [match for path in files if (match := _SHARD.search(path.name))]
        whole = (folder / pattern.replace("*", "")).is_file()
        if whole or (shards and len(shards) >= int(shards[0][1])):
            return files
    return []


def _hashes(files: Iterable[Path]) -> list[tuple[str, str]]:
    return [(path.name, _file_hash(path)) for path in sorted(files)]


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
