import numpy as np
import pytest
import torch
from sklearn.linear_model import LogisticRegression

import harness
from harness.methods import probe_plus
from harness.methods.causal import NOTHING_FOLLOWS, LmEvalSuffix, Suffix
from harness.methods.likelihood import CandidateLikelihood
from harness.methods.linear import fit_weights
from harness.methods.mas import mas_scores
from harness.models.opening import Runtime, open_model
from harness.splits import fingerprint
from harness.variants.rewriting import with_slot
from tests import tiny

WINO6 = harness.load_task("wino6")


@pytest.fixture(scope="module")
def model():
    module, tokenizer = tiny.build("llama")
    return open_model(module, Runtime(cache=False), tokenizer)


def test_only_lm_evals_protocol_adds_a_space(model):
    problem = harness.problem_from_text("猫が箱を倒した。_は軽かった。", "猫", "箱", "ja")
    for method in (Suffix, CandidateLikelihood):
        assert method(model).option(problem, 1).query.text == "猫が箱を倒した。箱は軽かった。"
    assert LmEvalSuffix(model).option(problem, 1).query.text == "猫が箱を倒した。箱 は軽かった。"


@pytest.mark.parametrize("ending", ["", ".", " "])
@pytest.mark.parametrize("method", [Suffix, LmEvalSuffix])
def test_nothing_after_the_slot_is_flagged_and_never_an_empty_sum(model, method, ending):
    problem = harness.problem_from_text(f"Ada sought Eve and found _{ending}", "Ada", "Eve", "en")
    [answer] = method(model).predict([problem])
    assert NOTHING_FOLLOWS in answer.flags
    assert max(answer.scores) < 0


def test_a_constant_scorer_ties_and_ties_are_counted():
    module, tokenizer = tiny.build("bert")
    for weight in module.parameters():
        torch.nn.init.zeros_(weight)
    result = harness.evaluate(module, methods="mas,probe", tokenizer=tokenizer, lang="en", limit=6)
    for method in ("mas", "probe"):
        score = result.score(method)
        assert (score.accuracy, score.coverage, score.ties) == (0, 0, 6)


def test_nan_stops_the_run():
    module, tokenizer = tiny.build("bert")
    module.bert.embeddings.LayerNorm.bias.data[0] = torch.nan
    with pytest.raises(harness.HarnessError, match="NaN"):
        harness.evaluate(module, methods="mlm", tokenizer=tokenizer, limit=2)


def test_mas_gives_a_tied_head_to_neither_side():
    attention = np.array([[[0.3, 0.1, 0.9], [0.2, 0.2, 0.9]]])
    np.testing.assert_allclose(mas_scores(attention), [[0.6, 0.4]])


def test_mas_vote_counts_heads_where_mas_sums_their_attention():
    attention = np.array([[[0.9, 0.01, 0.01, 0.5], [0.1, 0.02, 0.02, 0.5]]])
    assert mas_scores(attention).argmax() == 0
    np.testing.assert_allclose(mas_scores(attention, votes=True), [[1 / 3, 2 / 3]])


def test_the_probe_is_scikit_learns_regression_under_any_order_of_the_options():
    rng = np.random.default_rng(0)
    margins, labels = rng.normal(0.2, 1, (101, 6)), rng.choice([-1.0, 1.0], 101)
    for intercept in (False, True):
        theirs = LogisticRegression(fit_intercept=intercept).fit(margins * labels[:, None], labels)
        expected = np.append(theirs.coef_, theirs.intercept_ if intercept else [])
        ours = fit_weights(margins, signs=labels if intercept else None)
        np.testing.assert_allclose(ours, expected, atol=1e-5)


def test_probe_plus_learns_a_signal_that_only_its_further_views_hold(tiny_folder, monkeypatch):
    answers = {item.problem: item.answer for item in WINO6.items}

    def readings(model, problems):
        """Noise, but for one head of the third view, which looks at the referent."""
        seeds = (int(fingerprint(problem), 16) for problem in problems)
        noise = np.array([np.random.default_rng(s).random((3, 2, 2, 2, 1, 2)) + 0.1 for s in seeds])
        for own, problem in zip(noise, problems, strict=True):
            own[2, answers[problem] - 1, ..., 1] += strength
        return [(views, np.zeros((2, 2))) for views in noise]

    monkeypatch.setattr("harness.methods.probe_plus._readings", readings)
    accuracy = {}
    for strength in (0, 1):
        result = harness.evaluate(tiny_folder("bert"), methods="probe-plus", variants=False)
        accuracy[strength] = result.score("probe-plus", "unseen").accuracy
    assert accuracy[0] < 0.56 < 0.95 < accuracy[1]


def test_probe_plus_reuses_a_fit_only_for_the_same_features_and_folds(tiny_folder, monkeypatch):
    fits, fit = [], probe_plus.stacked_weights
    monkeypatch.setattr(probe_plus, "stacked_weights", lambda *a: fits.append(a) or fit(*a))

    def run(architecture="bert", **options):
        fits.clear()
        options |= {"lang": "en", "limit": 2, "train_limit": 40, "variants": False}
        result = harness.evaluate(tiny_folder(architecture), methods="probe-plus", **options)
        return result.run.rows, len(fits)

    rows, count = run()
    assert count > 0
    assert run() == (rows, 0)
    assert run(cache=False) == (rows, count)
    assert run(seed=1)[1] > 0
    assert run("electra")[1] == count


def test_a_faint_head_still_gets_a_weight():
    assert fit_weights(np.full((50, 1), -1e-6)) < 0


def test_filling_a_slot_moves_the_candidates_after_it():
    problem = harness.problem_from_text("Ada knew that _ had seen Eve.", "Ada", "Eve", "en")
    filled = with_slot(problem, "<mask>")
    assert filled.pronoun == "<mask>"
    assert [candidate.span.of(filled.text) for candidate in filled.candidates] == ["Ada", "Eve"]


def test_examples_never_leak_and_both_options_get_the_same(tiny_folder, monkeypatch):
    real, texts = Suffix.option, {}

    def recorded(self, problem, index):
        option = real(self, problem, index)
        texts.setdefault(problem, []).append(option.query.text.split("\n\n")[:-1])
        return option

    monkeypatch.setattr(Suffix, "option", recorded)
    harness.evaluate(tiny_folder("llama"), shots=3, lang="en,fr", variants=False)
    opening = {item.family: item.problem.text[:25] for item in WINO6.items[:200]}
    assert len(texts) == 400
    for item in WINO6.items[:400]:
        one, two = texts[item.problem]
        assert one == two
        assert len(one) == 3
        assert not any(example.startswith(opening[item.family]) for example in one)
