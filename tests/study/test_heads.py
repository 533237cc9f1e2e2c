import json
from dataclasses import asdict, replace

import numpy as np
import pytest

from harness import Candidate, HarnessError, evaluate
from harness.models.declaration import Declaration, TrainingSet
from harness.run.study import head_analysis, heads
from harness.run.study.head_analysis import shared_ranking
from harness.run.study.head_sweep import HeadSweep
from harness.splits import assign_folds, fingerprint

COMMON = [(1, 2), (3, 3)]


def assert_as_eval(model, task):
    study = heads(model, task, top=3, draws=1)
    methods = ["probe", "probe-top1", "probe-top3", "mas", "mas-top3"]
    result = evaluate(model, task, methods, train_lang="en", variants=False)
    for score in result.scores:
        if (score.method, score.lang) != ("mas", "unseen"):
            assert (
                asdict(score).items()
                <= asdict(study.score(score.lang, method=score.method)).items()
            )
    stored = result.run.record.system.methods["probe"].head_weights
    assert np.allclose(study.details["weights"]["en"], stored, atol=2e-4)
    return study


def test_scores_are_what_eval_gives_with_abstentions_too(tiny, task):
    first, *rest = task.items
    absent = (Candidate("nobody", None), first.problem.candidates[1])
    items = (replace(first, problem=replace(first.problem, candidates=absent)), *rest)
    study = assert_as_eval(tiny, replace(task, items=items))
    assert study.score("en", method="probe").coverage < 1


def test_items_that_the_model_was_tuned_on_are_scored_apart(planted, task):
    model = planted(en=COMMON)
    tuning = TrainingSet(task="other", langs=("en",), items=1)
    declared = Declaration(sets=(tuning,), fingerprints=(fingerprint(task.items[0].problem),))
    model.identity = replace(model.identity, training=declared)
    study = assert_as_eval(model, task)
    assert study.score("en", method="probe").n == 58
    assert study.details["fine_tuned_on"]


@pytest.mark.parametrize("protocol", ["strict", "paper"])
def test_planted_heads_are_found(planted, task, protocol):
    model = planted(en=[*COMMON, (0, 0)], fr=COMMON, ja=COMMON, zh=COMMON)
    study = heads(model, task, protocol=protocol, top=2, draws=3)
    assert sorted(map(tuple, study.details["shared"])) == COMMON
    assert [0, 0] in study.details["rankings"]["en"][:3]
    assert study.details["overlap"]["2"][1][2] == 2
    assert ("zh" in study.details["skipped"]) == (protocol == "strict")
    assert len(study.details["leaks"]) == (3 if protocol == "paper" else 0)
    for family in ("probe", "mas"):
        random = study.score(method=f"{family}-random2")
        assert study.score(method=f"{family}-shared2").accuracy > 0.9 > 0.75 > random.accuracy
        assert random.sd > 0


@pytest.mark.parametrize("protocol", ["strict", "paper"])
def test_faint_heads_still_answer(planted, task, protocol):
    study = heads(planted(scale=1e-5), task, protocol=protocol, lang="en", draws=2)
    assert study.score(method="probe-random1").coverage == 1


def test_no_label_of_a_fold_chooses_the_heads_that_score_it(planted, task, monkeypatch):
    chosen = []

    def spying(method):
        def spy(self, design, heads=(), *rest, **options):
            if heads:
                chosen[-1].append([each.tolist() for each in heads])
            return method(self, design, heads, *rest, **options)

        return spy

    monkeypatch.setattr(HeadSweep, "probe", spying(HeadSweep.probe))
    monkeypatch.setattr(HeadSweep, "mas", spying(HeadSweep.mas))
    monkeypatch.setattr(head_analysis, "SIZES", (32,))
    fold_of = assign_folds(task.items, seed=0)
    flipped = [
        replace(item, answer=3 - item.answer) if fold_of[item.family] == 0 else item
        for item in task.items
    ]
    for items in (task.items, flipped):
        chosen.append([])
        heads(planted(), replace(task, items=tuple(items)), draws=1)
    before, after = ([[split[fold] for split in run] for fold in (0, 1)] for run in chosen)
    assert before[0] == after[0]
    assert before[1] != after[1]


def test_a_head_on_every_shortlist_beats_one_that_tops_a_single_list():
    rest = list(range(2, 100))
    rankings = [[0, 1, *rest], [2, 1, *rest[1:], 0], [3, 1, 2, *rest[2:], 0]]
    order = shared_ranking(np.array(rankings)).tolist()
    assert order[0] == 1
    assert order.index(0) < order.index(40)


def test_refusals(tiny, task, tiny_folder):
    with pytest.raises(HarnessError, match="model's 12 heads"):
        heads(tiny, task, top=13)
    with pytest.raises(HarnessError, match="draws must be"):
        heads(tiny, task, draws=0)
    with pytest.raises(HarnessError, match="for encoder models"):
        heads(tiny_folder("gpt2"), task)
    with pytest.raises(HarnessError, match="no answers"):
        heads(tiny, replace(task, items=tuple(replace(i, answer=None) for i in task.items)))


def test_an_overlong_training_item_is_refused_by_id(tiny, task):
    first, *rest = task.items
    long = replace(first, problem=replace(first.problem, text=first.problem.text * 40))
    with pytest.raises(HarnessError, match=f"Training item {first.id} has"):
        heads(tiny, replace(task, items=(long, *rest)), lang="fr")


def test_command_on_one_language(cli, tiny_folder, tmp_path):
    command = ["heads", "-m", tiny_folder("bert"), "-t", "wino6", "--lang", "en", "--limit", 20]
    status, out, _ = cli(*command, "--draws", 1, "--top", 12, "-o", tmp_path / "study")
    assert status == 0
    assert "Strict protocol" in out
    assert json.loads((tmp_path / "study" / "heads.json").read_text())["shared"] == []
    assert "Add --sentence" in cli(*command, "--probe", "some.json").err


def test_the_authors_protocol_counts_votes(tiny, task):
    def in_french(protocol):
        study = heads(tiny, task, protocol=protocol, draws=1)
        return [study.score("fr", method=method).coverage for method in ("mas", "mas-vote")]

    # Twelve heads often split their votes evenly, and never their attention.
    summed, voted = in_french("strict")
    assert (
        summed
        == 1
        > voted
        == evaluate(tiny, task, "mas-vote", variants=False).score("mas-vote", "fr").coverage
    )
    assert in_french("paper") == pytest.approx([voted, voted])
