"""Which methods an evaluation runs, and what they are built from."""

import logging
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from harness.errors import HarnessError
from harness.methods.base import Context, Method, WrongModel
from harness.methods.catalogue import CHAT_METHODS, DEFAULTS, inner_method, methods_for
from harness.methods.probe_files import SavedProbe, load_probe, published_probes
from harness.methods.prompts import read_prompt
from harness.methods.registry import build_method
from harness.models.model import Model
from harness.models.opening import StoredModel
from harness.run.folds import TooLittleTraining, TrainingPlan
from harness.run.settings import Settings
from harness.schema import Task

_LOG = logging.getLogger(__name__)
# A method takes one of these options if its settings name it.
_TAKEN_BY = {
    "shots": methods_for("causal"),
    **dict.fromkeys(("prompt", "thinking", "extra"), CHAT_METHODS),
    **dict.fromkeys(("max_tokens", "temperature"), ("generate",)),
}


def context_for(model: Model | None, task: Task, settings: Settings, cache: bool) -> Context:
    probes: tuple[SavedProbe, ...] = ()
    if settings.probe:
        probes = (load_probe(settings.probe),)
    elif (
        model
        and (task.too_small_to_train or not task.links_translations)
        and not settings.asks_to_train
    ):
        probes = published_probes(model.identity)
    prompt = read_prompt(Path(settings.prompt)) if settings.prompt else None
    context = Context(
        model, settings.seed, settings.shots, settings.parser, settings.kb, cache, probes
    )
    return replace(
        context, prompt=prompt, decoding=settings.decoding, refits=settings.asks_to_train
    )


def choose_methods(
    asked: Sequence[str], context: Context, settings: Settings, plan: Callable[[], TrainingPlan]
) -> dict[str, Method]:
    """Those asked for, or else the defaults for the model that there is enough to train."""
    names = list(asked)
    if settings.probe and (saved := context.probes[0].method) not in map(inner_method, names):
        names.append(saved)
    if is_default := not names:
        if context.model is None:
            free = ", ".join(methods_for(None))
            raise HarnessError(f"Give --model, or a --method that needs none: {free}.")
        names = list(_default_methods(context.model))
    methods = {name: build_method(name, context) for name in dict.fromkeys(names)}
    _refuse_unused(_unused_options(settings, methods.values()))

    untrained = {name: method for name, method in methods.items() if not method.needs_training}
    if settings.asks_to_train and len(untrained) == len(methods):
        _LOG.warning("None of these methods is trained here, so --train-... has no effect.")
    try:
        for name, method in methods.items():
            if method.needs_training:
                plan().require(name, method.min_training, method.can_train_on)
    except TooLittleTraining as error:
        if not (is_default and untrained):
            raise
        _LOG.warning("%s Running only %s.", error, ", ".join(untrained))
        return untrained
    return methods


def share_methods(
    models: Sequence[Model | None], asked: Sequence[str], settings: Settings
) -> list[tuple[list[str], Settings]]:
    """For each model of a sweep, the methods that fit it, and the options that those take."""
    shares, refusals, spare = [], {}, set(_TAKEN_BY)
    for model in models:
        assert model is not None
        context, fitting = (
            Context(model, shots=settings.shots, parser=settings.parser, domains=settings.kb),
            {},
        )
        for name in asked or _default_methods(model):
            try:
                fitting[name] = build_method(name, context)
            except WrongModel as error:
                refusals[name] = refusal = error
        if not fitting:
            raise refusal
        own_spare = _unused_options(settings, fitting.values())
        spare &= own_spare
        defaults = {option: getattr(Settings, option) for option in own_spare}
        shares.append((list(fitting), replace(settings, **defaults)))
    if unused := [name for name in asked if not any(name in own for own, _ in shares)]:
        raise refusals[unused[0]]
    _refuse_unused(spare)
    return shares if asked else [([], own) for _, own in shares]


def _default_methods(model: Model) -> tuple[str, ...]:
    if isinstance(model, StoredModel) and model.source.is_pointer:
        return ("pointer",)
    return DEFAULTS[model.identity.kind] if model.gives_likelihoods else ("generate",)


def _unused_options(settings: Settings, methods: Iterable[Method]) -> set[str]:
    given = _TAKEN_BY.keys() & settings.changed
    return given.difference(*(method.settings for method in methods)) if given else given


def _refuse_unused(options: set[str]) -> None:
    if options:
        option = min(options)
        raise HarnessError(
            f"--{option.replace('_', '-')} is for the methods {', '.join(_TAKEN_BY[option])}."
        )
