"""`harness variants`."""

import json as jsonlib
import sys
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from harness.cli.console import err, out
from harness.cli.options import Json, Langs, Limit, Seed, Split, TaskName, comma_list
from harness.errors import HarnessError

if TYPE_CHECKING:
    from harness.schema import Item
    from harness.variants import Variants

    Made = list[tuple[Item, Variants]]


def variants(
    task: TaskName,
    split: Split = None,
    lang: Langs = None,
    limit: Limit = None,
    seed: Seed = 0,
    show: Annotated[int, Option(min=0, help="Items with variants to show per language.")] = 3,
    controls: Annotated[bool, Option("--controls", help="Add the two control inputs.")] = False,
    json: Json = False,
    output: Annotated[
        Path | None, Option("--output", "-o", help="A new .jsonl file for all of them.")
    ] = None,
) -> None:
    """Show or export the switched and renamed variants behind robust accuracy."""
    from harness.content.writing import write_file
    from harness.run.selection import scored_items
    from harness.tasks import load_task
    from harness.variants import make_variants

    if output and output.suffix.lower() != ".jsonl":
        raise HarnessError(f"Variants are written as JSON Lines. End {output} with .jsonl.")
    if output and output.exists():
        raise HarnessError(f"{output} already exists. Choose another name, or remove it.")
    items = scored_items(load_task(task, split), comma_list(lang), limit)
    made = [(item, make_variants(item, seed)) for item in items]
    lines = list(_lines(made, controls)) if json or output else []
    if output:
        write_file(output, "".join(lines))
        err.print(f"Wrote {len(lines):,} rows to {output}.", soft_wrap=True)
    if json:
        sys.stdout.writelines(lines)
        return
    _print_examples(made, show, controls)
    _print_counts(made)


def _versions(item: "Item", made: "Variants", controls: bool) -> list["Item"]:
    from harness.variants import control_variants

    return [item, *made.items, *(control_variants(item) if controls else ())]


def _lines(made: "Made", controls: bool) -> Iterator[str]:
    from harness.tasks import item_record

    for item, own in made:
        for version in _versions(item, own, controls):
            row = {"item": item.id, "variant": version.variant, **item_record(version)}
            reason = own.reason if version is item else None
            yield jsonlib.dumps(row | {"reason": reason}, ensure_ascii=False) + "\n"


def _print_examples(made: "Made", count: int, controls: bool) -> None:
    from rich.table import Table

    shown: Counter[str] = Counter()
    for item, own in made:
        if not (own.items or controls) or shown[item.problem.lang] >= count:
            continue
        shown[item.problem.lang] += 1
        table = Table.grid(padding=(0, 2))
        table.add_column(style="dim", no_wrap=True)
        table.add_column(overflow="fold")
        for version in _versions(item, own, controls):
            problem = version.problem
            answer = f"  → {problem.candidates[item.answer - 1].text}" if item.answer else ""
            table.add_row(version.variant, problem.marked_text + answer)
        out.print(f"Item {item.id} ({item.problem.lang})", style="bold")
        out.print(table)
        out.print()


def _print_counts(made: "Made") -> None:
    from harness.cli.score_tables import new_table, print_table

    both, switch = "switch and renames", "switch only"
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for item, own in made:
        outcome = f"none: {own.reason}" if own.reason else switch if len(own.items) == 1 else both
        counts[item.problem.lang][outcome] += 1
    total = sum(counts.values(), Counter[str]())
    columns = {**counts, "all": total} if len(counts) > 1 else counts
    table = new_table(["variants"], columns)
    for outcome in sorted(total, key=lambda key: (key != both, key != switch, -total[key])):
        table.add_row(outcome, *(f"{column[outcome]:,}" for column in columns.values()))
    table.add_row("items", *(f"{column.total():,}" for column in columns.values()), style="bold")
    print_table("Items", table)
