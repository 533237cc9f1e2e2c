"""All the figures and notes of one run, as `show` prints them."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import groupby

from harness.cli.console import out, print_signatures, print_table
from harness.results.format import Row, Run
from harness.results.labels import known_training, partial_run
from harness.results.signature import (
    describe_training,
    signatures,
)
from harness.schema import CUT_OFF, ORIGINAL, REFUSED, UNREADABLE
from harness.scoring import ALL, SEEN, UNSEEN, Score
from harness.scoring.gaps import score_gaps
from harness.tables import Table, percent, percent_range
from harness.variants.refusals import Reason

Figures = dict[str, Callable[[Score], str]]

_MOST_COUNTS = 8
ACCURACY: Figures = {
    "n": lambda score: f"{score.n:,}",
    "accuracy": lambda score: percent(score.accuracy),
    "95% CI": lambda score: percent_range(score.ci95),
    "pairs": lambda score: f"{score.n_pairs:,}",
    "pair": lambda score: percent(score.pair_accuracy),
}
_ABSTENTIONS: Figures = {
    "coverage": lambda score: percent(score.coverage),
    "precision": lambda score: percent(score.precision),
    "ties": lambda score: f"{score.ties:,}",
}
ROBUSTNESS: Figures = {
    "n": lambda score: f"{score.n_robust:,}",
    "plain": lambda score: percent(score.robust_plain_accuracy),
    "robust": lambda score: percent(score.robust_accuracy),
    "95% CI": lambda score: percent_range(score.robust_ci95),
    "pairs": lambda score: f"{score.n_robust_pairs:,}",
    "pair": lambda score: percent(score.robust_pair_accuracy),
    "consist.": lambda score: percent(score.consistency),
    "coin": lambda score: percent(score.coin_floor),
    "first": lambda score: percent(score.first_floor),
}
ORDERS: Figures = {
    "accuracy": ACCURACY["accuracy"],
    "both": lambda score: percent(score.both_orders_accuracy),
    "A": lambda score: percent(score.a_share),
    "unreadable": lambda score: f"{score.unreadable:,}",
    "cut off": lambda score: f"{score.cut_off:,}",
}
_CONTROLS: Figures = {
    "full": lambda score: percent(score.accuracy),
    "no candidates": lambda score: percent(score.no_candidates_accuracy),
    "coverage": lambda score: percent(score.no_candidates_coverage),
    "partial": lambda score: percent(score.partial_sentence_accuracy),
    " coverage": lambda score: percent(score.partial_sentence_coverage),
}


def print_scores(run: Run, scores: Sequence[Score]) -> None:
    abstains = any(score.coverage not in (None, 1) for score in scores)
    _print_figures(
        title_of(run),
        scores,
        ACCURACY | (_ABSTENTIONS if abstains else {}),
        " ".join(
            [
                "pair: both twins right.",
                *["An abstention counts as wrong."] * abstains,
                *_pool_notes(scores),
            ]
        ),
    )
    _print_figures(
        "Robustness, on the items that have variants",
        [score for score in scores if score.n_robust],
        ROBUSTNESS,
        "robust: right in the original and in every variant. pair: both twins are. consist.: the "
        "choice follows a switch. coin, first: the robust accuracy of guessing, and of taking the "
        "first name.",
    )
    _print_figures(
        "The order of the options",
        [score for score in scores if score.both_orders_accuracy is not None],
        ORDERS,
        "both: right in both orders; guessing gets 25. A: the share of answers that were A.",
    )
    print_gaps(run)
    print_controls(scores)
    for note in (*caveats(run), *_method_notes(run)):
        out.print(note)
    print_signatures(signatures(run.record))


def print_tag_scores(by_tag: Mapping[str, Sequence[Score]]) -> None:
    """Print what `score_by_tag` returns."""
    if not by_tag:
        out.print("The items of this run have no tags.")
        return
    figures = ACCURACY | {name: ROBUSTNESS[name] for name in ("robust", "first")}
    rows = [
        ["" if position else tag, score.method, *(figure(score) for figure in figures.values())]
        for tag, scores in by_tag.items()
        for position, score in enumerate(scores)
    ]
    print_table(Table(["tag", "method", *figures], rows, "By tag, in %", labels=2))


def title_of(run: Run) -> str:
    record, benchmark = run.record, run.record.benchmark
    system = record.name or record.system.model
    notes = [benchmark.split, *[f"limit {benchmark.limit}"] * bool(benchmark.limit)]
    notes += [f"{name} {value}" for name, value in record.metadata.items()]
    return f"{f'{system} on ' if system else ''}{benchmark.task} ({', '.join(notes)}), in %"


def print_gaps(run: Run, title: str = "Gaps in accuracy, in points") -> None:
    if not (gaps := score_gaps(run)):
        return
    rows = [
        [
            "" if position else method,
            f"{gap.tag} − {gap.against}",
            f"{gap.n:,}",
            f"{percent(gap.accuracy)} − {percent(gap.against_accuracy)}",
            f"{100 * gap.gap:+.1f}",
            " to ".join(f"{100 * bound:+.1f}" for bound in gap.ci95),
        ]
        for method, own in groupby(gaps, lambda gap: gap.method)
        for position, gap in enumerate(own)
    ]
    legend = "n: the items on each side. Intervals are paired by family."
    if any(gap.tag == "gotcha" for gap in gaps):
        legend += " gotcha: the answer goes against the occupation's usual gender."
    if blind := [name for name, own in run.record.system.methods.items() if own.fills]:
        legend += (
            f" No test of bias for {', '.join(blind)}: a candidate replaces the pronoun, so the "
            "model never sees its gender."
        )
    header = ["method", "items", "n", "accuracy", "gap", "95% CI"]
    print_table(Table(header, rows, title, legend, labels=2))


def print_controls(scores: Sequence[Score]) -> None:
    _print_figures(
        "Control inputs: accuracy without the candidates, and on part of the sentence",
        [s for s in scores if {s.no_candidates_accuracy, s.partial_sentence_accuracy} != {None}],
        _CONTROLS,
        "These inputs cannot be resolved, so accuracy far above half the coverage points to "
        "artefacts.",
    )


def _print_figures(title: str, scores: Sequence[Score], figures: Figures, legend: str) -> None:
    rows = []
    for method, group in groupby(scores, lambda score: score.method):
        own = list(group)
        # With one language, the pooled row would only repeat it.
        several = sum(score.lang not in (ALL, UNSEEN, SEEN) for score in own) != 1
        for position, score in enumerate(s for s in own if s.lang != ALL or several):
            labels = "" if position else method, "seen" if score.lang == SEEN else score.lang
            rows.append([*labels, *(figure(score) for figure in figures.values())])
    if rows:
        print_table(Table(["method", "lang", *figures], rows, title, legend, labels=2))


def caveats(run: Run) -> Iterator[str]:
    methods = run.record.system.methods
    by_training: dict[str, list[str]] = defaultdict(list)
    for name, record in methods.items():
        if record.training:
            by_training["; ".join(map(describe_training, record.training))].append(name)
    for training, names in by_training.items():
        yield f"Trained on {training}: {', '.join(names)}."
    known = {name: source for name in methods if (source := known_training(run.record, name))}
    for source in dict.fromkeys(known.values()):
        exposed = ", ".join(name for name, own in known.items() if own == source)
        yield f"Not zero-shot ({exposed}): {source}."
    if any(own.track == "imported" for own in methods.values()):
        yield "Imported: the answers are another program's, and so is any training."
        if cause := partial_run(run.record.benchmark):
            yield f"A partial run, with {cause}."
    elif untrained := [
        name for name, own in methods.items() if not (own.training or name in known)
    ]:
        yield f"Not trained: {', '.join(untrained)}."
    if without_rules := run.record.no_variants.get(Reason.NO_LANGUAGE_FILE):
        yield f"{without_rules:,} items have no variants, as their language needs --language-file."
    if unlabelled := len({row.item for row in run.rows if row.answer is None}):
        yield f"Items without an answer, which are not scored: {unlabelled:,}."
    yield from _reply_notes(run)


def _reply_notes(run: Run) -> Iterator[str]:
    lost = [r for r in run.rows if r.reason in (UNREADABLE, CUT_OFF, REFUSED) and not r.choice]
    for method in dict.fromkeys(row.method for row in lost):
        own = [row for row in lost if row.method == method]
        as_written = Counter(str(row.reason) for row in own if row.variant == ORIGINAL)
        elsewhere = len(own) - as_written.total()
        counts = [_counts(as_written)] * bool(as_written)
        counts += [f"{elsewhere:,} in variants or the other order"] * bool(elsewhere)
        yield f"No answer from {method}: {'; '.join(counts)}. See one with --item {own[0].item}."
    if refused := list(dict.fromkeys(row.item for row in lost if row.reason == REFUSED)):
        more = " and more" * (len(refused) > _MOST_COUNTS)
        yield f"Refused: item {', '.join(refused[:_MOST_COUNTS])}{more}."
    if tokens := run.record.provenance.tokens:
        yield f"Tokens used: {tokens.get('prompt', 0):,} in, {tokens.get('completion', 0):,} out."


def _pool_notes(scores: Sequence[Score]) -> Iterator[str]:
    langs = {score.lang for score in scores}
    if UNSEEN in langs:
        yield "unseen: the languages that the method was not trained on, pooled."
    if SEEN in langs:
        yield "seen: trained on the item, a twin or a translation. Left out of the other rows."


def _method_notes(run: Run) -> Iterator[str]:
    if run.record.left_out:
        yield f"Left out of the task's source: {_counts(Counter(run.record.left_out))}."
    if run.record.no_variants:
        yield f"Items without variants: {_counts(Counter(run.record.no_variants))}."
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
