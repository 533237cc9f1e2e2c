"""The `harness` command."""

import sys
from importlib.metadata import version
from typing import Annotated

import typer

from harness.cli import (
    cache,
    compare,
    domain,
    evaluate,
    leaderboard,
    listing,
    resolve,
    show,
    validate,
    variants,
)
from harness.cli.console import err, out
from harness.errors import HarnessError

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)


def _print_version(asked: bool) -> None:
    if asked:
        out.print(f"wino-harness {version('wino-harness')}")
        raise typer.Exit


@app.callback()
def _root(
    _version: Annotated[
        bool,
        typer.Option("--version", callback=_print_version, is_eager=True, help="Show the version."),
    ] = False,
) -> None:
    """Evaluate language models on Winograd schemas, in any language.

    Start with: harness eval --model mbert --task wino6
    """


app.command("eval")(evaluate.evaluate)
app.command("list")(listing.list_all)
app.command("resolve")(resolve.resolve)
app.command("show")(show.show)
app.command("cache")(cache.cache)
app.command("compare")(compare.compare)
app.add_typer(leaderboard.app, name="leaderboard")
app.command("validate")(validate.validate)
app.command("variants")(variants.variants)
app.command("domain")(domain.domain)


def main() -> None:
    try:
        app(prog_name="harness")
    except HarnessError as error:
        err.print(f"Error: {error}", soft_wrap=True)
        sys.exit(2)
