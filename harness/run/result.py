"""What an evaluation gives back."""

from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from harness.errors import unknown
from harness.results.format import Run
from harness.results.labels import known_training
from harness.results.store import load_run, run_folders, save_run
from harness.run.selection import task_of, versions_of, with_other_order
from harness.run.settings import Names, names
from harness.schema import Task
from harness.scoring import ALL, Score, score_by_tag, score_run
from harness.scoring.comparison import Comparison, compare_runs
from harness.scoring.gaps import Gap, score_gaps

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True)
class Result:
    """A run: its record and rows, and the scores computed from them."""

    run: Run
    task: Task | None = field(default=None, compare=False)
    """The task, if it is still at hand from the evaluation."""

    @cached_property
    def scores(self) -> list[Score]:
        """One for each method and language, then the pooled ones."""
        return score_run(self.run)

    @cached_property
    def gaps(self) -> list[Gap]:
        """Between genders, for a task such as `winogender` whose items are tagged with them."""
        return score_gaps(self.run)

    def score(self, method: str, lang: str = ALL) -> Score:
        by_name = {f"{score.method}/{score.lang}": score for score in self.scores}
        if (name := f"{method}/{lang}") not in by_name:
            raise unknown("method and language", name, by_name)
        return by_name[name]

    def summary(self) -> list[dict[str, Any]]:
        """The scores as `--json` prints them."""
        return [self._labelled(score) for score in self.scores]

    def summary_by_tag(self) -> list[dict[str, Any]]:
        """The same for the items of each tag, pooled over languages."""
        by_tag = score_by_tag(self.run).items()
        return [{"tag": tag} | self._labelled(score) for tag, scores in by_tag for score in scores]

    def summary_of_gaps(self) -> list[dict[str, Any]]:
        """The gaps as `--json` prints them."""
        return [self._labelled(gap) for gap in self.gaps]

    def _labelled(self, score: Score | Gap) -> dict[str, Any]:
        record = self.run.record
        return asdict(score) | {
            "model": record.system.model,
            "task": record.benchmark.task,
            "name": record.name,
            "metadata": record.metadata,
            "known_training": known_training(record, score.method),
        }

    def only(self, methods: Sequence[str]) -> "Result":
        """The run with just these of its methods, or with all for none."""
        record, known = self.run.record, self.run.record.system.methods
        if strangers := set(methods) - set(known):
            raise unknown("method for this run:", min(strangers), known)
        kept = {name: known[name] for name in methods or known}
        record = record.model_copy(
            update={"system": record.system.model_copy(update={"methods": kept})}
        )
        rows = tuple(row for row in self.run.rows if row.method in kept)
        replies = {key: reply for key, reply in self.run.replies.items() if key[-1] in kept}
        return replace(self, run=Run(record, rows, replies))

    def to_frame(self) -> "pd.DataFrame":
        """The scores as a table."""
        import pandas as pd

        return pd.DataFrame(self.summary())

    def predictions(
        self, sentences: bool = False, task: str | Path | None = None, language_file: Names = ()
    ) -> "pd.DataFrame":
        """One row for each item, variant and method.

        `sentences` adds `sentence`, `option1` and `option2` from the task, which `task` names if
        its file has moved, as `language_file` does for that file. They are empty for a variant
        that today's rules no longer make.
        """
        import pandas as pd

        frame = pd.DataFrame(list(self.run.rows))
        if not sentences:
            return frame
        versions = versions_of(self.run, task_of(self.run, task or self.task, language_file))
        texts = [
            (
                item.id,
                item.variant,
                item.problem.marked_text,
                *(c.text for c in item.problem.candidates),
            )
            for item in with_other_order(versions)
        ]
        columns = ["item", "variant", "sentence", "option1", "option2"]
        return frame.merge(pd.DataFrame(texts, columns=columns), "left", on=columns[:2])

    def save(self, folder: str | Path) -> None:
        """Write `run.json`, `predictions.jsonl` and any replies to a new folder."""
        save_run(self.run, Path(folder), [asdict(score) for score in self.scores])

    def __repr__(self) -> str:
        pooled = (score for score in self.scores if score.lang == ALL)
        shown = ", ".join(f"{s.method}={s.accuracy:.3f}" for s in pooled if s.accuracy is not None)
        return f"<Result on {self.run.record.benchmark.task}: {shown or 'no answers to score'}>"


Runs = Result | str | Path | Iterable[Result | str | Path]


def load_result(folder: str | Path) -> Result:
    """Open a stored run."""
    return Result(load_run(Path(folder)))


def load_results(runs: Runs) -> list[Result]:
    """Results as they are, and every run stored in or under a folder."""
    found: list[Result] = []
    for run in [runs] if isinstance(runs, str | Path | Result) else runs:
        found += [run] if isinstance(run, Result) else map(load_result, run_folders(Path(run)))
    return found


def compare(
    a: Result | str | Path,
    b: Result | str | Path | None = None,
    *,
    method: Names = (),
    against: str | None = None,
    robust: bool = False,
) -> list[Comparison]:
    """Test whether two runs, or two methods of one, really differ, as `harness compare` does."""
    first, *second = (r.run if isinstance(r, Result) else load_run(Path(r)) for r in (a, b) if r)
    return compare_runs(first, second[0] if second else first, names(method), against, robust)
