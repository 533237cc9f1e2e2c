"""Made-up runs for tests and benchmarks."""

import random

from harness.results.format import (
    Benchmark,
    MethodRecord,
    Provenance,
    Row,
    Run,
    RunRecord,
    System,
    Training,
)
from harness.schema import ORIGINAL, RENAMES, SWITCH

ZERO_SHOT = MethodRecord(track="zero-shot")


def trained(*langs, **fields):
    training = Training(task="toy", langs=langs, items=80, protocol="5 folds by family")
    return MethodRecord(track="trained", training=(training,), **fields)


def row(item, right=True, **fields):
    """A row that is right, wrong or, for None, an abstention."""
    method = fields.get("method", "m")
    defaults = {"variant": ORIGINAL, "lang": "en", "group": item, "family": item, "answer": 1}
    defaults |= {"method": method, "by": method, "scores": None}
    return Row(item=item, choice={True: 1, False: 2, None: None}[right], **defaults | fields)


def make_run(rows, methods=None, model="toy-model", **benchmark):
    rows = tuple(rows)
    defaults = {"task": "toy", "version": "1", "split": "test", "data": "0123456789abcdef"}
    record = RunRecord(
        benchmark=Benchmark(**defaults | {"variants": "1", "seed": 0} | benchmark),
        system=System(
            model=model,
            revision=model and "f" * 40,
            dtype=model and "float32",
            methods=methods or dict.fromkeys((row.method for row in rows), ZERO_SHOT),
        ),
        provenance=Provenance(
            created="2027-01-01T00:00:00+00:00",
            command=f"harness eval --model {model} --task toy",
            device="cpu",
            seconds=1.5,
            versions={"wino-harness": "0.1.0"},
            platform="Linux",
        ),
    )
    return Run(record, rows)


def simulated_rows(skills, pairs=None, seed=0, varied_every=2):
    """Twins and translations, answered by methods that are right with the chance in `skills`."""
    chance = random.Random(seed).random
    for lang, count in (pairs or {"en": 40, "fr": 20}).items():
        for number in range(2 * count):
            pair, answer = number // 2, number % 2 + 1
            variants = (SWITCH, *RENAMES) if pair % varied_every == 0 else ()
            for variant in (ORIGINAL, *variants):
                for method, skill in skills.items():
                    choice = answer if chance() < skill else 3 - answer
                    ids = (f"{lang}-{number}", variant, lang, f"{lang}-p{pair}", f"f{pair}")
                    scores = (chance(), chance())
                    yield Row(*ids, method, method, choice, answer, scores, paired=True, first=1)
