"""Two models have one revision only if they give the same values."""

import copy
import functools
import json
import shutil

import accelerate
import pytest
import torch
import transformers
from transformers.models.llama import modeling_llama

import harness
from harness.methods.causal import Suffix
from harness.models.opening import Runtime, open_model
from harness.models.source import Source
from tests import tiny
from tests.models.test_agreement import ATTENTION, assert_scores_agree, queries


def revision(module, tokenizer):
    return open_model(module, Runtime(), tokenizer).identity.revision


def assert_own_scores(module, tokenizer, given=None):
    model = open_model(given or module, Runtime(), tokenizer)
    assert_scores_agree(module, tokenizer, model, queries(Suffix(model))[:4])


@pytest.mark.parametrize("architecture", [*tiny.ENCODERS, *tiny.CAUSAL, *tiny.SPAN_FILLERS])
def test_a_loaded_model_keeps_its_revision_through_use(architecture, tiny_folder, tmp_path):
    cls, folder = type(tiny.build(architecture)[0]), tiny_folder(architecture)
    module, tokenizer = cls.from_pretrained(folder), tiny.tokenizer_for(architecture)
    model = open_model(module, Runtime(), tokenizer)
    if architecture in tiny.ENCODERS:
        model.attention(ATTENTION[:1])
    tokenizer = copy.deepcopy(tokenizer)
    tokenizer(["a", "b c"], padding=True, truncation=True, max_length=9)
    elsewhere = cls.from_pretrained(shutil.copytree(folder, tmp_path / "copy"))
    assert revision(module.train(), tokenizer) == model.identity.revision
    assert revision(elsewhere, tokenizer) == model.identity.revision


CHANGES = {
    "buffer": lambda module, _: module.model.rotary_emb.inv_freq.mul_(2),
    "attribute": lambda module, _: setattr(module.model.layers[0].self_attn, "scaling", 1.0),
    "layer": lambda module, _: setattr(module.model.layers[0].mlp, "act_fn", torch.nn.Tanh()),
    "length": lambda _, tokenizer: setattr(tokenizer, "model_max_length", 9),
    "splitting": lambda _, tokenizer: setattr(tokenizer, "split_special_tokens", True),
    "template": lambda _, tokenizer: setattr(tokenizer, "chat_template", "{{ messages }}"),
}


@pytest.mark.parametrize("change", CHANGES)
def test_a_change_outside_the_weights_makes_another_model(change):
    module, tokenizer = copy.deepcopy(tiny.build("llama"))
    before = revision(module, tokenizer)
    CHANGES[change](module, tokenizer)
    assert before != revision(module, tokenizer) == revision(module, tokenizer)


@pytest.mark.parametrize("how", ["hook", "method", "class", "function", "new layer"])
def test_foreign_code_is_never_cached(how, monkeypatch, private_cache):
    module, tokenizer = tiny.build("llama")
    mlp, strength = module.model.layers[0].mlp, [1.0]

    def scaled(function):
        return functools.wraps(function)(lambda *arguments: function(*arguments) * strength[0])

    class Scaled(torch.nn.SiLU):
        forward = scaled(torch.nn.SiLU.forward)

    if how == "hook":
        mlp.register_forward_hook(lambda _, __, output: output * strength[0])
    elif how == "method":
        mlp.forward = scaled(mlp.forward)
    elif how == "class":
        monkeypatch.setattr(type(mlp), "forward", scaled(type(mlp).forward))
    elif how == "function":
        monkeypatch.setattr(modeling_llama, "rotate_half", scaled(modeling_llama.rotate_half))
    else:
        mlp.act_fn = Scaled()
    for strength[0] in (2.0, 3.0):
        assert_own_scores(module, tokenizer)
    assert revision(module, tokenizer) != revision(module, tokenizer)
    assert not list(private_cache.rglob("*.sqlite"))


def test_wrappers_are_seen_through_unless_they_are_hooked():
    module, tokenizer = tiny.build("llama")
    for wrapper in (torch.nn.DataParallel(module), torch.compile(module, backend="eager")):
        assert revision(wrapper, tokenizer) == revision(module, tokenizer)
    wrapper = tiny.adapt(module)
    wrapper.register_forward_hook(lambda *_: None)
    with pytest.raises(harness.HarnessError, match="would miss"):
        revision(wrapper, tokenizer)


@pytest.mark.parametrize("offloaded", ["model.layers.1", "model.embed_tokens", "lm_head"])
def test_offloaded_weights_count(offloaded, tmp_path):
    parts = ["embed_tokens", "norm", "rotary_emb", "layers.0", "layers.1", "layers.2"]
    places = {f"model.{part}": "cpu" for part in parts} | {"lm_head": "cpu", offloaded: "disk"}
    for factor in (1, 2):
        module, tokenizer = tiny.build("llama")
        next(module.get_submodule(offloaded).parameters()).data *= factor
        spread = accelerate.dispatch_model(
            copy.deepcopy(module), places, offload_dir=tmp_path / str(factor)
        )
        before = revision(spread, tokenizer)
        assert_own_scores(module, tokenizer, spread)
        assert revision(spread, tokenizer) == before


def test_the_callers_autocast_changes_nothing():
    module, tokenizer = tiny.build("llama")
    model = open_model(module, Runtime(), tokenizer)
    with torch.autocast("cpu", torch.bfloat16):
        model.log_probs(queries(Suffix(model)))
    assert_own_scores(module, tokenizer)


@pytest.fixture
def folder(tmp_path):
    files = {"config.json": "{}", "model.safetensors": "w", "vocab.txt": "a", "notes.md": "n"}
    (tmp_path / "model").mkdir()
    for name, content in files.items():
        (tmp_path / "model" / name).write_text(content)
    return tmp_path / "model"


def test_plain_models_keep_the_revisions_that_probes_were_saved_with(folder, publish):
    assert Source(str(folder)).revision == "local-d0b1c4713a709763"
    assert Source(publish(folder, "lab/model", "a" * 40)).revision == "a" * 40


@pytest.mark.parametrize("name", ["chat_template.jinja", "additional_chat_templates/tools.jinja"])
def test_a_chat_template_counts(name, folder):
    before = Source(str(folder)).revision
    (folder / name).parent.mkdir(exist_ok=True)
    (folder / name).write_text("{{ messages }}")
    assert Source(str(folder)).revision != before


def test_remote_code_counts_wherever_it_lies(folder, publish, tmp_path):
    auto_map = {"AutoModel": "lab/code--modeling.Model"}
    (folder / "config.json").write_text(json.dumps({"auto_map": auto_map}))
    (tmp_path / "code").mkdir()
    revisions = {Source(str(folder)).revision}
    for commit in ("1" * 40, "2" * 40):
        (tmp_path / "code" / "modeling.py").write_text(f"# {commit}")
        publish(tmp_path / "code", "lab/code", commit)
        revisions.add(Source(str(folder), trust_remote_code=True).revision)
    assert len(revisions) == 3


def test_a_subclass_is_of_its_parents_kind():
    class Mine(transformers.LlamaForCausalLM):
        pass

    module, tokenizer = tiny.build("llama")
    assert_own_scores(Mine(module.config).eval(), tokenizer)
