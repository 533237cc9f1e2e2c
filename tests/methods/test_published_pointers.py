import json

import pytest

from harness.content.paths import bundled
from harness.models.declaration import declared_training
from harness.splits import overlapping_families
from harness.tasks.registry import all_splits, load_task

FOLDER = bundled("probes") / "xlm-roberta-large-pointer"


@pytest.fixture(scope="module")
def declaration():
    return declared_training(json.loads((FOLDER / "config.json").read_bytes()))


def test_it_is_small_and_listed(cli):
    assert sum(path.stat().st_size for path in FOLDER.iterdir()) < 8_000_000
    assert json.loads(cli("list", "--json").out)["pointers"] == [FOLDER.name]


def test_it_was_tuned_on_english_winogrande_alone(declaration):
    assert [(each.task, each.langs) for each in declaration.sets] == [("winogrande", ("en",))]


@pytest.mark.parametrize("task", ["thanking", "lending", "xwino", "wsc273", "everyday", "wino6"])
def test_it_has_seen_no_sentence_of(task, declaration, public_data):
    assert not overlapping_families(all_splits(task), frozenset(declaration.fingerprints))


def test_it_declares_winograndes_training_split_and_none_of_dev(declaration, public_data):
    seen = frozenset(declaration.fingerprints)
    train = load_task("winogrande", "train").items[:1000]
    assert len(overlapping_families(train, seen)) > 0.9 * len({item.family for item in train})
    assert not overlapping_families(load_task("winogrande", "dev").items, seen)
