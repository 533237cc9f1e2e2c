"""`harness import`."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from harness.cli.console import err
from harness.cli.options import Json, Metadata, Output, TaskName, takes


@takes("split", "columns", "lang", "language_file")
def import_answers(
    file: Annotated[Path, Argument(help="lm-eval's samples, or a table with id and choice.")],
    task: TaskName,
    name: Annotated[str, Option(help="The system that gave the answers.")],
    metadata: Metadata = None,
    output: Output = None,
    json: Json = False,
    **options: Any,
) -> None:
    """Turn another program's answers into a run, which is marked as imported.

    Example: harness import samples_winogrande.jsonl --task winogrande --name my-model
    """
    from harness.cli.overview import print_results
    from harness.run.importing import import_run
    from harness.run.sweep import dated_folder

    options |= {"metadata": metadata}
    result = import_run(file, task, name, output=output, **options)
    if not output:
        result.save(output := dated_folder(result.run.record.benchmark.task, name))
    print_results([result], by_tag=False, json=json, detail=False)
    err.print(f"Stored in {output}", soft_wrap=True)
