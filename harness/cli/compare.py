"""`harness compare`."""

from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from harness.cli.console import out, print_json, print_signatures, print_table
from harness.cli.options import Json
from harness.tables import Table, percent

if TYPE_CHECKING:
    from harness.scoring.comparison import Comparison


def compare(
    run_a: Annotated[Path, Argument(help="A stored run.")],
    run_b: Annotated[
        Path | None, Argument(help="Another. Without it, two methods of the first are compared.")
    ] = None,
    method: Annotated[
        str | None, Option(help="Methods, such as probe,mas. By default, those in both runs.")
    ] = None,
    against: Annotated[
        str | None, Option(help="The method on side B, if it is not the same as on side A.")
    ] = None,
    robust: Annotated[bool, Option("--robust", help="Compare robust accuracy.")] = False,
    items: Annotated[int, Option(min=0, help="Differing items to list. --json has all.")] = 10,
    json: Json = False,
) -> None:
    """Test whether two runs, or two methods of one run, really differ."""
    import harness
    from harness.results.labels import known_training
    from harness.results.signature import benchmark_signature

    a = harness.load_result(run_a)
    b = a if run_b is None else harness.load_result(run_b)
    comparisons = harness.compare(a, b, method=method, against=against, robust=robust)
    signature = benchmark_signature(a.run.record.benchmark)
    if json:
        metric = "robust_accuracy" if robust else "accuracy"
        results = [asdict(each) for each in comparisons]
        print_json({"benchmark": signature, "metric": metric, "comparisons": results})
        return
    for side, folder, result in (("A", run_a, a), ("B", run_b or run_a, b)):
        record = result.run.record
        out.print(
            f"{side}: {record.name or record.system.model or 'no model'}, in {folder}",
            soft_wrap=True,
        )
        for source in {known_training(record, name) for name in record.system.methods} - {None}:
            out.print(f"{side} is not zero-shot here: {source}.")
    if robust:
        out.print(
            f"Taking the first name scores {percent(a.score(comparisons[0].method_a).first_floor)}."
        )
    out.print()
    for each in comparisons:
        _print_differences(each, "Robust accuracy" if robust else "Accuracy")
        _print_items(each, items, robust)
    out.print("p: exact sign-flip test by family, uncorrected for the number of rows.", style="dim")
    print_signatures({"benchmark": signature})


def _print_differences(comparison: "Comparison", metric: str) -> None:
    from harness.scoring.paired import SIGNIFICANCE

    *by_lang, pooled = comparison.results
    rows = [
        [
            result.lang,
            f"{result.n:,}",
            percent(result.a),
            percent(result.b),
            f"{100 * result.difference:+.1f}",
            " to ".join(f"{100 * bound:+.1f}" for bound in result.ci95),
            f"{result.only_a:,}",
            f"{result.only_b:,}",
            "<0.0001" if result.p < 0.0001 else f"{result.p:.4f}",
        ]
        for result in (comparison.results if len(by_lang) > 1 else by_lang)
    ]
    if pooled.p < SIGNIFICANCE:
        verdict = f"{'A' if pooled.difference > 0 else 'B'} is better overall."
    else:
        verdict = "The test cannot tell A from B overall."
    if comparison.seen_in_training:
        verdict += f" Items left out as seen in training: {comparison.seen_in_training:,}."
    title = f"{metric} of {comparison.method_a} (A) and {comparison.method_b} (B), in %"
    header = ["lang", "n", "A", "B", "A − B", "95% CI", "only A", "only B", "p"]
    print_table(Table(header, rows, title, verdict))


def _print_items(comparison: "Comparison", most: int, robust: bool) -> None:
    title = f"Items on which they differ: {len(comparison.items):,}"
    rows = []
    for item in comparison.items[:most]:
        right = "A" if item.right_a else "B" if item.right_b else "neither"
        choices = (choice or "–" for choice in (item.choice_a, item.choice_b, item.answer))
        rows.append([item.item, item.lang, *map(str, choices), right])
    more = "For more, use --items N or --json." * (len(comparison.items) > most)
    if robust:
        more = f"The choices are for the item as written. `show --item` has its variants. {more}"
    if rows:
        print_table(
            Table(["item", "lang", "A chose", "B chose", "answer", "right"], rows, title, more)
        )
    else:
        out.print(title + "\n")
