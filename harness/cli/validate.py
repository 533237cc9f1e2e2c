"""`harness validate`: everything that is wrong with a data file."""

from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated

import typer

from harness.cli import options
from harness.cli.console import out, print_json
from harness.frozen import in_bulk
from harness.tables import one_line

if TYPE_CHECKING:
    from harness.tasks.previews import Preview
    from harness.tasks.validation import Validation

_PLACES_SHOWN = 3


def validate(
    task: Annotated[str, typer.Argument(help="A file, a task folder or a task's name.")],
    split: options.Split = None,
    columns: options.Columns = None,
    language_file: options.LanguageFile = None,
    download: Annotated[
        bool, typer.Option("--download", help="Fetch missing public tasks, to check for overlap.")
    ] = False,
    json: options.Json = False,
) -> None:
    """Check a data file: bad rows, duplicates, twins, position bias, overlap with public tasks.

    Exits with 0 when there are no problems, and otherwise with 2.
    """
    from harness.tasks import parse_columns, validation

    with in_bulk():
        report = validation.validate(task, split, download, parse_columns(columns), language_file)
    if json:
        problems = [problem._asdict() for problem in report.problems]
        print_json({**asdict(report), "problems": problems})
    else:
        out.print("\n".join(_lines(report, download)), soft_wrap=True)
    if report.problems:
        raise typer.Exit(2)


def _lines(report: "Validation", download: bool) -> list[str]:
    def share(value: float | None) -> str:
        return "n/a" if value is None else f"{value:.1%}"

    languages = ", ".join(f"{lang} {count:,}" for lang, count in report.languages.items())
    facts = [
        ("Items", f"{report.items:,} ({languages or 'none'}); with answers {report.labelled:,}"),
        (
            "Twins",
            f"pairs {report.pairs:,}, groups {report.groups:,}, families {report.families:,}",
        ),
        (
            "Position",
            f"option 1 is right in {share(report.option1_right)}; "
            f"the candidate mentioned first in {share(report.first_mentioned_right)}",
        ),
    ]
    facts += [("Left out", f"{count:,}: {reason}") for reason, count in report.left_out.items()]
    for lang, preview in report.grammar.items():
        is_alone = len(report.grammar) == 1
        facts += _grammar_facts(
            lang, preview, report.languages[lang], is_alone or preview.has_own_file
        )
    for name, places in report.overlap.items():
        if places:
            shown = "; ".join(places[:_PLACES_SHOWN]) + ("; ..." if places[_PLACES_SHOWN:] else "")
            facts.append(("Overlap", f"{len(places):,} also in {name} ({shown})"))
    if clear := [name for name, places in report.overlap.items() if not places]:
        facts.append(("Overlap", f"none with {', '.join(clear)}"))
    facts += [("Not checked", f"{name}: {reason}") for name, reason in report.unchecked.items()]
    if report.unchecked and not download:
        facts.append(("", "--download fetches the tasks that are missing."))
    facts += [("Note", note) for note in report.notes]
    count = len(report.problems)
    verdict = f"{count:,} problem{'s' * (count > 1)}" if count else "no problems"
    return [
        *map(str, report.problems),
        *[""] * bool(count),
        *(f"{label:<13}{fact}" for label, fact in facts),
        f"\n{report.task} has {verdict}.",
    ]


def _grammar_facts(
    lang: str, preview: "Preview", total: int, with_examples: bool
) -> list[tuple[str, str]]:
    def counts(label: str, found: dict[str, int]) -> str:
        listed = ", ".join(f"{name} {count:,}" for name, count in found.items())
        return f"; {label}: {listed}" if found else ""

    among = f"{'the first ' * (preview.items < total)}{preview.items:,}"
    made = f"{lang}: {preview.with_variants:,} of {among} items have some"
    facts = [("Variants", made + counts("refused", preview.refused))]
    for reason, example in preview.first_refused.items() if with_examples else ():
        remedy = ". Add --language-file" * (reason == "no-language-file")
        facts.append(("", f"{reason}: {one_line(example)}{remedy}"))
    for versions in preview.variants if with_examples else ():
        facts += [("", f"{name:<10}{one_line(text)}") for name, text in versions.items()]
    if preview.pronouns:
        filled = f"{lang}: {preview.pronouns:,} items have a pronoun to fill"
        facts.append(
            ("Fills", filled + (counts("flagged", preview.flagged) or "; none is flagged"))
        )
        facts += [("", one_line(text)) for text in preview.fills if with_examples]
    return facts
