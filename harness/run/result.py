"""What an evaluation gives back."""

from dataclasses import asdict, dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from harness.errors import unknown
from harness.results.format import Run
from harness.results.store import load_run, save_run
from harness.scoring import ALL, Score, score_run

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True)
class Result:
    """A run: its record and rows, and the scores computed from them."""

    run: Run

    @cached_property
    def scores(self) -> list[Score]:
        """One for each method and language, then the pooled ones."""
        return score_run(self.run)

    def score(self, method: str, lang: str = ALL) -> Score:
        by_name = {f"{score.method}/{score.lang}": score for score in self.scores}
        if (name := f"{method}/{lang}") not in by_name:
            raise unknown("method and language", name, by_name)
        return by_name[name]

    def summary(self) -> list[dict[str, Any]]:
        """The scores as `--json` prints them."""
        return [asdict(score) for score in self.scores]

    def to_frame(self) -> "pd.DataFrame":
        """The scores as a table."""
        import pandas as pd

        return pd.DataFrame(self.summary())

    def predictions(self) -> "pd.DataFrame":
        """One row for each item, variant and method."""
        import pandas as pd

        return pd.DataFrame(list(self.run.rows))

    def save(self, folder: str | Path) -> None:
        """Write `run.json` and `predictions.jsonl` to a new folder."""
        save_run(self.run, Path(folder), self.summary())

    def __repr__(self) -> str:
        pooled = (score for score in self.scores if score.lang == ALL)
        shown = ", ".join(f"{s.method}={s.accuracy:.3f}" for s in pooled if s.accuracy is not None)
        return f"<Result on {self.run.record.benchmark.task}: {shown or 'no answers to score'}>"


def load_result(folder: str | Path) -> Result:
    """Open a stored run."""
    return Result(load_run(Path(folder)))
