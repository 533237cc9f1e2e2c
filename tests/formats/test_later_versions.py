"""Released runs stay whole and checked in a copy of the product that has moved on."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
FILED = [Path(__file__).with_name(f"run-1-filed{kind}") for kind in ("", "-probes", "-no-variants")]


def edit(path, pattern, replacement):
    text, count = re.subn(pattern, replacement, path.read_text(), count=1)
    assert count
    path.write_text(text)


@pytest.fixture
def later(tmp_path):
    """Runs `harness` with a new row field, metric, name list and version of wino6."""
    for name in ("harness", "tasks", "leaderboard", "probes"):
        shutil.copytree(ROOT / name, tmp_path / name)
    edit(tmp_path / "harness/results/format.py", r"\n    tags: .*", r"\g<0>\n    novel: int = 7")
    edit(
        tmp_path / "harness/scoring/scores.py", r"\n    ties: .*", r"\g<0>\n    novel: float = 1.0"
    )
    edit(tmp_path / "tasks/wino6/task.toml", r'version = "\d+"', 'version = "99"')
    edit(tmp_path / "tasks/wino6/task.toml", r"checksum = .*", "")
    edit(tmp_path / "tasks/wino6/en.tsv", r"\]", "] surely")
    edit(tmp_path / "harness/variants/robust.py", r"grammar, seed,", "grammar, seed + 1,")

    def run(*arguments):
        command = [sys.executable, "-m", "harness", *map(str, arguments)]
        environment = os.environ | {"PYTHONPATH": str(tmp_path)}
        return subprocess.run(
            command, cwd=tmp_path, env=environment, capture_output=True, text=True
        )

    return run


def test_runs_outlive_a_new_field_metric_and_task_version(cli, later, tmp_path):
    cli("eval", "--method", "nearest", "--lang", "fr", "--seed", 3, "-o", tmp_path / "today")
    assert cli("leaderboard", "add", tmp_path / "today", "--to", tmp_path / "mine").status == 0
    assert later("leaderboard", "build", "today", "--strict", "-o", "unfiled").returncode == 2

    done = later("leaderboard", "build", *FILED, "mine", "--strict", "-o", "site")
    assert done.returncode == 0, done.stderr
    boards = json.loads((tmp_path / "site" / "leaderboard.json").read_text())["boards"]
    assert {board["checked_against_task"] for board in boards} == {True}
    assert {s["novel"] for b in boards for e in b["entries"] for s in e["results"]} == {1}

    shown = later("show", Path(__file__).with_name("run-1"), "--errors", "--json")
    assert {row["novel"] for row in json.loads(shown.stdout)["predictions"]} == {7}
