"""Which methods an evaluation runs, and what they are built from."""

import logging
from collections.abc import Callable, Sequence
from dataclasses import replace

from harness.errors import HarnessError
from harness.methods.base import Context, Method, WrongModel
from harness.methods.catalogue import DEFAULTS, methods_for
from harness.methods.probe_files import SavedProbe, load_probe, published_probes
from harness.methods.registry import build_method
from harness.models.model import Model
from harness.run.folds import TooLittleTraining, TrainingPlan
from harness.run.settings import Settings
from harness.schema import Task

_LOG = logging.getLogger(__name__)
_NO_SHOTS = f"--shots is for the methods {', '.join(methods_for('causal'))}."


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
    return Context(
        model, settings.seed, settings.shots, settings.parser, settings.kb, cache, probes
    )


def choose_methods(
    asked: Sequence[str], context: Context, settings: Settings, plan: Callable[[], TrainingPlan]
) -> dict[str, Method]:
    """Those asked for, or else the defaults for the model that there is enough to train."""
    names = list(asked)
    if settings.probe and f"kb+{(saved := context.probes[0].method)}" not in names:
        names.append(saved)
    if is_default := not names:
        if context.model is None:
            free = ", ".join(methods_for(None))
            raise HarnessError(f"Give --model, or a --method that needs none: {free}.")
        names = list(DEFAULTS[context.model.identity.kind])
    methods = {name: build_method(name, context) for name in dict.fromkeys(names)}
    if settings.shots and not any("shots" in m.settings for m in methods.values()):
        raise HarnessError(_NO_SHOTS)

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
    """For each model of a sweep, the methods that fit it, and `--shots` if one of them takes it."""
    shares, refusals = [], {}
    for model in models:
        assert model is not None
        context, fitting = (
            Context(model, shots=settings.shots, parser=settings.parser, domains=settings.kb),
            {},
        )
        for name in asked or DEFAULTS[model.identity.kind]:
            try:
                fitting[name] = build_method(name, context)
            except WrongModel as error:
                refusals[name] = refusal = error
        if not fitting:
            raise refusal
        takes_shots = any("shots" in method.settings for method in fitting.values())
        shares.append((list(fitting), settings if takes_shots else replace(settings, shots=0)))
    if unused := [name for name in asked if not any(name in own for own, _ in shares)]:
        raise refusals[unused[0]]
    if settings.shots and not any(own.shots for _, own in shares):
        raise HarnessError(_NO_SHOTS)
    return shares if asked else [([], own) for _, own in shares]
