"""`harness variants`."""

import sys
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

from harness.cli.console import err, print_table
from harness.cli.options import ITEMS, Json, TaskName, takes
from harness.content.writing import check_new_file, to_json
from harness.errors import HarnessError
from harness.schema import SWITCH
from harness.tables import Table

if TYPE_CHECKING:
    from harness.schema import Item
    from harness.variants import Variants

    Made = list[tuple[Item, Variants]]


@takes(*ITEMS)
def variants(
    task: TaskName,
    show: Annotated[int, Option(min=0, help="Items with variants to show per language.")] = 3,
    controls: Annotated[bool, Option("--controls", help="Add the two control inputs.")] = False,
    json: Json = False,
    output: Annotated[
        Path | None, Option("--output", "-o", help="A new .jsonl file for all of them.")
    ] = None,
    **options: Any,
) -> None:
    """Show or export the switched and renamed variants behind robust accuracy."""
    from harness.content.writing import write_file
    from harness.run.selection import open_task, scored_items
    from harness.run.settings import Settings
    from harness.variants import make_variants

    if output and output.suffix.lower() != ".jsonl":
        raise HarnessError(f"Variants are written as JSON Lines. End {output} with .jsonl.")
    if output:
        check_new_file(output)
    settings = Settings.among(options)
    items = scored_items(open_task(task, settings), settings.lang, settings.limit)
    made = [(item, make_variants(item, settings.seed)) for item in items]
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
            yield to_json(row | {"reason": reason})


def _print_examples(made: "Made", count: int, controls: bool) -> None:
    shown: Counter[str] = Counter()
    for item, own in made:
        if not (own.items or controls) or shown[item.problem.lang] >= count:
            continue
        shown[item.problem.lang] += 1
        rows = [
            (v.variant, v.problem.marked_text, v.answer and v.problem.candidates[v.answer - 1].text)
            for v in _versions(item, own, controls)
        ]
        print_table(
            Table(("", "sentence", "answer"), rows, f"Item {item.id} ({item.problem.lang})")
        )


def _outcome(made: "Variants") -> str:
    if made.reason:
        return f"none: {made.reason}"
    if made.items[0].variant != SWITCH:
        return "renames only"
    return "switch only" if len(made.items) == 1 else "switch and renames"


def _print_counts(made: "Made") -> None:
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for item, own in made:
        counts[item.problem.lang][_outcome(own)] += 1
    total = sum(counts.values(), Counter[str]())
    columns = {**counts, "all": total} if len(counts) > 1 else counts
    outcomes = sorted(total, key=lambda key: (key.startswith("none"), -total[key]))
    rows = [[name, *(f"{column[name]:,}" for column in columns.values())] for name in outcomes]
    rows.append(["items", *(f"{column.total():,}" for column in columns.values())])
    print_table(Table(["variants", *columns], rows, "Items"))
