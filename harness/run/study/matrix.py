"""The transfer study: every training language against every test language."""

from dataclasses import replace

from harness.errors import HarnessError
from harness.run.study.findings import Study, StudyScore, over_resamples
from harness.run.study.head_sweep import HeadSweep
from harness.run.study.setup import Setup
from harness.scoring import ALL

AS_TUNED = "none"
"""The row of a pointer whose readout is not adjusted in any of the task's languages."""


def transfer_study(setup: Setup, method: str) -> Study:
    if setup.protocol == "paper" and (method != "probe" or setup.settings.variants):
        raise HarnessError(
            "--protocol paper is the authors' probe on the items as written. Leave out --method "
            "and --variants, or use --protocol strict."
        )
    sets = _training_sets(setup.asked_langs() or setup.studied_langs())
    if method == "pointer" and not setup.settings.asks_to_train:
        sets = {AS_TUNED: (), **sets}
    each, skipped = setup.evaluations(method, sets)
    if not all(e.methods[method].needs_training for name, e in each.items() if name != AS_TUNED):
        raise HarnessError(
            f"{method} is not trained, so it has nothing to transfer. Score it with harness "
            "eval, or use a trained method such as probe or probe-top5."
        )
    results = {}
    if setup.protocol == "paper":
        sweep = HeadSweep(setup.model, list(each.values()))
        repeats = {n: sweep.scores(method, e.plan, sweep.probe(e.plan)) for n, e in each.items()}
    else:
        results = {name: evaluation.run() for name, evaluation in each.items()}
        repeats = {name: [result.scores] for name, result in results.items()}

    scores = []
    for name in sets:
        if name in skipped:
            scores += [StudyScore(method, lang, 0, train_lang=name) for lang in (*setup.langs, ALL)]
        else:
            items = 0 if name == AS_TUNED else each[name].plan.description.items
            own = over_resamples(repeats[name])
            scores += [replace(score, train_lang=name, train_items=items) for score in own]
    details = setup.details("transfer", each, {"method": method}) | {"skipped": skipped}
    return Study(scores, details, results)


def _training_sets(langs: tuple[str, ...]) -> dict[str, tuple[str, ...]]:
    """Each language, all together, and all but each. Sets that would repeat are left out."""
    sets: dict[str, tuple[str, ...]] = {lang: (lang,) for lang in langs}
    if len(langs) > 1:
        sets[ALL] = langs
    if len(langs) > 2:
        sets |= {f"{ALL}-but-{out}": tuple(lang for lang in langs if lang != out) for out in langs}
    return sets
