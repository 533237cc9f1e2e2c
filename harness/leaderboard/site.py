"""Writing the static site."""

from collections.abc import Iterator, Sequence
from importlib.metadata import version
from pathlib import Path

import jinja2

from harness.content.paths import bundled
from harness.content.writing import new_folder, to_json
from harness.leaderboard import charts
from harness.leaderboard.boards import Board
from harness.leaderboard.checking import Submission
from harness.leaderboard.entries import TRACKS
from harness.leaderboard.exports import board_json, data_table, reading_table
from harness.results.signature import describe_training
from harness.tables import percent, percent_range, render
from harness.tasks import list_tasks

INDEX = "leaderboard.json"
_ASSETS = ("leaderboard.css", "leaderboard.js")
# All that a site consists of. Publishing touches nothing else, on either side.
SITE_FILES = ("index.html", INDEX, ".nojekyll", *_ASSETS, "entries/*", "tables/*")


def write_site(
    boards: Sequence[Board], unranked: Sequence[Submission], folder: Path, title: str
) -> None:
    with new_folder(folder) as staging:
        for name, text in _files(boards, unranked, title):
            (staging / name).parent.mkdir(exist_ok=True)
            (staging / name).write_bytes(text.encode(errors="replace"))


def _files(
    boards: Sequence[Board], unranked: Sequence[Submission], title: str
) -> Iterator[tuple[str, str]]:
    templates = _templates(title)
    yield (
        "index.html",
        templates.get_template("index.html").render(boards=boards, unranked=unranked),
    )
    yield ".nojekyll", ""
    for asset in _ASSETS:
        yield asset, bundled("leaderboard", "templates", asset).read_text("utf-8")
    entry_page = templates.get_template("entry.html")
    exported = [board_json(board) for board in boards]
    for board, content in zip(boards, exported, strict=True):
        table = reading_table(board)
        yield f"tables/{board.id}.md", render(table, "md")
        yield f"tables/{board.id}.tex", render(table, "tex")
        yield f"tables/{board.id}.csv", render(data_table(board), "csv")
        yield f"tables/{board.id}.json", to_json(content)
        for entry in board.entries:
            yield f"entries/{entry.id}.html", entry_page.render(board=board, entry=entry)
    left_out = [{"signature": run.record.signature, "reason": run.fault} for run in unranked]
    yield INDEX, to_json({"title": title, "boards": exported, "unranked": left_out})


def _templates(title: str) -> jinja2.Environment:
    templates = jinja2.Environment(
        loader=jinja2.FileSystemLoader(bundled("leaderboard", "templates")),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.globals.update(
        title=title,
        release=version("wino-harness"),
        tracks=TRACKS,
        charts=charts,
        tasks={info.name: info for info in list_tasks()},
    )
    templates.filters.update(
        percent=percent,
        range=percent_range,
        count="{:,}".format,
        training=describe_training,
        json=lambda value: to_json(value).strip(),
    )
    return templates
