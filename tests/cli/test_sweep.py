import json
from pathlib import Path

import pytest

import harness
from harness.run.evaluation import Evaluation

pytestmark = pytest.mark.usefixtures("in_scratch")


@pytest.fixture
def sweep(cli, tiny_folder):
    models = f"{tiny_folder('bert')},{tiny_folder('gpt2')}"
    return lambda *options: cli("eval", "-m", models, "--lang", "en", "--limit", 2, *options)


def test_each_model_gets_the_methods_that_fit_it_and_all_share_one_table(sweep, cli):
    done = sweep("--method", "mlm,suffix,first", "--shots", 1, "-o", "all")
    assert done.out.count("System") == 1
    assert [done.out.count(f" {method} [") for method in ("mlm", "suffix", "first")] == [1, 1, 1]
    assert cli("show", "all").out == done.out
    shown = json.loads(cli("show", "all", "--method", "suffix", "--json").out)["results"]
    assert {row["method"] for row in shown} == {"suffix"}
    assert "holds 2 runs" in cli("show", "all", "--errors").err


@pytest.mark.parametrize(
    ("methods", "message"),
    [("mlm", "is for encoder models"), ("mlm,suffix,span-fill", "is for encoder-decoder")],
)
def test_an_idle_model_or_method_is_refused_before_anything_runs(sweep, methods, message):
    assert message in sweep("--method", methods, "-o", "all").err
    assert not Path("all").exists()


@pytest.mark.parametrize("output", [("-o", "runs/mine"), ()])
def test_a_stopped_sweep_goes_on_in_its_folder(sweep, monkeypatch, output):
    real, started = Evaluation.run, []

    def run(evaluation):
        started.append(next(iter(evaluation.methods)))
        if len(started) == 2:
            raise harness.HarnessError("Stopped.")
        return real(evaluation)

    monkeypatch.setattr(Evaluation, "run", run)
    assert [sweep("--method", "mas,suffix", *output).status for _ in range(2)] == [2, 0]
    assert started == ["mas", "suffix", "suffix"]
    [home] = Path("runs").iterdir()
    assert len(list(home.iterdir())) == 2


def test_another_sweeps_folder_is_left_alone(sweep):
    sweep("--method", "mas,suffix", "-o", "all")
    before = sorted(Path("all").rglob("*"))
    assert "is not a run of this sweep" in sweep("--method", "mas,sentence", "-o", "all").err
    assert sorted(Path("all").rglob("*")) == before
