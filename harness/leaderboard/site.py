"""Writing the static site."""

import re
from collections.abc import Iterator, Sequence
from importlib.metadata import version
from pathlib import Path

import jinja2

from harness.content.paths import bundled
from harness.content.writing import new_folder, to_json
from harness.errors import HarnessError
from harness.leaderboard import charts, exports
from harness.leaderboard.checking import Submission
from harness.leaderboard.commands import entry_command
from harness.leaderboard.entries import abstains, board_signature
from harness.leaderboard.overview import Overview, search_words
from harness.leaderboard.tracks import TRACKS
from harness.methods.catalogue import summary
from harness.results.signature import describe_training
from harness.scoring import ALL
from harness.tables import percent, percent_range, printable, render

INDEX = "leaderboard.json"
_ASSETS = ("leaderboard.css", "leaderboard.js", "leaderboard-compare.js")
_PAGES = tuple(f"pages/{kind}-*.html" for kind in ("task", "compare", "model", "language"))
# All that a site consists of. Publishing touches nothing else, on either side.
SITE_FILES = ("index.html", INDEX, ".nojekyll", *_ASSETS, *_PAGES, "entries/*", "tables/*")
# It goes into a link and a shell command, and a user name before the host could be a token.
_REPOSITORY = re.compile(r"https?://[\w.-]+(:\d+)?(/[\w.~%+-]+)+/?", re.ASCII)


def check_repository(address: str) -> None:
    if not _REPOSITORY.fullmatch(address):
        raise HarnessError(
            "--repository must be a public web address with no user name or token, such as "
            "https://github.com/OWNER/NAME."
        )


def write_site(
    overview: Overview,
    unranked: Sequence[Submission],
    folder: Path,
    title: str,
    repository: str | None = None,
) -> None:
    """`repository` is where a visitor gets the tool and submits a run."""
    with new_folder(folder) as staging:
        for name, text in _files(overview, unranked, title, repository):
            (staging / name).parent.mkdir(exist_ok=True)
            (staging / name).write_bytes(text.encode(errors="replace"))


def _files(
    overview: Overview, unranked: Sequence[Submission], title: str, repository: str | None
) -> Iterator[tuple[str, str]]:
    templates = _templates(overview, title)

    def page(template: str, **values: object) -> str:
        return templates.get_template(f"{template}.html").render(values)

    yield "index.html", page("index", unranked=unranked, repository=repository)
    yield ".nojekyll", ""
    for asset in _ASSETS:
        yield asset, bundled("leaderboard", "templates", asset).read_text("utf-8")
    exported = [exports.board_json(board) for board in overview.boards]
    for board, content in zip(overview.boards, exported, strict=True):
        table, outcomes = (
            exports.reading_table(board, overview),
            exports.outcomes_json(board, overview),
        )
        yield f"pages/task-{board.id}.html", page("task", board=board)
        yield f"pages/compare-{board.id}.html", page("compare", board=board, outcomes=outcomes)
        yield f"tables/{board.id}.md", render(table, "md")
        yield f"tables/{board.id}.tex", exports.latex(table, len(board.sizes))
        yield f"tables/{board.id}.csv", render(exports.data_table(board), "csv")
        yield f"tables/{board.id}.json", to_json(content)
        for entry in board.entries:
            yield f"entries/{entry.id}.html", page("entry", board=board, entry=entry)
    for system in overview.systems.values():
        yield f"pages/model-{system.id}.html", page("model", system=system)
    for language in overview.languages.values():
        yield f"pages/language-{language.id}.html", page("language", language=language)
    left_out = [{"signature": run.record.signature, "reason": run.fault} for run in unranked]
    yield INDEX, to_json({"title": title, "boards": exported, "unranked": left_out})


def _templates(overview: Overview, title: str) -> jinja2.Environment:
    templates = jinja2.Environment(
        loader=jinja2.FileSystemLoader(bundled("leaderboard", "templates")),
        autoescape=True,
        auto_reload=False,
        undefined=jinja2.StrictUndefined,
        # Not Markup, which is what macros return: its parts have been through here already.
        finalize=lambda value: printable(value) if type(value) is str else value,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.globals.update(
        title=title,
        release=version("wino-harness"),
        overview=overview,
        tracks=TRACKS,
        charts=charts,
        ALL=ALL,
        APART_MARK=exports.APART_MARK,
    )
    templates.filters.update(
        percent=percent,
        range=percent_range,
        count="{:,}".format,
        training=describe_training,
        json=lambda value: to_json(value).strip(),
        summary=summary,
        command=entry_command,
        search_words=search_words,
        signature=board_signature,
    )
    templates.tests.update(abstaining=abstains)
    return templates
