"""`harness show`."""

from collections.abc import Iterable
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from harness.cli import options
from harness.cli.console import err, out, print_json
from harness.cli.resolve import print_answer
from harness.errors import HarnessError
from harness.schema import Task

if TYPE_CHECKING:
    from harness.results.format import Row
    from harness.run.inspection import Answer


@options.takes(*options.SOLVER)
def show(
    run: Annotated[Path, Argument(help="A run or a sweep that `harness eval` stored.")],
    errors: Annotated[bool, Option("--errors", help="List the items that were missed.")] = False,
    lang: Annotated[str | None, Option(help="With --errors: only these languages.")] = None,
    tag: Annotated[
        str | None, Option(help="With --errors: only items with all these tags.")
    ] = None,
    item: Annotated[str | None, Option(help="One item by id, with its twin's result.")] = None,
    method: Annotated[str | None, Option(help="Only these methods.")] = None,
    by_tag: options.ByTag = False,
    task: Annotated[str | None, Option(help="Where the run's data is now, if it moved.")] = None,
    language_file: Annotated[
        list[str] | None, Option(help="Where its language file is now, if it moved.")
    ] = None,
    facts: options.Facts = False,
    json: options.Json = False,
    **solver: Any,
) -> None:
    """Show a stored run again: its table, its errors or one item."""
    from dataclasses import asdict

    from harness.cli.overview import print_results
    from harness.methods.base import Context
    from harness.run import inspection
    from harness.run.result import load_results
    from harness.run.selection import EarlierVersion, task_of
    from harness.run.settings import names

    results, methods = load_results(run), names(method)
    having = (result for result in results if set(methods) & set(result.run.record.system.methods))
    results = [
        result.only(
            [m for m in methods if len(results) == 1 or m in result.run.record.system.methods]
        )
        for result in having
    ] or [result.only(methods) for result in results]
    if (lang or tag) and (item or not errors):
        raise HarnessError("--lang and --tag narrow a list of errors. Add --errors.")
    if item is None and not errors:
        print_results(results, by_tag, json, detail=True)
        return
    if len(results) > 1:
        raise HarnessError(f"{run} holds {len(results)} runs. Name the folder of one of them.")
    stored = results[0].run
    if item is None:
        rows = inspection.missed_rows(stored, names(lang), names(tag))
    else:
        rows = inspection.item_rows(stored, item)
    if json:
        replies = {key: {"reply": reply._asdict()} for key, reply in stored.replies.items()}
        print_json({"predictions": [asdict(row) | replies.get(row.key, {}) for row in rows]})
        return
    try:
        source = task_of(stored, task, language_file)
    except EarlierVersion as error:
        err.print(f"{error} They are left out.")
        source = None
    if item is None:
        _print_errors(rows, source)
    else:
        context = Context(parser=solver["parser"], domains=names(solver["kb"]))
        _print_item(item, inspection.inspect_item(stored, source, item, context, facts))


def _print_errors(rows: "list[Row]", task: Task | None) -> None:
    problems = {item.id: item.problem for item in task.items} if task else {}
    missed_by: dict[str, list[Row]] = {}
    for row in rows:
        missed_by.setdefault(row.item, []).append(row)
    for name, missed in missed_by.items():
        problem, answer = problems.get(name), missed[0].answer or 1
        methods = (row.method + ("" if row.choice else f" ({row.reason})") for row in missed)
        out.print(f"{name}  {problem.marked_text if problem else ''}", soft_wrap=True)
        right = problem.candidates[answer - 1].text if problem else f"option {answer}"
        out.print(f"    answer: {right}; missed by {', '.join(methods)}", style="dim")
    out.print(f"{len(missed_by):,} items missed. See one with --item ID.")


def _print_item(wanted: str, answers: "Iterable[Answer]") -> None:
    for (name, variant), own in groupby(answers, lambda each: (each.row.item, each.row.variant)):
        first, *rest = own
        sentence = first.problem.marked_text if first.problem else "(its text cannot be made again)"
        out.print(
            f"\n{name}, {variant if name == wanted else 'its twin'}: {sentence}", soft_wrap=True
        )
        for answer in (first, *rest):
            print_answer(answer)
