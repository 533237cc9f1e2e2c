"""A fine-tuning job: choose the items, train, and write a folder that declares them."""

import json
import logging
import sys
from collections.abc import Callable, Sequence
from dataclasses import asdict, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from harness.content.hashing import digest
from harness.content.writing import check_new_folder, move_folder, to_json, write_file
from harness.errors import HarnessError
from harness.finetuning.checkpoints import Checkpoints
from harness.finetuning.recipe import PointerRecipe, Progress, Recipe, Schedule
from harness.methods.base import Context
from harness.methods.pointer import can_point
from harness.methods.registry import build_method
from harness.models.declaration import CONFIG_KEY, Declaration, TrainingSet
from harness.models.opening import Runtime, StoredModel
from harness.models.source import CONFIG, Source
from harness.results.format import data_hash
from harness.run.folds import TooLittleTraining, TrainingPlan, plan_training
from harness.run.selection import check_lengths, languages, naming_items
from harness.run.settings import Settings
from harness.schema import Item, Task
from harness.splits import assign_folds
from harness.tasks.language_files import language_digest
from harness.tasks.registry import all_splits
from harness.tasks.twins import related_families

if TYPE_CHECKING:
    from harness.finetuning.loop import Objective

_LOG = logging.getLogger(__name__)

LOG_FILE = "finetuning.json"
# One family in this many is set aside for early stopping.
_STOPPING_SHARE = 10
# A pointer learns from tens of thousands of items, and a tenth would be a waste.
_POINTERS_STOPPING_ITEMS = 500


def finetune(
    model: str,
    task: Task,
    output: Path,
    recipe: Schedule,
    settings: Settings,
    runtime: Runtime,
    on_epoch: Callable[[Progress], None] | None = None,
) -> Progress:
    """Fine-tune on the task's training split, or else on all its folds but `recipe.fold`."""
    check_new_folder(output)
    base = _checked_base(model, recipe, runtime)
    plan, items = _chosen_items(task, recipe, settings)
    train, stopping = _set_aside(items, recipe, settings.seed)
    check_lengths(base, (), items)
    checkpoints = Checkpoints(output)
    data = data_hash(items) + (language_digest(items) or "")
    job = digest(base.identity.revision, data, asdict(recipe), settings.seed)
    progress = checkpoints.progress(job)
    # A pointer's learning rate falls to zero, so only its last epoch is finished work.
    progress.patience = recipe.patience if isinstance(recipe, Recipe) else None

    from accelerate import Accelerator, DistributedDataParallelKwargs

    from harness.finetuning.loop import Trainer
    from harness.models import loading

    accelerator = Accelerator(
        cpu=loading.resolve_device(runtime.device).type == "cpu",
        # A pointer's last layer is run only as far as its attention.
        kwargs_handlers=[DistributedDataParallelKwargs(find_unused_parameters=True)],
    )
    with loading.quietly():
        objective = _objective(base, recipe, runtime, accelerator, settings.seed)
        with naming_items(items):
            examples = objective.examples(train, True), objective.examples(stopping, False)
        trainer = Trainer(accelerator, objective, recipe, settings.seed)
        trainer.train(*examples, progress, checkpoints, on_epoch)

    if accelerator.is_main_process:
        log: dict[str, object] = {"model": base.identity.name, "revision": base.identity.revision}
        log |= asdict(recipe) | {"seed": settings.seed, "kept_epoch": progress.best_epoch}
        log["history"] = [epoch.model_dump() for epoch in progress.epochs]
        best = checkpoints.best(progress)
        config = json.loads((best / CONFIG).read_bytes())
        config[CONFIG_KEY] = _declaration(base, plan, items).model_dump()
        write_file(best / CONFIG, to_json(config, 2))
        write_file(best / LOG_FILE, to_json(log, 2))
        move_folder(best, output)
        checkpoints.remove()
    accelerator.wait_for_everyone()
    return progress


def _checked_base(model: str, recipe: Schedule, runtime: Runtime) -> StoredModel:
    base = StoredModel(Source(model, runtime.trust_remote_code), runtime)
    if not isinstance(recipe, PointerRecipe):
        Context(base).model_for("finetune", "encoder", likelihoods=True)
        if runtime.dtype not in ("auto", "float32"):
            raise HarnessError("Only a pointer can be tuned in 16 bits. Leave out --dtype.")
        return base
    build_method("probe", Context(Context(base).model_for("pointer", "encoder")))
    recipe.tuned_layers(base.facts.layers)
    if base.identity.base:
        raise HarnessError(
            f"A pointer is an adapter, and {model} is one already. Tune on its base, "
            f"{base.identity.base}, or merge it into that base first."
        )
    if runtime.dtype == "float16":
        raise HarnessError("Gradients vanish in float16. Use --dtype bfloat16 or float32.")
    return base


def _chosen_items(
    task: Task, recipe: Schedule, settings: Settings
) -> tuple[TrainingPlan, list[Item]]:
    if is_pointer := isinstance(recipe, PointerRecipe):
        settings = replace(settings, train_limit=settings.train_limit or sys.maxsize)
    plan = plan_training(task, settings, whole=not is_pointer)
    items = plan.folds[recipe.fold if len(plan.folds) > 1 else 0].train
    if barred := [item for name in recipe.hold_out for item in all_splits(name)]:
        related = related_families(plan.source, barred)
        items, count = [item for item in items if item.family not in related], len(items)
        _LOG.warning("Left out %d training items for --hold-out.", count - len(items))
    return plan, [item for item in items if not is_pointer or can_point(item.problem)]


def _set_aside(items: Sequence[Item], recipe: Schedule, seed: int) -> tuple[list[Item], list[Item]]:
    """The items to train on, and whole families to stop on."""
    parts = _STOPPING_SHARE
    if isinstance(recipe, PointerRecipe):
        parts = max(parts, len(items) // _POINTERS_STOPPING_ITEMS)
    part_of = assign_folds(items, seed + 1, parts)
    if len(part_of) < _STOPPING_SHARE:
        raise TooLittleTraining(
            f"Too little is left to fine-tune on: it takes {_STOPPING_SHARE} twin groups with "
            f"answers, and there are {len(part_of)}. Use a larger task or more --train-lang."
        )
    train = [item for item in items if part_of[item.family]]
    return train, [item for item in items if not part_of[item.family]]


def _objective(
    base: StoredModel, recipe: Schedule, runtime: Runtime, accelerator: Any, seed: int
) -> "Objective[Any]":
    if isinstance(recipe, Recipe):
        from harness.finetuning.margin import MarginObjective

        return MarginObjective(base, recipe, alone=accelerator.num_processes == 1)

    from harness.finetuning.pointing import PointerObjective, fastest_dtype

    assert isinstance(recipe, PointerRecipe)
    dtype = fastest_dtype(accelerator.device) if runtime.dtype == "auto" else runtime.dtype
    return PointerObjective(base, recipe, dtype, seed, runtime.progress)


def _declaration(base: StoredModel, plan: TrainingPlan, items: Sequence[Item]) -> Declaration:
    earlier = base.identity.training or Declaration(sets=(), fingerprints=())
    own = TrainingSet(task=plan.description.task, langs=languages(items), items=len(items))
    seen = plan.fingerprints(items).union(earlier.fingerprints)
    return Declaration(sets=(*earlier.sets, own), fingerprints=tuple(sorted(seen)))
