"""Builds methods from their names."""

import re
from collections.abc import Callable
from importlib.metadata import entry_points
from typing import Any

from harness.errors import HarnessError, unknown
from harness.methods.base import Context, Method, WrongModel
from harness.methods.blend import Blend
from harness.methods.catalogue import (
    BLEND,
    CHAT_METHODS,
    ENSEMBLES,
    PLUGIN_GROUP,
    SUMMARIES,
    inner_method,
)
from harness.methods.causal import LmEvalSuffix, Sentence, Suffix
from harness.methods.controls import First, Nearest
from harness.methods.knowledge import Ensemble, Knowledge
from harness.methods.likelihood import CandidateLikelihood, PseudoLikelihood
from harness.methods.mas import Mas
from harness.methods.pointer import Pointer
from harness.methods.probe import Pretrained, Probe
from harness.methods.probe_plus import ProbePlus
from harness.methods.questions import Generate, LetterChoice
from harness.models.model import Model

Factory = Callable[[Context], Method]

_ATTENTION = re.compile(r"(probe|mas)(?:-top([1-9]\d{0,5}))?")
_NEED_NO_HEAD = ("mas-vote", "pointer")
_BUILDERS: dict[str, Callable[[Any, Context], Method]] = {
    "pointer": lambda model, context: Pointer(_with_attention(model), context.refits),
    "probe-plus": lambda model, context: ProbePlus(_with_attention(model), context.cache),
    "mas-vote": lambda model, _: Mas(_with_attention(model), votes=True),
    "mlm": lambda model, _: CandidateLikelihood(model),
    "pll": lambda model, _: PseudoLikelihood(model, "pll"),
    "pll-word": lambda model, _: PseudoLikelihood(model, "pll-word"),
    "span-fill": lambda model, _: CandidateLikelihood(model, "span-fill"),
    "suffix": lambda model, context: Suffix(model, context.shots, context.seed),
    "suffix-lm-eval": lambda model, context: LmEvalSuffix(model, context.shots, context.seed),
    "sentence": lambda model, context: Sentence(model, context.shots, context.seed),
    "choice": LetterChoice,
    "generate": Generate,
    "kb": lambda _, context: Knowledge(context.solver),
    "first": lambda *_: First(),
    "nearest": lambda *_: Nearest(),
}
_registered: dict[str, Factory] = {}


def register_method(name: str, factory: Factory) -> None:
    """Make `name` usable wherever a method is named. `factory` builds it from a `Context`."""
    if _is_built_in(name) or inner_method(name) != name:
        raise HarnessError(f"{name!r} is a built-in method. Choose another name.")
    _registered[name] = factory


def check_method_name(name: str) -> None:
    """Refuse an unknown name, before any model is fetched."""
    name = inner_method(name)
    if not (_is_built_in(name) or name in _registered or name in _plugins()):
        ensembles = (f"{prefix}<method>" for prefix in ENSEMBLES)
        raise unknown("method", name, [*SUMMARIES, *ensembles, *_registered, *_plugins()])


def build_method(name: str, context: Context) -> Method:
    check_method_name(name)
    if (inner := inner_method(name)) != name:
        method = build_method(inner, context)
        return (Blend if name.startswith(BLEND) else Ensemble)(context.solver, method, inner)
    if match := _ATTENTION.fullmatch(name):
        return _attention_method(name, match[1], int(match[2]) if match[2] else None, context)
    if name not in _BUILDERS:
        factory: Factory = _registered.get(name) or entry_points(group=PLUGIN_GROUP)[name].load()
        return factory(context)
    if name in CHAT_METHODS:
        context.chat_model(name)
    elif kind := SUMMARIES[name][0]:
        (context.model_for if name in _NEED_NO_HEAD else context.scoring_model)(name, kind)
    return _BUILDERS[name](context.model, context)


def _attention_method(name: str, family: str, top: int | None, context: Context) -> Method:
    model = _with_attention(context.model_for(name, "encoder"))
    if top is not None and top > (heads := model.facts.layers * model.facts.heads):
        raise HarnessError(f"{name} asks for {top} heads, and the model has {heads}.")
    saved = {probe.method: probe for probe in context.probes}
    if name in saved:
        return Pretrained(model, saved[name])
    return Probe(model, top) if family == "probe" else Mas(model, top)


def _with_attention(model: Model) -> Model:
    if not (model.facts.layers and model.facts.heads):
        raise WrongModel(
            f"{model.identity.name} has no attention heads, which the attention methods read. "
            "Try --method mlm."
        )
    return model


def _is_built_in(name: str) -> bool:
    return name in SUMMARIES or bool(_ATTENTION.fullmatch(name))


def _plugins() -> list[str]:
    return sorted(entry_points(group=PLUGIN_GROUP).names)
