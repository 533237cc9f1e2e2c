"""`harness leaderboard`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option, Typer

from harness.cli.console import err, out
from harness.cli.options import Columns, LanguageFile
from harness.errors import HarnessError

if TYPE_CHECKING:
    from harness.leaderboard.checking import Submission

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
    repository: Annotated[
        str | None, Option(help="The web address of your repository, where visitors submit runs.")
    ] = None,
    suite: Annotated[
        Path | None, Option(help="A TOML file that lists the tasks of the front page's matrix.")
    ] = None,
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
    from harness.leaderboard.overview import Overview, read_suite
    from harness.leaderboard.site import check_repository, write_site

    check_new_folder(output)
    if repository is not None:
        check_repository(repository)
    declared = read_suite(suite)
    submissions = check_runs(runs or [_RESULTS], task or (), columns, language_file or ())
    problems = list(dict.fromkeys(filter(None, map(_problem, submissions))))
    if strict and problems:
        raise HarnessError("\n".join(["With --strict, every run must be checked.", *problems]))
    boards = make_boards(submissions, declared)
    unranked = [run for run in submissions if run.fault]
    write_site(Overview(boards, declared), unranked, output, title, repository)
    for problem in problems:
        err.print(problem, soft_wrap=True)
    for board in boards:
        count, apart = len(board.entries), len(board.ranking.apart)
        line = f"{board.title}: {count} {'entry' if count == 1 else 'entries'}"
        out.print(line + f", {apart} of them on other items" * bool(apart), soft_wrap=True)
    if repository is None:
        err.print("Give --repository URL, and the site will say where to submit a run.")
    out.print(f"Open {output / 'index.html'}", soft_wrap=True)


def _problem(run: "Submission") -> str | None:
    if run.fault:
        return f"Not ranked: {run.folder}: {run.fault}."
    if run.load_error:
        task = run.record.benchmark.task
        return f"Not checked against their task: the runs on {task}. {run.load_error}"
    return run.unchecked and f"Not checked against its task: {run.folder}: {run.unchecked}."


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
