"""`harness table`."""

import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from harness.cli.console import err, print_json, print_table
from harness.cli.options import Json
from harness.content.writing import check_new_file, write_file


def table(
    runs: Annotated[list[Path], Argument(help="Stored runs, or folders of them.")],
    by: Annotated[
        str | None, Option(help="Columns: lang (the default for one task) or task.")
    ] = None,
    metric: Annotated[
        str,
        Option(
            help="accuracy, pair_accuracy, robust_accuracy, robust_pair_accuracy or "
            "both_orders_accuracy."
        ),
    ] = "accuracy",
    method: Annotated[str | None, Option(help="Only these methods.")] = None,
    baseline: Annotated[
        str | None, Option(help="Test the others against this SYSTEM, METHOD or SYSTEM:METHOD.")
    ] = None,
    format: Annotated[
        str | None, Option(help="md, tex or csv. By default, that of --output.")
    ] = None,
    output: Annotated[Path | None, Option("--output", "-o", help="A new file.")] = None,
    json: Json = False,
) -> None:
    """Make a paper's table from any runs: systems by languages or by tasks.

    Example: harness table runs/large runs/base --baseline mas --output results.tex
    """
    import harness

    if output:
        check_new_file(output)
    made = harness.table(runs, by=by, metric=metric, method=method, baseline=baseline)
    if output:
        write_file(output, made.render(format or output.suffix.lstrip(".")))
        err.print(f"Wrote {output}", soft_wrap=True)
    if json:
        print_json({"results": made.records()})
    elif format and not output:
        sys.stdout.write(made.render(format))
    elif not output:
        print_table(made.marked(), gap=False)
