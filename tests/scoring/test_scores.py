import random
from dataclasses import replace

import pytest

from harness.scoring import score_by_tag, score_rows, score_run
from tests.results.synthetic import ZERO_SHOT, make_run, row, simulated_rows, trained


def test_an_abstention_is_wrong_and_ties_are_counted():
    rows = [row("a"), row("b", False), row("c", None, reason="tie"), row("d", None, reason="span")]
    score = score_rows(rows)
    assert (score.n, score.accuracy, score.coverage, score.precision) == (4, 0.25, 0.5, 0.5)
    assert (score.ties, score.pair_accuracy, score.robust_accuracy) == (1, None, None)


def test_pair_accuracy_needs_both_twins_of_a_true_pair():
    score = score_rows(
        [
            *(row(item, group="both", paired=True) for item in "ab"),
            *(row(item, item == "c", group="both", lang="fr", paired=True) for item in "cd"),
            *(row(item, group="duplicates") for item in "ef"),
            row("g", group="half", paired=True),
        ]
    )
    assert (score.n_pairs, score.pair_accuracy) == (2, 0.5)


def test_robustness_is_scored_on_the_items_with_variants():
    score = score_rows(
        [
            row("plain", False),
            *(row("firm", variant=name, first=1) for name in ("original", "switch", "rename-1")),
            row("firm", None, variant="no-candidates"),
            row("brittle", first=1),
            row("brittle", False, variant="switch", first=2),
            row("brittle", variant="partial-sentence"),
        ]
    )
    assert (score.n, score.n_robust, score.robust_plain_accuracy) == (3, 2, 1)
    assert (score.robust_accuracy, score.consistency, score.first_floor) == (0.5, 0.5, 0.5)
    assert score.coin_floor == (1 / 8 + 1 / 4) / 2
    assert (score.no_candidates_accuracy, score.partial_sentence_accuracy) == (0, 1)
    assert (score.no_candidates_coverage, score.partial_sentence_coverage) == (0, 1)


@pytest.mark.parametrize(("right", "consistency"), [(True, 1), (False, 1), (None, 0)])
def test_consistency_needs_an_answer_but_not_the_right_one(right, consistency):
    rows = [row("a", right), row("a", right, variant="switch")]
    assert score_rows(rows).consistency == consistency


def test_a_perfect_solver_is_robust_and_a_coin_is_at_the_floor():
    rows = simulated_rows({"perfect": 1, "coin": 0.5}, {"en": 1000}, varied_every=1)
    _, perfect, _, coin = score_run(make_run(rows))
    assert perfect.robust_accuracy == perfect.pair_accuracy == 1
    assert coin.robust_ci95[0] < coin.coin_floor == 1 / 32 < coin.robust_ci95[1]


def test_trained_methods_pool_unseen_languages_and_set_seen_items_apart():
    items = [("a", "en", False), ("b", "fr", False), ("c", "ja", False), ("d", "ja", True)]
    rows = [row(i, seen, lang=lang, method="probe", seen=seen) for i, lang, seen in items]
    rows += [row(i, lang=lang, method="mas") for i, lang, _ in items]
    scores = score_run(make_run(rows, {"probe": trained("en"), "mas": ZERO_SHOT}))
    assert [(s.lang, s.n, s.accuracy) for s in scores if s.method == "probe"] == [
        *((lang, 1, 0) for lang in ("en", "fr", "ja")),
        ("all", 3, 0),
        ("unseen", 2, 0),
        ("seen-in-training", 1, 1),
    ]
    assert [s.lang for s in scores if s.method == "mas"] == ["en", "fr", "ja", "all"]


def test_rows_without_answers_give_no_figures():
    score = score_rows([row("a", answer=None), row("b", None, answer=None)])
    assert (score.n, score.coverage, score.accuracy, score.ci95) == (2, 0.5, None, None)
    mixed = score_rows([row("a"), row("b", None, answer=None)])
    assert (mixed.n, mixed.accuracy) == (1, 1)
    assert score_rows([]).accuracy is None


def test_row_order_changes_no_figure():
    rows = list(simulated_rows({"m": 0.7}))
    shuffled = random.Random(0).sample(rows, len(rows))
    ordered, mixed = score_rows(rows), score_rows(shuffled)
    assert mixed.ci95 + mixed.robust_ci95 == pytest.approx(ordered.ci95 + ordered.robust_ci95)
    assert replace(mixed, ci95=ordered.ci95, robust_ci95=ordered.robust_ci95) == ordered


def test_scores_by_tag():
    rows = [row("a", tags=("social", "negation")), row("b", False, tags=("social",)), row("c")]
    by_tag = score_by_tag(make_run(rows))
    assert {tag: (s.n, s.accuracy) for tag, [s] in by_tag.items()} == {
        "negation": (1, 1),
        "social": (2, 0.5),
    }


def test_two_methods_are_never_pooled():
    with pytest.raises(ValueError, match="one method"):
        score_rows([row("a"), row("a", method="other")])


def test_no_rule_of_position_gets_a_robust_pair():
    def twins(group, answers, right):
        return [
            replace(
                row(f"{group}{n}", variant=variant, group=group, paired=True, first=1),
                answer=answer,
                choice=answer if right(n, variant) else 3 - answer,
            )
            for n, answer in enumerate(answers)
            for variant in ("original", "switch")
        ]

    by_position = score_rows(
        twins("a", (1, 2), lambda n, _: n == 0) + twins("b", (1, 1), lambda *_: True)
    )
    assert (by_position.robust_accuracy, by_position.first_floor) == (0.75, 0.75)
    assert (by_position.robust_pair_accuracy, by_position.n_robust_pairs) == (0, 1)
    one_slip = twins("c", (1, 2), lambda *version: version != (1, "switch"))
    assert score_rows(twins("a", (1, 2), lambda *_: True) + one_slip).robust_pair_accuracy == 0.5
