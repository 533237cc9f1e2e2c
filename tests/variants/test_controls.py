# ruff: noqa: E501 (one case to a line)
import json

import pytest

from harness.schema import CONTROLS
from harness.tasks import load_task
from harness.variants import control_variants
from tests.variants.examples import item

CASES = [
    ("en", "The cup hit the jar because [it] slid, and we laughed.", "cup/jar", "The hit the because [it] slid, and we laughed.", "[it] slid, and we laughed."),
    ("en", "Tom paid Bill's bill for Bill. [He] had 3.50 left.", "Tom/Bill", "paid 's bill for . [He] had 3.50 left.", "[He] had 3.50 left."),
    ("en", "Tom paid Bob, so with 3.50 left [he] went home.", "Tom/Bob", "paid , so with 3.50 left [he] went home.", "with 3.50 left [he] went home."),
    ("en", "The shirts hid the coat since the _ hung.", "shirt/coat", "The s hid the since the _ hung.", "the _ hung."),
    ("en", "Tom called Bob when [he] got home.", "Tom/Bob", "called when [he] got home.", "[he] got home."),
    ("en", "As [he] was rich, Tom paid Bob twice.", "Tom/Bob", "As [he] was rich, paid twice.", "[he] was rich, paid twice."),
    ("fr", "L'ours suit le loup parce qu'[il] a faim.", "l'ours/le loup", "suit parce qu'[il] a faim.", "[il] a faim."),
    ("ru", "Олег ждал Глеба и звонил Глебу потому что [он] ушёл.", "Олег/Глеб", "ждал и звонил потому что [он] ушёл.", "[он] ушёл."),
    ("ja", "トムはボブを呼んだ。しかし[彼]は来た。", "トム/ボブ", "はを呼んだ。しかし[彼]は来た。", "[彼]は来た。"),
    ("zh", "小张帮小刘，因为[他]很忙。", "小张/小刘", "帮，因为[他]很忙。", "[他]很忙。"),
    ("xx", "Tom traf Paul, weil _ Zeit hatte.", "Tom/Paul", "traf , weil _ Zeit hatte.", "weil _ Zeit hatte."),
]  # fmt: skip


@pytest.mark.parametrize(("lang", "sentence", "options", "bare", "partial"), CASES)
def test_controls_drop_the_candidates_or_the_context(lang, sentence, options, bare, partial):
    original = item(lang, sentence, options)
    controls = control_variants(original)
    assert tuple(control.variant for control in controls) == CONTROLS
    assert [control.problem.marked_text for control in controls] == [bare, partial]
    for control in controls:
        assert control.answer == original.answer
        assert control.problem.candidates == tuple((text, None) for text in options.split("/"))


def test_a_candidate_in_the_kept_clause_keeps_its_span():
    _, partial = control_variants(item("en", "Tom left, so Bob said [he] won.", "Tom/Bob"))
    tom, bob = partial.problem.candidates
    assert (tom.span, bob.span.of(partial.problem.text)) == (None, "Bob")


@pytest.mark.parametrize(("index", "file"), [(0, "no_cands_dev"), (1, "truncated_dev")])
def test_controls_agree_with_elazar(public_data, index, file):
    def rows(path):
        return [json.loads(line) for line in (public_data / path).read_bytes().splitlines()]

    ids = [row["qID"] for row in rows("winogrande/dev.jsonl")]
    originals = dict(zip(ids, load_task("winogrande", "dev").items, strict=True))
    pairs = [
        (control_variants(originals[row["qID"]])[index].problem.text, row["sentence"])
        for row in rows(f"controls/{file}.jsonl")
    ]
    assert sum(ours.split() == theirs.split() for ours, theirs in pairs) >= 0.95 * len(pairs) > 500
    # The words that decide the answer follow the slot.
    for ours, theirs in pairs:
        assert "".join(ours.split("_")[1].split()) == "".join(theirs.split("_")[1].split())
