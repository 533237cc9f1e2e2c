"""What a study gives back."""

from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, field, replace
from statistics import fmean, stdev
from typing import TYPE_CHECKING, Any

from harness.errors import unknown
from harness.run.result import Result
from harness.scoring import ALL, Score

if TYPE_CHECKING:
    import pandas as pd

_Bound = Callable[[Sequence[float]], float]


@dataclass(frozen=True)
class StudyScore(Score):
    """A score as `eval` gives it, and what the method was trained on."""

    train_lang: str | None = None
    """A language, several joined by `+`, `all` or `all-but-xx`. None for an untrained method."""
    train_items: int = 0
    sd: float | None = None
    """The standard deviation of accuracy, where it is a mean over resamples or random heads."""


@dataclass(frozen=True)
class Study:
    """The scores of `transfer` or `heads`, and all else that their JSON holds."""

    scores: list[StudyScore]
    details: dict[str, Any]
    """The signature, the protocol and its leaks; for `heads`, the rankings and weights too."""
    runs: dict[str, Result] = field(default_factory=dict)
    """For a strict transfer study, the run behind each `train_lang`."""

    def score(
        self, lang: str = ALL, *, train_lang: str | None = None, method: str | None = None
    ) -> StudyScore:
        """One score: by `train_lang` in a transfer study, and by `method` in a study of heads."""
        in_lang = [score for score in self.scores if score.lang == lang]
        if not in_lang:
            raise unknown("language", lang, dict.fromkeys(score.lang for score in self.scores))
        found = [s for s in in_lang if method in (None, s.method)]
        found = [s for s in found if train_lang in (None, s.train_lang)]
        if len(found) != 1:
            known = (f"{score.method}/{score.train_lang}" for score in in_lang)
            raise unknown("method and train_lang", f"{method}/{train_lang}", known)
        return found[0]

    def summary(self) -> dict[str, Any]:
        """What `--json` prints, and what `harness.report.write_study` draws."""
        return {"results": [asdict(score) for score in self.scores], **self.details}

    def to_frame(self) -> "pd.DataFrame":
        """The scores as a table."""
        import pandas as pd

        return pd.DataFrame(self.scores)

    def __repr__(self) -> str:
        shown = (self.details[key] for key in ("study", "model", "task", "protocol"))
        return "<Study of {} for {} on {}, {} protocol>".format(*shown)


def over_resamples(resamples: Sequence[Sequence[Score]]) -> list[StudyScore]:
    """From `[resample][language]`, each language's mean score, in an interval that spans them all.

    A probe trained on a dozen items changes from one resample to the next, and this shows it.
    """
    return [_mean(scores, min, max) for scores in zip(*resamples, strict=True)]


def over_draws(draws: Sequence[Sequence[Score]]) -> list[StudyScore]:
    """The same for random heads, with mean bounds: the draws score the same items again."""
    return [_mean(scores, fmean, fmean) for scores in zip(*draws, strict=True)]


def _mean(scores: Sequence[Score], lower: _Bound, upper: _Bound) -> StudyScore:
    first = StudyScore(**vars(scores[0]))
    if len(scores) == 1 or first.accuracy is None:
        return first

    def values(name: str) -> list[Any]:
        return [value for score in scores if (value := getattr(score, name)) is not None]

    shares = ("accuracy", "coverage", "pair_accuracy", "precision")
    means: dict[str, Any] = {name: fmean(values(name)) for name in shares if values(name)}
    lows, highs = zip(*values("ci95"), strict=True)
    ci95 = lower(lows), upper(highs)
    ties = round(fmean(values("ties")))
    return replace(first, **means, ci95=ci95, ties=ties, sd=stdev(values("accuracy")))
