import json
import re
from collections import Counter

import pytest

from harness.tasks import load_task
from harness.variants import fill, make_variants


def test_every_wino6_item_with_two_names_has_four_variants():
    items = load_task("wino6").items
    counts = {("names" in item.tags, len(make_variants(item, 0).items)) for item in items}
    assert counts == {(True, 4), (False, 0)}


def test_xwino_has_variants_in_every_language_and_they_switch_back(public_data):
    counts = Counter()
    for item in load_task("xwino").items:
        if variants := make_variants(item, 0).items:
            counts[item.problem.lang] += 1
        if len(variants) == 4:
            assert make_variants(variants[0], 0).items[0].problem == item.problem
    assert counts.total() >= 1100
    assert counts["ru"] >= 80
    assert len(+counts) == 6


def test_no_wino6_fill_is_flagged():
    items = load_task("wino6").items
    assert not [item.id for item in items for k in (0, 1) if fill(item.problem, k).flags]


@pytest.mark.parametrize(
    ("line", "index", "expected"),
    [
        ("3", 1, "the suitcase"),
        ("3456", 1, "Клерка"),
        ("3492", 0, " лис "),
        ("3517", 1, "стульев"),
        ("3588", 0, "Мадонны"),
    ],
)
def test_xwino_fills_have_their_article_case_number_and_capital(public_data, line, index, expected):
    problem = load_task("xwino").items[int(line) - 1].problem
    assert expected in "".join(fill(problem, index)[:3])[problem.slot.start - 1 :]


def test_switches_agree_with_trichelair(public_data):
    def plain(text):
        return "".join(text.lower().split())

    rows = json.loads((public_data / "wsc273" / "WSC_switched_label.json").read_text("utf-8"))
    published = {str(row["index"]): row["sentence_switched"] for row in rows}
    agreed = [
        [plain(variant.problem.marked_text) for variant in make_variants(item, 0).items[:1]]
        == [plain(published[item.id])]
        for item in load_task("wsc273").items
        if item.switching == "always"
        and all(re.fullmatch("[A-Z][a-z]+", option) for option, _ in item.problem.candidates)
    ]
    assert len(agreed) > 100
    assert sum(agreed) / len(agreed) >= 0.95
