"""A site of made-up runs on wino6, with every kind of entry."""

import json
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from harness.leaderboard.boards import make_boards
from harness.leaderboard.checking import check_runs
from harness.leaderboard.overview import Overview, read_suite
from harness.leaderboard.site import write_site
from harness.models.aliases import ALIASES
from harness.results.format import MethodRecord
from harness.tasks import load_task
from tests.leaderboard.simulation import (
    Simulator,
    in_both_orders,
    store,
    trained_on,
    with_provenance,
)
from tests.results.synthetic import ZERO_SHOT

SCRIPT = "</script><script>alert(1)</script>"
MBERT, XLM_R = ALIASES["mbert"], ALIASES["xlm-roberta-large"]
REPOSITORY = "https://example.org/our-lab/board"


class Sample(NamedTuple):
    site: Path
    runs: dict
    entries: list

    def entry(self, model, method):
        """The best of that name."""
        return next(e for e in self.entries if (e["model"], e["method"]) == (model, method))

    def page(self, model, method):
        return f"entries/{self.entry(model, method)['id']}.html"


def abstaining(rows):
    return [row if n % 5 < 2 else replace(row, choice=None) for n, row in enumerate(rows)]


def leaking(rows):
    return [replace(row, seen=row.family in (rows[0].family, rows[9].family)) for row in rows]


def sample_runs(plain):
    varied = Simulator(load_task("wino6"))

    def probe(lang, weights):
        return {"probe": trained_on("wino6", lang, head_weights=weights)}

    small, large = [[0.1, -0.4], [0.0, 0.2]], [[0.1, 0.0, 0.0], [0.0, 0.0, 0.0], [0.0, 0.0, 0.9]]
    # Five entries that answer alike, and so lie on one point of the chart.
    alike = {f"mas-top{heads}": trained_on("wino6", "en") for heads in range(1, 6)}
    best = {"probe-plus": trained_on("wino6", "en"), "mlm": ZERO_SHOT}
    rows = list(varied.rows({"mas-top1": 0.55}))
    return {
        "xlm-r": varied.run(XLM_R, {"probe": 0.72}, probe("en", large)),
        "xlm-r-fr": plain.run(XLM_R, {"probe": 0.68}, probe("fr", large), seed=1),
        "xlm-r-plus": with_provenance(
            plain.run(XLM_R, {"probe-plus": 0.85, "mlm": 0.62}, best, seed=2), device="cache"
        ),
        "mbert": varied.run(MBERT, {"probe": 0.6}, probe("en", small), seed=3),
        "mbert-mlm": plain.run(MBERT, {"mlm": 0.61}, seed=4),
        "alike": varied.run(
            MBERT, {}, alike, edit=lambda _: [replace(r, method=m) for m in alike for r in rows]
        ),
        "released": varied.run("released", {"mlm": 0.58}, seed=5, variants="0123456789ab"),
        "script": plain.run(SCRIPT, {"mlm": 0.5}, seed=6),
        "chat": plain.run("chat", {"choice": 0.66}, seed=7, edit=in_both_orders),
        "solver": plain.run(
            None, {"kb": 0.9}, {"kb": MethodRecord(track="knowledge")}, edit=abstaining
        ),
        "leaky": plain.run(
            "leaky", {"probe": 0.95}, {"probe": trained_on("xwino", "en")}, edit=leaking
        ),
    }


def build(folder, plain):
    runs, suite = sample_runs(plain), read_suite()
    for name, run in runs.items():
        store(run, folder / "runs" / name, packed=True)
    submissions = check_runs([folder / "runs"])
    assert not any(submission.fault for submission in submissions)
    site = folder / "some" / "path"
    write_site(Overview(make_boards(submissions, suite), suite), [], site, SCRIPT, REPOSITORY)
    [board] = json.loads((site / "leaderboard.json").read_text())["boards"]
    return Sample(site, runs, board["entries"])
