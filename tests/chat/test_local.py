"""Local chat models, against plain transformers and against its server."""

import copy
import socket
import subprocess
import sys
import time
from functools import cache

import httpx
import pytest
import torch
from transformers import AutoTokenizer

import harness
from harness.methods.base import Context
from harness.methods.prompts import Prompt
from harness.methods.registry import build_method
from harness.models import packing
from harness.models.conversation import Decoding
from harness.models.opening import Runtime, open_model
from tests import tiny
from tests.models.test_agreement import record_inputs

PROBLEMS = [item.problem for item in harness.load_task("wino6").items[:7]]
# In the manner of Llama 3, Mistral and Qwen3.
HEADERS = (
    "{{ bos_token }}{{ strftime_now('%Y') }}{% for m in messages %}<{{ m.role }}>\n\n"
    "{{ m.content }}</s>{% endfor %}{% if add_generation_prompt %}<assistant>\n\n{% endif %}"
)
INSTRUCTIONS = (
    "{{ bos_token }}{% for m in messages %}{% if m.role == 'user' %}[INST] {{ m.content }} [/INST]"
    "{% else %} {{ m.content }}</s>{% endif %}{% endfor %}"
)
THINKS = HEADERS + "{{ '<think>' + ('</think>\n' if enable_thinking is false else '\n') }}"


@cache
def built(architecture, template=None):
    module, tokenizer = tiny.build(architecture, max_position_embeddings=256)
    if template:
        tokenizer = tiny.byte_pairs("<s> $A")
        tokenizer.chat_template = template
    return module, tokenizer


def method(name, module, tokenizer, batch_size=None, **decoding):
    model = open_model(module, Runtime(cache=False, batch_size=batch_size), tokenizer)
    return build_method(name, Context(model, decoding=Decoding(**decoding)))


def assert_plain_scores(choice, logits_of, letters):
    for problem, prediction in zip(PROBLEMS, choice.predict(PROBLEMS), strict=True):
        with torch.no_grad():
            log_probs = logits_of(problem, prediction.option_a)[0, -1].log_softmax(-1)
        expected = log_probs[letters].tolist()[:: 1 if prediction.option_a == 1 else -1]
        assert prediction.scores == pytest.approx(expected, abs=1e-3)


@pytest.mark.parametrize(
    ("architecture", "template"),
    [("llama", HEADERS), ("qwen3", THINKS), ("bloom", HEADERS), ("gpt2", "smollm2")],
    ids=["packed", "thinking", "unpacked", "smollm2"],
)
def test_choice_equals_a_plain_forward_pass(architecture, template, hub_model):
    if template == "smollm2":
        template = AutoTokenizer.from_pretrained(hub_model(template)).chat_template
    module, tokenizer = built(architecture, template)
    choice = method("choice", module, tokenizer)

    def logits(problem, first):
        turns = [Prompt().question(problem, first)._asdict()]
        fixed = {
            "enable_thinking": False,
            "chat_template": template.replace("strftime_now('%Y')", "2025"),
        }
        ids = tokenizer.apply_chat_template(turns, add_generation_prompt=True, **fixed)["input_ids"]
        assert ids.count(tokenizer.bos_token_id) == ("bos_token" in template)
        assert choice.texts(problem) == [tokenizer.decode(ids)]
        return module(torch.tensor([ids])).logits

    assert_plain_scores(choice, logits, tokenizer.convert_tokens_to_ids(["A", "B"]))


@pytest.mark.parametrize("template", [INSTRUCTIONS, None], ids=["instructions", "no template"])
def test_a_letter_has_the_space_that_an_answer_would_have(template):
    module, tokenizer = built("mistral", template)
    choice, problem = method("choice", module, tokenizer), PROBLEMS[0]
    [text], [prediction] = choice.texts(problem), choice.predict([problem])
    start = [] if template else [tokenizer.bos_token_id]
    asked = start + tokenizer.encode(text, add_special_tokens=False)
    ids = asked + tokenizer.encode(" A", add_special_tokens=False)
    table = module(torch.tensor([ids])).logits[0].log_softmax(-1)
    expected = sum(table[at - 1, ids[at]].item() for at in range(len(asked), len(ids)))
    assert prediction.scores[prediction.option_a - 1] == pytest.approx(expected, abs=1e-3)


def test_choice_on_an_encoder_decoder_equals_a_plain_forward_pass():
    module, tokenizer = built("t5")
    choice = method("choice", module, tokenizer)
    # This tokenizer spells a letter as "▁" and the letter.
    [space, a], [_, b] = (tokenizer.encode(each, add_special_tokens=False)[-2:] for each in "AB")
    start = torch.tensor([[module.config.decoder_start_token_id, space]])
    for problem, prediction in zip(PROBLEMS, choice.predict(PROBLEMS), strict=True):
        inputs = tokenizer(choice.texts(problem), return_tensors="pt")
        table = module(inputs["input_ids"], decoder_input_ids=start).logits[0].log_softmax(-1)
        expected = (table[0, space] + table[1, [a, b]]).tolist()
        assert prediction.scores[:: 3 - 2 * prediction.option_a] == pytest.approx(
            expected, abs=1e-3
        )


@pytest.mark.parametrize("name", ["choice", "generate"])
@pytest.mark.parametrize("batch_size", [None, 2])
def test_the_template_and_instruction_are_computed_once(name, batch_size, monkeypatch):
    module, tokenizer = built("llama", HEADERS)
    fed = record_inputs(module.get_input_embeddings(), monkeypatch)
    asking = method(name, module, tokenizer, batch_size, max_tokens=3)
    asking.predict(PROBLEMS)
    texts = [asking.texts(problem)[0] for problem in PROBLEMS]
    shared = len(tokenizer.tokenize(texts[0].partition(PROBLEMS[0].marked_text)[0]))
    # A reply's last token is never fed.
    written = 2 * (name == "generate")
    assert sum(fed) <= sum(len(tokenizer.tokenize(t)) - shared + written for t in texts) + shared


@pytest.mark.parametrize(
    ("architecture", "banned"),
    [*((name, None) for name in (*packing._CAUSAL, "bloom", "t5")), ("llama", range(3, 2000, 2))],
)
def test_batched_replies_equal_plain_generation(architecture, banned):
    module, tokenizer = built(architecture, None if architecture == "t5" else HEADERS)
    module = copy.deepcopy(module)
    module.generation_config.suppress_tokens = banned and list(banned)
    # With many end tokens, the replies end in different stages.
    endings = module.generation_config.eos_token_id = list(range(2, len(tokenizer), 25))
    generate = method("generate", module, tokenizer, max_tokens=24)
    for problem, prediction in zip(PROBLEMS, generate.predict(PROBLEMS), strict=True):
        ids = tokenizer.encode(generate.texts(problem)[0], add_special_tokens=architecture == "t5")
        inputs = {"input_ids": torch.tensor([ids]), "attention_mask": torch.ones(1, len(ids))}
        new = module.generate(**inputs, max_new_tokens=24)[0].tolist()
        new = new[1 if architecture == "t5" else len(ids) :]
        has_ended = new[-1] in endings
        assert prediction.reply.text == tokenizer.decode(new[: len(new) - has_ended]).strip()
        assert prediction.reply.fault == (None if has_ended else "cut off")


def test_a_sample_depends_on_the_seed_and_not_on_the_batch():
    def replies(batch_size, seed):
        decoding = {"max_tokens": 18, "temperature": 1.0, "seed": seed}
        generate = method("generate", *built("llama", HEADERS), batch_size, **decoding)
        return [prediction.reply for prediction in generate.predict(PROBLEMS[:3])]

    assert replies(None, 0) == replies(1, 0) != replies(None, 1)


def test_thinking_that_the_template_opens_is_never_read_as_the_answer():
    module, tokenizer = built("qwen3", THINKS)
    for thinking in "on", "off":
        generate = method("generate", module, tokenizer, max_tokens=3, thinking=thinking)
        reply = generate.predict(PROBLEMS[:1])[0].reply
        assert (bool(reply.thinking), bool(reply.text)) == (thinking == "on", thinking == "off")
    with pytest.raises(harness.HarnessError, match="always thinks"):
        method("choice", *built("qwen3", HEADERS + "<think>\n")).predict(PROBLEMS)
    with pytest.raises(harness.HarnessError, match="no effect"):
        method("generate", *built("llama", HEADERS), thinking="on").predict(PROBLEMS)


def test_the_context_bounds_the_prompt_and_the_reply():
    module, tokenizer = built("gpt2", HEADERS)
    [prediction] = method("generate", module, tokenizer).predict(PROBLEMS[:1])
    assert prediction.reason == "cut off"
    with pytest.raises(harness.HarnessError, match=r"item en-\w+ with its prompt has \d+ tokens"):
        harness.evaluate(module, methods="choice", tokenizer=tokenizer, lang="en", limit=2, shots=4)


def test_a_sweep_gives_the_chat_methods_to_the_models_that_write(cli, in_scratch, tiny_folder):
    folder = tiny.save(in_scratch / "chat", *built("llama", HEADERS))
    models = f"{folder},{tiny_folder('bert')}"
    arguments = ["--method", "choice,generate,mlm", "--max-tokens", 2, "--lang", "en", "--limit", 2]
    assert cli("eval", "-m", models, *arguments, "--no-variants", "-o", "sweep").status == 0
    run = harness.load_result("sweep/wino6-chat").run
    assert list(run.record.system.methods) == ["choice", "generate"]
    assert "asked: <s>2025<user>" in cli("show", "sweep/wino6-chat", "--item", "en-001a").out

    def device(**options):
        own = {"lang": "en", "limit": 2, "variants": False, "methods": "generate"} | options
        return harness.evaluate(folder, **own).run.record.provenance.device

    assert (device(max_tokens=2), device(max_tokens=3)) == ("cache", "cpu")


@pytest.fixture
def served_smollm2(hub_model, tmp_path):
    folder = str(hub_model("smollm2"))
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    command = [sys.executable, "-m", "transformers.cli.transformers", "serve", folder]
    command += f"--host 127.0.0.1 --port {port} --device cpu --dtype float32".split()
    log = tmp_path / "serve.log"
    with log.open("w") as file, subprocess.Popen(command, stdout=file, stderr=file) as process:
        try:
            deadline = time.monotonic() + 300
            while not is_up(f"http://127.0.0.1:{port}/health"):
                assert process.poll() is None, log.read_text()
                assert time.monotonic() < deadline, log.read_text()
                time.sleep(0.3)
            yield folder, f"http://127.0.0.1:{port}/v1"
        finally:
            process.terminate()


def is_up(url):
    try:
        return httpx.get(url).is_success
    except httpx.TransportError:
        return False


def test_generate_agrees_with_transformers_serve(served_smollm2):
    folder, url = served_smollm2
    options = {"lang": "en", "limit": 4, "variants": False, "max_tokens": 12}
    local = harness.evaluate(folder, methods="generate", **options).run
    served = harness.evaluate(folder, server=url, **options).run
    assert served.rows == local.rows
    assert served.replies == local.replies
    assert any(row.choice for row in local.rows)
