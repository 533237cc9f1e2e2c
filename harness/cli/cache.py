"""`harness cache`."""

from typing import Annotated

from rich.filesize import decimal
from typer import Option

from harness.cli import options
from harness.cli.console import out, print_json
from harness.errors import HarnessError


def cache(
    clear: Annotated[bool, Option("--clear", help="Delete the entries listed.")] = False,
    match: Annotated[str, Option(help="Only entries whose name holds this text.")] = "",
    json: options.Json = False,
) -> None:
    """Show or clear the cached features, scores and parses. Downloads are left alone."""
    from harness.content.cache import cache_files
    from harness.content.paths import cache_home

    files = [file for file in cache_files() if match.casefold() in file.label.casefold()]
    if clear:
        try:
            for file in files:
                file.path.unlink(missing_ok=True)
        except OSError as error:
            raise HarnessError(f"Cannot delete {error.filename}: {error.strerror}.") from error
    if json:
        entries = [{"name": f.label, "values": f.entries, "bytes": f.size} for f in files]
        print_json({"folder": str(cache_home()), "cleared": clear, "entries": entries})
        return
    for file in files:
        out.print(
            f"{decimal(file.size):>9} {file.entries:>9,} values  {file.label}", soft_wrap=True
        )
    total = decimal(sum(file.size for file in files))
    out.print(f"{'Cleared ' if clear else ''}{total} in {cache_home()}", soft_wrap=True)
