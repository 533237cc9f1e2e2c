"""Prompts, both orders, and what a run keeps of them."""

import json
import shlex
from dataclasses import asdict, replace

import pytest

import harness
from harness.content.paths import bundled
from harness.methods.prompts import Prompt
from harness.results.signature import run_identity
from harness.results.store import save_run
from harness.schema import ORIGINAL, OTHER_ORDER
from tests.chat.mock_server import message, options, question, top_tokens

TASK = harness.load_task("wino6")
ITEM = TASK.items[0]


def oracle(request):
    """Right on every item as written."""
    item = next(each for each in TASK.items if each.problem.marked_text in question(request))
    return "AB"[options(request).index(item.problem.candidates[item.answer - 1].text)]


def test_always_saying_a_gets_half_and_nothing(server, ask):
    server.chat = lambda _: message("A")
    score = ask(limit=200).score("generate")
    assert score.accuracy == pytest.approx(0.5, abs=0.1)
    assert (score.both_orders_accuracy, score.a_share, score.n_robust) == (0, 1, 0)


def test_letters_lead_back_to_the_right_candidates(server, ask):
    def respond(request):
        letter = oracle(request)
        scored = top_tokens(**{"A": -3.0, "B": -3.0, f" {letter}": -0.1})
        return scored if request.get("logprobs") else message(letter)

    server.chat = respond
    result = ask("generate,first,choice", lang="en,ja")
    for method in ("generate", "choice"):
        score = result.score(method)
        assert (score.accuracy, score.both_orders_accuracy, score.a_share) == (1, 1, 0.5)
    assert result.score("first").both_orders_accuracy is None
    assert "100.0" in str(harness.table(result, metric="both_orders_accuracy"))
    assert {row.variant for row in result.run.rows if row.method == "first"} == {ORIGINAL}


def test_the_order_follows_the_text_and_the_seed_and_not_the_file(server, ask):
    def first_listed(task, seed=0):
        result = ask(task=task, seed=seed, limit=None)
        frame = result.predictions(sentences=True).query("variant == @ORIGINAL")
        return {r["sentence"]: r[f"option{r['option_a']}"] for r in frame.to_dict("records")}

    task = replace(TASK, items=TASK.items[:30])
    turned = [
        replace(i, id=f"x{i.id}", problem=replace(i.problem, candidates=i.problem.candidates[::-1]))
        for i in reversed(task.items)
    ]
    assert first_listed(task) == first_listed(replace(task, items=tuple(turned)))
    assert first_listed(task) != first_listed(task, seed=1)
    assert not any(item.id in json.dumps(server.requests) for item in task.items)


def test_the_other_order_is_no_part_of_robust_accuracy(ask):
    result = ask("generate,first", variants=True)
    ours, control = result.score("generate"), result.score("first")
    assert (ours.n_robust, ours.coin_floor) == (control.n_robust, control.coin_floor)
    assert sum(row.variant == OTHER_ORDER for row in result.run.rows) == ours.n


def test_unreadable_and_cut_off_answers_are_counted_apart(server, ask):
    replies = [message("Hard to say."), message("A", "length"), message("<think>A")]
    by_text = {i.problem.marked_text: r for i, r in zip(TASK.items, replies, strict=False)}
    server.chat = lambda request: next(
        (reply for text, reply in by_text.items() if text in question(request)), message("A")
    )
    score = ask().score("generate")
    assert (score.unreadable, score.cut_off, score.coverage) == (1, 2, 0.7)


def test_choice_on_a_server_scores_only_the_letters_that_it_was_given(server, ask):
    server.chat = lambda _: top_tokens(The=-0.1, B=-6.0)
    [row, *_] = ask("choice").run.rows
    assert (row.choice, row.scores) == (3 - row.option_a, None)
    assert row.flags == ("unlikely-letters", "one-letter-scored")
    server.chat = lambda _: top_tokens(The=-0.1)
    assert ask("choice").score("choice").unreadable == 10
    for reply in message("A"), top_tokens(**{"<think>": 0.0, "A": -20.0, "B": -21.0}):
        server.chat = lambda _, reply=reply: reply
        with pytest.raises(harness.HarnessError, match="--method generate"):
            ask("choice")


def test_shots_are_solved_turns_from_other_families(server, ask):
    ask(shots=2, limit=4, lang="fr")
    family = {item.problem.marked_text: item.family for item in TASK.items}
    for request in server.requests:
        turns = request["messages"]
        assert [turn["role"] for turn in turns] == ["user", "assistant"] * 2 + ["user"]
        assert [oracle({"messages": turns[:n]}) for n in (1, 3)] == [
            turn["content"] for turn in turns[1::2]
        ]
        *examples, own = ({f for t, f in family.items() if t in u["content"]} for u in turns[::2])
        assert own
        assert own not in examples


def test_every_language_with_a_language_file_has_its_own_prompt():
    prompt = Prompt()
    langs = {path.stem for path in bundled("tasks", "languages").glob("*.toml")} | {"de", "sv"}
    assert len({prompt.wording(lang).user for lang in langs}) == len(langs)
    assert prompt.wording("fi") == prompt.wording("en")
    assert prompt.wording("pt-br") == prompt.wording("pt")
    for lang in langs:
        problem = harness.problem_from_text("Ada {b} told Eve that [she] won.", "Ada", "Eve", lang)
        asked = prompt.question(problem, 2).content
        assert problem.marked_text in asked
        assert asked.endswith("\n(A) Eve\n(B) Ada")


def test_all_that_can_change_an_answer_is_sent_and_signed(server, ask, tmp_path):
    text, toml = tmp_path / "own.txt", tmp_path / "own.toml"
    text.write_text('{sentence} {option_a} / {option_b}? Write {"answer": "A"}.\n')
    toml.write_text('system = "Be brief."\n[fr]\nsystem = "Sois bref."')
    changes = [
        ({}, {"max_tokens": 1024, "temperature": 0}),
        ({"max_tokens": 9}, {"max_tokens": 9}),
        ({"temperature": 0.5}, {"temperature": 0.5, "seed": 0}),
        ({"thinking": False}, {"chat_template_kwargs": {"enable_thinking": False}}),
        ({"thinking": "high"}, {"reasoning_effort": "high", "max_tokens": 8192}),
        ({"extra": {"user": "one"}}, {"user": "one"}),
        ({"extra": {"user": "two"}}, {"user": "two"}),
        ({"prompt": toml}, {}),
        ({"prompt": text}, {}),
    ]
    identities = []
    for given, sent in changes:
        identities.append(run_identity(ask(limit=1, **given).run.record))
        assert sent.items() <= server.requests[-1].items()
    assert len(set(identities)) == len(changes)
    assert question(server.requests[-1]).endswith('? Write {"answer": "A"}.')
    assert run_identity(ask(limit=1, prompt=text.rename(tmp_path / "b")).run.record) in identities
    ask(limit=1, lang="fr", prompt=toml)
    assert server.requests[-1]["messages"][0] == {"role": "system", "content": "Sois bref."}


@pytest.mark.parametrize(
    ("name", "content", "complaint"),
    [
        ("p.txt", "{sentence} {option_a}", "needs {option_b}"),
        ("p.txt", "{id} {sentence} {option_a} {option_b}", "cannot have {id}"),
        ("p.toml", 'sytem = "x"', "Did you mean 'system'"),
        ("p.toml", "user = 3", "Cannot read the prompt"),
    ],
)
def test_a_bad_prompt_is_refused_before_any_request(
    server, ask, tmp_path, name, content, complaint
):
    (tmp_path / name).write_text(content)
    with pytest.raises(harness.HarnessError, match=complaint):
        ask(prompt=tmp_path / name)
    assert not server.requests


@pytest.mark.parametrize(
    ("method", "given", "complaint"),
    [
        ("choice", {"temperature": 1}, "--temperature is for the methods generate"),
        ("choice", {"thinking": "on"}, "no room to think"),
        ("first", {"max_tokens": 5}, "--max-tokens is for"),
        ("generate", {"extra": {"stream": True}}, "cannot set stream"),
        ("generate", {"thinking": "hgih"}, "Did you mean 'high'"),
    ],
)
def test_an_option_that_cannot_work_is_refused(ask, method, given, complaint):
    with pytest.raises(harness.HarnessError, match=complaint):
        ask(method, **given)


def test_replies_are_shown_and_kept_apart_from_the_rows(server, cli, in_scratch, monkeypatch):
    server.chat = lambda _: message("[red]Surely \x1b[0m, **B**", reasoning_content="Pondering")
    (in_scratch / "own.txt").write_text("Solve: {sentence}\nA. {option_a}\nB. {option_b}")
    own = ["--prompt", "own.txt", "--extra", "top_p=0.5", "--shots", 1, "--limit", 2]
    done = cli("eval", "-m", "served", "--server", server.url, *own, "-o", "run")
    assert "both" in done.out
    result = harness.load_result("run")
    assert {"--prompt", "top_p=0.5"} < set(shlex.split(result.run.record.provenance.command))
    (in_scratch / "own.txt").unlink()
    result.save("copy")
    shown = cli("show", "copy", "--item", ITEM.id).out
    assert f"asked: Solve: {ITEM.problem.marked_text}" in shown
    assert r"reply: [red]Surely \x1b[0m, **B**" in shown
    assert "thinking: Pondering" in shown
    assert f"{ITEM.id}, other-order" in shown
    assert "The order of the options" in cli("show", "copy").out
    assert "Surely" not in (in_scratch / "copy" / "predictions.jsonl").read_text()


def test_resolve_gives_both_orders_with_their_replies(server, cli):
    server.chat = lambda _: message("Eve.")
    sentence = ["Ada thanked Eve because [she] had helped.", "--options", "Ada", "Eve"]
    out = cli("resolve", *sentence, "-m", "served", "--server", server.url, "--json").out
    results = json.loads(out)["results"]
    assert [(r["referent"], r["reply"]["text"]) for r in results] == [("Eve", "Eve.")] * 2
    assert {r["texts"][0] for r in results} == {question(r) for r in server.requests[-2:]}


def test_a_filed_run_has_no_replies_and_all_of_its_other_order(ask, cli, in_scratch):
    result = ask(limit=None, output="run")
    assert cli("leaderboard", "add", "run", "--to", "results").status == 0
    [filed] = (in_scratch / "results").glob("*/*/")
    assert {file.name for file in filed.iterdir()} == {"run.json", "predictions.json.xz"}
    assert harness.load_result(filed).scores == result.scores

    for name, is_kept in {
        "wrong": lambda row: row.choice == row.answer,
        "all": lambda _: 0,
    }.items():
        rows = tuple(row for row in result.run.rows if row.variant == ORIGINAL or is_kept(row))
        cut = type(result)(replace(result.run, rows=rows))
        save_run(cut.run, in_scratch / name, [asdict(score) for score in cut.scores])
        assert "missing rows" in cli("leaderboard", "add", name, "--to", "elsewhere").err
