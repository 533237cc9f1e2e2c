"""A progress bar on standard error."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from rich import progress
from rich.console import Console

from harness.models.distributed import is_main_process


@contextmanager
def progress_bar(
    label: str, total: int, shown: bool, note: Callable[[], str] = str
) -> Iterator[Callable[[int], None]]:
    """Yields the function that advances the bar, and shows what `note` then says."""
    bar = progress.Progress(
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.TaskProgressColumn(),
        progress.TimeElapsedColumn(),
        progress.TimeRemainingColumn(),
        progress.TextColumn("{task.fields[note]}", markup=False),
        console=Console(stderr=True),
        refresh_per_second=2,
        speed_estimate_period=120,
        redirect_stdout=False,
        disable=not (shown and is_main_process()),
    )
    with bar:
        task = bar.add_task(label, total=total, note="")
        yield lambda amount: bar.update(task, advance=amount, note=note())
