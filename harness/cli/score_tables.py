"""The tables and notes that `eval` and `show` print."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence

from rich import box
from rich.table import Table

from harness.cli.console import out
from harness.results.format import Row, Run
from harness.results.signature import benchmark_signature, describe_training, system_signature
from harness.schema import ORIGINAL
from harness.scoring import ALL, SEEN, UNSEEN, Score
from harness.tables import percent, percent_range

Figures = dict[str, Callable[[Score], str]]

_MOST_COUNTS = 8
_ACCURACY: Figures = {
    "n": lambda score: f"{score.n:,}",
    "accuracy": lambda score: percent(score.accuracy),
    "95% CI": lambda score: percent_range(score.ci95),
    "pair": lambda score: percent(score.pair_accuracy),
}
_ABSTENTIONS: Figures = {
    "coverage": lambda score: percent(score.coverage),
    "precision": lambda score: percent(score.precision),
    "ties": lambda score: f"{score.ties:,}",
}
_ROBUSTNESS: Figures = {
    "n": lambda score: f"{score.n_robust:,}",
    "plain": lambda score: percent(score.robust_plain_accuracy),
    "robust": lambda score: percent(score.robust_accuracy),
    "95% CI": lambda score: percent_range(score.robust_ci95),
    "consist.": lambda score: percent(score.consistency),
    "coin": lambda score: percent(score.coin_floor),
    "first": lambda score: percent(score.first_floor),
}
_CONTROLS: Figures = {
    "full": lambda score: percent(score.accuracy),
    "no candidates": lambda score: percent(score.no_candidates_accuracy),
    "coverage": lambda score: percent(score.no_candidates_coverage),
    "partial": lambda score: percent(score.partial_sentence_accuracy),
    " coverage": lambda score: percent(score.partial_sentence_coverage),
}


def print_scores(run: Run, scores: Sequence[Score]) -> None:
    benchmark, system = run.record.benchmark, run.record.system
    subject = f"{system.model} on " if system.model else ""
    abstains = any(score.coverage not in (None, 1) for score in scores)
    _print_figures(
        f"{subject}{benchmark.task} ({benchmark.split}), in %",
        scores,
        _ACCURACY | (_ABSTENTIONS if abstains else {}),
        "pair: both twins right." + (" An abstention counts as wrong." if abstains else ""),
    )
    _print_figures(
        "Robustness, on the items that have variants",
        [score for score in scores if score.n_robust],
        _ROBUSTNESS,
        "robust: right in the original and in every variant. consist.: the choice follows a "
        "switch. coin, first: the robust accuracy of guessing, and of taking the first name.",
    )
    _print_figures(
        "Control inputs: accuracy without the candidates, and on part of the sentence",
        [s for s in scores if {s.no_candidates_accuracy, s.partial_sentence_accuracy} != {None}],
        _CONTROLS,
        "These inputs cannot be resolved, so accuracy far above half the coverage points to "
        "artefacts.",
    )
    for note in (*_training_notes(run, scores), *_item_notes(run), *_method_notes(run)):
        out.print(note)
    out.print(f"Benchmark  {benchmark_signature(benchmark)}", style="dim", soft_wrap=True)
    out.print(f"System     {system_signature(system)}", style="dim", soft_wrap=True)


def print_tag_scores(by_tag: Mapping[str, Sequence[Score]]) -> None:
    """Print what `score_by_tag` returns."""
    if not by_tag:
        out.print("The items of this run have no tags.")
        return
    figures = _ACCURACY | {"robust": _ROBUSTNESS["robust"]}
    table = new_table(["tag", "method"], figures)
    for tag, scores in by_tag.items():
        for position, score in enumerate(scores):
            cells = (figure(score) for figure in figures.values())
            table.add_row("" if position else tag, score.method, *cells)
    print_table("By tag, in %", table)


def new_table(labels: Iterable[str], figures: Iterable[str]) -> Table:
    """A table that tightens, then folds its labels, before it cuts a figure."""
    table = Table(box=box.HORIZONTALS, show_edge=False, pad_edge=False, padding=(0, 0, 0, 1))
    for label in labels:
        table.add_column(label, overflow="fold")
    for figure in figures:
        table.add_column(figure, justify="right", no_wrap=True)
    return table


def print_table(title: str, table: Table, legend: str = "") -> None:
    if out.measure(table, options=out.options.update_width(2 * out.width)).maximum > out.width:
        table.padding = (0, 0, 0, 0)
    out.print(title, style="bold")
    out.print(table)
    if legend:
        out.print(legend, style="dim")
    out.print()


def _print_figures(title: str, scores: Sequence[Score], figures: Figures, legend: str) -> None:
    by_method: dict[str, list[Score]] = defaultdict(list)
    for score in scores:
        by_method[score.method].append(score)
    table = new_table(["method", "lang"], figures)
    for method, own in by_method.items():
        langs = [score.lang for score in own if score.lang not in (ALL, UNSEEN, SEEN)]
        # With one language, the pooled row would only repeat it.
        shown = [score for score in own if score.lang != ALL or len(langs) != 1]
        for position, score in enumerate(shown):
            table.add_row(
                "" if position else method,
                "seen" if score.lang == SEEN else score.lang,
                *(figure(score) for figure in figures.values()),
                style="bold" if score.lang == ALL else None,
            )
        if len(shown) > 1:
            table.add_section()
    if scores:
        print_table(title, table, legend)


def _training_notes(run: Run, scores: Sequence[Score]) -> Iterator[str]:
    methods = run.record.system.methods
    by_training: dict[str, list[str]] = defaultdict(list)
    for name, record in methods.items():
        if record.training:
            by_training["; ".join(map(describe_training, record.training))].append(name)
    for training, names in by_training.items():
        yield f"Trained on {training}: {', '.join(names)}."
    if untrained := [name for name, record in methods.items() if not record.training]:
        yield f"Not trained: {', '.join(untrained)}."
    langs = {score.lang for score in scores}
    if UNSEEN in langs:
        yield "unseen: the languages that the method was not trained on, pooled."
    if SEEN in langs:
        yield "seen: trained on the item, a twin or a translation. Left out of the other rows."


def _item_notes(run: Run) -> Iterator[str]:
    if unlabelled := len({row.item for row in run.rows if row.answer is None}):
        yield f"Items without an answer, which are not scored: {unlabelled:,}."
    if run.record.no_variants:
        yield f"Items without variants: {_counts(Counter(run.record.no_variants))}."


def _method_notes(run: Run) -> Iterator[str]:
    originals: dict[str, list[Row]] = defaultdict(list)
    for row in run.rows:
        if row.variant == ORIGINAL:
            originals[row.method].append(row)
    # Methods that share a pass also share their flags and abstentions: say those once.
    methods_by_note: dict[tuple[str, str], list[str]] = defaultdict(list)
    for method, rows in originals.items():
        answered = [row for row in rows if row.choice is not None]
        tallies = {
            "Answered by": Counter(row.by for row in answered),
            "Explained by": Counter(row.reason for row in answered if row.reason),
            "Abstentions": Counter(r.reason or "no reason given" for r in rows if r.choice is None),
            "Flagged items": Counter(flag for row in rows for flag in row.flags),
        }
        for label, tally in tallies.items():
            if set(tally) - {method}:
                methods_by_note[label, _counts(tally)].append(method)
    for (label, counts), methods in methods_by_note.items():
        yield f"{label} ({', '.join(methods)}): {counts}."


def _counts(tally: Counter[str]) -> str:
    ranked = tally.most_common()
    parts = [f"{name} {count:,}" for name, count in ranked[:_MOST_COUNTS]]
    if rest := ranked[_MOST_COUNTS:]:
        parts.append(f"{len(rest)} more kinds {sum(count for _, count in rest):,}")
    return "; ".join(parts)
