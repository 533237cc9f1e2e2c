"""What `eval` prints: one compact table for a run, or for a sweep."""

from collections.abc import Callable, Sequence

from harness.cli.console import out, print_json, print_signatures, print_table
from harness.cli.score_tables import (
    ACCURACY,
    ORDERS,
    ROBUSTNESS,
    caveats,
    print_controls,
    print_gaps,
    print_scores,
    print_tag_scores,
    title_of,
)
from harness.report.systems import table
from harness.results.format import Run
from harness.results.signature import signatures
from harness.run.result import Result
from harness.scoring import ALL, SEEN, UNSEEN, Score, score_by_tag
from harness.scoring.scores import FULL_COVERAGE
from harness.tables import CHANCE_LEGEND, CHANCE_MARK, Cell, Table, percent

Figure = Callable[[Score], str]


def print_results(results: Sequence[Result], by_tag: bool, json: bool, detail: bool) -> None:
    """Several runs share a table. One gets its overview or, with `detail`, all its figures."""
    if json:
        tagged = {"by_tag": [row for r in results for row in r.summary_by_tag()]} if by_tag else {}
        if gaps := [row for result in results for row in result.summary_of_gaps()]:
            tagged["gaps"] = gaps
        print_json({"results": [row for result in results for row in result.summary()], **tagged})
        return
    if len(results) > 1:
        print_table(table(results).marked(), gap=False)
        for result in results:
            print_gaps(result.run, f"\n{title_of(result.run)}: gaps")
    elif detail:
        print_scores(results[0].run, results[0].scores)
    else:
        print_overview(results[0].run, results[0].scores)
    for result in results if by_tag else ():
        out.print(f"\n{title_of(result.run)}" * (len(results) > 1))
        print_tag_scores(score_by_tag(result.run))


def print_overview(run: Run, scores: Sequence[Score]) -> None:
    """Methods by languages, and only the notes without which a figure would mislead."""
    by_name = {(score.method, score.lang): score for score in scores}
    pooled = [score for score in scores if score.lang == ALL]
    langs = list(dict.fromkeys(s.lang for s in scores if s.lang not in (ALL, UNSEEN, SEEN)))

    def accuracy_in(lang: str) -> Figure:
        def cell(pool: Score) -> str:
            own = by_name.get((pool.method, lang))
            return CHANCE_MARK * own.at_chance + percent(own.accuracy) if own else "–"

        return cell

    further = _further_columns(max(pooled, key=lambda score: score.n), accuracy_in)
    shown = {name: each for name, each in further.items() if {*map(each[0], pooled)} != {"–"}}
    figures = {lang: accuracy_in(lang) for lang in (langs if len(langs) == 1 else [*langs, ALL])}
    figures |= {"95% CI": ACCURACY["95% CI"]} | {name: each[0] for name, each in shown.items()}
    sizes = {s.lang.replace(SEEN, "seen"): f"{s.n:,}" for s in sorted(scores, key=lambda s: s.n)}
    rows: list[list[Cell]] = [
        [s.method, *(figure(s) for figure in figures.values())] for s in pooled
    ]
    rows.append(["items", *map(sizes.get, figures)])
    legend = [f"{name}: {meaning}." for name, (_, meaning) in shown.items()]
    legend += [CHANCE_LEGEND] * any(score.at_chance for score in scores)
    print_table(Table(["method", *figures], rows, title_of(run), " ".join(legend)))
    print_gaps(run)
    print_controls(pooled)
    for note in caveats(run):
        out.print(note)
    print_signatures(signatures(run.record))


def _further_columns(
    shape: Score, accuracy_in: Callable[[str], Figure]
) -> dict[str, tuple[Figure, str]]:
    """With what each means. `shape` gives the counts."""

    def low_coverage(score: Score) -> str:
        return percent(score.coverage if (score.coverage or 0) < FULL_COVERAGE else None)

    floor = f"taking the first name scores {percent(shape.first_floor)}"
    return {
        UNSEEN: (accuracy_in(UNSEEN), "the languages not trained on"),
        "pair": (ACCURACY["pair"], f"both twins right, of {shape.n_pairs:,} pairs"),
        "robust": (
            ROBUSTNESS["robust"],
            f"right under every change of names, of {shape.n_robust:,} items; {floor}",
        ),
        "r.pair": (ROBUSTNESS["pair"], f"both twins robust, of {shape.n_robust_pairs:,} pairs"),
        "both": (ORDERS["both"], "right in both orders of the options"),
        "A": (ORDERS["A"], "the share of answers that were A"),
        "coverage": (low_coverage, "the share answered; an abstention counts as wrong"),
        "seen": (accuracy_in(SEEN), "items met in training, or their twins; in no other column"),
    }
