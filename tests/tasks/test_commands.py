import json

import pytest

from harness.schema import Task
from harness.tasks import item_record, load_task, registry, validation
from harness.tasks.keywords import KeywordRule

TOP = "sentence,option1,option2,answer\n"
SOUND = TOP + (
    "Ann loves Bo because [she] is loyal.,Ann,Bo,2\n"
    "Ann loves Bo because [she] is lonely.,Ann,Bo,1\n"
    "The glove fit the hand as _ stretched.,the glove,the hand,1\n"
    "Love blinded Al to Ed since _ was smitten.,Al,Ed,1\n"
)


@pytest.fixture
def validate(cli, write, no_public_data):
    def run(content):
        outcome = cli("validate", write("a.csv", content), "--json")
        return outcome.status, json.loads(outcome.out)

    return run


def test_a_sound_file_passes_and_unchecked_tasks_are_named(validate):
    status, report = validate(SOUND)
    assert (status, report["problems"], report["notes"]) == (0, [], [])
    assert (report["items"], report["pairs"], report["option1_right"]) == (4, 1, 0.75)
    assert report["overlap"] == {"everyday": [], "wino6": []}
    assert {"xwino", "winogrande", "xwinograd"} < set(report["unchecked"])


def test_every_problem_is_listed(validate):
    added = {
        "No slot here.,Ann,Bo,1": "no slot",
        "Al met Ed as _ ran.,Al,Ed,3": "answer is '3'",
        "Al met Ed as _ sang.,Al,Kim,1": "does not mention 'Kim'",
        "ann loves Bo because [she] is loyal,Bo,Ann,1": "Duplicates",
        "Ann loves Bo because [she] is lonely.,Ann,Bo,2": "Contradicts",
        "Олег звал Глеба и [он] ждал.,Олег,Глеба,1": "counts as English",
    }
    status, report = validate(SOUND + "\n".join(added))
    found = {int(p["place"].split()[-1]): p["message"] for p in report["problems"]}
    assert (status, len(report["problems"])) == (2, len(added))
    for line, message in enumerate(added.values(), 6):
        assert message in found[line]


def test_position_bias_and_one_huge_group_are_noted(validate):
    status, report = validate(TOP + "".join(f"Al met Ed as _ ran {n}.,Ed,Al,2\n" for n in range(9)))
    option, mention, group = report["notes"]
    assert status == 0
    assert "Option 1 is right in 0 of 9" in option
    assert "mentioned first is right in 9 of 9" in mention
    assert "9 items are in the one twin group" in group


def test_overlap_gives_lines_and_no_sentences(cli, write, no_public_data):
    copied = item_record(load_task("wino6").items[0])
    rows = [
        copied | {"id": "x", "sentence": "Al met Ed as _ ran.", "option1": "Al", "option2": "Ed"}
    ]
    path = write("a.jsonl", [*rows, copied | {"sentence": copied["sentence"].upper()}])
    outcome = cli("validate", path)
    assert outcome.status == 0
    assert f"1 also in wino6 ({path}, line 2)" in outcome.out
    assert copied["sentence"][:20].lower() not in outcome.out.lower()


def test_overlap_is_found_again_without_loading_pinned_tasks(write, no_public_data, monkeypatch):
    item = load_task("wino6").items[0]
    path, theirs = str(write("a.jsonl", [item_record(item)])), []
    monkeypatch.setitem(registry._ADDED, "theirs", lambda _: Task("theirs", "1", "all", (*theirs,)))
    theirs.append(load_task("wino6").items[9])
    before = validation.validate(path).overlap
    assert (len(before["wino6"]), before["theirs"]) == (1, [])
    theirs.append(item)
    monkeypatch.setitem(registry._BUNDLED, "wino6", lambda *_: pytest.fail("loaded again"))
    assert validation.validate(path).overlap == before | {"theirs": before["wino6"]}


def test_a_folders_training_files_are_validated(cli, write, no_public_data):
    folder = write("mine/task.toml", "[splits.test]\ntrain = ['train.csv']").parent
    write("mine/test.csv", SOUND)
    write("mine/train.csv", SOUND)
    assert "3 families have a sentence in the train files" in cli("validate", folder).out
    write("mine/train.csv", SOUND + "No slot.,a,b,1")
    outcome = cli("validate", folder)
    assert outcome.status == 2
    assert "train.csv, line 6" in outcome.out


@pytest.mark.parametrize(
    ("options", "size", "paired"),
    [
        ([], 3, 2),
        (["--word-start"], 2, 2),
        (["--ignore-case"], 4, 2),
        (["--exclude", "is loyal", "--exclude", ".*"], 2, 0),
    ],
)
def test_domain_writes_a_task(cli, write, tmp_path, options, size, paired):
    source, folder = write('my "set".csv', SOUND), tmp_path / "love"
    outcome = cli("domain", "love", "--task", source, *options, "--output", folder, "--json")
    summary, task = json.loads(outcome.out), load_task(folder)
    assert (summary["n"], summary["paired"]) == (size, paired)
    assert (len(task.items), sum(item.paired for item in task.items)) == (size, paired)
    assert {item.problem for item in task.items} <= {i.problem for i in load_task(source).items}


def test_domain_refusals(cli, write, tmp_path):
    source = write("a.csv", SOUND)
    for arguments, message in (
        (["love", "--output", tmp_path], "already exists"),
        (["zebra", "--output", tmp_path / "new"], "nothing to write"),
        (["love", "--exclude", ""], "empty keyword"),
    ):
        outcome = cli("domain", "--task", source, *arguments)
        assert outcome.status == 2
        assert message in outcome.err
    assert list(tmp_path.iterdir()) == [source]


def test_domain_sizes_agree_with_the_paper(cli, public_data):
    exclusions = ["--exclude", "thanks to", "--exclude", "thanks in no small part to"]
    thanking = json.loads(cli("domain", "thank", "grateful", *exclusions, "--json").out)
    lines = (public_data / "winogrande/train_xl.jsonl").read_bytes().splitlines()
    sentences = [json.loads(line)["sentence"] for line in lines]
    sizes = [sum(map(KeywordRule([word]).matcher(), sentences)) for word in ("love", "hate")]
    assert [thanking["n"], *sizes] == [173, 1351, 612]


def test_no_sentence_of_a_registered_task_is_printed(cli, no_public_data):
    report = json.loads(cli("validate", "wino6", "--json").out)["grammar"]["en"]
    assert (report["with_variants"] > 0, report["variants"], report["fills"]) == (True, [], [])
