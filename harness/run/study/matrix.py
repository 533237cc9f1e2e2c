"""The transfer study: every training language against every test language."""

from dataclasses import replace

from pydantic import JsonValue

from harness.errors import HarnessError
from harness.results.format import RunRecord, Training
from harness.run.evaluation import Evaluation
from harness.run.selection import languages
from harness.run.study.bench import Bench
from harness.run.study.findings import Study, StudyScore, over_resamples
from harness.run.study.groundwork import Setup, TrainingSets, plan_each
from harness.run.study.protocols import Strict
from harness.scoring import ALL

_Trained = dict[str, tuple[Training, list[StudyScore]]]


def transfer_study(setup: Setup, method: str) -> Study:
    protocol = setup.protocol
    sets = training_sets(setup.asked_langs() or setup.studied_langs())
    run = _as_eval if isinstance(protocol, Strict) else _as_paper
    record, trained, skipped = run(setup, sets, method)

    scores = []
    for name in sets:
        if name in skipped:
            langs = (*languages(protocol.scored), ALL)
            scores += [StudyScore(method, lang, n=0, train_lang=name) for lang in langs]
        else:
            training, own = trained[name]
            scores += [replace(s, train_lang=name, train_items=training.items) for s in own]
    options: dict[str, JsonValue] = {"method": method, "variants": protocol.settings.variants}
    details = setup.details("transfer", record, options, protocol.leaks)
    how = {name: training.model_dump(mode="json") for name, (training, _) in trained.items()}
    return Study(scores, details | {"method": method, "training": how, "skipped": skipped})


def training_sets(langs: tuple[str, ...]) -> TrainingSets:
    """Each language, all together, and all but each. Sets that would repeat are left out."""
    sets: TrainingSets = {lang: (lang,) for lang in langs}
    if len(langs) > 1:
        sets[ALL] = langs
    if len(langs) > 2:
        sets |= {f"{ALL}-but-{out}": tuple(lang for lang in langs if lang != out) for out in langs}
    return sets


def _as_eval(
    setup: Setup, sets: TrainingSets, method: str
) -> tuple[RunRecord, _Trained, dict[str, str]]:
    """Each row is an ordinary evaluation. They share the model's one pass."""

    def plan(langs: tuple[str, ...]) -> Evaluation:
        settings = replace(setup.protocol.settings, train_lang=langs)
        evaluation = Evaluation(setup.model, setup.protocol.task, [method], settings, setup.runtime)
        if not evaluation.methods[method].needs_training:
            raise HarnessError(
                f"{method} is not trained, so it has nothing to transfer. Score it with harness "
                "eval, or use a trained method such as probe or probe-top5."
            )
        return evaluation

    evaluations, skipped = plan_each(sets, plan)
    trained = {}
    for name, evaluation in evaluations.items():
        result = evaluation.run()
        trained[name] = (
            evaluation.training.description,
            [StudyScore(**vars(s)) for s in result.scores],
        )
    return result.run.record, trained, skipped


def _as_paper(
    setup: Setup, sets: TrainingSets, method: str
) -> tuple[RunRecord, _Trained, dict[str, str]]:
    if method != "probe" or setup.protocol.settings.variants:
        raise HarnessError(
            "--protocol paper is the authors' probe on the items as written. Leave out --method "
            "and --variants, or use --protocol strict."
        )
    designs, skipped = plan_each(sets, setup.protocol.design)
    bench = Bench(setup.model, setup.protocol, designs.values(), setup.runtime)
    trained = {
        name: (design.training, over_resamples(bench.scores(method, design, bench.probe(design))))
        for name, design in designs.items()
    }
    return bench.run.record, trained, skipped
