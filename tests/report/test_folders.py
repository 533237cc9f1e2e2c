import csv
import html
import re
from itertools import product

import pytest

from harness.errors import HarnessError
from harness.report import figures, write_sentence, write_study
from harness.report.study_tables import study_tables
from harness.report.summary import Summary

LANGS = ["en", "fr", "zh"]
AWKWARD = r"$\frac$ 50%_<b>"


def result(method, train_lang, lang, accuracy):
    ci95 = accuracy and [accuracy - 0.05, accuracy + 0.05]
    rest = {"sd": 0.01, "coverage": 1, "pair_accuracy": None, "robust_accuracy": None, "n": 99}
    labels = {"method": method, "train_lang": train_lang, "lang": lang, "train_items": 40}
    return labels | rest | {"accuracy": accuracy, "ci95": ci95}


def summary(study, results, **details):
    return {
        "results": results,
        "study": study,
        "model": AWKWARD,
        "task": "some",
        "train_task": None,
        "langs": LANGS,
        "protocol": "paper",
        "leaks": ["twins"],
        "fine_tuned_on": [],
        "training": {"en": {"items": 40}, "fr": {"items": 30}},
        "skipped": {"zh": "too little"},
    } | details


def transfer():
    rows = {"en": 0.7, "fr": 0.52, "zh": None, "all-but-en": 0.61, "all-but-fr": 0.62}
    cells = product(rows.items(), [*LANGS, "all"])
    results = [result("probe", name, lang, accuracy) for (name, accuracy), lang in cells]
    return summary("transfer", results, method="probe")


def heads():
    methods = {"probe": 0.8, "probe-top1": 0.7, "probe-shared1": 0.65, "probe-random1": 0.5}
    cells = product(methods.items(), [*LANGS, "all"])
    return summary(
        "heads",
        [result(method, "en", lang, accuracy) for (method, accuracy), lang in cells],
        top=1,
        draws=2,
        sizes=[1],
        train_lang="en",
        rankings={"en": [[1, 2], [0, 0]], "fr": [[1, 2], [0, 1]]},
        shared=[[1, 2]],
        overlap={"1": [[1, 1], [1, 1]]},
        weights={"en": [[1, 0, 0], [0, 0, -2]], "fr": [[0, 0, 0], [0, 0, 0]]},
    )


def test_the_matrix_marks_chance_and_shows_each_language_left_out():
    rows = study_tables(Summary(transfer()), marked=True)["transfer"].rows
    assert rows == [
        ["en", 40, "70.0", "70.0", "70.0", "70.0", "65.0–75.0"],
        ["fr", 30, "†52.0", "†52.0", "†52.0", "†52.0", "47.0–57.0"],
        ["zh", None, None, None, None, None, None],
        ["all others", None, "61.0", "62.0", None, None, None],
    ]


def test_a_probe_that_abstains_shows_its_coverage():
    study = heads()
    study["results"].append(result("probe-max-to-l1", "en", "all", 0.2) | {"coverage": 0.4})
    tables = study_tables(Summary(study))
    assert tables["ablations"].rows[5][-1] == "40.0"
    assert "cover." not in tables["top-k"].header


def test_figures_draw_the_numbers():
    study = Summary(heads() | {"model": "plain"})
    curves = {line.get_label(): line for line in figures.top_k_curve(study).axes[0].lines}
    assert curves["shared"].get_xydata().tolist() == [[1, 65], [6, 80]]
    english = figures.head_map(study).axes[0]
    assert english.collections[0].get_array().tolist() == [[0.5, 0, 0], [0, 0, -1]]
    assert english.patches[0].get_center().tolist() == [2, 1]


@pytest.mark.parametrize(
    ("study", "pictures"),
    [(transfer, {"transfer"}), (heads, {"heads", "top-k", "top-k-by-language"})],
)
def test_every_file_names_the_leaky_protocol(study, pictures, tmp_path):
    write_study(study(), folder := tmp_path / "study")
    for form, start in {"png": b"\x89PNG", "pdf": b"%PDF", "svg": b"<?xml"}.items():
        assert {
            p.stem for p in folder.glob(f"*.{form}") if p.read_bytes().startswith(start)
        } == pictures
    for path in folder.iterdir():
        if path.suffix in (".svg", ".md", ".tex"):
            assert "which leaks: twins" in path.read_text()
        if path.suffix == ".csv":
            rows = csv.DictReader(path.read_text().splitlines())
            assert {row["protocol"] for row in rows} == {"paper"}
    assert r"\$\textbackslash{}frac\$ 50\%\_" in (folder / "scores.tex").read_text()
    with pytest.raises(HarnessError, match="already exists"):
        write_study(study(), folder)


def test_a_failure_leaves_no_folder(tmp_path, monkeypatch):
    monkeypatch.setattr(figures, "transfer_map", lambda _: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        write_study(transfer(), tmp_path / "study")
    assert not list(tmp_path.iterdir())


def test_the_page_keeps_text_as_text_and_asks_for_nothing(tmp_path):
    words = ["<script>", " ", "彼", '"&amp;']
    view = {
        "model": "<script>",
        "revision": "0",
        "dtype": "float32",
        "trained_on": "<script>",
        "lang": "ja",
        "pieces": [{"text": word, "role": None} for word in words],
        "candidates": ["<script>"],
        "results": [
            {"layer": 0, "head": 1, "weight": 1, "attention": values, "candidates": [0.5]}
            for values in ([0.1, None, 0.4, 0.0], [0.0, None, 0.0, 0.0])
        ],
    }
    write_sentence(view, tmp_path / "view")
    page = (tmp_path / "view" / "sentence.html").read_text("utf-8")
    assert not re.search(r"<script|https?:|url\(", page)
    sentence = re.search(r'dir="auto">(.*?)</p>', page, re.DOTALL)[1]
    assert html.unescape(re.sub("<.*?>", "", sentence)) == "".join(words)
    assert re.findall(r"--share: ([\d.]+)", sentence) == ["0.250", "1.000", "0.000"]
