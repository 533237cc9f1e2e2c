"""PEFT adapters give what peft's own forward pass gives, however they are handed over."""

import shutil

import numpy as np
import peft
import pytest
import torch
import transformers

import harness
from harness.methods.causal import Suffix
from harness.methods.likelihood import CandidateLikelihood
from harness.models.declaration import CONFIG_KEY
from harness.models.opening import Runtime, open_model
from harness.run.provenance import pinned_name
from tests import tiny
from tests.models import plain
from tests.models.test_agreement import ATTENTION, assert_scores_agree, queries

ONE, TWO, THREE = "1" * 40, "2" * 40, "3" * 40


def on_base(folder, architecture="llama", seed=1, **settings):
    module, tokenizer = tiny.build(architecture)
    module.name_or_path = module.config.name_or_path = str(folder)
    return tiny.adapt(module, seed, **settings), tokenizer


def assert_same(wrapper, tokenizer, model):
    schemes = {"encoder": "masked", "encoder-decoder": "span-fill"}
    scheme = schemes.get(model.identity.kind)
    method = CandidateLikelihood(model, scheme) if scheme else Suffix(model)
    assert_scores_agree(wrapper, tokenizer, model, queries(method)[:4])


@pytest.mark.parametrize("architecture", ["llama", "bert", "t5"])
@pytest.mark.parametrize("form", ["alone", "with-base", "loaded"])
def test_each_adapter_gets_its_own_scores(architecture, form, tiny_folder, tmp_path):
    base, revisions = tiny_folder(architecture), set()
    for seed in (1, 2):
        wrapper, tokenizer = on_base(base, architecture, seed)
        folder = tmp_path / str(seed)
        wrapper.save_pretrained(folder)
        if form == "with-base":
            shutil.copytree(base, folder, dirs_exist_ok=True)
            tiny.edit_json(folder / "adapter_config.json", base_model_name_or_path="/gone")
        given = (wrapper, Runtime(), tokenizer) if form == "loaded" else (folder, Runtime())
        model = open_model(*given)
        assert_same(wrapper, tokenizer, model)
        assert model.identity.name != str(base)
        revisions.add(model.identity.revision)
    assert len(revisions) == 2


@pytest.mark.parametrize("bare", [False, True])
def test_attention_goes_through_the_adapter(bare, tiny_folder, tmp_path):
    base = tiny_folder("bert")
    auto = transformers.AutoModel if bare else transformers.AutoModelForMaskedLM
    module = auto.from_pretrained(base, attn_implementation="eager")
    wrapper = tiny.adapt(module, task_type="FEATURE_EXTRACTION" if bare else None)
    wrapper.save_pretrained(tmp_path)
    expected = [plain.attention(wrapper, tiny.tokenizer_for("bert"), query) for query in ATTENTION]
    model = open_model(tmp_path, Runtime())
    np.testing.assert_allclose(model.attention(ATTENTION), expected, atol=1e-4)
    assert model.identity.has_head != bare


def test_a_hub_adapter_is_pinned_with_its_base(publish, tiny_folder, tmp_path):
    publish(tiny_folder("llama"), "lab/base", ONE)
    wrapper, tokenizer = on_base("lab/base")
    wrapper.save_pretrained(tmp_path / "adapter", save_embedding_layers=False)
    first = open_model(publish(tmp_path / "adapter", "lab/tuned", TWO), Runtime())
    assert_same(wrapper, tokenizer, first)
    assert (first.identity.name, first.identity.base) == ("lab/tuned", "lab/base")

    publish(tiny.save(tmp_path / "newer", *tiny.build("llama", seed=5)), "lab/base", THREE)
    revision = first.identity.revision
    assert open_model("lab/tuned", Runtime()).identity.revision[:12] != revision[:12]
    pinned = open_model(pinned_name("lab/tuned", revision), Runtime(cache=False))
    assert pinned.identity == first.identity
    assert_same(wrapper, tokenizer, pinned)


def test_switching_adapters_in_a_loaded_model():
    wrapper, tokenizer = on_base("base", task_type="CAUSAL_LM")
    wrapper.add_adapter("other", peft.LoraConfig(init_lora_weights=False))
    identities = []

    def check():
        model = open_model(wrapper, Runtime(), tokenizer)
        assert_same(wrapper.eval(), tokenizer, model)
        identities.append(model.identity)

    check()
    wrapper.set_adapter("other")
    check()
    with wrapper.disable_adapter():
        check()
    wrapper.get_base_model().model.layers[0].self_attn.q_proj.set_scale("other", 3.0)
    check()
    wrapper.merge_adapter()
    check()
    assert [each.name for each in identities[:3]] == ["base+default", "base+other", "base"]
    assert len({each.revision for each in identities}) == len(identities)
    assert not any(each.revision.endswith("unidentified") for each in identities)


def test_an_adapter_with_added_tokens_and_its_own_head(tiny_folder, tmp_path):
    module = transformers.AutoModelForCausalLM.from_pretrained(tiny_folder("llama"))
    tokenizer = tiny.byte_pairs()
    tokenizer.add_tokens(["because"])
    module.resize_token_embeddings(len(tokenizer) + 3, mean_resizing=False)
    wrapper = tiny.adapt(module, modules_to_save=["embed_tokens", "lm_head"], use_dora=True)
    assert_same(wrapper, tokenizer, open_model(tiny.save(tmp_path, wrapper, tokenizer), Runtime()))


def test_an_adapter_of_an_image_text_model(tmp_path):
    module, tokenizer = tiny.build_image_text("llama4")
    module.name_or_path = str(tiny.save(tmp_path / "base", module, tokenizer))
    wrapper = tiny.adapt(module, target_modules=["q_proj"])
    wrapper.save_pretrained(tmp_path / "adapter")
    assert_same(wrapper, tokenizer, open_model(tmp_path / "adapter", Runtime()))


def test_the_bases_training_is_still_declared(tiny_folder, tmp_path):
    base = shutil.copytree(tiny_folder("bert"), tmp_path / "base")
    sets = [{"task": "wino6", "langs": ["en"], "items": 1}]
    declared = {"sets": sets, "fingerprints": "AAAAAAAP"}
    tiny.edit_json(base / "config.json", **{CONFIG_KEY: declared})
    wrapper = tiny.adapt(transformers.AutoModelForMaskedLM.from_pretrained(base))
    wrapper.save_pretrained(tmp_path / "adapter")
    loaded = open_model(wrapper, Runtime(), tiny.tokenizer_for("bert"))
    for model in (loaded, open_model(tmp_path / "adapter", Runtime())):
        assert model.identity.training.model_dump(mode="json") == declared


def test_fine_tuning_starts_from_the_adapted_weights(cli, tiny_folder, tmp_path):
    wrapper, _ = on_base(tiny_folder("bert"), "bert")
    wrapper.save_pretrained(tmp_path / "adapter")
    options = "--task", "wino6", "--train-lang", "en", "--epochs", 1, "--learning-rate", "1e-9"
    outcome = cli("finetune", "--model", tmp_path / "adapter", "--output", tmp_path / "t", *options)
    assert outcome.status == 0, outcome.err
    tuned = transformers.AutoModelForMaskedLM.from_pretrained(tmp_path / "t")
    torch.testing.assert_close(tuned.state_dict(), wrapper.merge_and_unload().state_dict())


@pytest.mark.parametrize(
    "settings",
    [
        peft.PromptTuningConfig(task_type="CAUSAL_LM", num_virtual_tokens=3),
        peft.PrefixTuningConfig(task_type="CAUSAL_LM", num_virtual_tokens=3),
        peft.LoraConfig(task_type="CAUSAL_LM", alora_invocation_tokens=[7]),
    ],
)
def test_an_adapter_outside_the_layers_is_refused(settings, tiny_folder, tmp_path):
    module = transformers.AutoModelForCausalLM.from_pretrained(tiny_folder("llama"))
    wrapper = peft.get_peft_model(module, settings)
    wrapper.save_pretrained(tmp_path)
    for model, tokenizer in ((wrapper, tiny.tokenizer_for("llama")), (tmp_path, None)):
        with pytest.raises(harness.HarnessError, match="cannot score"):
            open_model(model, Runtime(), tokenizer)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"base_model_name_or_path": None}, "does not name its base"),
        ({"base_model_name_or_path": "/gone"}, "needs its base model"),
        ({"target_modules": ["q_proj"]}, "unexpected adapter keys"),
    ],
)
@pytest.mark.usefixtures("publish")
def test_an_adapter_that_does_not_fit_is_refused(changes, message, tiny_folder, tmp_path):
    on_base(tiny_folder("llama"))[0].save_pretrained(tmp_path)
    tiny.edit_json(tmp_path / "adapter_config.json", **changes)
    with pytest.raises(harness.HarnessError, match=message):
        harness.evaluate(tmp_path, limit=2)


def test_an_adapter_does_not_hide_that_its_base_has_no_head(tmp_path):
    module, tokenizer = tiny.build("bert")
    tiny.save(tmp_path, module.bert, tokenizer)
    tiny.edit_json(tmp_path / "config.json", architectures=["BertForMaskedLM"])
    tiny.adapt(module).save_pretrained(tmp_path)
    with pytest.raises(harness.HarnessError, match="no trained language-model head"):
        harness.evaluate(tmp_path, methods="mlm", limit=2)
