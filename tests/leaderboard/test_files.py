"""The files of a built site."""

import html
import re
import shutil
import subprocess
from itertools import groupby
from urllib.parse import urlsplit

import pytest

from harness.leaderboard.exports import latex
from harness.leaderboard.tracks import TRACKS
from harness.methods.catalogue import ENSEMBLES, SUMMARIES, summary
from harness.tables import Table
from tests.leaderboard.sample_site import REPOSITORY, XLM_R


def test_ranks_never_go_back_and_each_track_is_in_one_piece(sample):
    tracks = [(name, list(own)) for name, own in groupby(sample.entries, lambda e: e["track"])]
    assert len(tracks) == len(dict(tracks))
    for _, own in tracks:
        ranked = [(e["rank"], -e["results"][0]["accuracy"]) for e in own if e["rank"]]
        assert all(list(column) == sorted(column) for column in zip(*ranked, strict=True))
    assert [entry["rank"] for entry in dict(tracks)["english"]] == [1, 2, 3, *[4] * 5]


def test_every_link_is_relative_and_leads_somewhere(sample):
    outside = set()
    for page in sample.site.rglob("*.html"):
        for address in set(re.findall(r'(?:href|src)="(.*?)"', page.read_text())):
            link = urlsplit(html.unescape(address))
            if link.scheme:
                outside.add(address)
                continue
            target = (page.parent / link.path).resolve() if link.path else page
            assert target.is_relative_to(sample.site), address
            assert f'id="{link.fragment}"' in target.read_text() or not link.fragment
    assert outside == {"data:,", REPOSITORY}


def test_no_page_has_a_users_markup(sample):
    assert not any("<script>alert" in page.read_text() for page in sample.site.rglob("*.html"))


def test_the_cache_is_not_called_a_machine(sample):
    page = (sample.site / sample.page(XLM_R, "probe-plus")).read_text()
    assert "<dt>Machine</dt><dd>Linux</dd>" in page
    assert "reused from an earlier run" in page


def test_every_built_in_method_is_explained():
    for name in [*SUMMARIES, "probe-top17", "mas-top1"]:
        assert summary(name)
        assert all(summary(name) in summary(prefix + name) for prefix in ENSEMBLES)
    assert summary("mlm") in summary("kb+mlm")
    assert summary("my-plug-in") is None


def test_a_table_to_cite_keeps_the_caveats(sample):
    for suffix in ("md", "tex"):
        text = re.sub(r"[\\{}]", "", (sample.site / "tables" / f"wino6.{suffix}").read_text())
        [mark] = set(re.findall(r"(\[\d+\]) trained on test items", text))
        assert mark in next(line for line in text.splitlines() if "leaky" in line)


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
def test_latex_tables_fit_on_a4(sample, tmp_path):
    header = ["Track", "Rank", "Model", "Method", "Accuracy", *["nso"] * 12]
    tracks = [track.title for track in TRACKS.values() for _ in range(4)] * 3
    for name, model in (("wide", "a-long-name-" * 4), ("tall", "a")):
        rows = [[track, "12=", model, "mas", *["†50.0"] * 13] for track in tracks]
        (tmp_path / f"{name}.tex").write_text(latex(Table(header, rows, "Long. " * 60), 12))
    shutil.copy(sample.site / "tables" / "wino6.tex", tmp_path)
    (tmp_path / "paper.tex").write_text(
        r"\documentclass[a4paper]{article}\usepackage{booktabs,graphicx}"
        r"\begin{document}\input{wino6}\input{wide}\input{tall}\end{document}"
    )
    command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "paper"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, errors="replace")
    assert done.returncode == 0, done.stdout
    assert not re.findall("Overfull.*|Float too large.*", done.stdout)
