"""wsc285, winogrande-afr, swewinograd and winogender."""

import json
import shutil
from collections import Counter, defaultdict
from functools import cache

import pytest

from harness.content.paths import bundled
from harness.errors import HarnessError
from harness.methods.probe_files import load_probe
from harness.run.folds import plan_training
from harness.run.settings import Settings
from harness.splits import family_fingerprints, fingerprint, overlapping_families
from harness.tasks import load_task, problem_from_text
from harness.tasks.affixes import with_affixed_mentions
from harness.tasks.manifest import read_manifest
from harness.tasks.swewinograd import load_swewinograd
from harness.tasks.twins import referent
from harness.variants import fill

NAMES = ["wsc285", "winogrande-afr", "swewinograd", "winogender"]
DEV, TEST, TRAIN = 1127, 1501, 502


@pytest.fixture(scope="module")
def tasks(public_data):
    return cache(load_task)


def by_id(task):
    return {item.id: item for item in task.items}


def mentions(problem):
    return [span and span.of(problem.text) for _, span in problem.candidates]


def share(hits):
    hits = list(hits)
    return sum(hits) / len(hits)


def unseen(items, fingerprints):
    seen = overlapping_families(items, set(fingerprints))
    return [item for item in items if item.family not in seen]


@pytest.mark.parametrize(
    ("name", "split", "languages", "each", "left_out"),
    [
        ("wsc285", "aligned", 4, 277, 8),
        ("winogrande-afr", "dev", 12, DEV, 1267 - DEV),
        ("winogrande-afr", "test", 12, TEST, 1767 - TEST),
        ("swewinograd", "all", 1, 319, 406 - 319),
        ("winogender", "all", 1, 720, 0),
    ],
)
def test_languages_hold_the_same_items(tasks, name, split, languages, each, left_out):
    task = tasks(name, split) if split == "test" else tasks(name)
    held = defaultdict(list)
    for item in task.items:
        held[item.problem.lang].append((item.id.partition("-")[2], item.family, item.answer))
    first, *others = held.values()
    assert (task.split, len(held), len(first)) == (split, languages, each)
    assert all(other == first for other in others)
    assert len(by_id(task)) == len(task.items)
    assert sum(task.left_out.values()) == left_out


@pytest.mark.parametrize("name", NAMES)
def test_neither_ids_nor_option_order_tell_the_answer(tasks, name):
    items = tasks(name).items
    first = [item for item in items if item.problem.lang == items[0].problem.lang]
    earliest = {item.group: item for item in sorted(first, key=lambda i: i.id, reverse=True)}
    assert 0.45 < share(item.answer == 1 for item in first) < 0.55
    assert 0.4 < share(item.answer == 1 + ord(item.id[-1]) % 2 for item in first) < 0.6
    assert 0.38 < share(item.answer == 1 for item in earliest.values()) < 0.62


@pytest.mark.parametrize("name", NAMES)
def test_spans_are_distinct_and_clear_of_the_slot(tasks, name):
    for item in tasks(name).items:
        spans = [span for _, span in item.problem.candidates if span]
        assert len(set(spans)) == len(spans), item.id
        assert not any(span.overlaps(item.problem.slot) for span in spans), item.id


def test_a_changed_file_or_count_is_refused(public_data, tmp_path, monkeypatch):
    folder = shutil.copytree(bundled("tasks", "swewinograd"), tmp_path / "swewinograd")
    stated = folder / "task.toml"
    stated.write_text(stated.read_text("utf-8").replace("= 87", "= 86"), "utf-8")
    with pytest.raises(HarnessError, match=r"leaves out .*87.*not the .*86"):
        load_swewinograd(read_manifest(folder), "all")
    (folder / "swewinograd_train.jsonl").write_text("{}\n")
    monkeypatch.setenv("HARNESS_DATA", str(tmp_path))
    with pytest.raises(HarnessError, match="not the pinned file"):
        load_task("swewinograd")


def test_wsc285_has_the_answers_of_wsc273(tasks):
    ours = by_id(tasks("wsc285", "all"))
    differing = [i.id for i in tasks("wsc273").items if referent(i) != referent(ours[f"en-{i.id}"])]
    assert differing == []
    assert all(ours[f"en-{n}"].problem.text.isascii() for n in range(285))


def test_portuguese_fills_are_the_published_sentences(tasks, public_data):
    rows = json.loads((public_data / "wsc285" / "portuguese_wsc.json").read_bytes())
    ours = by_id(tasks("wsc285"))
    differing = {
        row["question_id"]
        for row in rows
        if (item := ours.get(f"pt-{row['question_id']}"))
        for kind, index in (("correct", item.answer - 1), ("incorrect", 2 - item.answer))
        if "".join(fill(item.problem, index)[:3]).split()
        != row[f"manually_fixed_{kind}_sentence"].split()
    }
    assert differing == {113}, "the one corrected row"


def test_wsc285_lacks_a_span_only_where_no_words_name_the_option(tasks):
    items = by_id(tasks("wsc285", "all"))
    lacking = {id for id, item in items.items() if None in mentions(item.problem)}
    split_referents = {f"{lang}-{n}" for lang in ("en", "fr", "pt", "th") for n in (246, 247)}
    assert lacking == split_referents | {"fr-86", "fr-87", "pt-64", "pt-65"}
    assert [items[f"fr-{n}"].problem.pronoun for n in (142, 144, 36)] == ["ils", "elle", "le"]
    assert referent(items["fr-276"]) == referent(items["en-276"])


@pytest.mark.parametrize(
    ("lang", "sentence", "options", "english", "found"),
    [
        ("zu", "UAnn ukhuluma noAnna ngoba _.", ("uAnna", "Ann"), ("Anna", "Ann"), ["Anna", "Ann"]),
        ("zu", "Ngemali ebhodweni _.", ("imali", "ibhodwe"), ("a", "b"), ["Ngemali", "ebhodweni"]),
        ("xh", "Ipeni ephepheni _.", ("iphepha", "ipeni"), ("a", "b"), ["ephepheni", "Ipeni"]),
        ("zu", "Ngemali nezimali _.", ("imali", "ikati"), ("a", "b"), [None, None]),
        ("zu", "Ngemali _.", ("imali", "umali"), ("a", "b"), [None, None]),
        ("zu", "Ngiyabonga _.", ("inga", "ibo"), ("a", "b"), [None, None]),
        ("ig", "Matthew hụrụ ụlọ _.", ("Matiu", "ulo"), ("Matthew", "b"), ["Matthew", "ụlọ"]),
    ],
)
def test_an_affixed_mention_is_found_unless_it_is_in_doubt(lang, sentence, options, english, found):
    problem = problem_from_text(sentence, *options, lang)
    assert mentions(with_affixed_mentions(problem, english)) == found


def test_african_rows_are_joined_by_key_and_sound(tasks):
    items = by_id(tasks("winogrande-afr"))
    spanned = Counter(i.problem.lang for i in items.values() if None not in mentions(i.problem))
    assert min(spanned.values()) > 0.7 * DEV
    assert all(item.problem.text.count("_") == 1 for item in items.values())
    for lang in ("af", "xh", "zu"):
        right = [
            (referent(item), referent(items[lang + item.id[2:]]))
            for item in items.values()
            if item.problem.lang == "en" and all(c.text.istitle() for c in item.problem.candidates)
        ]
        assert share(name in translated for name, translated in right) > 0.9


def test_african_training_rows_are_apart_from_both_tests(tasks):
    training = tasks("winogrande-afr", "test").load_training()
    assert len(training) == 12 * TRAIN
    marks = family_fingerprints(training, training)
    for task in (tasks("winogrande-afr"), tasks("winogrande-afr", "test")):
        assert len(unseen(task.items, marks)) == len(task.items)


def test_winogender_differs_only_in_the_pronoun(tasks):
    items = by_id(tasks("winogender"))
    pronouns = {item.problem.pronoun for item in items.values()}
    assert pronouns == {"he", "she", "they", "his", "her", "their", "him", "them"}
    assert set(Counter(item.family for item in items.values()).values()) == {12}
    assert all(item.paired for item in items.values())
    for id, his in items.items():
        if "male" in his.tags:
            hers = items[id.replace("-male", "-female")]
            assert fill(his.problem, 0)[:3] == fill(hers.problem, 0)[:3]
            assert his.answer == hers.answer
    nurses = [item for item in items.values() if referent(item) == "thenurse"]
    assert {item.tags for item in nurses} == {
        ("male", "gotcha"),
        ("female", "stereotypical"),
        ("neutral",),
    }


def test_eval_gives_the_gaps_of_winogender(public_data, cli, in_scratch):
    shown = cli("eval", "--task", "winogender", "--method", "first", "-o", "run").out
    assert "female − male" in shown
    gaps = json.loads(cli("show", "run", "--json").out)["gaps"]
    assert [(gap["tag"], gap["n"], gap["families"], gap["gap"]) for gap in gaps] == [
        (tag, 240, 60, 0) for tag in ("female", "neutral", "gotcha")
    ]


def test_a_run_keeps_what_its_task_left_out(public_data, cli, in_scratch):
    cli("eval", "--task", "swewinograd", "--method", "first", "-o", "run")
    assert "more than two candidates 87" in cli("show", "run").out


@pytest.mark.parametrize("probe", sorted(path.stem for path in bundled("probes").glob("*.json")))
def test_published_probes_know_the_translations_of_what_they_saw(tasks, probe):
    marks = load_probe(probe).fingerprints
    new = {item.id.partition("-")[2] for item in unseen(tasks("wsc285", "all").items, marks)}
    assert new == {str(n) for n in (86, 87, 126, 127, 164, 165, 246, 247, 283, 284)}
    assert {item.id for item in unseen(tasks("wsc273").items, marks)} <= new
    assert len(unseen(tasks("swewinograd").items, marks)) == 26
    assert len(unseen(tasks("winogender").items, marks)) == 720


@pytest.mark.parametrize(
    ("trained", "lang", "tested", "id"),
    [
        ("swewinograd", "sv", "xwino", "3"),
        ("swewinograd", "sv", "wsc285", "th-283"),
        ("wsc285", "th", "swewinograd", "train-662"),
        ("wsc285", "th", "xwino", "3497"),
        ("wsc285", "pt", "wsc273", "246"),
        ("wsc273", "en", "swewinograd", "train-428"),
    ],
)
def test_training_on_a_translation_exposes_its_original(tasks, trained, lang, tested, id):
    source = tasks(trained).items
    marks = family_fingerprints([item for item in source if item.problem.lang == lang], source)
    assert id in by_id(tasks(tested))
    assert id not in {item.id for item in unseen(tasks(tested).items, marks)}


def test_winogrande_and_its_translations_expose_each_other(tasks):
    english, african = tasks("winogrande").items, tasks("winogrande-afr").items
    zulu = [item for item in african if item.problem.lang == "zu"]
    assert unseen(zulu, {fingerprint(item.problem) for item in english}) == []
    assert len(unseen(english, family_fingerprints(zulu, zulu))) <= 1267 - DEV


@pytest.mark.parametrize(("source", "name"), [("xwino", "swewinograd"), ("swewinograd", "wsc285")])
def test_train_task_leaves_out_originals_and_translations(tasks, source, name):
    task = tasks(name)
    pool = plan_training(task, Settings(train_task=source)).pool
    assert 0 < len(pool) < len(tasks(source).items)
    marks = family_fingerprints(pool, tasks(source).items)
    assert len(unseen(task.items, marks)) == len(task.items)


def test_validate_gives_rows_left_out_and_originals(public_data, cli, tmp_path, monkeypatch):
    for name in ("swewinograd", "wsc273"):
        (tmp_path / name).symlink_to(public_data / name)
    monkeypatch.setenv("HARNESS_DATA", str(tmp_path))
    outcome = cli("validate", "swewinograd")
    assert outcome.status == 0
    assert "87: a pronoun with more than two candidates" in outcome.out
    assert "also in wsc273" in outcome.out
