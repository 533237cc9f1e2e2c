"""The switches that `make_variants` makes, against those that WSC285's translators wrote."""

import json

import pytest

from harness.normalising import words
from harness.schema import SWITCH
from harness.tasks import load_task
from harness.variants import fill, make_variants

# Where the published switch is not the one to match: (its words, the right ones).
MENDED = {
    "fr-21": ("Thomas a", "Raphaël a"),
    "fr-83": ("que'", "qu'"),
    "fr-254": ("à Éric", "à Georges"),
    "fr-272": ("Carol pensait", "Rebecca pensait"),
    # The man keeps his article, as he does in the Portuguese switch.
    "fr-106": ("L'homme faisait", "Un homme faisait"),
    # Here the published switch has also lost Joseph.
    "fr-107": (
        "L'homme faisait des recherches à la bibliothèque quand il a entendu un homme",
        "Un homme faisait des recherches à la bibliothèque quand il a entendu Joseph",
    ),
    # The same two people, in either order.
    "fr-114": ("Pierre et Marc", "Marc et Pierre"),
    "fr-115": ("Pierre et Marc", "Marc et Pierre"),
}
UNELIDED = {"qu": "que", "s": "si"}


@pytest.fixture(scope="module")
def human_switches(public_data):
    """For each language, its switchable items, each with the switch that people wrote."""

    def rows(name):
        return json.loads((public_data / "wsc285" / name).read_bytes())

    written = {f"fr-{r['english_id'] - 1}": r["switched_text"] for r in rows("wsc_285_v3.json")}
    written |= {
        f"pt-{r['question_id']}": r["correct_switched"] for r in rows("portuguese_wsc.json")
    }
    for id, (published, right) in MENDED.items():
        assert published in written[id]
        written[id] = written[id].replace(published, right, 1)
    items = [item for item in load_task("wsc285", "all").items if "switchable" in item.tags]
    return {
        lang: [(item, written[item.id]) for item in items if item.problem.lang == lang]
        for lang in ("fr", "pt")
    }


def around_slot(marked):
    """The French switches have a placeholder in the slot, and no elision before it."""
    *before, last = ["", *words(marked.partition("[")[0])]
    return [*before, UNELIDED.get(last, last), *words(marked.partition("]")[2])]


def agrees(switch, written):
    if switch.problem.lang == "fr":
        return around_slot(switch.problem.marked_text) == around_slot(written)
    # The Portuguese ones have the right candidate filled in.
    return words("".join(fill(switch.problem, switch.answer - 1)[:3])) == words(written)


@pytest.mark.parametrize(("lang", "total", "least"), [("fr", 141, 121), ("pt", 135, 117)])
def test_most_switches_by_people_are_made_and_none_wrongly(human_switches, lang, total, least):
    made = [
        (variant, written)
        for item, written in human_switches[lang]
        for variant in make_variants(item, 0).items
        if variant.variant == SWITCH
    ]
    assert len(human_switches[lang]) == total
    assert [switch.id for switch, written in made if not agrees(switch, written)] == []
    assert len(made) >= least
