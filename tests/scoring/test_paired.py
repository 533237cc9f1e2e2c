from itertools import pairwise, product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binomtest

from harness.scoring.paired import difference_interval, sign_flip_p, tiers


@pytest.mark.parametrize(
    ("ahead", "behind"), [(1, 9), (5, 5), (0, 3), (700, 600), (50_400, 49_600)]
)
def test_independent_items_get_exact_mcnemar(ahead, behind):
    expected = binomtest(ahead, ahead + behind).pvalue
    assert sign_flip_p([1] * ahead + [-1] * behind + [0] * 7) == pytest.approx(expected)


def test_a_run_ties_with_itself():
    assert sign_flip_p([0] * 20) == 1
    low, high = difference_interval([0] * 20, [2] * 20)
    assert low == -high < 0


@given(st.lists(st.integers(-6, 6), max_size=9))
def test_p_is_the_share_of_sign_flips_as_extreme(leads):
    flips = [abs(np.dot(signs, leads)) for signs in product((1, -1), repeat=len(leads))]
    assert sign_flip_p(leads) == pytest.approx(np.mean(np.array(flips) >= abs(sum(leads))))


@pytest.mark.parametrize("families", [8, 40, 300])
def test_difference_intervals_cover_about_95_per_cent(families):
    random = np.random.default_rng(0)
    sizes = random.integers(2, 13, families)
    covered = []
    for _ in range(1500):
        a, b = (random.binomial(sizes, random.beta(2 * p, 2 - 2 * p, families)) for p in (0.7, 0.6))
        low, high = difference_interval(a - b, sizes)
        covered.append(low <= 0.1 <= high)
    assert 0.93 <= np.mean(covered) <= 0.98


@pytest.mark.parametrize("families", [6, 30, 400])
def test_tiers_follow_accuracy_and_part_only_where_the_test_does(families):
    hits = np.random.default_rng(0).binomial(3, np.linspace(0.2, 0.8, 25)[:, None], (25, families))
    hits = hits[np.argsort(-hits.sum(axis=1), kind="stable")]
    found = tiers(hits)
    assert found == sorted(found)
    assert set(found) == set(range(1, found[-1] + 1)) != {1}
    assert len(set(zip(hits.sum(axis=1), found, strict=True))) == len(set(hits.sum(axis=1)))
    bests = [hits[found.index(tier)] for tier in sorted(set(found))]
    assert all(sign_flip_p(upper - lower) < 0.05 for upper, lower in pairwise(bests))
    for own, tier in zip(hits, found, strict=True):
        equals = hits[hits.sum(axis=1) == own.sum()]
        assert any(sign_flip_p(bests[tier - 1] - each) >= 0.05 for each in equals)
