"""A study's tables, for the terminal and for files."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from itertools import product
from typing import Any

from harness.report.summary import OTHERS, Result, Summary, is_chance
from harness.scoring.scores import FULL_COVERAGE
from harness.tables import CHANCE_MARK, Cell, Table, percent, percent_range

_RANKS_SHOWN = 8
# With more columns than this, decimals would break a matrix in two on a terminal of 80.
_MOST_WITH_DECIMALS = 9
_COVERAGE = "the share answered. An abstention counts as wrong."
_SHARES = ("accuracy", "sd", "coverage", "pair_accuracy", "robust_accuracy", "first_floor")


def study_tables(study: Summary, marked: bool = False) -> dict[str, Table]:
    """By file name. `marked` flags the scores at chance, which makes their cells text."""
    if study["study"] == "transfer":
        tables = {"transfer": _transfer(study, marked)}
        return tables | ({"deviation": _deviation(study)} if study["protocol"] == "paper" else {})
    if study.is_of_tuning:
        whole = {("pointer",): "pointer"}
        accuracy = _by_method(study, ["method"], whole, "Accuracy in % of all heads.", marked)
        return {"tuning": _tuning(study), "pointer": accuracy}
    tables = {"ranking": _ranking(study)}
    if study["shared"]:
        tables["overlap"] = _overlap(study)
    return tables | {
        "top-k": _top_k(study, marked),
        "mas": _mas(study, marked),
        "ablations": _ablations(study, marked),
    }


def all_scores(study: Summary) -> Table:
    """One line for each score, with its interval."""
    labels = ("method", "train_lang", "train_items", "lang", "n")
    rows = [
        [
            *(result[label] for label in labels),
            *(percent(bound, "") for bound in result["ci95"] or (None, None)),
            *(percent(result.get(share), "") for share in _SHARES),
        ]
        for result in study["results"]
    ]
    return Table([*labels, "ci95_low", "ci95_high", *_SHARES], rows, "Every score, in %.")


def _transfer(study: Summary, marked: bool) -> Table:
    lines = study.matrix()
    show = _whole if marked and len(study.columns) > _MOST_WITH_DECIMALS else percent
    rows = [[name, items, *_figures(cells, marked, show)] for name, items, cells in lines]
    caption = f"Accuracy of {study['method']} in %, by training and test language."
    if lines[-1].name == OTHERS:
        caption += f" {OTHERS.capitalize()}: trained on every language but the column's."
    table = Table(["trained on", "items", *study.columns, "95% CI"], rows, caption)
    pooled = [cells[-1] for _, _, cells in lines]
    shares = study.coverage_by_column()
    if shares is None or len(shares) == 1:
        return _with_coverage(table, pooled)
    table = replace(table, rows=[*rows, ["coverage", None, *map(show, shares), None]])
    if any(each and each["coverage"] < FULL_COVERAGE * shares[-1] for each in pooled):
        return _with_coverage(table, [*pooled, None])
    return replace(table, caption=f"{caption} Coverage: {_COVERAGE}")


def _deviation(study: Summary) -> Table:
    rows = [
        [name, *(percent(cell["sd"]) if cell else None for cell in cells)]
        for name, _, cells in study.matrix()
    ]
    caption = "Standard deviation of accuracy over the resamples, in points."
    return Table(["trained on", *study.columns], rows, caption)


def _ranking(study: Summary) -> Table:
    rankings = dict(study["rankings"])
    if study["shared"]:
        rankings["shared"] = study["shared"]
    ranks = range(min(max(study["top"], _RANKS_SHOWN), study.head_count))
    columns = rankings.values()
    rows: list[list[Cell]] = [
        [rank + 1, *(_head(heads[rank]) if rank < len(heads) else None for heads in columns)]
        for rank in ranks
    ]
    items = [study["training"].get(lang, {}).get("items") for lang in rankings]
    caption = "The heaviest heads as zero-based (layer, head), by training language."
    return Table(["rank", *rankings], [*rows, ["items", *items]], caption)


def _tuning(study: Summary) -> Table:
    rows: list[list[Cell]] = [
        [
            _head((layer, head)),
            f"{study['weights'][layer][head]:+.2f}",
            *(percent(study[when][layer][head]) for when in ("before", "after")),
        ]
        for layer, head in study["heaviest"]
    ]
    caption = (
        "The pointer's heaviest heads as zero-based (layer, head), and how often each looks more "
        f"at the right candidate before and after tuning, in % of {study['items']:,} items."
    )
    return Table(["head", "weight", "before", "after"], rows, caption)


def _overlap(study: Summary) -> Table:
    langs = list(study["rankings"])
    rows = [
        [f"top {k}", lang, *counts]
        for k, matrix in study["overlap"].items()
        for lang, counts in zip(langs, matrix, strict=True)
    ]
    chance = (f"{int(k) ** 2 / study.head_count:.1f} of {k}" for k in study["overlap"])
    caption = f"Heads that two languages have in common. Chance gives {' and '.join(chance)}."
    return Table(["among", "lang", *langs], rows, caption)


def _top_k(study: Summary, marked: bool) -> Table:
    methods = {
        (label, str(k)): f"probe-{choice}{k}"
        for (choice, label), k in product(study.choices.items(), study["sizes"])
    }
    methods["all", str(study.head_count)] = "probe"
    caption = (
        f"Accuracy in % of a probe on k heads, trained on {study['train_lang']}. "
        f"Random: the mean of {study['draws']} draws."
    )
    return _by_method(study, ["heads", "k"], methods, caption, marked)


def _mas(study: Summary, marked: bool) -> Table:
    k = study["top"]
    choices = {"top": "top for MAS", "probe": "probe's top"} | {
        choice: label for choice, label in study.choices.items() if choice != "top"
    }
    methods = {(label, str(k)): f"mas-{choice}{k}" for choice, label in choices.items()}
    methods["all", str(study.head_count)] = "mas"
    methods["all, by vote", str(study.head_count)] = "mas-vote"
    caption = (
        f"Accuracy in % of MAS on k heads. The top heads are chosen on {study['train_lang']}: for "
        "MAS by signed weight on its own features, for the probe by size of weight."
    )
    return _by_method(study, ["heads", "k"], methods, caption, marked)


def _ablations(study: Summary, marked: bool) -> Table:
    settings = product(("mean", "max"), ("to", "from"), ("l2", "l1"))
    methods = {setting: "-".join(("probe", *setting)) for setting in settings}
    caption = (
        f"Accuracy in % of a probe on all heads, trained on {study['train_lang']}, by pooling, "
        "direction (to or from the candidate) and penalty."
    )
    return _by_method(study, ["pool", "dir.", "pen."], methods, caption, marked)


def _by_method(
    study: Summary,
    labels: Sequence[str],
    methods: Mapping[Any, str],
    caption: str,
    marked: bool,
) -> Table:
    rows = [
        [*names, *_figures([study.result(method, lang) for lang in study.columns], marked)]
        for names, method in methods.items()
    ]
    table = Table([*labels, *study.columns, "95% CI"], rows, caption, labels=len(labels))
    return _with_coverage(table, [study.result(m, study.columns[-1]) for m in methods.values()])


def _with_coverage(table: Table, pooled: Sequence[Result | None]) -> Table:
    coverage = [result["coverage"] if result else None for result in pooled]
    # An L1 penalty can leave no weight at all, and such a probe answers nothing.
    if all(share is None or share >= FULL_COVERAGE for share in coverage):
        return table
    return replace(
        table,
        header=[*table.header, "cover."],
        rows=[[*row, percent(share)] for row, share in zip(table.rows, coverage, strict=True)],
        caption=f"{table.caption} Cover.: {_COVERAGE}",
    )


def _whole(share: float) -> str:
    return f"{100 * share:.0f}"


def _figures(
    results: Sequence[Result | None], marked: bool, show: Callable[[float], str] = percent
) -> list[Cell]:
    """Each accuracy, and the interval of the last."""
    cells: list[Cell] = [
        CHANCE_MARK * (marked and is_chance(each)) + show(each["accuracy"]) if each else None
        for each in results
    ]
    return [*cells, percent_range(results[-1]["ci95"]) if results[-1] else None]


def _head(head: Sequence[int]) -> str:
    return "({},{})".format(*head)
