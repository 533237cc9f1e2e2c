"""Writes a study, or the view of one sentence, to a new folder."""

from collections.abc import Mapping
from dataclasses import replace
from importlib.resources import files
from pathlib import Path
from typing import Any

from harness.content.writing import new_folder, to_json
from harness.report.study_tables import all_scores, study_tables
from harness.report.summary import Summary
from harness.tables import FORMATS, Table, render


def write_study(summary: Mapping[str, Any], folder: str | Path) -> None:
    """Write the JSON of `transfer` or `heads`, with its tables and figures in every format."""
    from harness.report.canvas import save_figure
    from harness.report.figures import study_figures

    study = Summary(summary)
    context = " ".join([f"{study.subject}.", study.protocol_note, *study.notes])
    with new_folder(Path(folder)) as staging:
        (staging / f"{study['study']}.json").write_text(to_json(summary, 1), "utf-8")
        for name, table in (study_tables(study) | {"scores": all_scores(study)}).items():
            captioned = replace(table, caption=f"{table.caption} {context}")
            for form in FORMATS:
                text = render(_with_protocol(table, study) if form == "csv" else captioned, form)
                (staging / f"{name}.{form}").write_bytes(text.encode())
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


def _with_protocol(table: Table, study: Summary) -> Table:
    """CSV has no caption, so each row says which protocol it is from."""
    return Table([*table.header, "protocol"], [[*row, study["protocol"]] for row in table.rows])
