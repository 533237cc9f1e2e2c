"""A paper's table from any runs: systems by languages or by tasks, with its caveats."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from harness.errors import HarnessError, unknown
from harness.models.aliases import ALIASES
from harness.report.lines import METRICS, Figure, Line, collect_lines, compare_with
from harness.run.result import Runs, load_results
from harness.run.settings import Names, names
from harness.scoring import ALL
from harness.tables import (
    CHANCE_LEGEND,
    CHANCE_MARK,
    FORMATS,
    Cell,
    Table,
    percent,
    percent_range,
    render,
)

if TYPE_CHECKING:
    import pandas as pd

_SPELT_OUT = {"markdown": "md", "latex": "tex"}
_DIFFERS = "*"


@dataclass(frozen=True)
class SystemsTable:
    lines: list[Line]
    columns: list[str]
    caption: str
    metric: str
    baseline: Line | None = None

    @property
    def _pooled(self) -> str | None:
        """The column that gets an interval: that of all languages, or the only one."""
        return self.columns[-1] if ALL in self.columns or len(self.columns) == 1 else None

    def render(self, format: str = "md") -> str:
        """As `md`, `tex` or `csv`."""
        wanted = _SPELT_OUT.get(format.lower(), format.lower())
        for form in FORMATS:
            if form == wanted:
                return render(self._plain() if form == "csv" else self.marked(), form)
        raise unknown("format", format, FORMATS)

    def records(self) -> list[dict[str, Any]]:
        """One for each figure, in fractions."""
        return [
            {"system": line.system, "method": line.method, "column": column, "metric": self.metric}
            | figure.record()
            for line in self.lines
            for column, figure in line.figures.items()
        ]

    def to_frame(self) -> "pd.DataFrame":
        import pandas as pd

        return pd.DataFrame(self.records())

    def marked(self) -> Table:
        """For reading: marks stand before the figures, and numbered notes under them."""
        numbers: dict[str, int] = {}
        rows: list[list[Cell]] = []
        for line in self.lines:
            own = [numbers.setdefault(note, len(numbers) + 1) for note in self._caveats(line)]
            method = line.method + (f" [{','.join(map(str, sorted(own)))}]" if own else "")
            cells = [_marked(line.figures.get(column)) for column in self.columns]
            interval = [percent_range(f.ci95) if (f := line.figures.get(self.columns[-1])) else "–"]
            rows.append([line.system, method, *cells, *interval * bool(self._pooled)])
        figures = [figure for line in self.lines for figure in line.figures.values()]
        notes = [f"[{number}] {note[0].upper()}{note[1:]}." for note, number in numbers.items()]
        notes += [CHANCE_LEGEND] * any(figure.at_chance for figure in figures)
        if self.baseline:
            notes.append(
                f"{_DIFFERS} Differs from {self.baseline.name} on their common items: p < 0.05 by "
                f"a paired test, Holm-corrected for {sum(f.p is not None for f in figures)} tests."
            )
        header = ["System", "Method", *self.columns, *["95% CI"] * bool(self._pooled)]
        return Table(header, rows, self.caption, " ".join(notes), labels=2)

    def _plain(self) -> Table:
        """For CSV: figures stay numbers, and each row spells out its own caveats."""
        rows: list[list[Cell]] = []
        for line in self.lines:
            notes = list(self._caveats(line))
            for note, flag in (
                ("the 95% interval includes chance", "at_chance"),
                (
                    f"differs from {self.baseline and self.baseline.name} (Holm, p < 0.05)",
                    "differs",
                ),
            ):
                if where := [column for column, f in line.figures.items() if getattr(f, flag)]:
                    notes.append(f"{note}: {', '.join(where)}")
            figures = [line.figures.get(column) for column in self.columns]
            values = [f.value if f else None for f in figures]
            if self._pooled:
                values += (figures[-1] and figures[-1].ci95) or (None, None)
            rows.append(
                [line.system, line.method, *(percent(v, "") for v in values), "; ".join(notes)]
            )
        bounds = ["ci95_low", "ci95_high"] * bool(self._pooled)
        return Table(["system", "method", *self.columns, *bounds, "notes"], rows)

    def _caveats(self, line: Line) -> Iterator[str]:
        """Those of a whole run stand on its pooled figure."""
        where: dict[str, list[str]] = defaultdict(list)
        pooled = {ALL: line.figures[ALL]} if ALL in line.figures else line.figures
        for column, figure in pooled.items():
            for caveat in figure.caveats:
                where[caveat].append(column)
        for caveat, columns in where.items():
            yield caveat if len(columns) == len(pooled) else f"on {', '.join(columns)}: {caveat}"

    def __str__(self) -> str:
        return self.render()

    def _repr_markdown_(self) -> str:
        return self.render()


def table(
    runs: Runs,
    *,
    by: str | None = None,
    metric: str = "accuracy",
    method: Names = (),
    baseline: str | None = None,
) -> SystemsTable:
    """A table of results or stored runs, as `harness table` makes it.

    `by` is `lang`, the default for one task, or `task`. `baseline` names one row by its system,
    its method or both, and the others are tested against it.
    """
    if metric not in METRICS:
        raise unknown("metric", metric, METRICS)
    if by not in (None, "lang", "task"):
        raise unknown("--by", by or "", ("lang", "task"))
    stored, wanted = [result.run for result in load_results(runs)], names(method)
    known = dict.fromkeys(name for run in stored for name in run.record.system.methods)
    if not known:
        raise HarnessError("Name at least one run.")
    if strangers := set(wanted) - set(known):
        raise unknown("method for these runs:", min(strangers), known)
    lines, tasks = collect_lines(stored, wanted, by, metric)
    columns = sorted(
        dict.fromkeys(c for line in lines for c in line.figures), key=lambda c: c == ALL
    )
    subject = f" on {tasks[0]}" if len(tasks) == 1 else ""
    base = _find(baseline, lines) if baseline else None
    if base:
        compare_with(base, lines, metric)
    return SystemsTable(lines, columns, f"{METRICS[metric]}{subject}, in %.", metric, base)


def _find(name: str, lines: Sequence[Line]) -> Line:
    name = ALIASES.get(name, name)
    found = [line for line in lines if name == line.name] or [
        line for line in lines if name in (line.system, line.system.rpartition("/")[2], line.method)
    ]
    if len(found) == 1:
        return found[0]
    if not found:
        raise unknown("baseline", name, (line.name for line in lines))
    rows = ", ".join(line.name for line in found)
    raise HarnessError(f"The baseline {name!r} fits several rows. Write one of: {rows}.")


def _marked(figure: Figure | None) -> str:
    if figure is None:
        return "–"
    return _DIFFERS * figure.differs + CHANCE_MARK * figure.at_chance + percent(figure.value)
