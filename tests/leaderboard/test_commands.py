"""An entry's command, taken from its page, gives that entry again."""

import html
import json
import re
import shlex
import shutil
from pathlib import Path

import pytest

from harness import load_result
from harness.methods.base import ZeroShot
from harness.methods.registry import _registered
from harness.schema import Prediction
from harness.tables import percent
from tests.leaderboard.simulation import store, with_provenance
from tests.reasoning.twins import PARSES

pytestmark = pytest.mark.usefixtures("in_scratch")


def commands(cli, *arguments):
    """By method, what each entry's page gives to copy."""
    assert cli("leaderboard", "build", *arguments).status == 0
    [board] = json.loads(Path("site/leaderboard.json").read_text())["boards"]
    pages = {
        e["method"]: Path(f"site/entries/{e['id']}.html").read_text() for e in board["entries"]
    }
    return {
        method: shlex.split(html.unescape(re.search("<pre><code>(.*?)</code>", page, re.S)[1]))
        for method, page in pages.items()
    }


def choices(folder, method=None):
    return {r.key: r.choice for r in load_result(folder).run.rows if method in (None, r.method)}


def test_a_model_entry_is_reproduced_alone(cli, tiny_folder, monkeypatch):
    class Second(ZeroShot):
        def predict(self, problems):
            return [Prediction(2) for _ in problems]

    monkeypatch.setitem(_registered, "second", lambda _: Second())
    options = "-m", tiny_folder("bert"), "-t", "wino6", "--lang", "fr", "--no-variants", "--seed", 2
    options += "--train-lang", "fr", "--name", "--mine"
    assert cli("eval", *options, "--method", "probe,mlm,second", "-o", "run").status == 0
    found = commands(cli, "run", "--strict")
    assert not {"--model", "--name", "--train-lang"} & set(found["second"])
    for method, command in found.items():
        assert cli(*command[1:], "--no-cache", "-o", method).status == 0
        assert choices(method) == choices("run", method)
    assert set(choices("probe").values()) == {1, 2}


def test_a_run_from_the_cache_names_the_machine_that_filled_it(cli, tiny_folder):
    options = "-m", tiny_folder("bert"), "-t", "wino6", "--lang", "ja", "--method", "mas,first"
    for folder in ("cold", "warm"):
        assert cli("eval", *options, "--no-variants", "--device", "cpu", "-o", folder).status == 0
    commands(cli, "warm")
    [page] = Path("site/entries").glob("*-mas-*.html")
    assert "<dt>Machine</dt><dd>cpu, " in page.read_text()
    assert "reused from an earlier run" in page.read_text()


def test_an_entry_with_controls_shows_their_figures(cli):
    options = "-t", "wino6", "--lang", "en", "--no-variants", "--method", "nearest"
    assert cli("eval", *options, "-o", "plain").status == 0
    assert cli("eval", *options, "--controls", "-o", "controls").status == 0
    assert "--controls" in commands(cli, "plain", "controls")["nearest"]
    [page] = Path("site/entries").iterdir()
    figure = percent(load_result("controls").score("nearest").no_candidates_accuracy)
    assert f'<td class="edge">{figure}<' in page.read_text()


def test_a_solver_entry_is_reproduced_with_its_own_parser_or_not_at_all(cli, public_data):
    parses = Path(shutil.copy(PARSES, "mine.conllu"))
    Path("pies.csv").write_text(
        'sentence,option1,option2,answer\n"Beth baked a pie for Ann, so _ was grateful.",Beth,Ann,2'
    )
    options = "-t", "pies.csv", "--parser", parses, "--method", "kb,first"
    assert cli("eval", *options, "-o", "run").status == 0
    found = commands(cli, "run", "--task", "pies.csv", "--strict")
    assert "--parser" not in found["first"]
    assert cli(*found["kb"][1:], "--no-cache", "-o", "rerun").status == 0
    assert choices("rerun") == choices("run", "kb")
    assert None not in choices("rerun").values()
    parses.write_text("# parsed again\n" + parses.read_text())
    assert "not the pinned" in cli(*found["kb"][1:], "-o", "other").err


def test_a_released_solver_run_names_its_stanza_model(cli, public_data):
    found = commands(cli, Path(__file__).parents[1] / "formats" / "run-1-filed-solver")
    assert found["kb+mlm"][-4:] == ["--method", "kb+mlm", "--parser", "stanza@ewt_small"]
    assert found["mlm"][-2:] == ["--method", "mlm"]


@pytest.mark.parametrize("declared", ["harness eval --task a;b && echo $HOME", "echo 'a; b", ""])
def test_whatever_a_run_declares_is_one_command(cli, wino6, declared):
    store(with_provenance(wino6.run("a", {"mlm": 0.6}), command=declared), Path("run"))
    assert cli("leaderboard", "build", "run").status == 0
    [entry] = json.loads(Path("site/leaderboard.json").read_text())["boards"][0]["entries"]
    assert not set(re.sub("'.*?'|\"'\"", "", entry["command"])) & set(";&$")
