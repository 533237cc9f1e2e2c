import json

import pytest

from harness.results.store import save_run
from tests.results.synthetic import make_run, row, simulated_rows


@pytest.fixture
def stored(tmp_path):
    def store(name, rows, **options):
        save_run(make_run(rows, **options), tmp_path / name, [])
        return tmp_path / name

    return store


def comparisons(cli, *arguments):
    done = cli("compare", *arguments, "--json")
    assert done.status == 0, done.err
    return json.loads(done.out)["comparisons"]


def test_one_against_nine_discordant_items(cli, stored):
    a = stored("a", [row(f"i{n}", n == 0 or n > 9) for n in range(20)])
    b = stored("b", [row(f"i{n}", n > 0) for n in reversed(range(20))])
    [found] = comparisons(cli, a, b)
    pooled = found["results"][-1]
    assert (pooled["only_a"], pooled["only_b"], pooled["difference"]) == (1, 9, -0.4)
    assert pooled["p"] == pytest.approx(0.0215, abs=1e-4)
    assert [item["item"] for item in found["items"]] == [f"i{n}" for n in range(10)]
    assert "B is better" in cli("compare", a, b).out


def test_translations_of_one_schema_are_one_piece_of_evidence(cli, stored):
    a = stored("a", [row(f"i{n}", family="one") for n in range(12)])
    b = stored("b", [row(f"i{n}", False, family="one") for n in range(12)])
    assert comparisons(cli, a, b)[0]["results"][-1]["p"] == 1


def test_a_run_ties_with_itself(cli, stored):
    run = stored("a", simulated_rows({"probe": 0.7, "mas": 0.5}))
    found = comparisons(cli, run, run)
    assert [(c["method_a"], c["items"]) for c in found] == [("probe", []), ("mas", [])]
    assert [(r["lang"], r["p"]) for r in found[0]["results"]] == [("en", 1), ("fr", 1), ("all", 1)]


def test_methods_of_one_run(cli, stored):
    run = stored("a", simulated_rows({"probe": 1, "mas": 0.5, "mlm": 0.5}))
    [found] = comparisons(cli, run, "--method", "probe,mas", "--robust")
    assert (found["results"][-1]["n"], found["results"][-1]["a"]) == (60, 1)
    assert [c["method_a"] for c in comparisons(cli, run, "--against", "mas")] == ["probe", "mlm"]
    assert "--method: probe, mas, mlm" in cli("compare", run).err
    assert "Did you mean 'probe'" in cli("compare", run, "--method", "prob,mas").err


def test_items_seen_in_training_are_left_out(cli, stored):
    a, b = stored("a", [row("x", seen=True), row("y")]), stored("b", [row("x", False), row("y")])
    [found] = comparisons(cli, a, b)
    assert (found["seen_in_training"], found["results"][-1]["n"], found["items"]) == (1, 1, [])


@pytest.mark.parametrize(
    ("rows", "options", "message"),
    [
        ([row("x")], {"seed": 1, "limit": 5}, "seed: 0 against 1; limit: all against 5"),
        ([row("x")], {"variants": None}, "variants: 1 against none"),
        ([row("y")], {}, "not the same items"),
        ([row("x", answer=2)], {}, "not the same items"),
        ([row("x", seen=True)], {}, "Nothing to compare"),
    ],
)
def test_unlike_runs_are_refused(cli, stored, rows, options, message):
    done = cli("compare", stored("a", [row("x")]), stored("b", rows, **options))
    assert (done.status, done.out) == (2, "")
    assert message in done.err
