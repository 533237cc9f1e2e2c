"""Makes a `Model` from a name, a server's address or a model that is already loaded."""

import copy
import secrets
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from harness.errors import HarnessError, unknown
from harness.models.adapters import active_adapters, check_adapter
from harness.models.declaration import declared_training
from harness.models.kinds import may_have_head, model_kind
from harness.models.model import SERVED, Backend, Identity, Model
from harness.models.source import Source

DTYPES = ("auto", "float32", "bfloat16", "float16")
_WRAPPED_AS = ("_orig_mod", "module", "base_model", "model")


@dataclass(frozen=True)
class Runtime:
    """How a model is run."""

    dtype: str = "auto"
    device: str = "auto"
    batch_size: int | None = None
    cache: bool = True
    progress: bool = False
    trust_remote_code: bool = False
    server: str | None = None

    def __post_init__(self) -> None:
        if self.dtype not in DTYPES:
            raise unknown("dtype", self.dtype, DTYPES)
        if self.batch_size is not None and self.batch_size < 1:
            raise HarnessError("The batch size must be at least 1.")


def open_model(model: Any, runtime: Runtime, tokenizer: Any = None) -> Model:
    """`model` is a Hub id, an alias, a folder, or a transformers model with its `tokenizer`."""
    if isinstance(model, Model):
        return model
    if hasattr(model, "state_dict"):
        return _from_memory(model, tokenizer, runtime)
    if tokenizer is not None:
        raise HarnessError("A tokenizer goes with a loaded model. A named model brings its own.")
    if runtime.server:
        return _from_server(str(model), runtime.server, runtime)
    return StoredModel(Source(str(model), runtime.trust_remote_code), runtime)


class StoredModel(Model):
    """A model that is read from files. Its relatives run as it does."""

    def __init__(self, source: Source, runtime: Runtime) -> None:
        if source.adapter is not None:
            check_adapter(source.adapter, source.name)
        self.source, self._runtime = source, runtime
        self._relatives: dict[Path, StoredModel] = {}
        identity = Identity(
            source.name,
            source.revision,
            model_kind(source.config),
            source.automatic_dtype() if runtime.dtype == "auto" else runtime.dtype,
            has_head=may_have_head(source.config),
            remote_code=runtime.trust_remote_code,
            training=source.training,
            base=None if source.adapter is None else source.base.name,
        )
        super().__init__(identity, self._local_backend, runtime.cache, runtime.progress)

    def with_adapter(self, folder: Path) -> "StoredModel":
        """The adapter in `folder`, which names this model as its base."""
        return self._relative(Source(str(folder), self._runtime.trust_remote_code))

    def without_adapter(self) -> "StoredModel":
        return self._relative(self.source.base)

    @property
    def device(self) -> str | None:
        devices = (super().device, *(each.device for each in self._relatives.values()))
        return next(filter(None, devices), None)

    @property
    def cached_from(self) -> str | None:
        devices = (*(each.cached_from for each in self._relatives.values()), super().cached_from)
        return next(filter(None, devices), None)

    def _relative(self, source: Source) -> "StoredModel":
        if source.folder not in self._relatives:
            self._relatives[source.folder] = StoredModel(source, self._runtime)
        return self._relatives[source.folder]

    def _local_backend(self) -> Backend:
        from harness.models import loading
        from harness.models.local import LocalBackend

        source, kind, dtype = self.source, self.identity.kind, str(self.identity.dtype)
        device, merged = self._runtime.device, source.is_pointer
        return LocalBackend(
            kind,
            loading.load_config(source),
            loading.load_tokenizer(source),
            lambda: loading.load_module(source, kind, dtype, device, merged),
            self._runtime.batch_size,
        )


def _from_memory(module: Any, tokenizer: Any, runtime: Runtime) -> Model:
    from harness.models import loading
    from harness.models.fingerprint import fingerprint
    from harness.models.local import LocalBackend

    module = _unwrapped(module)
    name = module.config.name_or_path or type(module).__name__
    if tokenizer is None:
        raise HarnessError("A loaded model needs its tokenizer: pass tokenizer=.")
    loading.check_tokenizer(tokenizer, name)
    # A user's subclass is of the kind of the class that it extends.
    classes = [cls for cls in type(module).__mro__ if cls.__module__.startswith("transformers")]
    config = {**module.config.to_dict(), "architectures": [classes[0].__name__]}
    kind = model_kind(config)
    module = loading.converted(module, runtime.dtype, runtime.device)
    # Encoding resets a tokenizer's padding and truncation, and the caller's must stay as they are.
    tokenizer = copy.deepcopy(tokenizer)
    tokenizer.backend_tokenizer.no_padding()
    tokenizer.backend_tokenizer.no_truncation()

    content, adapters = fingerprint(module, tokenizer), active_adapters(module)
    identity = Identity(
        "+".join([name, *adapters]),
        f"memory-{content or secrets.token_hex(8) + '-unidentified'}",
        kind,
        str(module.dtype).removeprefix("torch."),
        has_head=may_have_head(config) or module.get_output_embeddings() is not None,
        training=declared_training(config),
        base=name if adapters else None,
    )
    backend = LocalBackend(
        kind, module.config, tokenizer, lambda: (module, identity.has_head), runtime.batch_size
    )
    return Model(identity, lambda: backend, runtime.cache and bool(content), runtime.progress)


def _unwrapped(module: Any) -> Any:
    """The transformers model inside torch.compile, data parallelism or peft, with its adapters."""
    from transformers import PreTrainedModel

    from harness.models.foreign import is_altered_layer, is_foreign

    while not isinstance(module, PreTrainedModel):
        for settings in getattr(module, "peft_config", {}).values():
            check_adapter(settings.to_dict(), "this model")
        wrapper, children = type(module), dict(module.named_children())
        inner = [children[name] for name in _WRAPPED_AS if name in children]
        own_forward = is_foreign(wrapper.forward) and "module" not in children
        if not inner or own_forward or is_altered_layer(module):
            raise HarnessError(
                f"The harness runs the transformers model itself, and would miss what this "
                f"{wrapper.__name__} or its hooks do. Pass that model, with any hooks on it."
            )
        module = inner[0]
    return module


def _from_server(name: str, url: str, runtime: Runtime) -> Model:
    from harness.models.client import Client
    from harness.models.server import ServerBackend

    backend = ServerBackend(Client(url, name, runtime.batch_size, resumable=runtime.cache))
    identity = Identity(name, SERVED, "causal", dtype=None)
    # Nothing tells when a server's weights change, so its answers are never cached.
    return Model(identity, lambda: backend, cache=False, progress=runtime.progress, server=backend)
