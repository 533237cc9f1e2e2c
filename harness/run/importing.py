"""Makes a run of another program's answers."""

from collections import defaultdict
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from time import perf_counter
from typing import Any

from harness.content.hashing import digest
from harness.content.writing import check_new_folder
from harness.errors import HarnessError
from harness.models.opening import Runtime
from harness.normalising import letters
from harness.results.format import Benchmark, MethodRecord, Run, RunRecord, System, data_hash
from harness.run.evaluation import row_for
from harness.run.provenance import provenance
from harness.run.result import Result
from harness.run.selection import in_languages, languages, open_task
from harness.run.settings import Names, Settings
from harness.schema import BLANK, Item, Prediction, Problem, Task
from harness.tasks import problem_from_text
from harness.tasks.answers import LM_EVAL, GivenAnswer, read_answers
from harness.tasks.language_files import language_digest
from harness.tasks.records import chosen_option
from harness.tasks.twins import referent

NO_ANSWER = "no answer in the file"


def import_run(
    file: str | Path,
    task: str | Path | Task,
    name: str,
    *,
    split: str | None = None,
    columns: Mapping[str, str] | str | None = None,
    lang: Names = (),
    language_file: Names = (),
    metadata: Mapping[str, Any] | None = None,
    output: str | Path | None = None,
) -> Result:
    """A run of the answers in `file`, as `harness import` makes it. Only `output` stores it."""
    settings, started = Settings.among(locals()), perf_counter()
    if output is not None:
        check_new_folder(Path(output))
    kind, answers = read_answers(Path(file))
    opened = open_task(task, settings)
    found = _predictions(answers, in_languages(opened.items, settings.lang, opened.name), opened)
    items = [item for item in opened.items if item.id in found]
    langs, method = languages(items), LM_EVAL if kind == LM_EVAL else "imported"
    is_whole = len(items) == len(in_languages(opened.items, langs, opened.name))
    options = {"task": opened.source or opened.name} | settings.changed
    record = RunRecord(
        name=name,
        metadata=dict(settings.metadata),
        benchmark=Benchmark(
            task=opened.name,
            version=opened.version,
            split=opened.split,
            data=data_hash(opened.items),
            variants=None,
            seed=0,
            langs=None if set(langs) == set(languages(opened.items)) else tuple(sorted(langs)),
            subset=None if is_whole else f"{len(items)}-{digest(sorted(found), length=8)}",
            language=language_digest(items),
        ),
        system=System(
            model=name,
            revision=f"imported-{digest([found[item.id].choice for item in items])}",
            dtype=None,
            methods={method: MethodRecord(track="imported")},
        ),
        provenance=provenance(("import", str(file)), None, Runtime(), options, started),
    )
    rows = tuple(row_for(item, method, found[item.id], seen=False) for item in items)
    result = Result(Run(record, rows), opened)
    if output is not None:
        result.save(output)
    return result


def _predictions(
    answers: Sequence[GivenAnswer], items: Sequence[Item], task: Task
) -> dict[str, Prediction]:
    """By item id. Where a task repeats a sentence, its answers go to the copies in turn."""
    by_id = {item.id: item for item in items}
    by_text: dict[Hashable, list[Item]] = defaultdict(list)
    for item in items:
        by_text[_wording(item.problem)].append(item)
    found: dict[str, Prediction] = {}
    for answer in answers:
        try:
            matches = [by_id[answer.id]] if answer.id in by_id else []
            if answer.sentence:
                asked = problem_from_text(answer.sentence, *answer.options, items[0].problem.lang)
                same = by_text.get(_wording(asked), [])
                if answer.id:
                    matches = [item for item in matches if item in same]
                else:
                    matches = _closest(asked, same)
            if not matches:
                named = f"the id {answer.id!r}" if answer.id else "this sentence and these options"
                named += " and this sentence" * bool(answer.id and answer.sentence)
                raise HarnessError(f"No item of {task.name} has {named}. Check --task and --split.")
            if not (open_items := [each for each in matches if each.id not in found]):
                raise HarnessError(f"Item {matches[0].id} is answered twice. Keep one answer.")
            found[open_items[0].id] = _prediction(answer, open_items[0].problem)
        except HarnessError as error:
            raise HarnessError(f"{answer.place}: {error}") from error
    if not any(prediction.choice for prediction in found.values()):
        raise HarnessError("The file makes no choice. Write 1 or 2, A or B, or an option's text.")
    return found


def _wording(problem: Problem) -> Hashable:
    """All but the pronoun, for which a file may have a blank."""
    around = problem.text[: problem.slot.start], problem.text[problem.slot.end :]
    options = frozenset(letters(option.text) for option in problem.candidates)
    return tuple(map(letters, around)), options


def _closest(asked: Problem, alike: Sequence[Item]) -> list[Item]:
    """Of the items with this wording, those that are meant. They must be copies of one item."""
    pronouns = {letters(asked.pronoun), ""}
    fitting = [i for i in alike if asked.pronoun == BLANK or letters(i.problem.pronoun) in pronouns]
    closest = [item for item in fitting if item.problem.text == asked.text] or fitting
    if len({(letters(item.problem.pronoun), referent(item)) for item in closest}) > 1:
        ids = " and ".join(item.id for item in closest[:2])
        raise HarnessError(f"The sentence fits the different items {ids}. Add an id column.")
    return closest


def _prediction(answer: GivenAnswer, problem: Problem) -> Prediction:
    """The file's numbers go by its own order of the options, where it lists them."""
    own, given = [letters(o.text) for o in problem.candidates], list(map(letters, answer.options))
    if any(given) and sorted(given) != sorted(own):
        one, two = (option.text for option in problem.candidates)
        raise HarnessError(
            f"The item's options are {one!r} and {two!r}. Write them so, or not at all."
        )
    is_reversed = any(given) and given != own
    if answer.scores:
        return Prediction.from_scores(*(answer.scores[::-1] if is_reversed else answer.scores))
    listed = replace(problem, candidates=problem.candidates[::-1]) if is_reversed else problem
    try:
        choice = chosen_option(answer.choice, listed)
    except HarnessError as error:
        raise HarnessError(
            f"The choice {answer.choice[:60]!r} does not name one option. Write 1 or 2, A or B, "
            "an option's text, or nothing to abstain."
        ) from error
    if choice is None:
        return Prediction(None, reason=NO_ANSWER)
    return Prediction(1 if (choice == 1) != is_reversed else 2)
