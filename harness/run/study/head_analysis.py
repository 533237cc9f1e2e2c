"""The study of heads: which carry the probe, how few suffice, and whether languages share them."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import product
from typing import Any

import numpy as np

from harness.errors import HarnessError
from harness.methods.base import Context
from harness.methods.linear import Array, heaviest, signed_ranking
from harness.methods.registry import build_method
from harness.models.model import Model
from harness.models.queries import FROM_CANDIDATE, MAX, MEAN, TO_CANDIDATE
from harness.run.folds import TrainingPlan
from harness.run.study.findings import Study, StudyScore, over_draws, over_resamples
from harness.run.study.head_sweep import MAS_VIEW, PROBE_VIEW, Fit, Heads, HeadSweep, View
from harness.run.study.paper import HEAD_LEAK, Resamples
from harness.run.study.setup import Setup
from harness.scoring import UNSEEN

SHORTLIST = 32
SIZES = (1, 2, 4, 5, 8, 16, 32)
MAX_DRAWS = 1000
_POOLINGS = {"mean": MEAN, "max": MAX}
_DIRECTIONS = {"to": TO_CANDIDATE, "from": FROM_CANDIDATE}

_Choices = dict[str, list[list[Heads]]]
"""For each way to choose heads, `[draw][fold]` rankings."""


def heads_study(setup: Setup, top: int, draws: int) -> Study:
    check_top(setup.model, top)
    if not 1 <= draws <= MAX_DRAWS:
        raise HarnessError(f"draws must be between 1 and {MAX_DRAWS:,}, not {draws}.")
    studied, facts = setup.studied_langs(), setup.model.facts
    own = setup.evaluation(
        "probe", setup.asked_langs() or (("en",) if "en" in setup.trainable else studied)
    )
    plan, trained_on = own.plan, own.plan.description.langs
    each, skipped = setup.evaluations("probe", {lang: (lang,) for lang in (*trained_on, *studied)})
    sweep = HeadSweep(setup.model, [own, *each.values()])

    weights = {lang: _weights(sweep, evaluation.plan) for lang, evaluation in each.items()}
    total, rng = facts.layers * facts.heads, np.random.default_rng(setup.settings.seed)
    choices: _Choices = {"top": [_rankings(plan, _weights(sweep, plan))]}
    if len(each) > 1:
        by_fold = zip(*(_rankings(plan, found) for found in weights.values()), strict=True)
        choices["shared"] = [[shared_ranking(rankings) for rankings in by_fold]]
    choices["random"] = [[rng.permutation(total)] * len(plan.folds) for _ in range(draws)]

    sizes = sorted(k for k in {*SIZES, top} if k < total or k == top)
    methods = _methods(sweep, plan, choices, sizes, top)
    scores = [score for method, fits in methods for score in _scores(sweep, plan, method, fits)]
    details = setup.details("heads", each, {"top": top, "draws": draws}, [HEAD_LEAK])
    details |= {"sizes": sizes, "train_lang": "+".join(trained_on), "skipped": skipped}
    means = {lang: found.mean(axis=0) for lang, found in weights.items()}
    return Study(scores, details | _describe(means, facts.heads, top))


def shared_ranking(rankings: Sequence[Heads]) -> Heads:
    """By the sum of ranks over the languages, with every rank past the shortlist alike.

    The sum of the true ranks breaks ties, and orders the heads that are on no shortlist.
    """
    ranks = np.argsort(rankings, axis=1)
    return np.lexsort((ranks.sum(axis=0), np.minimum(ranks, SHORTLIST).sum(axis=0)))


def check_top(model: Model, top: int) -> None:
    """Refuse a model that has no heads to study, or fewer than `top`."""
    build_method("probe", Context(model))
    if not 1 <= top <= (total := model.facts.layers * model.facts.heads):
        raise HarnessError(f"top must be between 1 and the model's {total} heads, not {top}.")


def _weights(sweep: HeadSweep, plan: TrainingPlan, view: View = PROBE_VIEW) -> Array:
    """`[fold, head]`."""
    return np.array([fit.weights for fit in sweep.probe(plan, (), view)])


def _rankings(
    plan: TrainingPlan, weights: Array, rank: Callable[[Array], Heads] = heaviest
) -> list[Heads]:
    """The ranking that each fold uses. A strict fold's comes from its own training items alone."""
    if isinstance(plan, Resamples):
        return [rank(weights.sum(axis=0))] * len(weights)
    return [rank(each) for each in weights]


def _methods(
    sweep: HeadSweep, plan: TrainingPlan, choices: _Choices, sizes: Sequence[int], top: int
) -> Iterator[tuple[str, list[list[Fit]]]]:
    """Each method's name and its `[draw][fold]` fits."""
    best_voters = _rankings(plan, _weights(sweep, plan, MAS_VIEW), signed_ranking)
    for_mas = choices | {"top": [best_voters], "probe": choices["top"]}
    families = ("probe", sweep.probe, choices, sizes), ("mas", sweep.mas, for_mas, [top])
    for family, fit, ways, counts in families:
        yield family, [fit(plan)]
        for (choice, drawn), k in product(ways.items(), counts):
            fits = [fit(plan, [heads[:k] for heads in rankings]) for rankings in drawn]
            yield f"{family}-{choice}{k}", fits
    yield "mas-vote", [sweep.mas(plan, votes=True)]
    for pooling, direction, penalty in product(_POOLINGS, _DIRECTIONS, ("l2", "l1")):
        view = _DIRECTIONS[direction], _POOLINGS[pooling]
        yield (
            f"probe-{pooling}-{direction}-{penalty}",
            [sweep.probe(plan, (), view, penalty == "l1")],
        )


def _scores(
    sweep: HeadSweep, plan: TrainingPlan, method: str, fits: list[list[Fit]]
) -> list[StudyScore]:
    scores = over_draws([over_resamples(sweep.scores(method, plan, draw)) for draw in fits])
    untrained = method in ("mas", "mas-vote") or method.startswith("mas-random")
    if untrained or "-shared" in method:
        # The shared heads were chosen with every language, so none is unseen.
        scores = [score for score in scores if score.lang != UNSEEN]
    if untrained:
        return scores
    name, items = "+".join(plan.description.langs), plan.description.items
    return [replace(score, train_lang=name, train_items=items) for score in scores]


def _describe(weights: dict[str, Array], per_layer: int, top: int) -> dict[str, Any]:
    """The rankings from all folds together. They are for reading: no fold is scored on them."""
    rankings = [heaviest(each) for each in weights.values()]

    def named(heads: Heads) -> list[list[int]]:
        return [list(divmod(head, per_layer)) for head in heads[: max(top, SHORTLIST)].tolist()]

    def overlap(k: int) -> list[list[int]]:
        tops = [set(heads[:k].tolist()) for heads in rankings]
        return [[len(one & other) for other in tops] for one in tops]

    depths = sorted({top, SHORTLIST if len(rankings[0]) > SHORTLIST else top})
    return {
        "rankings": dict(zip(weights, map(named, rankings), strict=True)),
        "shared": named(shared_ranking(rankings))[:top] if len(rankings) > 1 else [],
        "overlap": {str(k): overlap(k) for k in depths},
        "weights": {
            lang: each.reshape(-1, per_layer).round(4).tolist() for lang, each in weights.items()
        },
    }
