"""`harness domain`: cut a domain out of a task by keywords."""

from typing import Annotated

from typer import Argument, Option

from harness.cli import options
from harness.cli.console import out, print_json
from harness.content.writing import check_new_folder


def domain(
    keywords: Annotated[list[str], Argument(help="A sentence needs one of these to be kept.")],
    exclude: Annotated[
        list[str] | None, Option(help="Leave out sentences with this phrase. May be repeated.")
    ] = None,
    task: options.TaskName = "winogrande",
    split: Annotated[
        str | None, Option(help="By default, train for winogrande and otherwise the task's own.")
    ] = None,
    columns: options.Columns = None,
    ignore_case: Annotated[bool, Option("--ignore-case", help="Match in any case.")] = False,
    word_start: Annotated[
        bool, Option("--word-start", help="Match only at the start of a word.")
    ] = False,
    output: options.Output = None,
    json: options.Json = False,
) -> None:
    """Cut a domain out of a task by keywords, and with --output save it as a task.

    Example: harness domain borrow lend --exclude "lend a hand" --word-start -o my-domain
    """
    from harness.run.settings import names
    from harness.tasks import parse_columns
    from harness.tasks.domains import cut_domain, write_domain
    from harness.tasks.keywords import KeywordRule

    if output:
        check_new_folder(output)
    keywords = [keyword for entry in keywords for keyword in names(entry)]
    cut = cut_domain(
        KeywordRule(keywords, exclude or [], ignore_case, word_start),
        task,
        split,
        parse_columns(columns),
    )
    if output:
        write_domain(cut, output)
    size, source = len(cut.items), cut.source
    paired_share = cut.paired / size if size else None
    if json:
        print_json(
            {
                "task": source.name,
                "split": source.split,
                "of": len(source.items),
                "n": size,
                "paired": cut.paired,
                "paired_share": paired_share,
                "output": output and str(output),
            }
        )
        return
    out.print(f"{size:,} of the {len(source.items):,} sentences of {source.name} ({source.split}).")
    if size:
        out.print(f"{cut.paired:,} of them ({paired_share:.1%}) have their twin in the domain.")
    if output:
        path = output if output.is_absolute() else f"./{output}"
        out.print(f"Saved. Evaluate on it with --task {path}", soft_wrap=True)
