import json
import random
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import harness
from harness.methods import probe
from harness.run.folds import plan_training
from harness.run.settings import Settings
from harness.splits import (
    assign_folds,
    fingerprint,
    limit_items,
    overlapping_families,
    sample_families,
)
from harness.tasks import item_record

WINO6 = harness.load_task("wino6")
SUBSETS = st.sets(st.sampled_from(range(len(WINO6.items))), min_size=1, max_size=80).map(
    lambda places: [WINO6.items[place] for place in sorted(places)]
)


class Spy(harness.Method):
    """Answers 1 for a problem whose family it was trained on, and 2 for any other."""

    def __init__(self, task, families=frozenset()):
        self.task, self.families = task, families
        self.family_of = {item.problem: item.family for item in task.items}

    def fit(self, train):
        return Spy(self.task, {item.family for item in train})

    def predict(self, problems):
        assert self.families
        leaks = (self.family_of[problem] in self.families for problem in problems)
        return [harness.Prediction(1 if leak else 2) for leak in leaks]


@pytest.mark.parametrize("name", ["wino6", "xwino"])
@pytest.mark.parametrize("train_lang", ["en", "all"])
def test_no_family_is_on_both_sides_of_a_fold(name, train_lang, request):
    if name == "xwino":
        request.getfixturevalue("public_data")
    task = harness.load_task(name)
    harness.register_method("spy", lambda context: Spy(task))
    rows = harness.evaluate(None, task, "spy", train_lang=train_lang, variants=False).run.rows
    assert [row.item for row in rows] == [item.id for item in task.items]
    assert {row.choice for row in rows} == {2}


def test_a_sentence_repeated_under_another_family_is_held_out_too():
    english = [item for item in WINO6.items if item.problem.lang == "en"]
    copies = [replace(item, id=f"copy-{item.id}", family=f"copy-{item.family}") for item in english]
    task = replace(WINO6, items=(*english, *copies))
    for fold in plan_training(task, Settings()).folds:
        tested = {item.problem for item in task.items if item.id in fold.test}
        assert fold.train
        assert not tested & {item.problem for item in fold.train}


def test_a_training_split_loses_what_overlaps_the_test():
    train = [replace(item, family=f"t{item.family}") for item in WINO6.items]
    task = replace(WINO6, items=WINO6.items[:20:2], load_training=lambda: train)
    pool = plan_training(task, Settings()).pool
    assert len(pool) == 180
    assert not {fingerprint(i.problem) for i in pool} & {fingerprint(i.problem) for i in task.items}


def write_rows(path, items, *columns):
    """The items as a user's file, numbered from 1, with only the optional columns named."""
    kept = ("sentence", "option1", "option2", "answer", "lang", *columns)
    rows = ({"id": n} | {c: item_record(item)[c] for c in kept} for n, item in enumerate(items, 1))
    path.write_text("\n".join(map(json.dumps, rows)))
    return str(path)


@pytest.mark.parametrize(
    ("train", "test", "columns", "left"),
    [
        (slice(0, 200, 2), slice(1, 100, 2), (), 50),
        (slice(0, 200), slice(200, 300), ("family",), 100),
        (slice(0, 100), slice(100, 200), (), 100),
    ],
    ids=["twins", "translations", "unrelated"],
)
@pytest.mark.parametrize("as_folder", [True, False])
def test_relatives_in_separate_files(train, test, columns, left, as_folder, tmp_path):
    train_file = write_rows(tmp_path / "train.jsonl", WINO6.items[train], *columns)
    test_file = write_rows(tmp_path / "test.jsonl", WINO6.items[test], *columns)
    (tmp_path / "task.toml").write_text(
        '[splits.test]\nfiles=["test.jsonl"]\ntrain=["train.jsonl"]'
    )
    task = harness.load_task(tmp_path if as_folder else test_file)
    settings = Settings(train_task=None if as_folder else train_file)
    assert len(plan_training(task, settings).pool) == left

    whole = plan_training(task, settings, whole=True)
    seen = overlapping_families(task.items, whole.fingerprints(whole.pool))
    assert len(seen) == (0 if len(whole.pool) == left else 50)


def test_true_labels_are_learnt_and_shuffled_ones_give_chance(tiny_folder, monkeypatch):
    answers = {item.problem: item.answer for item in WINO6.items}

    def features(model, problems, depth=None):
        """Noise, but for one head that looks at the true referent."""
        noise = [np.random.default_rng(int(fingerprint(p), 16)).random((2, 12)) for p in problems]
        for own, problem in zip(noise, problems, strict=True):
            own[answers[problem] - 1, 6] += 1
        return np.array(noise)[..., : 4 * (depth or 3)]

    def accuracy(task):
        result = harness.evaluate(tiny_folder("bert"), task, "probe,probe-top1", variants=False)
        return [result.score(method).accuracy for method in ("probe", "probe-top1")]

    monkeypatch.setattr(probe, "probe_features", features)
    labels = random.Random(0).sample(list(answers.values()), len(answers))
    shuffled = (
        replace(item, answer=label) for item, label in zip(WINO6.items, labels, strict=True)
    )
    assert min(accuracy(WINO6)) > 0.97
    assert accuracy(replace(WINO6, items=tuple(shuffled))) == pytest.approx([0.5, 0.5], abs=0.045)


@given(SUBSETS, st.integers(0, 99))
def test_folds_are_even_and_ignore_the_order(items, seed):
    folds = assign_folds(items, seed)
    sizes = np.bincount(list(folds.values()), minlength=5)
    assert folds == assign_folds(items[::-1], seed)
    assert sizes.max() - sizes.min() <= 1


@given(SUBSETS, st.integers(1, 12))
def test_a_limit_is_per_language_and_keeps_twins_together(items, limit):
    kept = limit_items(items, limit)
    assert kept == [item for item in items if item.group in {each.group for each in kept}]
    for lang in {item.problem.lang for item in items}:
        had, has = (sum(item.problem.lang == lang for item in some) for some in (items, kept))
        assert min(had, limit) <= has <= limit + 1


@given(SUBSETS, st.integers(1, 90), st.integers(0, 99))
def test_a_sample_takes_whole_families(items, size, seed):
    kept = sample_families(items, size, seed)
    assert kept == [item for item in items if item.family in {each.family for each in kept}]
    assert len(kept) >= min(size, len(items))


def test_no_fold_trains_across_languages_that_it_cannot_link(tiny_folder, tmp_path, caplog):
    items = WINO6.items[:400]
    unlinked, model = write_rows(tmp_path / "unlinked.jsonl", items), tiny_folder("bert")
    options = {"variants": False, "limit": 2}
    with pytest.raises(harness.HarnessError, match="which of its rows translate which"):
        harness.evaluate(model, unlinked, "probe", **options)
    assert list(harness.evaluate(model, unlinked, **options).run.record.system.methods) == ["mas"]
    assert harness.evaluate(model, unlinked, "probe", lang="en", **options).score("probe").n
    linked = write_rows(tmp_path / "linked.jsonl", items, "family")
    assert harness.evaluate(model, linked, "probe", **options).score("probe", "unseen").n
