"""A fine-tuning job: choose the items, train, and write a folder that declares them."""

import json
import shutil
from collections.abc import Callable, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

from harness.content.hashing import digest
from harness.content.writing import check_new_folder, new_folder, to_json
from harness.finetuning.checkpoints import Checkpoints
from harness.finetuning.recipe import Progress, Recipe
from harness.methods.base import Context
from harness.methods.likelihood import CandidateLikelihood
from harness.models.declaration import CONFIG_KEY, Declaration, TrainingSet
from harness.models.opening import Runtime, open_model
from harness.models.queries import made_from
from harness.models.source import Source
from harness.results.format import data_hash
from harness.run.folds import TooLittleTraining, plan_training
from harness.run.selection import languages, naming_items
from harness.run.settings import Settings
from harness.schema import Item, Task
from harness.splits import assign_folds
from harness.tasks.language_files import language_digest

LOG_FILE = "finetuning.json"
# One family in this many is set aside for early stopping.
_STOPPING_SHARE = 10


def finetune(
    model: str,
    task: Task,
    output: Path,
    recipe: Recipe,
    settings: Settings,
    runtime: Runtime,
    on_epoch: Callable[[Progress], None] | None = None,
) -> Progress:
    """Fine-tune on the task's training split, or else on all its folds but `recipe.fold`."""
    check_new_folder(output)
    base = Context(open_model(model, runtime)).model_for("finetune", "encoder", likelihoods=True)
    plan = plan_training(task, settings, whole=True)
    items = plan.folds[recipe.fold if len(plan.folds) > 1 else 0].train
    train, stopping = _set_aside(items, settings.seed)
    checkpoints = Checkpoints(output)
    data = data_hash(items) + (language_digest(items) or "")
    job = digest(base.identity.revision, data, asdict(recipe), settings.seed)
    progress = checkpoints.progress(job)

    from accelerate import Accelerator

    from harness.finetuning.loop import Trainer
    from harness.models import loading
    from harness.models.tokenising import Tokeniser, check_ids

    source = Source(model, runtime.trust_remote_code)
    tokenizer, scorer = loading.load_tokenizer(source), CandidateLikelihood(base)
    tokeniser = Tokeniser(tokenizer, base.facts.max_tokens)

    def encode(chosen: Sequence[Item]) -> list[Any]:
        sides = [
            (i.problem, side) for i in chosen for side in ((0, 1) if i.answer == 1 else (1, 0))
        ]
        queries = [scorer.option(*side).query for side in sides]
        with naming_items(chosen), made_from((q.text for q in queries), (p for p, _ in sides)):
            plans = tokeniser.scores(queries)
        reads = [plan.reads[0] for plan in plans]
        return list(zip(reads[::2], reads[1::2], strict=True))

    examples, held_out = encode(train), encode(stopping)
    accelerator = Accelerator(cpu=loading.resolve_device(runtime.device).type == "cpu")
    with loading.quietly():
        module, _ = loading.load_module(source, "encoder", "float32", "cpu", merged=True)
        check_ids((read for pair in examples + held_out for read in pair), tokenizer, module)
        trainer = Trainer(accelerator, module, recipe, settings.seed)
        trainer.train(examples, held_out, progress, checkpoints, on_epoch)

    if accelerator.is_main_process:
        earlier = base.identity.training or Declaration(sets=(), fingerprints=())
        own = TrainingSet(task=plan.description.task, langs=languages(items), items=len(items))
        seen = plan.fingerprints(items).union(earlier.fingerprints)
        declaration = Declaration(sets=(*earlier.sets, own), fingerprints=tuple(sorted(seen)))
        log: dict[str, object] = {"model": base.identity.name, "revision": base.identity.revision}
        log |= asdict(recipe) | {"seed": settings.seed, "kept_epoch": progress.best_epoch}
        history = [epoch.model_dump() for epoch in progress.epochs]
        with new_folder(output) as folder:
            shutil.copytree(checkpoints.best(progress), folder, dirs_exist_ok=True)
            tokenizer.save_pretrained(folder)
            config = json.loads((folder / "config.json").read_bytes())
            config[CONFIG_KEY] = declaration.model_dump()
            (folder / "config.json").write_text(to_json(config, 2), "utf-8")
            (folder / LOG_FILE).write_text(to_json(log | {"history": history}, 2), "utf-8")
        checkpoints.remove()
    accelerator.wait_for_everyone()
    return progress


def _set_aside(items: Sequence[Item], seed: int) -> tuple[list[Item], list[Item]]:
    """The items to train on, and whole families to stop on."""
    part_of = assign_folds(items, seed + 1, _STOPPING_SHARE)
    if len(part_of) < _STOPPING_SHARE:
        raise TooLittleTraining(
            f"Too little is left to fine-tune on: it takes {_STOPPING_SHARE} twin groups with "
            f"answers, and there are {len(part_of)}. Use a larger task or more --train-lang."
        )
    train = [item for item in items if part_of[item.family]]
    return train, [item for item in items if not part_of[item.family]]
