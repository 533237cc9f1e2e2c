import json

import pytest

import harness


def test_both_experiments_stand_beside_the_papers_figures(
    cli, tiny_folder, solver_inputs, tmp_path, monkeypatch
):
    def guess(self, problems):
        """Stands in for the rules, which are not scored on the blind sentences in a test."""
        return [harness.Prediction(1 if len(p.text) % 2 else None, by="kb") for p in problems]

    monkeypatch.setattr("harness.methods.knowledge.Knowledge.predict", guess)
    options = "--model", tiny_folder("bert"), "--epochs", 1, "--output", tmp_path / "tables"
    lines = json.loads(cli("thanking-tables", *options, "--json").out)["results"]
    assert [line["published_right"] for line in lines] == [28, 19, 29, 36, 31, 30, 15, 32]
    assert {line["score"]["n"] for line in lines} == {40}
    assert [line["twin_in_pool"] and line["twin_in_pool"]["n"] for line in lines] == [20] * 4 + [
        None
    ] * 4

    stored = harness.load_result(tmp_path / "tables" / "ex2")
    model, _, solver, ensemble = (line["score"] for line in lines[4:])
    for line, method in ((model, "mlm"), (solver, "kb"), (ensemble, "kb+mlm")):
        assert line["accuracy"] == pytest.approx(stored.score(method).accuracy)
    assert solver["coverage"] < ensemble["coverage"]
    assert f"{round(40 * ensemble['accuracy'])}/40" in (tmp_path / "tables" / "ex2.tex").read_text()
