import json
from dataclasses import asdict, replace

import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import train_test_split

from harness import HarnessError, evaluate
from harness.cli.console import print_table
from harness.methods.attention import right_minus_wrong
from harness.methods.probe import probe_features
from harness.report.figures import transfer_map
from harness.report.study_tables import study_tables
from harness.report.summary import Summary
from harness.run.study import transfer
from harness.tasks import item_record


def write_items(path, items):
    path.write_text("".join(json.dumps(item_record(item)) + "\n" for item in items))
    return path


def test_strict_rows_are_what_eval_gives(tiny, task):
    study = transfer(tiny, task)
    for name, langs in {"fr": "fr", "all": "all", "all-but-en": "fr,ja,zh"}.items():
        scores = evaluate(tiny, task, "probe", train_lang=langs, variants=False).scores
        own = [asdict(score) for score in study.scores if score.train_lang == name]
        assert [{key: row[key] for key in asdict(scores[0])} for row in own] == [
            asdict(score) for score in scores
        ]


def test_a_probe_transfers_only_where_the_heads_are_shared(planted, task):
    study = transfer(planted(en=[(1, 2), (3, 3)], fr=[(1, 2), (3, 3)], ja=[(5, 0), (0, 7)]), task)
    assert study.score("fr", train_lang="en").accuracy > 0.85
    assert study.score("ja", train_lang="ja").accuracy > 0.85
    assert study.score("ja", train_lang="en").accuracy < 0.7
    assert study.score("ja", train_lang="all-but-ja").accuracy < 0.7


def test_a_language_with_too_little_is_named_and_the_rest_go_on(tiny, task):
    study = transfer(tiny, task, train_lang="zh,en")
    assert list(study.details["skipped"]) == ["zh"]
    assert study.score("en", train_lang="zh").accuracy is None
    assert study.score("zh", train_lang="en").n == 16
    with pytest.raises(HarnessError, match="Too little"):
        transfer(tiny, task, train_lang="zh")


def test_the_paper_protocol_is_the_authors_recipe(planted, task):
    model = planted(en=[(1, 2)], fr=[(1, 2)])

    def rows(lang):
        items = [item for item in task.items if item.problem.lang == lang]
        margins = right_minus_wrong(probe_features(model, [i.problem for i in items]), items)
        return [(row, 1) if n % 2 else (-row, 0) for n, row in enumerate(margins)]

    base, test = train_test_split(rows("en"), random_state=0, train_size=0.9)
    found = {"en": [], "fr": [], "ja": []}
    for seed in range(5):
        train, _ = train_test_split(base, random_state=seed, test_size=len(test))
        classifier = LogisticRegression().fit(*zip(*train, strict=True))
        for lang, scores in found.items():
            scored = test if lang == "en" else rows(lang)
            scores.append(classifier.score(*zip(*scored, strict=True)))

    study = transfer(model, task, protocol="paper")
    for lang, scores in found.items():
        score = study.score(lang, train_lang="en")
        assert (score.accuracy, score.sd) == pytest.approx(
            (np.mean(scores), np.std(scores, ddof=1))
        )
    assert [study.score(lang, train_lang="en").n for lang in found] == [6, 60, 60]
    noisy = study.score("ja", train_lang="en")
    assert noisy.ci95[0] < min(found["ja"]) - 0.11
    assert noisy.ci95[1] > max(found["ja"]) + 0.11
    low, high = study.score("zh", train_lang="zh").ci95
    assert high - low > 0.6
    assert "twins" in study.details["leaks"][0]
    assert study.details["signature"]["benchmark"].endswith("protocol:paper")


def test_another_task_is_trained_on_without_its_overlap(tiny, task, tmp_path):
    english = [item for item in task.items if item.problem.lang == "en"]
    source = write_items(tmp_path / "source.jsonl", task.items[:120])
    tested = replace(task, name="tested", items=tuple(english[:10]))
    study = transfer(tiny, tested, train_task=source)
    relatives = {item.family for item in tested.items}
    kept = [item for item in task.items[:120] if item.family not in relatives]
    assert study.score(train_lang="all").train_items == len(kept) < 120


def test_variants_and_other_methods(tiny, task):
    study = transfer(tiny, task, method="probe-top2", variants=True, lang="en")
    expected = evaluate(tiny, task, "probe-top2", train_lang="en", lang="en").score("probe-top2")
    assert study.score().robust_accuracy == expected.robust_accuracy is not None


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"protocol": "papers"}, "Did you mean 'paper'"),
        ({"protocol": "paper", "train_task": "wino6"}, "Leave out --train-task"),
        ({"protocol": "paper", "method": "probe-top5"}, "Leave out --method"),
        ({"protocol": "paper", "limit": 2}, "Too little"),
        ({"method": "mas"}, "not trained"),
        ({"train_lang": "de"}, "Unknown language"),
    ],
)
def test_refusals(tiny, task, options, message):
    with pytest.raises(HarnessError, match=message):
        transfer(tiny, task, **options)


def test_command(cli, tiny_folder, tmp_path):
    command = ["transfer", "-m", tiny_folder("bert"), "-t", "wino6", "--lang", "en,jp"]
    command += ["--limit", 30, "--protocol", "paper"]
    status, out, _ = cli(*command, "--json", "--output", tmp_path / "study")
    summary = json.loads(out)
    assert status == 0
    assert summary == json.loads((tmp_path / "study" / "transfer.json").read_text())
    keys = {"method", "lang", "n", "accuracy", "ci95", "coverage", "pair_accuracy"}
    assert all(keys | {"robust_accuracy", "train_lang"} <= set(row) for row in summary["results"])
    assert {row["train_lang"] for row in summary["results"]} == {"en", "ja", "all"}

    again = cli(*summary["provenance"]["command"].split()[1:])
    assert "which leaks" in again.out
    assert summary["signature"]["system"] in again.out
    refused = cli(*command, "--output", tmp_path / "study")
    assert (refused.status, refused.out) == (2, "")


def test_the_output_holds_runs_that_the_leaderboard_takes(cli, tiny_folder, tmp_path):
    options = "-t", "wino6", "--lang", "en,fr", "-o", tmp_path / "study"
    assert cli("transfer", "-m", tiny_folder("bert"), *options).status == 0
    assert (
        cli("leaderboard", "build", tmp_path / "study", "--strict", "-o", tmp_path / "site").status
        == 0
    )
    [board] = json.loads((tmp_path / "site" / "leaderboard.json").read_text())["boards"]
    trained_on = sorted(entry["training"][0]["langs"] for entry in board["entries"])
    assert trained_on == [["en"], ["en", "fr"], ["fr"]]


def test_twelve_languages_fit_a_terminal_and_a_page(planted, task, monkeypatch, capsys):
    summary = transfer(planted(en=[(1, 1)]), task, lang="en").summary()
    [cell] = [result for result in summary["results"] if result["lang"] == "en"]
    langs = ["en", "af", "am", "bm", "ig", "nso", "sn", "st", "tn", "ts", "xh", "zu"]
    cell |= {"accuracy": 0.512, "ci95": (0.47, 0.55)}
    results = [
        cell | {"train_lang": trained, "lang": lang, "coverage": 0.7 if lang == "zu" else 1.0}
        for trained in langs
        for lang in (*langs, "all")
    ]
    study = Summary(summary | {"langs": langs, "results": results})
    monkeypatch.setenv("COLUMNS", "80")
    print_table(study_tables(study, marked=True)["transfer"])
    lines = capsys.readouterr().out.splitlines()
    [header] = [line.split() for line in lines if line.startswith("trained on") and "items" in line]
    assert header[3:-2] == [*langs, "all"]
    assert ["coverage", *["100"] * 11, "70", "100"] in [line.split() for line in lines]
    assert "51.2" in study_tables(study)["transfer"].rows[0]
    figure = transfer_map(study)
    assert figure.get_figwidth() < 6.5
    assert "zu\n70%" in [label.get_text() for label in figure.axes[0].get_xticklabels()]
