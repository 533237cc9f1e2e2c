"""Model-written sentences that simple rules get wrong. `expected` is null for a refusal."""

import json
from pathlib import Path

import pytest

from harness.schema import SWITCH
from harness.variants import fill, make_variants
from tests.variants.examples import item

LINES = Path(__file__).with_name("grammar.jsonl").read_text("utf-8").splitlines()


@pytest.mark.parametrize("case", [json.loads(line) for line in LINES])
def test_the_text_is_right_or_refused(case):
    options = f"{case['option1']}/{case['option2']}"
    original = item(case["lang"], case["sentence"], options, case.get("switching", "names"))
    if case["kind"] == "fill":
        made = "".join(fill(original.problem, case["answer"] - 1)[:3])
    else:
        variants = make_variants(original, 0).items
        made = next((v.problem.marked_text for v in variants if v.variant == SWITCH), None)
    assert made == case["expected"]
