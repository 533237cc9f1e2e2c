"""`harness list`."""

from collections.abc import Iterable, Sequence
from dataclasses import asdict
from importlib.metadata import entry_points

from rich.table import Table

from harness.cli import options
from harness.cli.console import out, print_json
from harness.content.paths import bundled
from harness.methods.catalogue import PLUGIN_GROUP, SUMMARIES
from harness.models.aliases import ALIASES


def list_all(json: options.Json = False) -> None:
    """List the tasks, methods, model aliases and published probes."""
    from harness.tasks import list_tasks

    tasks = list_tasks()
    methods = {
        **SUMMARIES,
        "kb+<method>": (None, "the solver's answer, or else the other method's"),
        **dict.fromkeys(entry_points(group=PLUGIN_GROUP).names, (None, "from a plug-in")),
    }
    probes = sorted(path.stem for path in bundled("probes").glob("*.json"))
    if json:
        described = [{"name": n, "model": k, "summary": s} for n, (k, s) in methods.items()]
        listed = [asdict(task) for task in tasks]
        print_json({"tasks": listed, "methods": described, "models": ALIASES, "probes": probes})
        return
    _print_table(
        ("Task", "Items", "Languages", "Splits", "What it is"),
        (
            (
                t.name,
                f"{t.size:,}" if t.size else "",
                " ".join(t.languages),
                " ".join(t.splits),
                t.title,
            )
            for t in tasks
        ),
    )
    _print_table(
        ("Method", "Model", "What it is"),
        ((name, kind or "", summary) for name, (kind, summary) in methods.items()),
    )
    _print_table(("Model alias", "Hub id"), ALIASES.items())
    _print_table(("Published probe",), ((name,) for name in probes))


def _print_table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    table = Table(*header, box=None, pad_edge=False)
    table.columns[0].no_wrap = True
    for row in rows:
        table.add_row(*row)
    out.print(table)
    out.print()
