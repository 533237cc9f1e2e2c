"""`harness show`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from harness.cli import options
from harness.cli.console import out, print_json
from harness.cli.resolve import print_answer
from harness.errors import HarnessError, unknown
from harness.schema import ORIGINAL, Task

if TYPE_CHECKING:
    from harness.methods.base import Context
    from harness.results.format import Row, RunRecord


@options.takes(*options.SOLVER)
def show(
    run: Annotated[Path, Argument(help="A folder that `harness eval` wrote.")],
    errors: Annotated[bool, Option("--errors", help="List the items that were missed.")] = False,
    item: Annotated[str | None, Option(help="One item by id, with its twin's result.")] = None,
    method: Annotated[str | None, Option(help="Only these methods.")] = None,
    by_tag: options.ByTag = False,
    task: Annotated[str | None, Option(help="Where the run's data is now, if it moved.")] = None,
    facts: options.Facts = False,
    json: options.Json = False,
    **solver: Any,
) -> None:
    """Show a stored run again: its table, its errors or one item."""
    from dataclasses import asdict

    from harness.cli.score_tables import print_scores, print_tag_scores
    from harness.methods.base import Context
    from harness.results.format import Run
    from harness.run.inspection import task_of
    from harness.run.result import Result, load_result
    from harness.run.settings import names
    from harness.scoring import score_by_tag

    stored = load_result(run).run
    record, known = stored.record, stored.record.system.methods
    methods = names(method) or tuple(known)
    if strangers := set(methods) - set(known):
        raise unknown("method for this run:", min(strangers), known)
    rows = [row for row in stored.rows if row.method in methods]

    if item is None and not errors:
        system = record.system.model_copy(update={"methods": {m: known[m] for m in methods}})
        result = Result(Run(record.model_copy(update={"system": system}), tuple(rows)))
        if json:
            print_json({"results": result.summary()})
            return
        print_scores(result.run, result.scores)
        if by_tag:
            print_tag_scores(score_by_tag(result.run))
        return

    if item is None:
        rows = [r for r in rows if r.variant == ORIGINAL and r.answer and r.choice != r.answer]
    elif groups := {(row.lang, row.group) for row in rows if row.item == item}:
        rows = [row for row in rows if (row.lang, row.group) in groups]
    else:
        raise HarnessError(f"The run has no item {item!r}. Its ids look like {rows[0].item!r}.")
    if json:
        print_json({"predictions": [asdict(row) for row in rows]})
    elif item is None:
        _print_errors(rows, task_of(record, task))
    else:
        context = Context(parser=solver["parser"], domains=names(solver["kb"]))
        _print_item(item, rows, record, task_of(record, task), context, facts)


def _print_errors(rows: "list[Row]", task: Task) -> None:
    problems = {item.id: item.problem for item in task.items}
    missed_by: dict[str, list[Row]] = {}
    for row in rows:
        missed_by.setdefault(row.item, []).append(row)
    for name, missed in missed_by.items():
        problem, answer = problems[name], missed[0].answer or 1
        methods = (row.method + ("" if row.choice else f" ({row.reason})") for row in missed)
        out.print(f"{name}  {problem.marked_text}", soft_wrap=True)
        right = problem.candidates[answer - 1].text
        out.print(f"    answer: {right}; missed by {', '.join(methods)}", style="dim")
    out.print(f"{len(missed_by):,} items missed. See one with --item ID.")


def _print_item(
    wanted: str, rows: "list[Row]", record: "RunRecord", task: Task, context: "Context", facts: bool
) -> None:
    from harness.run.inspection import explanation, versions_of

    items = {item.id: item for item in task.items}
    shown = [row for row in rows if row.item == wanted]
    shown += [row for row in rows if row.item != wanted and row.variant == ORIGINAL]
    heading = None
    for row in shown:
        problem = versions_of(items[row.item], record).get(row.variant)
        if heading != (heading := (row.item, row.variant)):
            label = f"{row.item}, {row.variant}" if row.item == wanted else f"{row.item}, its twin"
            out.print(f"\n{label}: {problem.marked_text if problem else ''}", soft_wrap=True)
        lines = []
        if problem and heading == (wanted, ORIGINAL):
            lines = explanation(record, row.method, problem, context, facts)
        print_answer(row, problem, lines)
