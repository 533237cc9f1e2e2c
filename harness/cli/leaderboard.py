"""`harness leaderboard`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option, Typer

from harness.cli.console import err, out
from harness.cli.options import Columns, LanguageFile
from harness.errors import HarnessError

app = Typer(no_args_is_help=True, help="File runs, and build and publish a leaderboard of them.")

_RESULTS = Path("leaderboard/results")
OwnTasks = Annotated[
    list[str] | None,
    Option(
        "--task", "-t", help="A task file or folder of yours to check runs against. Repeatable."
    ),
]


@app.command()
def add(
    runs: Annotated[list[Path], Argument(help="Stored runs, or folders of them.")],
    to: Annotated[Path, Option(help="The folder of filed results.")] = _RESULTS,
    task: OwnTasks = None,
    columns: Columns = None,
    language_file: LanguageFile = None,
) -> None:
    """Check runs against their task, and file them compactly."""
    from harness.leaderboard.checking import check_runs
    from harness.leaderboard.filing import file_runs

    for place, is_new in file_runs(check_runs(runs, task or (), columns, language_file or ()), to):
        out.print(f"{'Filed' if is_new else 'Already filed'}: {place}", soft_wrap=True)


@app.command()
def build(
    runs: Annotated[
        list[Path] | None,
        Argument(help="Stored runs, or folders of them.", show_default=str(_RESULTS)),
    ] = None,
    output: Annotated[Path, Option("--output", "-o", help="A new folder.")] = Path("site"),
    title: Annotated[str, Option(help="The site's heading.")] = "Winograd schema leaderboard",
    task: OwnTasks = None,
    columns: Columns = None,
    language_file: LanguageFile = None,
    strict: Annotated[
        bool, Option("--strict", help="Fail unless every run is checked and ranked.")
    ] = False,
) -> None:
    """Recompute every figure from the rows, and write a static site and tables."""
    from harness.content.writing import check_new_folder
    from harness.leaderboard.boards import make_boards
    from harness.leaderboard.checking import check_runs
    from harness.leaderboard.site import write_site

    check_new_folder(output)
    submissions = check_runs(runs or [_RESULTS], task or (), columns, language_file or ())
    unranked = [run for run in submissions if run.fault]
    problems = [
        f"Not ranked: {run.folder}: {run.fault}."
        if run.fault
        else f"Not checked against its task: {run.folder}: {run.unchecked}."
        for run in submissions
        if run.fault or run.unchecked
    ]
    if strict and problems:
        raise HarnessError("\n".join(["With --strict, mend or remove these runs.", *problems]))
    boards = make_boards(submissions)
    write_site(boards, unranked, output, title)
    problems += [f"“{b.title}” is ranked apart: {b.apart}." for b in boards if b.apart]
    for problem in problems:
        err.print(problem, soft_wrap=True)
    for board in boards:
        count = len(board.entries)
        out.print(f"{board.title}: {count} {'entry' if count == 1 else 'entries'}", soft_wrap=True)
    out.print(f"Open {output / 'index.html'}", soft_wrap=True)


@app.command()
def publish(
    site: Annotated[Path, Argument(help="A folder that `build` wrote.")] = Path("site"),
    git: Annotated[str | None, Option(help="A git remote: its name, address or path.")] = None,
    branch: Annotated[str, Option(help="The branch to add a commit to.")] = "gh-pages",
    space: Annotated[str | None, Option(help="A static Hugging Face Space, OWNER/NAME.")] = None,
    take_over: Annotated[
        bool, Option("--take-over", help="Publish even where there is something else.")
    ] = False,
) -> None:
    """Put a built site on a git branch or a static Hugging Face Space."""
    from harness.leaderboard.publishing import publish_to_git, publish_to_space

    if git and not space:
        changed = publish_to_git(site, git, branch, take_over=take_over)
        out.print(f"Published to {branch}." if changed else f"{branch} is already up to date.")
    elif space and not git:
        address = publish_to_space(site, space, take_over=take_over)
        out.print(f"Published to {address}", soft_wrap=True)
    else:
        raise HarnessError("Name one destination: --git REMOTE or --space OWNER/NAME.")
