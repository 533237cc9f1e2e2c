import copy
from dataclasses import replace

import numpy as np
import pytest
import torch
from transformers import AutoModel

import harness
from tests import tiny


def test_the_callers_model_and_tokenizer_are_left_as_they_were():
    module, tokenizer = tiny.build("bert")
    tokenizer = copy.deepcopy(tokenizer)
    tokenizer.backend_tokenizer.enable_truncation(5)
    module.train().set_attn_implementation("sdpa")
    module.bert.embeddings.eval()

    def state():
        parts = [(part.training, len(part._forward_pre_hooks)) for part in module.modules()]
        truncation = tokenizer.backend_tokenizer.truncation
        return parts, module.config._attn_implementation, module.dtype, truncation

    before, weights = state(), copy.deepcopy(module.state_dict())
    runs = [
        harness.evaluate(
            module, "wino6", "mas,mlm", tokenizer=tokenizer, limit=2, cache=False, dtype=d
        )
        for d in ("auto", "auto", "bfloat16")
    ]
    assert state() == before
    torch.testing.assert_close(module.state_dict(), weights, rtol=0, atol=0)
    assert runs[0].run.rows == runs[1].run.rows


def test_a_result_has_frames_and_can_be_stored(tmp_path):
    result = harness.evaluate(
        methods=["first", "nearest"], lang=["en", "jp"], output=tmp_path / "r"
    )
    frame = result.to_frame()
    assert list(frame.lang) == ["en", "ja", "all"] * 2
    assert set(frame.accuracy) == {0.5}
    assert len(result.predictions()) == len(result.run.rows)
    assert harness.load_result(tmp_path / "r").run == result.run


def test_a_third_party_adds_a_method_and_a_task(monkeypatch):
    monkeypatch.setattr("harness.tasks.registry._ADDED", {})

    class Shorter(harness.ZeroShot):
        def predict(self, problems):
            lengths = ([-len(option.text) for option in p.candidates] for p in problems)
            return [harness.Prediction.from_scores(*pair) for pair in lengths]

    problem = harness.problem_from_text(
        "Al woke Bernard as [he] was up early.", "Al", "Bernard", "en"
    )
    task = harness.Task("mine", "1", "all", (harness.Item("1", problem, 1, "g", "f"),))
    harness.register_method("shorter", lambda context: Shorter())
    harness.register_task("mine", lambda split: task)
    score = harness.evaluate(task="mine", methods="shorter").score("shorter")
    assert (score.n, score.accuracy) == (1, 1)
    with pytest.raises(harness.HarnessError, match="built-in"):
        harness.register_method("probe-top3", lambda context: Shorter())


def test_numpy_answers_wrapped_models_and_mask_slots_are_taken(tmp_path):
    class Numeric(harness.ZeroShot):
        def predict(self, problems):
            return [harness.Prediction(np.int64(2), np.float32([0, 1])) for _ in problems]

    harness.register_method("numeric", lambda context: Numeric())
    harness.evaluate(methods="numeric", lang=None, limit=2, output=tmp_path / "run")
    assert harness.load_result(tmp_path / "run").run.rows[0].scores == (0, 1)
    module, tokenizer = tiny.build("bert")
    wrapped = harness.evaluate(
        torch.nn.DataParallel(module), "wino6", "mlm", tokenizer=tokenizer, limit=2
    )
    assert wrapped.score("mlm").n == 12
    assert harness.problem_from_text("Al saw Bo as [MASK] left.", "Al", "Bo").pronoun == "_"


def test_a_checkpoint_without_a_head_has_attention_but_no_likelihoods(tiny_folder, tmp_path):
    bare = tiny.save(tmp_path, AutoModel.from_pretrained(tiny_folder("bert")), tiny.wordpiece())
    assert harness.evaluate(bare, methods="mas", limit=2).score("mas").coverage == 1
    with pytest.raises(harness.HarnessError, match="These fit it: probe"):
        harness.evaluate(bare, methods="mlm")
    config = bare / "config.json"
    config.write_text(config.read_text().replace("BertModel", "BertForMaskedLM"))
    with pytest.raises(harness.HarnessError, match="no trained language-model head"):
        harness.evaluate(bare, methods="mlm", limit=2)


def test_an_over_long_item_is_refused_by_id_before_anything_runs():
    module, tokenizer = tiny.build("xlm-roberta")
    module.get_input_embeddings().register_forward_pre_hook(lambda *_: pytest.fail("it ran"))
    wino6 = harness.load_task("wino6")
    problem = harness.problem_from_text(
        "Al met Bo " + "again " * 200 + "as _ could.", "Al", "Bo", "en"
    )
    task = replace(wino6, items=(*wino6.items[:4], harness.Item("long-one", problem, 1, "g", "f")))
    with pytest.raises(harness.HarnessError, match=r"Item long-one has \d+ tokens.*at most 190"):
        harness.evaluate(module, task, "mas,mlm", tokenizer=tokenizer)


def test_plug_ins_are_found_through_their_entry_points(cli, tmp_path, monkeypatch):
    (tmp_path / "plug.py").write_text(
        "import harness\n"
        "class Second(harness.ZeroShot):\n"
        "    def predict(self, problems): return [harness.Prediction(2) for _ in problems]\n"
        "make = lambda context: Second()\n"
        "load = lambda _: harness.Task('x', '1', 'all', harness.load_task('wino6').items[:3])\n"
    )
    (package := tmp_path / "plug-1.dist-info").mkdir()
    (package / "METADATA").write_text("Name: plug\nVersion: 1\n")
    (package / "entry_points.txt").write_text(
        "[wino_harness.methods]\nsecond = plug:make\n[wino_harness.tasks]\nthree = plug:load\n"
    )
    monkeypatch.syspath_prepend(tmp_path)
    assert all(name in cli("list").out for name in ("\nsecond ", "\nthree "))
    cli("eval", "--task", "three", "--method", "second", "--no-variants", "-o", tmp_path / "run")
    assert list(harness.load_result(tmp_path / "run").predictions().choice) == [2, 2, 2]


def test_predictions_can_carry_their_sentences(tmp_path):
    harness.evaluate(methods="first", lang="fr", limit=2, controls=True, output=tmp_path / "run")
    frame = harness.load_result(tmp_path / "run").predictions(sentences=True).set_index("variant")
    item = next(item for item in harness.load_task("wino6").items if item.problem.lang == "fr")
    own = frame[frame.item == item.id]
    assert own.sentence["original"] == item.problem.marked_text
    assert own.option1["switch"] == own.option2["original"]
    assert frame.sentence.notna().all()


def test_an_error_names_the_item_that_caused_it_and_not_one_like_it(tiny_folder):
    def item(name, option):
        problem = harness.problem_from_text("Al saw Bo as _ left.", "Al", option, "en")
        return harness.Item(name, problem, 1, name, name)

    task = harness.Task("mine", "1", "all", (item("fine", "Bo"), item("long", "Bo " * 200)))
    with pytest.raises(harness.HarnessError, match="Item long has"):
        harness.evaluate(tiny_folder("bert"), task, "mlm")
