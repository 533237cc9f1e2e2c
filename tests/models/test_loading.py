"""A checkpoint is read as what it is, or refused with the true cause."""

import json
import math
import shutil
import struct

import pytest
import torch
import transformers

import harness
from harness.methods.causal import Suffix
from harness.models import loading
from harness.models.opening import Runtime, open_model
from harness.models.source import Source
from tests import tiny
from tests.models.test_agreement import assert_scores_agree, queries


@pytest.mark.parametrize("architecture", tiny.IMAGE_TEXT)
def test_an_image_text_model_is_scored_as_causal(architecture, tmp_path):
    module, tokenizer = tiny.build_image_text(architecture)
    saved = open_model(tiny.save(tmp_path, module, tokenizer), Runtime())
    for model in (saved, open_model(module, Runtime(), tokenizer)):
        assert (model.identity.kind, model.identity.has_head) == ("causal", True)
        assert not model.identity.revision.endswith("unidentified")
        assert_scores_agree(module, tokenizer, model, queries(Suffix(model))[:4])


def test_no_image_text_type_is_taken_for_an_encoder():
    from transformers.models.auto.modeling_auto import MODEL_FOR_IMAGE_TEXT_TO_TEXT_MAPPING_NAMES

    from harness.models.kinds import model_kind

    for family, name in MODEL_FOR_IMAGE_TEXT_TO_TEXT_MAPPING_NAMES.items():
        assert model_kind({"model_type": family, "architectures": [name]}) != "encoder"


@pytest.mark.parametrize("family", ["vit", "clip", "not-yet-invented"])
def test_an_unknown_type_is_refused(family, tiny_folder, tmp_path):
    shutil.copytree(tiny_folder("bert"), tmp_path, dirs_exist_ok=True)
    tiny.edit_json(tmp_path / "config.json", model_type=family, architectures=["SomeModel"])
    with pytest.raises(harness.HarnessError, match=f"no language model of the type '{family}'"):
        open_model(tmp_path, Runtime())


def test_a_model_that_sees_ahead_is_not_scored_as_causal():
    tokenizer = tiny.tokenizer_for("llama")
    sizes = {"d_model": 32, "n_layer": 2, "n_head": 4, "d_inner": 48, "initializer_range": 0.3}
    module = transformers.XLNetLMHeadModel(transformers.XLNetConfig(vocab_size=2500, **sizes))
    with pytest.raises(harness.HarnessError, match="see those after it"):
        harness.evaluate(module, tokenizer=tokenizer, limit=2)


def hollow_checkpoint(folder, config, tensors):
    """A true header on a sparse file, which takes no room."""
    header, end = {}, 0
    for name, (code, shape) in tensors.items():
        start, end = end, end + math.prod(shape) * int(code.lstrip("BFIU")) // 8
        header[name] = {"dtype": code, "shape": shape, "data_offsets": [start, end]}
    raw = json.dumps(header).encode()
    with (folder / "model.safetensors").open("wb") as file:
        file.write(struct.pack("<Q", len(raw)) + raw)
        file.truncate(8 + len(raw) + end)
    (folder / "config.json").write_text(json.dumps(config))
    return Source(str(folder))


def quantised(**settings):
    return {"dtype": "float16", "quantization_config": settings}


THREE_BILLION = {"weight": ("BF16", [3_000_000, 1000])}
PACKED = {"layer.qweight": ("I32", [375_000, 1000])}


@pytest.mark.parametrize(
    ("config", "tensors", "dtype"),
    [
        ({"text_config": {"dtype": "bfloat16"}}, THREE_BILLION, "bfloat16"),
        ({}, THREE_BILLION, "bfloat16"),
        ({"text_config": {"dtype": "bfloat16"}}, {"weight": ("BF16", [10, 10])}, "float32"),
        (quantised(quant_method="gptq", bits=4), PACKED, "float16"),
        (quantised(quant_method="awq", w_bit=4), PACKED, "float16"),
        (quantised(quant_method="gptq", bits=8), PACKED, "float32"),
        (quantised(load_in_4bit=True), {"weight": ("U8", [1_500_000_000, 1])}, "float16"),
    ],
)
def test_the_automatic_type_follows_the_true_size(config, tensors, dtype, tmp_path):
    assert hollow_checkpoint(tmp_path, config, tensors).automatic_dtype() == dtype


@pytest.mark.parametrize(
    ("config", "tensors", "gigabytes"),
    [({"text_config": {"dtype": "bfloat16"}}, THREE_BILLION, 6), (quantised(bits=4), PACKED, 1.5)],
)
def test_memory_is_planned_by_the_true_size(config, tensors, gigabytes, tmp_path, monkeypatch):
    source = hollow_checkpoint(tmp_path, config, tensors)
    monkeypatch.setattr(loading, "resolve_device", lambda _: torch.device("cuda"))
    for room, placement in ((1.2, "auto"), (1.3, torch.device("cuda"))):
        monkeypatch.setattr(torch.cuda, "mem_get_info", lambda r=room: (r * gigabytes * 1e9, 0))
        assert loading._placement(source, "auto", "bfloat16") == placement


@pytest.mark.parametrize(("own", "asked"), [("cuda:0", "cuda"), ("mps:0", "mps"), ("cpu", "cpu:0")])
def test_a_model_on_the_named_device_is_not_copied(own, asked, monkeypatch):
    module, tokenizer = tiny.build("llama")
    monkeypatch.setattr(type(module), "device", torch.device(own))
    monkeypatch.setattr(loading, "resolve_device", torch.device)
    module.__deepcopy__ = lambda _: pytest.fail("The model was copied.")
    assert open_model(module, Runtime(device=asked), tokenizer).identity.kind == "causal"


@pytest.mark.parametrize(("architecture", "method"), [("bert", "mas"), ("llama", "suffix")])
def test_a_token_beyond_the_embeddings(architecture, method):
    module, tokenizer = tiny.build(architecture)
    module.resize_token_embeddings(100)
    with pytest.raises(harness.HarnessError, match="embeddings for only 100 tokens"):
        harness.evaluate(module, methods=method, tokenizer=tokenizer, limit=2)


@pytest.mark.parametrize("architecture", ["bert", "llama", "modernbert", "t5"])
def test_a_folder_with_no_tokenizer(architecture, tmp_path):
    tiny.build(architecture)[0].save_pretrained(tmp_path)
    with pytest.raises(harness.HarnessError, match="has no tokenizer files"):
        harness.evaluate(tmp_path, limit=2)


@pytest.mark.parametrize("splitter", ["basic", "mecab"])
def test_a_slow_tokenizer_is_named(splitter, tiny_folder, tmp_path):
    shutil.copytree(tiny_folder("bert"), tmp_path, dirs_exist_ok=True)
    (tmp_path / "vocab.txt").write_text("[PAD]\n[UNK]\n[CLS]\n[SEP]\n[MASK]\na\nb\nc\n")
    settings = {"tokenizer_class": "BertJapaneseTokenizer", "word_tokenizer_type": splitter}
    (tmp_path / "tokenizer_config.json").write_text(json.dumps(settings))
    with pytest.raises(harness.HarnessError, match="BertJapaneseTokenizer, is not a fast"):
        harness.evaluate(tmp_path, methods="mas", limit=2)
