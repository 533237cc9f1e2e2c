# ruff: noqa: E501 (one case to a line)
import pytest

from harness.schema import CONTROLS
from harness.variants import control_variants
from tests.variants.examples import item

CASES = [
    ("en", "The cup hit the jar because [it] slid, and we laughed.", "cup/jar", "hit because [it] slid, and we laughed.", "because [it] slid,"),
    ("en", "Tom paid Bill's bill for Bill. [He] had 3.50 left.", "Tom/Bill", "paid bill for. [He] had 3.50 left.", "[He] had 3.50 left."),
    ("fr", "L'ours suit le loup parce qu'[il] a faim.", "l'ours/le loup", "suit parce qu'[il] a faim.", "parce qu'[il] a faim."),
    ("ru", "Олег ждал Глеба и звонил Глебу потому что [он] ушёл.", "Олег/Глеб", "ждал и звонил потому что [он] ушёл.", "потому что [он] ушёл."),
    ("ja", "トムはボブを呼んだ。[彼]は来た。", "トム/ボブ", "はを呼んだ。[彼]は来た。", "[彼]は来た。"),
    ("zh", "小张帮小刘，因为[他]很忙。", "小张/小刘", "帮，因为[他]很忙。", "因为[他]很忙。"),
    ("de", "Tom traf Paul, weil _ Zeit hatte.", "Tom/Paul", "traf, weil _ Zeit hatte.", "weil _ Zeit hatte."),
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
