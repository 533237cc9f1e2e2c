"""Assertions on thanking and lending use counts and ids, so that a failure prints no sentence."""

import json
import re
from collections import Counter

import pytest

from harness.content.paths import bundled
from harness.errors import HarnessError
from harness.splits import fingerprint
from harness.tasks import item_record, load_task

POOL = "2a 4a 10b 12b 16b 18b 22a 23a 25b 32a 33a 37b 38b 39a 44b 48b 49b 51a 52b 53a"

pytestmark = pytest.mark.usefixtures("public_data")


def ids(items):
    return {item.id for item in items}


def groups(items):
    return {item.group for item in items}


def pairs(items):
    return sum(item.paired for item in items) / 2


@pytest.fixture(scope="module")
def xwino(public_data):
    return load_task("xwino").items


def test_xwino_is_whole_and_in_file_order(xwino):
    assert [item.id for item in xwino] == [str(line) for line in range(1, 3962)]
    languages = Counter(item.problem.lang for item in xwino)
    assert languages == {"en": 2325, "ja": 959, "ru": 315, "pt": 263, "fr": 83, "zh": 16}
    assert (len(groups(xwino)), pairs(xwino)) == (1973, 1681)
    assert len({item.family for item in xwino}) == 1106
    assert len({(item.group, item.family) for item in xwino}) == 1973


def test_xwino_spans_hold_the_annotated_words(xwino, public_data):
    lines = (public_data / "xwino/dataset.tsv").read_text("utf-8").split("\n")
    misplaced_by_search, too_long = 0, set()
    for item, line in zip(xwino, lines, strict=False):
        problem = item.problem
        *_, pronoun, candidates = line.split("\t")
        assert problem.pronoun == json.loads(pronoun)[0]
        assert json.loads(candidates)[item.answer - 1][3]
        misplaced_by_search += problem.text.find(problem.pronoun) != problem.slot.start
        too_long |= {item.id for text, span in problem.candidates if span.of(problem.text) != text}
    assert misplaced_by_search == 530
    assert too_long == {"1360", "1361"}


def test_xwino_clean_drops_defects_and_trims_spans(xwino):
    clean = {item.id: item for item in load_task("xwino", "clean").items}
    dropped = [item for item in xwino if item.id not in clean]
    assert {"2348", "2349"} < ids(dropped)
    assert all(item.tags and item.switching == "never" for item in dropped)
    trimmed = {clean[i.id].problem.pronoun for i in xwino if "pronoun-span-too-long" in i.tags}
    assert trimmed == {"彼", "彼女", "его", "него", "них", "их", "он", "ним", "ими"}
    for problem in (item.problem for item in clean.values()):
        assert all(span.of(problem.text) == text for text, span in problem.candidates)
    assert set(Counter(item.group for item in clean.values() if item.paired).values()) == {2}


def test_the_twin_rule_agrees_with_the_xwino_annotations(xwino, public_data):
    found = load_task(public_data / "xwino/dataset.tsv").items
    assert [item.problem for item in found] == [item.problem for item in xwino]
    kept = [a.group == b.group for a, b in zip(found, xwino, strict=True) if b.paired]
    assert sum(kept) > 0.97 * len(kept)
    families = {(a.family, b.family) for a, b in zip(xwino, found, strict=True)}
    assert len(families) == 1106, "a family of XWINO was split"


def test_xwino_annotations_hold_current_fingerprints(xwino):
    lines = bundled("tasks", "xwino", "annotations.tsv").read_text("utf-8").splitlines()
    assert [line.split("\t")[-1] for line in lines[1:]] == [fingerprint(i.problem) for i in xwino]


def test_wsc273_subsets():
    items = load_task("wsc273").items
    assert Counter(item.switching for item in items) == {"always": 131, "never": 142}
    assert [(item.problem.pronoun, item.answer) for item in items[:2]] == [("they", 1), ("they", 2)]
    for subset, size in (("switchable", 131), ("associative", 37)):
        members = ids(load_task("wsc273", subset).items)
        assert members == {item.id for item in items if subset in item.tags}
        assert len(members) == size


def test_winogrande_dev_trains_on_train():
    task = load_task("winogrande")
    training = task.load_training()
    assert (task.split, len(task.items), pairs(task.items)) == ("dev", 1267, 284)
    assert Counter(Counter(item.group for item in training).values()) == {2: 20199}
    assert not {item.family for item in task.items} & {item.family for item in training}


def test_thanking_pool_holds_no_test_sentence():
    pool = load_task("thanking", "dev")
    summary = (pool.split, len(pool.items))
    assert summary == ("dev", 111)
    from_pairs = {id for id in ids(pool.items) if not id.startswith("u")}
    assert from_pairs == set(POOL.split())
    everything = load_task("thanking", "all").items
    switching = Counter(item.switching for item in everything)
    assert switching == {"always": 171}
    assert {(i.id[-1], i.answer) for i in everything if i.paired} == {("a", 1), ("b", 2)}
    for split, shared_groups, twins_in_pool in (("ex1", 40, 20), ("ex2", 0, 0)):
        task = load_task("thanking", split)
        tested, trained = ids(task.items), ids(task.load_training())
        shared = groups(task.items) & groups(task.load_training())
        tagged = {item.group for item in task.items if "twin-in-pool" in item.tags}
        with_twin = groups(task.items) & groups(pool.items)
        leaked = tested & (trained | ids(pool.items))
        assert (len(tested), len(trained), leaked) == (40, 40, set())
        assert (len(shared), len(tagged), tagged) == (shared_groups, twins_in_pool, with_twin)


def test_lending_halves_are_apart_and_free_of_thanking():
    dev, test = load_task("lending", "dev").items, load_task("lending", "test").items
    sizes, shared = (len(dev), len(test)), groups(dev) & groups(test)
    assert (sizes, shared) == ((127, 124), set())
    texts = {item.id: item.problem.text.lower() for item in dev + test}
    outside = [id for id, text in texts.items() if not re.search(r"\b(borrow|len[dt]|loan)", text)]
    thanking = [id for id, text in texts.items() if re.search("thank|grateful", text)]
    assert outside == thanking == []


@pytest.mark.parametrize("name", ["xwino", "wsc273"])
def test_items_survive_the_users_file_form(name, write):
    items = load_task(name).items
    again = load_task(write("copy.jsonl", [item_record(item) for item in items])).items
    assert [(fingerprint(i.problem), i.answer, i.group, i.paired, i.tags) for i in again] == [
        (fingerprint(i.problem), i.answer, i.group, i.paired, i.tags) for i in items
    ]


def test_xwinograd_takes_its_families_from_xwino(xwino, hub, no_public_data):
    rows = {}
    for item in xwino:
        text, (start, end) = item.problem.text, item.problem.slot
        row = item_record(item) | {"sentence": f"{text[:start]}_{text[end:]}"}
        rows.setdefault(item.problem.lang.replace("ja", "jp"), []).append(row)
    hub.update({("Muennighoff/xwinograd", lang): {"test": rows[lang]} for lang in rows})
    with pytest.raises(HarnessError, match=r"config zh.*not the pinned ones"):
        load_task("xwinograd")
    more = {"option1": "甲", "option2": "乙", "answer": "1"}
    rows["zh"] += [more | {"sentence": f"甲给了乙{n}本书，因为_有很多。"} for n in range(488)]
    items = load_task("xwinograd").items
    english = {item.family for item in items if item.problem.lang == "en"}
    translated = [item.family in english for item in items if item.problem.lang == "ja"]
    assert len(items) == 4449
    assert sum(translated) > 0.95 * len(translated)


def test_xwino_items_are_tagged_by_source_and_by_kind_of_candidate(public_data):
    tags = Counter(tag for item in load_task("xwino").items for tag in item.tags)
    assert [tags[f"source-{name}"] for name in ("wsc", "superglue", "rahman-ng")] == [
        635,
        485,
        2841,
    ]
    assert (tags["names"], tags["nouns"]) == (1409, 2552)
