"""Finds code in a loaded model that is not its libraries' own: hooks, patches and new classes.

Such code may read anything, so a model that runs it cannot be identified. It may also count on
the usual layout of a batch, so it gets no shortcut.
"""

import sys
from functools import partial
from types import FunctionType, MethodType
from typing import Any

from torch import nn

_LIBRARIES = {"torch", "transformers", "tokenizers", "peft", "accelerate", "huggingface_hub"}
_LIBRARIES |= {"kernels", "safetensors", "typing_extensions", *sys.stdlib_module_names}
# The libraries add these to a model as it is used. They change no value.
_INERT_HOOKS = ("output_capturing_hook", "make_inputs_require_grad", "make_inputs_require_grads")


def library_of(thing: Any) -> str:
    """The package that defines a function, a class or an object's class."""
    if isinstance(thing, FunctionType):
        # Not `__module__`, which `functools.wraps` copies from the function that is replaced.
        module = thing.__globals__.get("__name__", "")
    else:
        module = (thing if isinstance(thing, type) else type(thing)).__module__
    return str(module).partition(".")[0]


def is_foreign(code: Any) -> bool:
    if isinstance(code, partial):
        return is_foreign(code.func)
    if isinstance(code, MethodType | staticmethod | classmethod):
        return is_foreign(code.__func__)
    if library_of(code) not in _LIBRARIES:
        return True
    wrapped = vars(code).get("__wrapped__") if isinstance(code, FunctionType) else None
    return wrapped is not None and is_foreign(wrapped)


def is_patched(cls: type) -> bool:
    """Whether a foreign function has been put in a library's class, or beside it in its file."""
    own = [base for base in cls.__mro__ if not is_foreign(base)]
    files = [
        sys.modules[b.__module__] for b in own if b.__module__.startswith("transformers.models")
    ]
    members = (member for space in (*own, *files) for member in vars(space).values())
    functions = (FunctionType, partial, staticmethod, classmethod)
    return any(isinstance(member, functions) and is_foreign(member) for member in members)


def forward_hooks(part: nn.Module) -> list[list[Any]]:
    """The hooks that run before a layer, and those that run after it."""
    everywhere = nn.modules.module
    before = [*everywhere._global_forward_pre_hooks.values(), *part._forward_pre_hooks.values()]
    after = [*everywhere._global_forward_hooks.values(), *part._forward_hooks.values()]
    return [[hook for hook in hooks if not _is_inert(hook)] for hooks in (before, after)]


def is_altered_layer(part: nn.Module) -> bool:
    """Whether this very layer has a foreign hook or a replaced method."""
    hooks = [hook for hooks in forward_hooks(part) for hook in hooks]
    methods = [
        value for name, value in vars(part).items() if callable(getattr(type(part), name, 0))
    ]
    # accelerate keeps its hooks here, and the method that they surround.
    placed = vars(part).get("_hf_hook")
    hooks += [vars(part).get("_old_forward"), *getattr(placed, "hooks", [placed])]
    return any(map(is_foreign, hooks + methods))


def is_altered(module: nn.Module) -> bool:
    """Whether any of a model's layers has been hooked or patched."""
    parts = list(module.modules())
    return any(map(is_altered_layer, parts)) or any(map(is_patched, {type(p) for p in parts}))


def _is_inert(hook: Any) -> bool:
    return getattr(hook, "__name__", "") in _INERT_HOOKS and not is_foreign(hook)
