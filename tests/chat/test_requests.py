"""A server run is safe to pay for."""

import signal
import subprocess
import sys
import threading
import time
from email.utils import formatdate

import pytest

import harness
from harness.models import client
from harness.models.throttle import retry_after
from tests.chat.mock_server import DROP, Response, by_whim, echo, message, question

KEY = "sk-secret-123"
ITEM = harness.load_task("wino6").items[3]
FAULTS = [
    Response(429, "slow down", (("Retry-After", "0.01"),)),
    DROP,
    Response(200, "<html>Bad gateway</html>"),
    Response(200, '{"choices": [{"message": {"content": "A'),
    Response(200, {"choices": []}),
    Response(200, {"error": "overloaded"}),
    Response(503),
]


def launched(server, method, output):
    command = f"eval --model served --method {method} --lang en --limit 30 --no-variants".split()
    # A job in the background starts with Ctrl-C ignored.
    code = (
        "import signal; signal.signal(signal.SIGINT, signal.default_int_handler);"
        "from harness.models import client; client.RETRY_WAITS = (0.001,) * 9;"
        "from harness.cli.app import main; main()"
    )
    arguments = [sys.executable, "-c", code, *command, "--server", server.url, "-o", output]
    return subprocess.Popen(arguments, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True)


def stall_after(server, count):
    """Later requests hang until the second event is set. The first says that they have begun."""
    stalled, released = threading.Event(), threading.Event()

    def stalling(answer):
        def respond(request):
            if server.answered.total() >= count:
                stalled.set()
                released.wait(300)
            return answer(request)

        return respond

    server.chat, server.complete = stalling(by_whim), stalling(echo)
    return stalled, released


@pytest.mark.parametrize("method", ["generate", "suffix"])
def test_a_killed_and_resumed_run_equals_an_unbroken_one(server, ask, tmp_path, method):
    server.complete = echo
    unbroken = ask(method, limit=30)
    needed = len(server.requests)
    server.forget()
    server.fault = lambda n: FAULTS[n // 4 % len(FAULTS)] if n % 4 == 0 else None
    stalled, released = stall_after(server, needed // 2)
    with launched(server, method, tmp_path / "run") as process:
        assert stalled.wait(120)
        process.kill()
    released.set()

    resumed = ask(method, limit=30)
    assert resumed.run.rows == unbroken.run.rows
    assert resumed.run.replies == unbroken.run.replies
    assert resumed.run.record.provenance.tokens == unbroken.run.record.provenance.tokens
    assert len(+server.answered) == needed
    assert server.answered.total() <= needed + client.CONCURRENT_REQUESTS


def test_ctrl_c_does_not_wait_for_the_server(server, tmp_path):
    stalled, released = stall_after(server, 20)
    with launched(server, "generate", tmp_path / "run") as process:
        try:
            assert stalled.wait(120)
            process.send_signal(signal.SIGINT)
            _, said = process.communicate(timeout=60)
        finally:
            released.set()
    assert process.returncode == 130
    assert "tokens" in said
    assert "Traceback" not in said


def test_a_finished_run_leaves_nothing_for_the_next(server, ask, private_cache):
    ask()
    server.chat = lambda _: message("A")
    assert ask().score("generate").a_share == 1
    assert not list(private_cache.rglob("*.sqlite"))


def test_nothing_is_sent_during_a_pause(server, ask):
    server.fault = lambda n: Response(429, "", (("Retry-After", "0.4"),)) if n == 1 else None
    assert ask(batch_size=1).score("generate").coverage == 1
    assert server.times[1] - server.times[0] >= 0.4


@pytest.mark.parametrize("method", ["generate", "suffix"])
def test_a_rate_limit_outlasts_the_usual_tries(server, ask, method):
    server.complete, server.fault = echo, lambda n: Response(429) if 5 < n < 60 else None
    assert ask(method, batch_size=1).score(method).coverage == 1


def test_a_pause_of_hours_or_an_empty_account_ends_the_run(server, ask):
    for fault in Response(429, "", (("Retry-After", "9000"),)), Response(429, "insufficient_quota"):
        server.fault = lambda _, fault=fault: fault
        with pytest.raises(harness.HarnessError, match="takes no more requests"):
            ask()


def test_retry_after_is_read_in_each_form():
    in_a_minute = formatdate(time.time() + 60, usegmt=True)
    assert retry_after({"retry-after": in_a_minute}) == pytest.approx(60, abs=10)
    assert retry_after({"retry-after-ms": "250", "retry-after": "1"}) == 0.25
    assert [retry_after({"retry-after": text}) for text in ("soon", "nan", "-3")] == [None, None, 0]


def test_the_batch_size_is_the_number_of_requests_at_once(server, ask):
    together = threading.Barrier(4, timeout=60)

    def respond(request):
        together.wait()
        return by_whim(request)

    server.chat = respond
    ask(batch_size=4)
    assert (server.busiest, len(server.requests)) == (4, 20)


def test_the_concurrency_comes_down_to_what_the_server_takes(server, ask):
    server.delay, server.fault = 0.01, lambda _: Response(429) if server.active > 2 else None
    ask(limit=60)
    assert len(server.requests) - server.answered.total() < server.answered.total() / 4


@pytest.mark.parametrize("fault", [*FAULTS[2:6], message(None), message("A", "error"), message(7)])
def test_a_malformed_reply_is_never_scored(server, ask, fault):
    server.chat = lambda r: fault if ITEM.problem.marked_text in question(r) else by_whim(r)
    with pytest.raises(harness.HarnessError, match=f"Item {ITEM.id} .*malformed"):
        ask()


def test_a_refusal_names_its_item_and_loses_no_answer(server, ask):
    refusal = Response(400, {"error": "against the policy"})
    server.chat = lambda r: refusal if ITEM.problem.marked_text in question(r) else by_whim(r)
    with pytest.raises(harness.HarnessError, match=f"Item {ITEM.id} was refused.*the policy"):
        ask(batch_size=1)
    server.chat = by_whim
    ask()
    assert set(server.answered.values()) == {1}


def test_a_filtered_reply_is_an_abstention_that_names_its_item(server, cli, in_scratch):
    filtered = message(None, "content_filter")
    server.chat = lambda r: filtered if ITEM.problem.marked_text in question(r) else by_whim(r)
    shown = cli("eval", "-m", "served", "--server", server.url, "--lang", "en", "--limit", 6).out
    assert f"Refused: item {ITEM.id}." in shown
    assert "Tokens used: " in shown


def test_a_run_that_is_mostly_cut_off_stops_early(server, ask):
    server.delay, server.chat = 0.01, lambda _: message("Let me think", "length")
    with pytest.raises(harness.HarnessError, match=r"cut off.*--max-tokens"):
        ask(limit=200, batch_size=1)
    assert len(server.requests) < 200
    server.delay, server.chat = 0, by_whim
    assert ask(limit=200).score("generate").cut_off == 0


def test_no_secret_is_stored_or_shown(server, ask, tmp_path, private_cache, monkeypatch):
    monkeypatch.setenv(client.KEY_VARIABLE, KEY)
    extra = {"auth": {"token": "tok-45678901"}, "reasoning_effort": "low", "top_p": 0.5}
    server.chat = lambda r: message(f"A. You sent {server.authorization} and {r['auth']}.")
    server.fault = lambda n: Response(401, f"bad {KEY}, tok-45678901") if n == 9 else None
    with pytest.raises(harness.HarnessError, match="status 401") as refusal:
        ask(extra=extra)
    [journal] = private_cache.rglob("*.sqlite")
    seen = journal.read_bytes().decode("latin-1") + str(refusal.value)
    run = ask(extra=extra, output=tmp_path / "run").run
    seen += "".join(file.read_text() for file in (tmp_path / "run").iterdir())
    assert server.authorization == f"Bearer {KEY}"
    assert KEY not in seen
    assert "tok-45678901" not in seen
    stored = run.record.system.methods["generate"].settings["extra"]
    assert stored | {"auth": None} == extra | {"auth": None}
    with pytest.raises(harness.HarnessError, match="did not store"):
        ask(extra=stored)


def test_the_limit_takes_the_name_that_the_server_wants(server, ask):
    refusal = Response(400, "Use 'max_completion_tokens' instead.")
    server.chat = lambda request: refusal if "max_tokens" in request else by_whim(request)
    assert ask(max_tokens=77).score("generate").coverage == 1
    assert server.requests[-1]["max_completion_tokens"] == 77


def test_the_default_method_follows_what_the_server_gives(server, ask):
    for complete in server.complete, lambda _: Response(body={"choices": [{"text": "four"}]}):
        server.complete = complete
        assert list(ask(()).run.record.system.methods) == ["generate"]
        with pytest.raises(harness.HarnessError, match="--method generate"):
            ask("suffix")
    server.complete = echo
    assert list(ask(()).run.record.system.methods) == ["suffix"]


@pytest.mark.parametrize("status", [400, 500])
def test_one_prompt_a_request_gives_the_same_rows(server, ask, status):
    server.complete = echo
    together = ask("suffix,sentence").run.rows
    server.complete = lambda r: echo(r) if isinstance(r["prompt"], str) else Response(status)
    assert ask("suffix,sentence").run.rows == together


@pytest.mark.parametrize("lang", ["en", "zh"])
def test_an_echo_without_its_generated_token_is_never_scored(server, ask, lang):
    server.complete = lambda request: echo(request, generated=())
    with pytest.raises(harness.HarnessError, match=f"Item {lang}-.*lacks its generated token"):
        ask("suffix", lang=lang)
    server.complete = lambda request: echo(request, generated=(".",))
    assert ask("suffix", lang=lang).score("suffix").coverage == 1
