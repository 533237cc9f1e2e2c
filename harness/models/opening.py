"""Makes a `Model` from a name, a server's address or a model that is already loaded."""

import copy
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from harness.errors import HarnessError, unknown
from harness.models.declaration import declared_training
from harness.models.model import Backend, Identity, Model
from harness.models.source import Source, model_kind

DTYPES = ("auto", "float32", "bfloat16", "float16")
_HEADS = ("LM", "LMHeadModel", "PreTraining", "ConditionalGeneration")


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
    return _from_files(Source(str(model), runtime.trust_remote_code), runtime)


def _from_files(source: Source, runtime: Runtime) -> Model:
    kind = model_kind(source.config)
    dtype = source.automatic_dtype() if runtime.dtype == "auto" else runtime.dtype

    def open_backend() -> Backend:
        from harness.models import loading
        from harness.models.local import LocalBackend

        return LocalBackend(
            kind,
            loading.load_config(source),
            loading.load_tokenizer(source),
            lambda: loading.load_module(source, kind, dtype, runtime.device),
            runtime.batch_size,
        )

    identity = _identity(source.name, source.revision, dtype, source.config)
    identity = replace(identity, remote_code=runtime.trust_remote_code)
    return Model(identity, open_backend, runtime.cache, runtime.progress)


def _from_memory(module: Any, tokenizer: Any, runtime: Runtime) -> Model:
    import torch

    from harness.models import loading
    from harness.models.local import LocalBackend

    # torch.compile and the data-parallel wrappers keep the real model under these names.
    while (inner := getattr(module, "_orig_mod", getattr(module, "module", None))) is not None:
        module = inner
    name = module.config.name_or_path or type(module).__name__
    if tokenizer is None:
        raise HarnessError("A loaded model needs its tokenizer: pass tokenizer=.")
    loading.check_tokenizer(tokenizer, name)
    dtype = module.dtype if runtime.dtype == "auto" else getattr(torch, runtime.dtype)
    device = module.device if runtime.device == "auto" else loading.resolve_device(runtime.device)
    if (dtype, device) != (module.dtype, module.device):
        module = copy.deepcopy(module).to(device, dtype)
    # Encoding resets a tokenizer's padding and truncation, and the caller's must stay as they are.
    tokenizer = copy.deepcopy(tokenizer)

    config = {**module.config.to_dict(), "architectures": [type(module).__name__]}
    if hasattr(module, "get_base_model"):
        config["architectures"] = [type(module.get_base_model()).__name__]
    revision = loading.weights_fingerprint(module, tokenizer)
    identity = _identity(name, revision, str(dtype).removeprefix("torch."), config)
    backend = LocalBackend(
        identity.kind,
        module.config,
        tokenizer,
        lambda: (module, identity.has_head),
        runtime.batch_size,
    )
    return Model(identity, lambda: backend, runtime.cache, runtime.progress)


def _from_server(name: str, url: str, runtime: Runtime) -> Model:
    from harness.models.server import ServerBackend

    backend = ServerBackend(url, name, runtime.batch_size)
    identity = Identity(name, "server", "causal", dtype=None)
    # Nothing tells when a server's weights change, so its answers are never cached.
    return Model(identity, lambda: backend, cache=False, progress=runtime.progress)


def _identity(name: str, revision: str, dtype: str, config: Mapping[str, Any]) -> Identity:
    saved_as = config.get("architectures")
    return Identity(
        name,
        revision,
        model_kind(config),
        dtype,
        has_head=not saved_as or saved_as[0].endswith(_HEADS),
        training=declared_training(config),
    )
