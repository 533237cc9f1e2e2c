"""A progress bar on standard error."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import timedelta

from rich import progress
from rich.console import Console

from harness.models.distributed import is_main_process

_SECONDS_BETWEEN_LINES = 60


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
        [state], next_line = bar.tasks, float(_SECONDS_BETWEEN_LINES)

        def advance(amount: int) -> None:
            nonlocal next_line
            bar.update(task, advance=amount, note=note())
            # A log file cannot hold a moving bar, and would stay empty for hours.
            if not (bar.disable or bar.console.is_terminal) and (state.elapsed or 0) >= next_line:
                next_line = (state.elapsed or 0) + _SECONDS_BETWEEN_LINES
                left = timedelta(seconds=state.time_remaining or 0)
                line = f"{label} {state.percentage:.0f}%, {left} left {note()}"
                bar.console.print(line.strip(), markup=False)

        yield advance
