"""Which items of a task are scored, and in which versions."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from harness.content.hashing import digest
from harness.errors import HarnessError, unknown
from harness.frozen import in_bulk
from harness.models.model import Model
from harness.models.queries import UnusableText, made_from
from harness.results.format import (
    Benchmark,
    Run,
    controls_hash,
    in_run,
    items_as_scored,
    variants_hash,
)
from harness.run.settings import Names, Settings, names
from harness.schema import (
    BLANK,
    CONTROLS,
    ORIGINAL,
    OTHER_ORDER,
    Item,
    Problem,
    Task,
    language_code,
)
from harness.splits import limit_items
from harness.tasks import load_task, parse_columns
from harness.tasks.language_files import check_used, language_digest, read_language_files, task_with
from harness.tasks.registry import is_registered_source
from harness.variants import control_variants, fill, make_variants


class EarlierVersion(HarnessError):
    """A run scored a version of a registered task that this release no longer has."""


def open_task(task: str | Path | Task, settings: Settings) -> Task:
    files = read_language_files(settings.language_file)
    if not isinstance(task, Task):
        # Registered tasks have no columns to map, and may share a command with a file that has.
        columns = None if is_registered_source(str(task)) else parse_columns(settings.columns)
        task = replace(load_task(str(task), settings.split, columns), source=str(task))
    if not settings.train_task:
        check_used(files, languages(task.items))
    return task_with(task, files)


def languages(items: Iterable[Item]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(item.problem.lang for item in items))


def in_languages(items: Sequence[Item], langs: Iterable[str], owner: str) -> list[Item]:
    """The items in `langs`, or all for none or `all`. A language that `owner` lacks is refused."""
    wanted, present = {language_code(lang) for lang in langs}, languages(items)
    if wanted == {"all"}:
        return list(items)
    if absent := wanted - set(present):
        raise unknown(f"language for {owner}:", min(absent), present)
    return [item for item in items if not wanted or item.problem.lang in wanted]


def scored_items(task: Task, langs: Iterable[str], limit: int | None) -> list[Item]:
    items = in_languages(task.items, langs, task.name)
    return items if limit is None else limit_items(items, limit)


@in_bulk()
def with_versions(
    items: Iterable[Item], seed: int, variants: bool, controls: bool
) -> tuple[list[Item], dict[str, int]]:
    """Each item followed by its variants, and how many items got none for each reason."""
    versions: list[Item] = []
    reasons: Counter[str] = Counter()
    for item in items:
        versions.append(item)
        if variants:
            made, reason = make_variants(item, seed)
            versions += made
            if reason and not made:
                reasons[reason] += 1
        if controls:
            versions += control_variants(item)
    return versions, dict(reasons.most_common())


def with_other_order(versions: Iterable[Item]) -> Iterator[Item]:
    """The versions, with each item as written followed by itself in the other order."""
    for item in versions:
        yield item
        if item.variant == ORIGINAL:
            yield replace(
                item, problem=replace(item.problem, other_order=True), variant=OTHER_ORDER
            )


def task_of(run: Run, source: str | Path | Task | None = None, language_file: Names = ()) -> Task:
    """The task that a stored run scored, refused if its data or language file has changed since."""
    benchmark, origin = run.record.benchmark, run.record.provenance
    source = source or origin.task_source or benchmark.task
    settings = replace(Settings.among(origin.options), split=benchmark.split)
    task = open_task(source, replace(settings, language_file=()))
    if language_digest(in_run(task.items, benchmark)) != benchmark.language:
        task = _with_runs_files(task, benchmark, names(language_file) or settings.language_file)
    if (items := items_as_scored(task.items, benchmark, run.rows)) is None:
        if task.version != benchmark.version and task.source and is_registered_source(task.source):
            raise EarlierVersion(
                f"The run scored version {benchmark.version} of {task.name}, and this release has "
                f"the sentences of version {task.version}."
            )
        raise HarnessError(
            f"{task.source or task.name} no longer holds the data that this run scored (version "
            f"{benchmark.version}). Name that data with --task."
        )
    return replace(task, items=tuple(items))


def _with_runs_files(task: Task, benchmark: Benchmark, paths: Sequence[str]) -> Task:
    remedy = "Name the run's language file with --language-file."
    try:
        task = task_with(task, read_language_files(paths))
    except HarnessError as error:
        raise HarnessError(f"{error} {remedy}") from error
    if language_digest(in_run(task.items, benchmark)) == benchmark.language:
        return task
    if benchmark.language is None:
        raise HarnessError(f"{task.name} has a language file that this run lacked. Move it away.")
    raise HarnessError(f"The language file is not the one that this run used. {remedy}")


def versions_of(run: Run, task: Task) -> list[Item]:
    """A stored run's items, and those of their versions that today's rules make just the same."""
    benchmark = run.record.benchmark
    scored = scored_items(task, benchmark.langs or (), benchmark.limit)
    made, _ = with_versions(
        scored, benchmark.seed, bool(benchmark.variants), bool(benchmark.controls)
    )
    same_variants, same_controls = (
        variants_hash(made) == benchmark.variants,
        controls_hash(made) == benchmark.controls,
    )
    return [
        item
        for item in made
        if item.variant == ORIGINAL
        or (same_controls if item.variant in CONTROLS else same_variants)
    ]


def fills_hash(items: Iterable[Item]) -> str:
    """A digest of what the rules of grammar make of the slots. A `_` needs no rules."""
    marked = (item.problem for item in items if item.problem.pronoun != BLANK)
    return digest([fill(problem, index) for problem in marked for index in (0, 1)], length=12)


def check_lengths(model: Model, scored: Sequence[Item], training: Sequence[Item]) -> None:
    """Refuse by id an item that is too long for the model, with any candidate in its slot."""
    for items, noun in ((scored, "Item"), (training, "Training item")):
        texts = [_longest_form(item.problem) for item in items]
        with naming_items(items, noun), made_from(texts, (item.problem for item in items)):
            model.check_lengths(texts)


@contextmanager
def naming_items(items: Sequence[Item], noun: str = "Item") -> Iterator[None]:
    """Turns a model's complaint about a text into one about the item behind it."""
    try:
        yield
    except UnusableText as error:
        culprit = next((item for item in items if item.problem == error.problem), None)
        raise HarnessError(f"{noun} {culprit.id} {error.cause}") if culprit else error from None


def _longest_form(problem: Problem) -> str:
    longest = max(problem.pronoun, *(candidate.text for candidate in problem.candidates), key=len)
    return problem.text[: problem.slot.start] + longest + problem.text[problem.slot.end :]
