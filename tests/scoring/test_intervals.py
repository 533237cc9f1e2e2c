import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from harness.scoring import interval

EIGHT_OF_SIXTEEN = (0.280, 0.720)


def test_independent_items_get_wilsons_interval():
    assert interval([1, 0] * 8, range(16)) == pytest.approx(EIGHT_OF_SIXTEEN, abs=5e-4)


def test_copies_of_an_item_add_no_certainty():
    low, high = interval(np.repeat([1, 0] * 8, 12), np.repeat(range(16), 12))
    assert low <= EIGHT_OF_SIXTEEN[0] < EIGHT_OF_SIXTEEN[1] <= high


def test_twins_that_cancel_never_count_for_more_than_n():
    families = [f"pair-{number // 2}" for number in range(16)]
    assert interval([1, 0] * 8, families) == pytest.approx(EIGHT_OF_SIXTEEN, abs=5e-4)


def test_a_perfect_score_on_few_families_is_uncertain():
    assert interval([1] * 16, np.repeat(range(8), 2)) == (pytest.approx(0.676, abs=1e-3), 1.0)
    low, high = interval([1, 0] * 6, ["one"] * 12)
    assert high - low > 0.85


@given(st.lists(st.tuples(st.booleans(), st.integers(0, 5)), min_size=1))
def test_the_interval_holds_the_accuracy(items):
    correct, families = zip(*items, strict=True)
    low, high = interval(correct, families)
    assert 0 <= low <= np.mean(correct) <= high <= 1


@pytest.mark.parametrize(("families", "largest"), [(8, 2), (40, 12), (300, 12)])
@pytest.mark.parametrize("accuracy", [0.5, 0.8])
def test_intervals_cover_about_95_per_cent(families, largest, accuracy):
    random = np.random.default_rng(0)
    family = np.repeat(range(families), random.integers(2, largest + 1, families))
    covered = []
    for _ in range(1500):
        ease = random.beta(2 * accuracy, 2 * (1 - accuracy), families)
        low, high = interval(random.random(len(family)) < ease[family], family)
        covered.append(low <= accuracy <= high)
    assert 0.93 <= np.mean(covered) <= 0.98
