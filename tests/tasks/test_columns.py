"""Other names for the columns, other forms of answer, and columns that point at a mention."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from harness.errors import HarnessError
from harness.schema import Candidate, Item, Problem, Span
from harness.tasks import item_record, load_task, parse_columns
from harness.tasks.records import item_from_record

MAPPING = "sentence=text, option1=a,option2=b,answer=label"
HOT, THIN = (
    f"The kettle scorched the mat because [it] was too {word}." for word in ("hot", "thin")
)
OPTIONS = ["the kettle", "the mat"]
NAMED = dict(zip(("option1", "option2"), OPTIONS, strict=True))


def answers(*arguments, **options):
    return [item.answer for item in load_task(*arguments, **options).items]


def records(options, *labels, key="answer"):
    return [{"sentence": s, **options, key: a} for s, a in zip((HOT, THIN), labels, strict=True)]


def test_other_keys_get_one_message(files):
    with pytest.raises(HarnessError) as refusal:
        load_task(files / "other_keys.jsonl")
    (line,) = str(refusal.value).splitlines()
    assert "columns sentence, option1, option2. It has: text, a, b, label." in line
    assert "--columns" in line


def test_columns_are_mapped_wherever_rows_come_from(files, write, hub, cli, no_public_data):
    path, columns = files / "other_keys.jsonl", parse_columns(MAPPING)
    expected = load_task(files / "letters.csv").items
    rows = list(map(json.loads, path.read_text().splitlines()))
    table = "Text,A,B,Label,sentence\n" + "".join(
        ",".join(map(str, r.values())) + ",x\n" for r in rows
    )
    hub["me/set", None] = {"test": rows}
    for source in (path, write("a.csv", table), "hf:me/set"):
        assert load_task(source, columns=columns).items == expected
    write("mine/data.jsonl", rows)
    folder = write(
        "mine/task.toml", "[columns]\nsentence = 'text'\noption1 = 'a'\noption2 = 'b'"
    ).parent
    assert answers(folder) == [None, None]
    assert load_task(folder, columns={"answer": "label"}).items == expected
    assert cli("validate", path, "--columns", MAPPING).status == 0


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("sentence", "as in sentence=text"),
        ("sentence=a,sentence=b", "twice"),
        ("sentense=text", "Did you mean 'sentence'"),
        ("option1=a,option2=a", "Two columns are mapped"),
        (MAPPING.replace("label", "lable"), "needs the columns lable"),
    ],
)
def test_bad_mappings(files, text, message):
    with pytest.raises(HarnessError, match=message):
        load_task(files / "other_keys.jsonl", columns=parse_columns(text))


def test_a_registered_task_has_no_columns_to_map():
    with pytest.raises(HarnessError, match="Drop --columns"):
        load_task("wino6", columns={"sentence": "text"})


@pytest.mark.parametrize(
    "rows",
    [
        records(NAMED, "A", "b"),
        records(NAMED, "(a)", "Option 2"),
        records(NAMED, 0, 1, key="answer_from_0"),
        records({"options": OPTIONS}, 0, 1),
        records({"choices": OPTIONS}, 1, 2),
    ],
)
def test_answers_with_one_meaning_are_read(write, rows):
    assert answers(write("a.jsonl", rows)) == [1, 2]


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        (records(NAMED, 0, 1), "answer_from_0"),
        (records(NAMED, 1, 2, key="answer_from_0"), "Write 0, 1"),
        (records({"options": OPTIONS}, 1, 1), "could be either option"),
        (records({"options": OPTIONS}, 0, 2), "answer is '0'"),
        (records({"options": [*OPTIONS, "neither"]}, 0, 1), "not a list of two"),
        (records({"option1": "B", "option2": "A"}, "A", "B"), "Swap the options"),
    ],
)
def test_answers_with_two_meanings_are_refused(write, rows, message):
    with pytest.raises(HarnessError, match=message):
        load_task(write("a.jsonl", rows))


def test_an_offset_picks_a_mention_and_survives_export(files, write):
    record = item_record(*load_task(files / "far_mention.csv").items)
    start = record["sentence"].rindex("Nina")
    (item,) = load_task(write("a.jsonl", [record | {"mention1_start": start}])).items
    assert item.problem.candidates[0] == ("Nina", (start, start + 4))
    assert load_task(write("b.jsonl", [item_record(item)])).items == (item,)
    with pytest.raises(HarnessError, match="has 'ina ', not 'Nina'"):
        load_task(write("c.jsonl", [record | {"mention1_start": start + 1}]))


def test_a_mention_may_have_its_own_wording(write):
    row = {"sentence": "Als [er] fiel, half der Arzt dem Jungen.", "lang": "de"}
    row |= {"option1": "der Arzt", "option2": "der Junge", "mention2": "dem Jungen"}
    (item,) = load_task(write("a.jsonl", [row])).items
    option, span = item.problem.candidates[1]
    assert (option, span.of(item.problem.text)) == ("der Junge", "dem Jungen")
    assert load_task(write("b.jsonl", [item_record(item)])).items == (item,)
    with pytest.raises(HarnessError, match="does not have the mention2"):
        load_task(write("c.jsonl", [row | {"mention2": "dem Kind"}]))


def test_offsets_count_the_sentence_as_it_was_written(write):
    sentence = "Le\u0301a dit que [BLANK] aide Anne, la sœur d'Anne."
    row = {"sentence": sentence, "option1": "Léa", "option2": "Anne", "lang": "fr"}
    (item,) = load_task(write("a.jsonl", [row | {"mention2_start": sentence.rindex("Anne")}])).items
    assert item.problem.candidates[1].span.start == item.problem.text.rindex("Anne")


@given(
    st.lists(st.sampled_from(["Al", "Bo", "met", "李明"]), min_size=3, max_size=8),
    st.sampled_from(["_", "she"]),
    st.data(),
)
def test_any_spans_survive_export(words, pronoun, data):
    slot, one, two = data.draw(st.permutations(range(len(words))))[:3]
    words[slot] = pronoun
    spans = [
        Span(end - len(w), end)
        for n, w in enumerate(words, 1)
        for end in [len(" ".join(words[:n]))]
    ]
    candidates = (Candidate("Al", spans[one]), Candidate("Bo", spans[two]))
    item = Item("1", Problem("en", " ".join(words), spans[slot], candidates), 1, "g", "f")
    cells = {key: str(value) for key, value in item_record(item).items() if value is not None}
    assert item_from_record(cells, "", "") == item
