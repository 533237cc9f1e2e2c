"""Made-up predictions on real tasks, for tests and benchmarks."""

import random
from dataclasses import asdict, replace

from harness.results.format import MethodRecord, Row, Training, data_hash, variants_hash
from harness.results.store import save_run
from harness.schema import ORIGINAL, OTHER_ORDER
from harness.scoring import score_run
from harness.variants import make_variants
from tests.results.synthetic import make_run


class Simulator:
    def __init__(self, task, seed=0, variants=True):
        self.benchmark = {
            "task": task.name,
            "version": task.version,
            "split": task.split,
            "data": data_hash(task.items),
            "seed": seed,
        }
        self.items = [
            version
            for item in task.items
            for version in (item, *(make_variants(item, seed).items if variants else ()))
        ]
        self.benchmark["variants"] = variants_hash(self.items) if variants else None

    def rows(self, skills, seed=0):
        """Each method is right with the chance in `skills`, and mostly alike on variants."""
        chance = random.Random(seed).random
        luck = {}
        for item in self.items:
            ids = (item.id, item.variant, item.problem.lang, item.group, item.family)
            known = (item.answer, None, item.paired, item.problem.first_mentioned)
            for method, skill in skills.items():
                draw = luck.setdefault((item.id, method), chance()) if chance() < 0.8 else chance()
                yield Row(
                    *ids, method, method, item.answer if draw < skill else 3 - item.answer, *known
                )

    def run(self, model, skills, methods=None, seed=0, edit=list, **benchmark):
        rows = edit(list(self.rows(skills, seed)))
        return make_run(rows, methods, model, **self.benchmark | benchmark)


def in_both_orders(rows):
    """As a method that lists the options answers. One item in four changes with their order."""
    for number, row in enumerate(rows):
        yield replace(row, option_a=1)
        if row.variant == ORIGINAL:
            choice = row.choice if number % 4 else 3 - row.choice
            yield replace(row, variant=OTHER_ORDER, option_a=2, choice=choice)


def with_provenance(run, **changes):
    provenance = run.record.provenance.model_copy(update=changes)
    return replace(run, record=run.record.model_copy(update={"provenance": provenance}))


def trained_on(task, *langs, **fields):
    training = Training(task=task, langs=langs, items=80, protocol="5 folds by family")
    return MethodRecord(track="trained", training=(training,), **fields)


def store(run, folder, packed=False):
    save_run(run, folder, [asdict(score) for score in score_run(run)], packed=packed)
    return folder
