import errno
import json
import math
import os
import shlex
import subprocess
import sys
from pathlib import Path

import pytest
from transformers import FNetConfig, FNetForMaskedLM

import harness
from harness.models import loading
from tests import tiny

pytestmark = pytest.mark.usefixtures("in_scratch")

CONTRACT = {
    "method",
    "lang",
    "n",
    "accuracy",
    "ci95",
    "coverage",
    "pair_accuracy",
    "robust_accuracy",
}
ROW = {"item", "variant", "lang", "group", "family", "method", "by", "choice", "answer", "scores"}


def test_an_encoders_default_run(cli, tiny_folder):
    outcome = cli("eval", "--model", tiny_folder("bert"), "--limit", 4, "--json", "--output", "run")
    results = json.loads(outcome.out)["results"]
    assert all(set(row) >= CONTRACT for row in results)
    pooled = {(row["method"], row["lang"]): row["n"] for row in results if len(row["lang"]) > 2}
    trained = ("probe", "probe-top5", "mas-top5")
    assert pooled == {(m, "all"): 24 for m in (*trained, "mas")} | {
        (m, "unseen"): 20 for m in trained
    }
    stored = Path("run/predictions.jsonl").read_text()
    assert all(set(json.loads(line)) >= ROW for line in stored.splitlines())
    assert harness.load_task("wino6").items[0].problem.candidates[0].text not in stored
    assert json.loads(cli("show", "run", "--json").out)["results"][0].items() <= results[0].items()


def test_the_stored_command_gives_the_run_again(cli, tiny_folder):
    options = "--lang", "ru,jp", "--limit", 3, "--seed", 7, "--controls", "--train-lang", "fr"
    cli("eval", "--model", tiny_folder("bert"), "--method", "probe-top2,mlm", *options, "-o", "one")
    first = harness.load_result("one").run
    cli(*shlex.split(first.record.provenance.command)[1:], "--output", "two")
    assert harness.load_result("two").run.rows == first.rows


def test_several_models_and_tasks_load_each_model_once(cli, tiny_folder, monkeypatch):
    Path("my.csv").write_text("sentence,option1,option2\nAl saw Bo as _ left.,Al,Bo\n")
    real, loads = loading.load_module, []
    monkeypatch.setattr(loading, "load_module", lambda *a: loads.append(a) or real(*a))
    models = f"{tiny_folder('gpt2')},{tiny_folder('t5')}"
    outcome = cli("eval", "-m", models, "-t", "wino6,my.csv", "--limit", 2, "-o", "all", "--json")
    results = json.loads(outcome.out)["results"]
    assert len(loads) == 2
    assert len(list(Path("all").iterdir())) == 4
    assert {row["method"] for row in results} == {"suffix", "span-fill"}
    assert {row["accuracy"] for row in results if row["task"] == "my.csv"} == {None}


def test_a_default_run_on_a_tiny_file_keeps_the_untrained_method(cli, tiny_folder, caplog):
    Path("my.csv").write_text("sentence,option1,option2,answer\nAl saw Bo as _ left.,Al,Bo,1\n")
    arguments = "eval", "--model", tiny_folder("bert"), "--task", "my.csv", "--json"
    assert {row["method"] for row in json.loads(cli(*arguments).out)["results"]} == {"mas"}
    assert "Too little is left to train" in caplog.text
    assert "Too little is left to train" in cli(*arguments, "--method", "probe").err


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--task wino7", "wino6"),
        ("--method prob", "Did you mean 'probe'"),
        ("--method probe-top0", "Unknown method"),
        ("--method probe-top13", "the model has 12"),
        ("--method suffix", "These fit it: probe"),
        ("--lang de", "Choose from: en, fr"),
        ("--train-lang de", "Choose from: en, fr"),
        ("--dtype int8", "Unknown dtype"),
        ("--device abacus", "Cannot use the device"),
        ("--shots 2", "--shots is for"),
        ("--probe missing.json", "Unknown probe"),
        ("--output taken", "already exists"),
        ("--output taken/file/run", "Cannot write"),
        ("--model taken", "no config.json"),
        ("--model no/such/model", "Cannot get the model"),
        ("--server ftp://127.0.0.1", "plain address"),
    ],
)
def test_bad_input_gets_one_message(cli, tiny_folder, arguments, message):
    Path("taken").mkdir()
    Path("taken/file").write_text("kept")
    outcome = cli("eval", "--model", tiny_folder("bert"), *arguments.split())
    assert (outcome.status, outcome.out) == (2, "")
    assert message in outcome.err
    assert Path("taken/file").read_text() == "kept"


def test_models_that_cannot_serve_are_refused(cli):
    config = FNetConfig(vocab_size=5000, hidden_size=8, num_hidden_layers=1, intermediate_size=8)
    tiny.save(Path("fourier"), FNetForMaskedLM(config), tiny.wordpiece())
    assert "no attention heads" in cli("eval", "--model", "fourier").err
    tiny.build("bert")[0].save_pretrained("wordless")
    assert "no tokenizer files" in cli("eval", "--model", "wordless").err
    tiny.save(Path("cut"), *tiny.build("bert"))
    Path("cut/model.safetensors").write_bytes(Path("cut/model.safetensors").read_bytes()[:9000])
    assert "Cannot load cut" in cli("eval", "--model", "cut").err


def test_a_models_own_code_is_not_run_unasked(cli):
    folder = tiny.save(Path("custom"), *tiny.build("bert"))
    (folder / "own.py").write_text("open('ran', 'w')")
    config = json.loads((folder / "config.json").read_text())
    config |= {"model_type": "own", "auto_map": {"AutoConfig": "own.Config"}}
    (folder / "config.json").write_text(json.dumps(config))
    assert "--trust-remote-code" in cli("eval", "--model", folder).err
    assert not Path("ran").exists()


def test_a_full_disk_leaves_earlier_runs_and_no_half_of_a_new_one(cli, monkeypatch):
    cli("eval", "--method", "first", "--limit", 2)
    [earlier] = Path("runs").iterdir()

    def full(path, content):
        path.touch()
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(Path, "write_bytes", full)
    assert "No space left" in cli("eval", "--method", "first", "--limit", 2).err
    assert list(Path("runs").iterdir()) == [earlier]
    assert harness.load_result(earlier).score("first").n == 12


@pytest.mark.parametrize("arguments", ["--help", "--version", "list", "eval --help"])
def test_help_and_list_import_nothing_heavy(arguments):
    command = [sys.executable, "-X", "importtime", "-m", "harness", *arguments.split()]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    imported = {line.split("|")[-1].strip() for line in done.stderr.splitlines()}
    assert "typer" in imported
    assert not imported & {
        "torch",
        "transformers",
        "sklearn",
        "pandas",
        "stanza",
        "clingo",
        "scipy",
    }


def test_the_default_output_reads_at_a_glance(tiny_folder):
    command = [
        sys.executable,
        "-m",
        "harness",
        "eval",
        "--model",
        tiny_folder("bert"),
        "--limit",
        "8",
    ]
    done = subprocess.run(
        command, env=os.environ | {"COLUMNS": "100"}, capture_output=True, text=True
    )
    lines = (done.stdout + done.stderr).splitlines()
    assert sum(max(1, math.ceil(len(line) / 100)) for line in lines) <= 30
    assert lines[1].split()[:11] == [
        "method",
        "en",
        "fr",
        "ja",
        "pt",
        "ru",
        "zh",
        "all",
        "95%",
        "CI",
        "unseen",
    ]
    assert "taking the first name scores" in " ".join(done.stdout.split())


def test_labels_reach_the_table_the_json_and_the_command(cli):
    labels = "--name", "my system", "--metadata", "step=500", "--metadata", "note=a b"
    shown = cli("eval", "--method", "first", "--limit", 2, *labels, "-o", "one").out
    assert "my system on wino6 (all, limit 2, step 500, note a b)" in shown
    command = shlex.split(harness.load_result("one").run.record.provenance.command)[1:]
    [row, *_] = json.loads(cli(*command, "--json").out)["results"]
    assert (row["name"], row["metadata"]) == ("my system", {"step": 500, "note": "a b"})
    [row, *_] = json.loads(cli(*command, "--metadata", "v=1.10", "--json").out)["results"]
    assert row["metadata"]["v"] == "1.10"
    assert "KEY=VALUE" in cli("eval", "--method", "first", "--metadata", "step").err


def test_tags_are_in_the_json(cli):
    done = cli("eval", "--method", "first", "--lang", "en", "--by-tag", "--json", "-o", "run")
    by_tag = json.loads(done.out)["by_tag"]
    assert {row["tag"]: row["n"] for row in by_tag}["social"] == 50
    assert json.loads(cli("show", "run", "--by-tag", "--json").out)["by_tag"] == by_tag


def test_redirected_output_is_utf_8_whatever_the_code_page():
    command = [
        sys.executable,
        "-m",
        "harness",
        "variants",
        "-t",
        "wino6",
        "--lang",
        "ru",
        "--limit",
        "2",
    ]
    done = subprocess.run(
        command, env=os.environ | {"PYTHONIOENCODING": "cp1252"}, capture_output=True
    )
    assert "[он]" in done.stdout.decode()
