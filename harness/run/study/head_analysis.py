"""The study of heads: which carry the probe, how few suffice, and whether languages share them."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import product
from typing import Any, get_args

import numpy as np

from harness.errors import HarnessError
from harness.methods.base import Context
from harness.methods.linear import Array, signed_ranking
from harness.methods.registry import build_method
from harness.models.model import Model
from harness.models.queries import FROM_CANDIDATE, MAX, MEAN, TO_CANDIDATE
from harness.run.study.bench import MAS_VIEW, PROBE_VIEW, Bench, Fit, Heads, View
from harness.run.study.findings import Study, StudyScore, over_draws, over_resamples
from harness.run.study.groundwork import Setup, plan_each
from harness.run.study.protocols import Design, Penalty
from harness.run.study.ranking import SHORTLIST, overlap, ranking, shared_ranking
from harness.scoring import UNSEEN

SIZES = (1, 2, 4, 5, 8, 16, 32)
MAX_DRAWS = 1000
_POOLINGS = {"mean": MEAN, "max": MAX}
_DIRECTIONS = {"to": TO_CANDIDATE, "from": FROM_CANDIDATE}

_Choices = dict[str, list[list[Heads]]]
"""For each way to choose heads, `[draw][split]` rankings."""


def heads_study(setup: Setup, top: int, draws: int) -> Study:
    protocol, facts = setup.protocol, setup.model.facts
    check_top(setup.model, top)
    if not 1 <= draws <= MAX_DRAWS:
        raise HarnessError(f"draws must be between 1 and {MAX_DRAWS:,}, not {draws}.")
    studied = setup.studied_langs()
    own = protocol.design(
        setup.asked_langs() or (("en",) if "en" in protocol.trainable else studied)
    )
    studied = (*own.training.langs, *studied)
    designs, skipped = plan_each({lang: (lang,) for lang in studied}, protocol.design)
    bench = Bench(setup.model, protocol, [own, *designs.values()], setup.runtime)

    weights = {lang: _weights(bench, design) for lang, design in designs.items()}
    total = facts.layers * facts.heads
    rng, splits = np.random.default_rng(protocol.settings.seed), len(own.splits)
    choices: _Choices = {"top": [_rankings(bench, _weights(bench, own))]}
    if len(designs) > 1:
        by_split = zip(*(_rankings(bench, each) for each in weights.values()), strict=True)
        choices["shared"] = [[shared_ranking(rankings) for rankings in by_split]]
    choices["random"] = [[rng.permutation(total)] * splits for _ in range(draws)]

    sizes = sorted(k for k in {*SIZES, top} if k < total or k == top)
    scores = [
        score
        for method, fits in _methods(bench, own, choices, sizes, top)
        for score in _scores(bench, own, method, fits)
    ]
    leaks = (*protocol.leaks, *protocol.head_leaks)
    details = setup.details("heads", bench.run.record, {"top": top, "draws": draws}, leaks)
    details |= {
        "top": top,
        "draws": draws,
        "sizes": sizes,
        "train_lang": "+".join(own.training.langs),
        "training": {lang: each.training.model_dump(mode="json") for lang, each in designs.items()},
        "skipped": skipped,
    }
    means = {lang: each.mean(axis=0) for lang, each in weights.items()}
    return Study(scores, details | _describe(means, facts.heads, top))


def check_top(model: Model, top: int) -> None:
    """Refuse a model that has no heads to study, or fewer than `top`."""
    build_method("probe", Context(model))
    if not 1 <= top <= (total := model.facts.layers * model.facts.heads):
        raise HarnessError(f"top must be between 1 and the model's {total} heads, not {top}.")


def _weights(bench: Bench, design: Design, view: View = PROBE_VIEW) -> Array:
    """`[split, head]`."""
    return np.array([fit.weights for fit in bench.probe(design, None, view)])


def _rankings(
    bench: Bench, weights: Array, rank: Callable[[Array], Heads] = ranking
) -> list[Heads]:
    """The ranking that each split uses. A fold's comes from its own training items alone."""
    if bench.protocol.resampled:
        return [rank(weights.sum(axis=0))] * len(weights)
    return [rank(each) for each in weights]


def _methods(
    bench: Bench, design: Design, choices: _Choices, sizes: Sequence[int], top: int
) -> Iterator[tuple[str, list[list[Fit]]]]:
    """Each method's name and its `[draw][split]` fits."""
    best_voters = _rankings(bench, _weights(bench, design, MAS_VIEW), signed_ranking)
    for_mas = choices | {"top": [best_voters], "probe": choices["top"]}
    families = ("probe", bench.probe, choices, sizes), ("mas", bench.mas, for_mas, [top])
    for family, fit, ways, counts in families:
        yield family, [fit(design)]
        for (choice, drawn), k in product(ways.items(), counts):
            fits = [fit(design, [heads[:k] for heads in rankings]) for rankings in drawn]
            yield f"{family}-{choice}{k}", fits
    for pooling, direction, penalty in product(_POOLINGS, _DIRECTIONS, get_args(Penalty)[::-1]):
        view = View(_DIRECTIONS[direction], _POOLINGS[pooling])
        yield f"probe-{pooling}-{direction}-{penalty}", [bench.probe(design, None, view, penalty)]


def _scores(bench: Bench, design: Design, method: str, fits: list[list[Fit]]) -> list[StudyScore]:
    scores = over_draws([over_resamples(bench.scores(method, design, draw)) for draw in fits])
    untrained = method == "mas" or method.startswith("mas-random")
    if untrained or "-shared" in method:
        # The shared heads were chosen with every language, so none is unseen.
        scores = [score for score in scores if score.lang != UNSEEN]
    if untrained:
        return scores
    name, items = "+".join(design.training.langs), design.training.items
    return [replace(score, train_lang=name, train_items=items) for score in scores]


def _describe(weights: dict[str, Array], per_layer: int, top: int) -> dict[str, Any]:
    """The rankings from all splits together. They are for reading: no fold is scored on them."""
    rankings = [ranking(each) for each in weights.values()]

    def named(heads: Heads) -> list[list[int]]:
        return [list(divmod(head, per_layer)) for head in heads[: max(top, SHORTLIST)].tolist()]

    depths = sorted({top, SHORTLIST if len(rankings[0]) > SHORTLIST else top})
    return {
        "rankings": dict(zip(weights, map(named, rankings), strict=True)),
        "shared": named(shared_ranking(rankings))[:top] if len(rankings) > 1 else [],
        "overlap": {str(k): overlap(rankings, k) for k in depths},
        "weights": {
            lang: each.reshape(-1, per_layer).round(4).tolist() for lang, each in weights.items()
        },
    }
