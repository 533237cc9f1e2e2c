import json

import pytest

import harness
from harness.reasoning import Solution

METHODS = {
    "language model": ("ex2", "mlm"),
    "solver": ("ex2", "kb"),
    "ensemble": ("ex2", "kb+mlm"),
    "blend": ("ex2", "kb-blend+mlm"),
    "pointer": ("ex2-pointer", "pointer"),
    "blend with the pointer": ("ex2-pointer", "kb-blend+pointer"),
}


def test_both_experiments_stand_beside_the_papers_figures(
    cli, tiny_folder, solver_inputs, tmp_path, monkeypatch
):
    def guess(self, problems, judge=None):
        """Stands in for the rules, which are not scored on the blind sentences in a test."""
        return [Solution(1 if len(p.text) % 2 else None, "guess", evidence=9) for p in problems]

    monkeypatch.setattr("harness.reasoning.Solver.solve", guess)
    model, pointer = tiny_folder("bert"), tmp_path / "pointer"
    cli("finetune", "--method", "pointer", "--model", model, "--task", "wino6", "--output", pointer)
    options = "--model", model, "--pointer", pointer, "--epochs", 1, "--output", tmp_path / "tables"
    lines = json.loads(cli("thanking-tables", *options, "--json").out)["results"]
    assert [line["published_right"] for line in lines] == [
        *(28, 19, 29, 36, 36, 28, 36),
        *(31, 30, 15, 32, 32, 31, 32),
    ]
    assert {line["score"]["n"] for line in lines} == {40}
    in_pool = [line["twin_in_pool"] and line["twin_in_pool"]["n"] for line in lines]
    assert in_pool == [20] * 7 + [None] * 7

    scores = {line["system"]: line["score"] for line in lines[7:]}
    for system, (folder, method) in METHODS.items():
        stored = harness.load_result(tmp_path / "tables" / folder).score(method)
        assert scores[system]["accuracy"] == pytest.approx(stored.accuracy)
    assert scores["solver"]["coverage"] < scores["ensemble"]["coverage"]
    right = round(40 * scores["ensemble"]["accuracy"])
    assert f"{right}/40" in (tmp_path / "tables" / "ex2.tex").read_text()
