"""The completions back end, against a loopback server that wraps a real model."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
import torch
from transformers import AutoModelForCausalLM, AutoTokenizer

import harness
from harness.models import client as backend
from harness.models.opening import Runtime, open_model
from harness.models.queries import ScoreQuery
from harness.schema import Span

KEY = "sk-secret-123"


class Completions(BaseHTTPRequestHandler):
    def do_POST(self):
        state = self.server
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        with state.counter:
            state.active += 1
            state.busiest = max(state.busiest, state.active)
            failing, state.failures = state.failures > 0, state.failures - 1
        if self.headers["Authorization"] != f"Bearer {KEY}":
            status, body = 401, {"error": f"bad key {self.headers['Authorization']}"}
        elif failing:
            status, body = 503, {}
        else:
            with state.model_lock:
                echoes = map(self.echo, request["prompt"])
                choices = [{"index": i, "logprobs": echo} for i, echo in enumerate(echoes)]
            status, body = 200, {"choices": choices[::-1]}
        with state.counter:
            state.active -= 1
        self.send_response(status)
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())

    @torch.no_grad()
    def echo(self, prompt):
        module, tokenizer = self.server.model
        if not self.server.echoes:
            return None
        ids = [tokenizer.bos_token_id] * self.server.adds_start + tokenizer.encode(prompt)
        table = module(torch.tensor([ids])).logits[0].log_softmax(-1)
        ids.append(int(table[-1].argmax()))
        values = [table[i, token].item() for i, token in enumerate(ids[1:])]
        return {"tokens": tokenizer.convert_ids_to_tokens(ids), "token_logprobs": [None, *values]}

    def log_message(self, *arguments):
        pass


@pytest.fixture(scope="module")
def smollm2(hub_model):
    folder = hub_model("smollm2")
    module = AutoModelForCausalLM.from_pretrained(folder, dtype="float32")
    return module, AutoTokenizer.from_pretrained(folder)


@pytest.fixture
def server(smollm2, monkeypatch):
    monkeypatch.setenv(backend.KEY_VARIABLE, KEY)
    monkeypatch.setattr(backend, "RETRY_WAITS", (0.0, 0.0, 0.0))
    with ThreadingHTTPServer(("127.0.0.1", 0), Completions) as running:
        vars(running).update(model=smollm2, adds_start=True, echoes=True, failures=0)
        vars(running).update(counter=threading.Lock(), model_lock=threading.Lock())
        vars(running).update(active=0, busiest=0, url=f"http://127.0.0.1:{running.server_port}/v1")
        threading.Thread(target=running.serve_forever, args=(0.01,), daemon=True).start()
        yield running
        running.shutdown()


def run(model, method, lang="en", **options):
    return harness.evaluate(model, methods=method, lang=lang, limit=2, variants=False, **options)


@pytest.mark.parametrize(("method", "adds_start"), [("suffix", True), ("suffix-lm-eval", False)])
def test_scores_agree_with_the_same_model_in_process(server, smollm2, method, adds_start):
    server.adds_start = adds_start
    remote = run("served", method, "en,zh", server=server.url).run.rows
    own = run(smollm2[0], method, "en,zh", tokenizer=smollm2[1]).run.rows
    for theirs, ours in zip(remote, own, strict=True):
        assert theirs.scores == pytest.approx(ours.scores, abs=1e-3)


@pytest.mark.parametrize(
    ("span", "tokens"), [(Span(2, 3), ["Ġb"]), (Span(2, 7), ["Ġb", "Ġbecause"])]
)
def test_only_the_span_is_scored(server, span, tokens):
    model = open_model("served", Runtime(server=server.url))
    [scores] = model.log_probs([ScoreQuery("a b because d e", span, "causal")])
    assert (scores.tokens, len(scores.log_probs)) == (tokens, len(tokens))


def test_retries_bounded_concurrency_and_no_key_in_the_run(server, tmp_path, private_cache):
    server.failures, server.adds_start = 2, False
    result = run("served", "sentence", server=server.url, batch_size=2, output=tmp_path / "run")
    assert result.score("sentence").coverage == 1
    assert server.busiest <= 2
    stored = "".join(file.read_text() for file in (tmp_path / "run").iterdir())
    assert KEY not in stored
    assert "127.0.0.1" not in stored
    assert not list(private_cache.rglob("*.sqlite"))


def test_failures_are_errors_that_hide_the_key(server, monkeypatch):
    server.failures = 1000
    with pytest.raises(harness.HarnessError, match="status 503"):
        run("served", "suffix", server=server.url)
    server.failures, server.echoes = 0, False
    with pytest.raises(harness.HarnessError, match="no log-probabilities"):
        run("served", "suffix", server=server.url)
    monkeypatch.setenv(backend.KEY_VARIABLE, "wrong-secret")
    with pytest.raises(harness.HarnessError, match="status 401") as refusal:
        run("served", "suffix", server=server.url)
    assert "wrong-secret" not in str(refusal.value)
