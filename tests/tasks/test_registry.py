import subprocess
import sys

import pytest

from harness.content.paths import bundled
from harness.errors import HarnessError
from harness.schema import Task
from harness.tasks import list_tasks, load_task, register_task, registry
from harness.tasks.manifest import checksum, read_manifest

DATA = "sentence,option1,option2,answer\nAnn met Bo as _ ran.,Ann,Bo,1\n"


@pytest.fixture(autouse=True)
def fresh_registry(monkeypatch):
    monkeypatch.setattr(registry, "_ADDED", {})


def test_listing_imports_nothing_heavy():
    heavy = {"numpy", "pandas", "httpx", "datasets", "pyarrow", "openpyxl"}
    code = f"import sys, harness.tasks as t; t.list_tasks(); print({heavy} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


def test_every_bundled_task_is_listed_credited_and_counted():
    folders = {path.parent.name for path in bundled("tasks").glob("*/task.toml")}
    assert {info.name for info in list_tasks()} == folders
    for info in list_tasks():
        assert all((info.title, info.licence, info.credit, info.languages))
        assert all(spec.size for spec in read_manifest(bundled("tasks", info.name)).splits.values())


def test_wino6_needs_no_data(no_public_data):
    task = load_task("wino6")
    assert {item.problem.lang for item in task.items} == {"en", "fr", "ja", "pt", "ru", "zh"}
    assert task.too_small_to_train
    assert load_task(bundled("tasks", "wino6")) == task


@pytest.mark.parametrize(
    ("name", "split", "message"),
    [
        ("xwinno", None, "Did you mean 'xwino'"),
        ("xwino", "test", "Choose from: all, clean"),
        ("missing.csv", None, "no file or folder missing.csv"),
        ("", None, "Unknown task"),
        ("hf:winogrande", None, "hf:OWNER/NAME"),
    ],
)
def test_unknown_names(name, split, message):
    with pytest.raises(HarnessError, match=message):
        load_task(name, split)


def test_a_local_namesake_is_never_confused_with_a_registered_task(write, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write("wino6/data.csv", DATA)
    registered = load_task("wino6")
    assert len(registered.items) > 1
    write("wino6/task.toml", "")
    with pytest.raises(HarnessError, match="both a registered task and a task folder"):
        load_task("wino6")
    local = load_task("./wino6")
    assert (local.name, len(local.items)) == ("./wino6", 1)
    assert load_task("registered:wino6") == registered


def test_a_folder_with_splits_and_training_files(write):
    write("mine/test.csv", DATA)
    write("mine/train.csv", DATA.replace("Ann", "Ida"))
    settings = 'version = 2\nlanguages = ["de"]\n[splits.test]\nfiles = ["test.csv"]\n'
    settings += 'train = ["train.csv"]\n[splits.train]\nfiles = ["train.csv"]\n'
    folder = write("mine/task.toml", settings).parent
    task = load_task(folder)
    (tested,), (trained,) = task.items, task.load_training()
    assert (task.name, task.version, task.split, tested.problem.lang) == ("mine", "2", "test", "de")
    assert tested.family != trained.family
    assert load_task(folder, "train").items[0].problem == trained.problem


def test_a_pinned_folder_refuses_changed_data(write):
    folder = write("mine/task.toml", "").parent
    write("mine/data.csv", DATA)
    pin = checksum(load_task(folder).items)
    write("mine/task.toml", f'[splits.all]\nsize = 1\nchecksum = "{pin}"')
    write("mine/data.csv", DATA.replace("\n", "\r\n"))
    assert len(load_task(folder).items) == 1
    write("mine/data.csv", DATA.replace(",1", ",2"))
    with pytest.raises(HarnessError, match="has the checksum"):
        load_task(folder)
    write("mine/more.csv", DATA)
    with pytest.raises(HarnessError, match="has 2 items, not the 1"):
        load_task(folder)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ("license = 'MIT'", "Did you mean 'licence'"),
        ("languages = 'en'", "languages: .* valid list"),
        ("languages = ['en', 'fr']", "need a lang column"),
        ("title = ", "Cannot read .*task.toml"),
        ("[splits]\nall = 'data.csv'", "splits.all: write a table"),
        ("[splits.a]\n[splits.b]", "no data files"),
        ("[splits.a]\nfiles = ['gone.csv']", "Cannot read .*gone.csv"),
    ],
)
def test_bad_settings_are_named(write, settings, message):
    write("mine/data.csv", DATA)
    with pytest.raises(HarnessError, match=message):
        load_task(write("mine/task.toml", settings).parent)


def test_register_task(write):
    path = write("data.csv", DATA)
    register_task("mine", lambda split: load_task(path, split))
    assert load_task("mine").name == list_tasks()[-1].name == "mine"
    for taken in ("mine", "xwino"):
        with pytest.raises(HarnessError, match="already registered"):
            register_task(taken, load_task)
    register_task("doubled", lambda split: Task("d", "1", "all", load_task(path).items * 2))
    with pytest.raises(HarnessError, match="distinct ids"):
        load_task("doubled")


def test_entry_points_add_tasks_but_replace_none(write, tmp_path, monkeypatch):
    path = write("data.csv", DATA)
    loader = f"from harness.tasks import load_task\nload = lambda split: load_task({str(path)!r})"
    write("site/task_plugin.py", loader)
    write("site/plugin-1.dist-info/METADATA", "Name: plugin\nVersion: 1\n")
    points = "theirs = task_plugin:load\nwino6 = task_plugin:load\nbroken = task_plugin:gone\n"
    write("site/plugin-1.dist-info/entry_points.txt", f"[wino_harness.tasks]\n{points}")
    monkeypatch.syspath_prepend(tmp_path / "site")
    assert [info.name for info in list_tasks()][-2:] == ["broken", "theirs"]
    assert len(load_task("theirs").items) == 1 < len(load_task("wino6").items)
    with pytest.raises(HarnessError, match="cannot be imported"):
        load_task("broken")
