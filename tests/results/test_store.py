import json
import lzma
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from harness.errors import HarnessError
from harness.results import compact
from harness.results.bulk_reading import read_columns
from harness.results.columns import to_columns, to_rows
from harness.results.format import Row
from harness.results.signature import benchmark_signature, system_signature
from harness.results.store import load_columns, load_record, load_run, save_run
from tests.results.synthetic import make_run, row, simulated_rows, trained

RUN = make_run(simulated_rows({"probe": 0.7}), {"probe": trained("en", head_weights=[[0.5]])})


@pytest.fixture
def folder(tmp_path):
    save_run(RUN, tmp_path / "run", [])
    return tmp_path / "run"


@given(text=st.text(), scores=st.tuples(*[st.floats(allow_nan=False, allow_infinity=False)] * 2))
def test_any_row_survives_both_forms(tmp_path_factory, text, scores):
    run = make_run([row(text, None, reason=text, tags=(text,), scores=scores), row("other")])
    plain, packed = tmp_path_factory.mktemp("plain"), tmp_path_factory.mktemp("packed")
    save_run(run, plain, [])
    save_run(run, packed, [], packed=True)
    assert load_run(plain) == run
    assert load_run(packed).rows == tuple(replace(each, scores=None) for each in run.rows)
    assert to_rows(load_columns(plain, load_record(plain))) == load_run(packed).rows


def test_a_run_is_never_overwritten(folder):
    with pytest.raises(HarnessError, match="already exists"):
        save_run(make_run([row("a")]), folder, [])
    assert load_run(folder) == RUN


@pytest.mark.parametrize(
    ("name", "damage", "message"),
    [
        ("predictions.jsonl", lambda text: text[: text.index("\n") + 1], "1 rows where 360"),
        ("predictions.jsonl", lambda text: text[:-9], "359 rows"),
        ("predictions.jsonl", lambda text: text.replace('"choice": 2', '"choice": 1'), "changed"),
        ("run.json", lambda text: text[:50], "damaged: run.json"),
        ("run.json", lambda text: "[]", "no format version"),
        ("run.json", lambda text: text.replace('"seed": 0', '"seed": "x"'), "benchmark.seed"),
        ("run.json", lambda text: text.replace('"seed": 0', '"seed": 1'), "signature"),
        ("run.json", lambda text: json.dumps({"format_version": 99}), "Upgrade"),
    ],
)
def test_damage_is_named(folder, name, damage, message):
    (folder / name).write_text(damage((folder / name).read_text()))
    with pytest.raises(HarnessError, match=message):
        load_run(folder)


@pytest.mark.parametrize("name", ["run.json", "predictions.jsonl"])
def test_a_missing_file_is_named(folder, name):
    (folder / name).unlink()
    with pytest.raises(HarnessError, match=name):
        load_run(folder)


@pytest.mark.parametrize(
    "column",
    [
        {"values": [1], "steps": [0, 1]},
        {"values": [1], "steps": [0]},
        {"values": [3], "steps": [0, 0]},
        {"values": [1, 1], "steps": [0, 1]},
        None,
    ],
)
def test_unsound_packed_columns_are_refused(column):
    content = json.loads(lzma.decompress(compact.pack(to_columns([row("a"), row("b")]))))
    with pytest.raises(ValueError, match=r"column|packed rows"):
        compact.unpack(lzma.compress(json.dumps(content | {"choice": column}).encode()))


def test_bulk_reading_fills_defaults_and_refuses_impossible_values():
    fields = {"item": "2020-01-01", "variant": "original", "lang": "en", "group": "g"}
    fields |= {"family": "f", "method": "m", "by": "m", "choice": 1, "answer": 1, "scores": None}
    assert to_rows(read_columns(json.dumps(fields).encode())) == (Row(**fields),)
    for change in ({"choice": 3}, {"choice": "1"}, {"item": None}, {"tags": [None]}):
        with pytest.raises(ValueError, match=next(iter(change))):
            read_columns(json.dumps(fields | change).encode())


def test_unpacking_has_a_limit(monkeypatch):
    monkeypatch.setattr(compact, "MAX_UNPACKED_BYTES", 100)
    with pytest.raises(ValueError, match="unpacks to over"):
        compact.unpack(compact.pack(to_columns(RUN.rows)))


def test_signatures_follow_what_changes_a_score():
    def system(**fields):
        return system_signature(make_run([], {"probe": trained("en", **fields)}).record.system)

    def benchmark(**fields):
        return benchmark_signature(make_run([], **fields).record.benchmark)

    assert system() == system(head_weights=[[1.0]]) != system(settings={"pooling": "max"})
    assert benchmark(langs=("en", "fr")) == benchmark(langs=("fr", "en")) != benchmark()
