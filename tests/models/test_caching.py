import re
import shutil
import sqlite3
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import harness
from harness.models import local
from harness.models.chat import CHAT_MODULES
from harness.models.model import COMPUTING_MODULES
from harness.models.opening import Runtime, open_model
from tests import tiny
from tests.models.test_agreement import ATTENTION


def computed(folder, depth=None, **runtime):
    """The features, and whether the model had to run for them."""
    model = open_model(folder, Runtime(**runtime))
    return np.array(model.attention(ATTENTION, depth)), model.device is not None


def test_a_second_run_and_a_shallower_one_are_answered_from_the_cache(tiny_folder):
    first, ran = computed(tiny_folder("bert"))
    again, ran_again = computed(tiny_folder("bert"))
    shallow, ran_shallow = computed(tiny_folder("bert"), depth=1)
    assert (ran, ran_again, ran_shallow) == (True, False, False)
    np.testing.assert_array_equal(first, again)
    np.testing.assert_array_equal(first[..., :1, :], shallow)


@pytest.mark.parametrize("change", ["weights", "tokenizer", "dtype", "depth", "no-cache"])
def test_whatever_can_change_a_value_misses(change, tmp_path):
    tiny.save(tmp_path, *tiny.build("bert"))
    computed(tmp_path, depth=2)
    if change == "weights":
        tiny.build("bert", seed=1)[0].save_pretrained(tmp_path)
    if change == "tokenizer":
        tiny.unigram().save_pretrained(tmp_path)
    runtime = {"dtype": {"dtype": "bfloat16"}, "no-cache": {"cache": False}}.get(change, {})
    assert computed(tmp_path, depth=3 if change == "depth" else 2, **runtime)[1]


def test_a_model_changed_in_memory_misses():
    module, tokenizer = tiny.build("bert")
    before = open_model(module, Runtime(), tokenizer).attention(ATTENTION)
    module.bert.encoder.layer[0].attention.self.key.weight.data *= 2
    assert not np.allclose(open_model(module, Runtime(), tokenizer).attention(ATTENTION), before)


@pytest.mark.parametrize("damage", ["entry", "file"])
def test_damage_is_recomputed(damage, tiny_folder, private_cache):
    expected, _ = computed(tiny_folder("bert"))
    [file] = private_cache.glob("values/*")
    if damage == "file":
        file.write_bytes(b"not a database" * 500)
    else:
        with sqlite3.connect(file) as database:
            database.execute("UPDATE entry SET value = zeroblob(length(value)) WHERE rowid % 2")
    values, ran = computed(tiny_folder("bert"))
    assert ran
    np.testing.assert_allclose(values, expected, atol=1e-5)
    assert not computed(tiny_folder("bert"))[1]


def test_an_unwritable_cache_costs_no_result(tiny_folder, tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    monkeypatch.setenv("HARNESS_CACHE", str(tmp_path / "file" / "cache"))
    assert computed(tiny_folder("bert"))[0].shape == (len(ATTENTION), 2, 2, 2, 3, 4)


def test_an_interrupted_run_resumes_where_it_stopped(tiny_folder, monkeypatch):
    real, batches = local.read_attention, []

    def interrupted(module, reads, *arguments):
        batches.append(len(reads))
        if len(batches) == 3:
            raise KeyboardInterrupt
        return real(module, reads, *arguments)

    monkeypatch.setattr(local, "read_attention", interrupted)
    with pytest.raises(KeyboardInterrupt):
        computed(tiny_folder("bert"), batch_size=2)
    resumed, _ = computed(tiny_folder("bert"), batch_size=2)
    assert sum(batches) == len(ATTENTION) + 2
    np.testing.assert_allclose(resumed, computed(tiny_folder("bert"), cache=False)[0], atol=1e-5)


def test_a_cached_run_imports_no_torch(tiny_folder):
    call = f"harness.evaluate({str(tiny_folder('bert'))!r}, methods='mas,mlm', limit=2)"
    harness.evaluate(tiny_folder("bert"), methods="mas,mlm", limit=2)
    script = f"import sys, harness; {call}; sys.exit('torch' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", script], check=False).returncode == 0


@pytest.mark.parametrize(
    ("edited", "misses"),
    [
        ("models/forward.py", {"model"}),
        ("reasoning/passage.py", {"parses"}),
        ("models/progress.py", set()),
    ],
)
def test_the_key_follows_the_code_that_computes(edited, misses, tmp_path):
    shutil.copytree(Path(harness.__file__).parent, tmp_path / "harness")
    script = """
import types
from harness.models.model import Identity, Model
from harness.reasoning.parsers import _Cached
print(Model(Identity("name", "revision", "causal", "float32"), None)._cache._path)
print(_Cached(types.SimpleNamespace(identity="parser"), True)._cache._path)
"""

    def files():
        paths = subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path).splitlines()
        return set(zip(("model", "parses"), paths, strict=True))

    before = files()
    with (tmp_path / "harness" / edited).open("a") as file:
        file.write("EDITED = True\n")
    assert {producer for producer, _ in files() - before} == misses


def test_no_module_of_the_back_end_is_left_out_of_the_key():
    folder = Path(local.__file__).parent
    sources = "".join((folder / f"{name}.py").read_text("utf-8") for name in COMPUTING_MODULES)
    imported = set(re.findall(r"from harness\.models\.(\w+) import", sources))
    # These decide the identity, where the work is done, or values that are never cached.
    apart = {"declaration", "distributed", "fingerprint", "progress", "server", "source", "weights"}
    assert imported - apart - {"client"} <= set(COMPUTING_MODULES)
    sources = "".join((folder / f"{name}.py").read_text("utf-8") for name in CHAT_MODULES)
    imported = set(re.findall(r"from harness\.models\.(\w+) import", sources))
    assert imported - {"server_chat"} <= {*COMPUTING_MODULES, *CHAT_MODULES}


def test_the_cache_command_shows_and_clears(cli, tiny_folder):
    computed(tiny_folder("bert"))
    assert f"{len(ATTENTION) + 2} values  {tiny_folder('bert')}" in cli("cache").out
    cli("cache", "--clear", "--match", "another model")
    assert not computed(tiny_folder("bert"))[1]
    cli("cache", "--clear")
    assert computed(tiny_folder("bert"))[1]
