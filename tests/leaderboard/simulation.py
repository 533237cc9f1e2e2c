"""Made-up predictions on real tasks, for tests and benchmarks."""

import random
from dataclasses import asdict

from harness.results.format import Row, data_hash, variants_hash
from harness.results.store import save_run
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


def store(run, folder, packed=False):
    save_run(run, folder, [asdict(score) for score in score_run(run)], packed=packed)
    return folder
