import pytest

from harness.content.hashing import digest
from harness.errors import HarnessError
from harness.tasks import load_task
from harness.tasks.hub import PinnedRows

ROW = {"sentence": "Ann met Bo as _ ran.", "option1": "Ann", "option2": "Bo", "answer": "1"}
OTHER = ROW | {"answer": "2"}
PINNED = PinnedRows("me/set", "xl", "train", 1, digest([list(ROW.values())], length=64))

pytestmark = pytest.mark.usefixtures("no_public_data")


def test_the_default_split_is_the_first_with_answers(hub):
    hub["me/set", "jp"] = {"train": [OTHER], "test": [ROW | {"answer": ""}], "validation": [ROW]}
    task = load_task("hf:me/set:jp")
    assert (task.name, task.split) == ("hf:me/set:jp", "validation")
    assert [(item.answer, item.problem.lang) for item in task.items] == [(1, "ja")]
    assert [(item.id, item.answer) for item in task.load_training()] == [("train-1", 2)]
    assert load_task("hf:me/set:jp", "test").items[0].answer is None
    assert load_task("hf:me/set:jp", "train").load_training is None


def test_through_the_real_library(write, tmp_path, monkeypatch):
    import datasets

    files = {"test": str(write("rows.jsonl", [ROW | {"answer": 2, "notes": [1]}]))}
    splits = datasets.DatasetDict.from_json(files, cache_dir=str(tmp_path))
    monkeypatch.setattr(datasets, "load_dataset", lambda repository, config: splits)
    assert load_task("hf:me/set").items[0].answer == 2
    assert PinnedRows("me/set", "xl", "test", 1).load("set.jsonl") == [OTHER]


def test_failures_are_explained(hub, write, tmp_path, monkeypatch):
    with pytest.raises(HarnessError, match="Cannot load hf:me/set: Couldn't reach"):
        load_task("hf:me/set")
    hub["me/set", None] = {"test": [ROW, ROW | {"sentence": "No slot."}], "other": [{"text": "a"}]}
    with pytest.raises(HarnessError, match=r"\(test\), row 2: The sentence has no slot"):
        load_task("hf:me/set")
    with pytest.raises(HarnessError, match="Choose from: test, other"):
        load_task("hf:me/set", "dev")
    with pytest.raises(HarnessError, match="needs the columns"):
        load_task("hf:me/set", "other")
    monkeypatch.chdir(tmp_path)
    write("me/set/test.jsonl", [ROW])
    with pytest.raises(HarnessError, match="local folder me/set"):
        load_task("hf:me/set")


def test_pinned_rows_are_checked_then_cached(hub, private_cache):
    hub["me/set", "xl"] = {"train": [OTHER]}
    with pytest.raises(HarnessError, match=r"datasets/me/set.*not the pinned ones.*wino6"):
        PINNED.load("set.jsonl")
    hub["me/set", "xl"] = {"train": [ROW]}
    assert PINNED.load("set.jsonl") == [ROW]
    (private_cache / "data/set.jsonl").write_text("damaged")
    assert PINNED.load("set.jsonl") == [ROW]
    hub.clear()
    assert PINNED.load("set.jsonl") == [ROW]


def test_supplied_rows_are_checked_whatever_their_bytes(hub, write, tmp_path, monkeypatch):
    monkeypatch.setenv("HARNESS_DATA", str(tmp_path))
    write("set.jsonl", [{"qID": "x"} | ROW])
    assert PINNED.load("set.jsonl") == [ROW]
    write("set.jsonl", [OTHER])
    with pytest.raises(HarnessError, match="does not hold the 1 pinned rows"):
        PINNED.load("set.jsonl")
