"""Hong and Bennett's two experiments, for this system, beside their published figures."""

import tomllib
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

from harness.content.paths import bundled
from harness.finetuning.job import finetune
from harness.finetuning.recipe import Progress, Recipe
from harness.models.opening import Runtime, open_model
from harness.results.format import Row
from harness.run.evaluation import Evaluation
from harness.run.result import Result
from harness.run.settings import Settings
from harness.schema import ORIGINAL
from harness.scoring import Score, score_rows
from harness.tasks import load_task

EXPERIMENTS = ("ex1", "ex2")
_TWIN_IN_POOL = "twin-in-pool"
# In the order of the paper's tables, and of `leaderboard/published.toml`.
_SYSTEMS = ("language model", "fine-tuned", "solver", "ensemble")


class Line(NamedTuple):
    system: str
    score: Score
    twin_in_pool: Score | None
    """On the test sentences whose twin was open to the writing of the rules."""
    published_right: int
    published_robust: int


@dataclass(frozen=True)
class Experiment:
    split: str
    source: str
    lines: list[Line]
    results: dict[str, Result]


def run_experiments(
    model: str,
    settings: Settings,
    runtime: Runtime,
    recipe: Recipe | None,
    workspace: Path,
    on_epoch: Callable[[Progress], None] | None = None,
) -> Iterator[Experiment]:
    """With no `recipe`, the fine-tuned row is left out. Its models are written to `workspace`."""
    published = tomllib.loads(bundled("leaderboard", "published.toml").read_text("utf-8"))
    base = open_model(model, runtime)
    for split in EXPERIMENTS:
        task, own = load_task("thanking", split), replace(settings, split=split)
        results = {split: Evaluation(base, task, ["mlm", "kb", "kb+mlm"], own, runtime).run()}
        tuned: Sequence[Row] = ()
        if recipe is not None:
            folder = workspace / f"{split}-model"
            finetune(model, task, folder, recipe, own, runtime, on_epoch)
            result = Evaluation(open_model(folder, runtime), task, ["mlm"], own, runtime).run()
            results[f"{split}-fine-tuned"] = result
            tuned = result.run.rows

        rows = results[split].run.rows
        mlm, solver, ensemble = (
            [r for r in rows if r.method == m] for m in ("mlm", "kb", "kb+mlm")
        )
        paper = published["thanking"][split]
        lines = [
            Line(name, score_rows(ours, name), _in_pool(ours), theirs["right"], theirs["robust"])
            for name, ours, theirs in zip(
                _SYSTEMS, (mlm, tuned, solver, ensemble), paper["rows"], strict=True
            )
            if ours
        ]
        yield Experiment(split, paper["source"], lines, results)


def _in_pool(rows: Sequence[Row]) -> Score | None:
    items = {row.item for row in rows if row.variant == ORIGINAL and _TWIN_IN_POOL in row.tags}
    return score_rows([row for row in rows if row.item in items]) if items else None
