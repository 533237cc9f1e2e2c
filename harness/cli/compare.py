"""`harness compare`."""

from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from harness.cli.console import out, print_json
from harness.cli.options import Json, comma_list
from harness.errors import HarnessError

if TYPE_CHECKING:
    from harness.results.format import Run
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
    from harness.results.signature import benchmark_signature
    from harness.results.store import load_run
    from harness.scoring import comparison

    a = load_run(run_a)
    b = a if run_b is None else load_run(run_b)
    comparison.check_comparable(a, b)
    comparisons = [
        comparison.compare(a, method_a, b, method_b, robust=robust)
        for method_a, method_b in _method_pairs(a, b, comma_list(method), against)
    ]
    signature = benchmark_signature(a.record.benchmark)
    if json:
        metric = "robust_accuracy" if robust else "accuracy"
        results = [asdict(each) for each in comparisons]
        print_json({"benchmark": signature, "metric": metric, "comparisons": results})
        return
    for side, folder, run in (("A", run_a, a), ("B", run_b or run_a, b)):
        out.print(f"{side}: {run.record.system.model or 'no model'}, in {folder}", soft_wrap=True)
    out.print()
    for each in comparisons:
        _print_differences(each, "Robust accuracy" if robust else "Accuracy")
        _print_items(each, items)
    out.print("p: exact sign-flip test by family, uncorrected for the number of rows.", style="dim")
    out.print(f"Benchmark  {signature}", style="dim", soft_wrap=True)


def _method_pairs(
    a: "Run", b: "Run", named: list[str], against: str | None
) -> list[tuple[str, str]]:
    in_a, in_b = list(a.record.system.methods), list(b.record.system.methods)
    if against:
        others = [name for name in in_a if a is not b or name != against]
        return [(name, against) for name in named or others or in_a]
    if a is b:
        if len(pair := named or in_a) == 2:
            return [(pair[0], pair[1])]
        raise HarnessError(
            f"Name a second run, or two of this one's methods with --method: {', '.join(in_a)}."
        )
    if common := named or [name for name in in_a if name in in_b]:
        return [(name, name) for name in common]
    if len(in_a) == len(in_b) == 1:
        return [(in_a[0], in_b[0])]
    raise HarnessError(
        f"The runs have no method in common. Choose one with --method ({', '.join(in_a)}) "
        f"and one with --against ({', '.join(in_b)})."
    )


def _print_differences(comparison: "Comparison", metric: str) -> None:
    from harness.cli.score_tables import new_table, print_table
    from harness.scoring.paired import SIGNIFICANCE
    from harness.tables import percent

    *by_lang, pooled = comparison.results
    table = new_table(["lang"], ["n", "A", "B", "A − B", "95% CI", "only A", "only B", "p"])
    for result in comparison.results if len(by_lang) > 1 else by_lang:
        table.add_row(
            result.lang,
            f"{result.n:,}",
            percent(result.a),
            percent(result.b),
            f"{100 * result.difference:+.1f}",
            " to ".join(f"{100 * bound:+.1f}" for bound in result.ci95),
            f"{result.only_a:,}",
            f"{result.only_b:,}",
            "<0.0001" if result.p < 0.0001 else f"{result.p:.4f}",
            style="bold" if result is pooled else None,
        )
    if pooled.p < SIGNIFICANCE:
        verdict = f"{'A' if pooled.difference > 0 else 'B'} is better overall."
    else:
        verdict = "The test cannot tell A from B overall."
    if comparison.seen_in_training:
        verdict += f" Items left out as seen in training: {comparison.seen_in_training:,}."
    title = f"{metric} of {comparison.method_a} (A) and {comparison.method_b} (B), in %"
    print_table(title, table, verdict)


def _print_items(comparison: "Comparison", most: int) -> None:
    from harness.cli.score_tables import new_table, print_table

    title = f"Items on which they differ: {len(comparison.items):,}"
    if not (shown := comparison.items[:most]):
        out.print(title + "\n")
        return
    table = new_table(["item", "lang"], ["A chose", "B chose", "answer", "right"])
    for item in shown:
        right = "A" if item.right_a else "B" if item.right_b else "neither"
        choices = (str(choice or "–") for choice in (item.choice_a, item.choice_b, item.answer))
        table.add_row(item.item, item.lang, *choices, right)
    more = len(comparison.items) > most
    print_table(title, table, "For more, use --items N or --json." if more else "")
