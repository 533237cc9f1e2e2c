"""Writes a study, or the view of one sentence, to a new folder."""

from collections.abc import Mapping
from dataclasses import replace
from importlib.resources import files
from pathlib import Path
from typing import Any

from harness.content.writing import new_folder, to_json
from harness.report.study_tables import all_scores, study_tables
from harness.report.summary import Summary
from harness.run.result import Result
from harness.tables import CHANCE_LEGEND, FORMATS, Table, render


def write_study(
    summary: Mapping[str, Any], folder: str | Path, runs: Mapping[str, Result] | None = None
) -> None:
    """Write the JSON of `transfer` or `heads` with its tables and figures, and a study's `runs`."""
    from harness.report.canvas import save_figure
    from harness.report.figures import study_figures

    study = Summary(summary)
    context = " ".join([f"{study.subject}.", study.protocol_note, *study.notes])
    with new_folder(Path(folder)) as staging:
        (staging / f"{study['study']}.json").write_text(to_json(summary, 1), "utf-8")
        plain, marked = (
            study_tables(study, marked) | {"scores": all_scores(study)} for marked in (False, True)
        )
        for name, table in marked.items():
            captioned = replace(
                table,
                caption=f"{table.caption} {context}",
                note=CHANCE_LEGEND * (table != plain[name]),
            )
            for form in FORMATS:
                text = render(
                    _for_csv(plain[name], table, study) if form == "csv" else captioned, form
                )
                (staging / f"{name}.{form}").write_bytes(text.encode())
        for name, result in (runs or {}).items():
            result.save(staging / "runs" / name)
        for name, draw in study_figures(study).items():
            save_figure(draw, study, staging / name)


def write_sentence(view: Mapping[str, Any], folder: str | Path) -> None:
    """Write what `look` gives, as JSON and as a page that needs no other file."""
    from jinja2 import Environment, StrictUndefined

    source = files("harness.report").joinpath("sentence.html").read_text("utf-8")
    template = Environment(autoescape=True, undefined=StrictUndefined).from_string(source)
    with new_folder(Path(folder)) as staging:
        (staging / "sentence.json").write_text(to_json(view, 1), "utf-8")
        (staging / "sentence.html").write_text(template.render(view), "utf-8")


def _for_csv(plain: Table, marked: Table, study: Summary) -> Table:
    """CSV has no caption and no marks, so each row says what they would."""
    rows = []
    for row, with_marks in zip(plain.rows, marked.rows, strict=True):
        at_chance = [
            name for name, a, b in zip(plain.header, row, with_marks, strict=True) if a != b
        ]
        notes = [f"The 95% interval includes 50% in {', '.join(at_chance)}."] * bool(at_chance)
        rows.append([*row, study["protocol"], " ".join([*notes, *study.notes])])
    return Table([*plain.header, "protocol", "notes"], rows)
