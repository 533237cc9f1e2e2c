"""The `harness` command."""

import atexit
import gc
import logging
import sys
from importlib.metadata import version
from io import TextIOWrapper
from typing import Annotated

import typer

from harness.cli import (
    cache,
    compare,
    domain,
    evaluate,
    finetune,
    importing,
    leaderboard,
    listing,
    resolve,
    show,
    study,
    table,
    thanking,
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

    Start with: harness eval --model xlm-roberta-large --task everyday --no-variants
    """


app.command("eval")(evaluate.evaluate)
app.command("list")(listing.list_all)
app.command("resolve")(resolve.resolve)
app.command("transfer")(study.transfer)
app.command("heads")(study.heads)
app.command("show")(show.show)
app.command("cache")(cache.cache)
app.command("finetune")(finetune.finetune)
app.command("thanking-tables")(thanking.thanking_tables)
app.command("compare")(compare.compare)
app.command("table")(table.table)
app.command("import")(importing.import_answers)
app.add_typer(leaderboard.app, name="leaderboard")
app.command("validate")(validate.validate)
app.command("variants")(variants.variants)
app.command("domain")(domain.domain)


class _Notices(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        err.print(record.getMessage(), style="yellow" if record.levelno > logging.INFO else "dim")


def main() -> None:
    # A run makes a million small objects and few cycles: collecting often costs a tenth of it.
    gc.set_threshold(100_000)
    # Nor need Python search them, and torch's, for cycles once more as it exits.
    atexit.register(gc.freeze)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    log = logging.getLogger("harness")
    log.handlers = [_Notices()]
    log.setLevel(logging.INFO)
    try:
        app(prog_name="harness")
    except HarnessError as error:
        err.print(f"Error: {error}", soft_wrap=True)
        sys.exit(2)
