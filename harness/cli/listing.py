"""`harness list`."""

from dataclasses import asdict
from importlib.metadata import entry_points

from harness.cli import options
from harness.cli.console import print_json, print_table
from harness.content.paths import bundled
from harness.methods.catalogue import ENSEMBLES, PLUGIN_GROUP, SUMMARIES
from harness.models.aliases import ALIASES
from harness.tables import Table


def list_all(json: options.Json = False) -> None:
    """List the tasks, methods, model aliases and published probes and pointers."""
    from harness.tasks import list_tasks

    tasks = list_tasks()
    methods = {
        **SUMMARIES,
        **{f"{prefix}<method>": (None, text) for prefix, text in ENSEMBLES.items()},
        **dict.fromkeys(entry_points(group=PLUGIN_GROUP).names, (None, "from a plug-in")),
    }
    probes = sorted(path.stem for path in bundled("probes").glob("*.json"))
    pointers = sorted(path.name for path in bundled("probes").iterdir() if path.is_dir())
    if json:
        described = [{"name": n, "model": k, "summary": s} for n, (k, s) in methods.items()]
        listed = {"tasks": [asdict(task) for task in tasks], "methods": described}
        print_json(listed | {"models": ALIASES, "probes": probes, "pointers": pointers})
        return
    rows = [
        (t.name, t.size and f"{t.size:,}", " ".join(t.languages), " ".join(t.splits), t.title)
        for t in tasks
    ]
    print_table(Table(("Task", "Items", "Languages", "Splits", "What it is"), rows))
    print_table(Table(("Method", "Model", "What it is"), [(n, *m) for n, m in methods.items()]))
    print_table(Table(("Model alias", "Hub id"), list(ALIASES.items())))
    print_table(Table(("Published probe",), [(name,) for name in probes]))
    print_table(Table(("Published pointer",), [(name,) for name in pointers]))
