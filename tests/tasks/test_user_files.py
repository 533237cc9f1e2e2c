import csv
import io
import json
import tracemalloc
import unicodedata

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from openpyxl import Workbook

from harness.errors import HarnessError
from harness.tasks import load_task, readers, rows
from harness.tasks.folders import read_path

HEADER = ["lang", "sentence", "option1", "option2", "answer"]
ROWS = [
    ["en", "Nina paid Zoe, her tailor, because [she] had sewn it.", "Nina", "Zoe", 2],
    ["en", "Nina paid Zoe, her tailor, because [she] had ordered it.", "Nina", "Zoe", 1],
    ["en", '"Stop," said a guard to the thief; _ ran on.', "the guard", "the thief", 2],
    ["fr", "Léa a appelé Anne parce qu'[elle] s'ennuyait.", "Léa", "Anne", 1],
    ["zh", "李明追不上李明华，因为[他]太慢了。", "李明", "李明华", 1],
]
RECORDS = [dict(zip(HEADER, row, strict=True)) for row in ROWS]
TOP = "sentence,option1,option2,answer\n"
GOOD = "Ann met Bo as _ ran.,Ann,Bo,1\n"
reusing_folder = settings(suppress_health_check=[HealthCheck.function_scoped_fixture])


def delimited(grid, **dialect):
    text = io.StringIO()
    csv.writer(text, **{"lineterminator": "\n", **dialect}).writerows(grid)
    return text.getvalue()


def workbook(*sheets):
    book, data = Workbook(), io.BytesIO()
    for grid in sheets:
        sheet = book.create_sheet()
        for row in grid:
            sheet.append(row)
    book.save(data)
    return data.getvalue()


CLEAN = delimited([HEADER, *ROWS])
UNTIDY = [["My set", "v2"], [], [n.upper() for n in HEADER], *ROWS[:2], [""] * 5, *ROWS[2:], []]
SAVED_AS = {
    "semicolons.csv": delimited([HEADER, *ROWS], delimiter=";"),
    "sep-line.csv": "sep=;\n" + delimited([HEADER, *ROWS], delimiter=";"),
    "quoted.tsv": delimited([HEADER, *ROWS], delimiter="\t"),
    "unquoted.tsv": "\n".join("\t".join(map(str, row)) for row in [HEADER, *ROWS]),
    "bom-crlf.CSV": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "cr.csv": CLEAN.replace("\n", "\r"),
    "unicode-text.txt": delimited([HEADER, *ROWS], delimiter="\t").encode("utf-16"),
    "decomposed.csv": unicodedata.normalize("NFD", CLEAN).replace("paid ", "paid\u00a0"),
    "untidy.csv": delimited(UNTIDY, quoting=csv.QUOTE_ALL),
    "renamed.csv": delimited([["Language", " Sentence", "Option 1", "option_2", "Answer"], *ROWS]),
    "indexed.csv": delimited(
        [["", *HEADER], *([n, *r[:4], r[4] * 1.0] for n, r in enumerate(ROWS))]
    ),
    "joined.csv": delimited([HEADER, *ROWS[:2], HEADER[::-1], *(r[::-1] for r in ROWS[2:])]),
    "named-answers.csv": delimited([HEADER, *([*r[:4], r[1 + r[4]].upper()] for r in ROWS)]),
    "untidy.xlsx": workbook([["Notes"], ["sentence", "Text with _ or [she]", "Required"]], UNTIDY),
    "list.json": json.dumps(RECORDS, indent=2),
    "wrapped.json": json.dumps({"name": "mine", "data": RECORDS}),
    "lines.json": RECORDS,
    "lines.jsonl": RECORDS,
    "list.jsonl": json.dumps(RECORDS),
}


def test_a_clean_file(write):
    task = load_task(str(write("sets/mine.csv", CLEAN)))
    assert (task.name, task.split, task.too_small_to_train) == ("mine.csv", "all", True)
    assert [(item.id, item.group, item.paired, item.answer) for item in task.items[:3]] == [
        ("1", "1", True, 2),
        ("2", "1", True, 1),
        ("3", "3", False, 2),
    ]
    assert [item.problem.marked_text for item in task.items] == [row[1] for row in ROWS]
    assert [span for _, span in task.items[4].problem.candidates] == [(0, 2), (5, 8)]


@pytest.mark.parametrize("name", SAVED_AS)
def test_files_as_people_save_them_give_the_same_items(write, name):
    assert load_task(write(name, SAVED_AS[name])).items == load_task(write("a.csv", CLEAN)).items


def test_parquet(write, tmp_path):
    from pyarrow import Table, parquet

    parquet.write_table(Table.from_pylist(RECORDS), tmp_path / "a.parquet")
    assert load_task(tmp_path / "a.parquet").items == load_task(write("a.csv", CLEAN)).items


def xwino_row(lang, english, text, tokens, pronoun):
    candidates = [[tokens[n], [n, n + 1], [tokens[n]], n == 0] for n in (0, 2)]
    marks = [tokens, [tokens[pronoun], [pronoun, pronoun + 1], [tokens[pronoun]]], candidates]
    return "\t".join([lang, "mine", english, text, *map(json.dumps, marks)]) + "\n"


def test_xwino_form_keeps_exact_spans_and_links_translations(write):
    text = 'Al told Bo he knew "he" won.'
    tokens = ["Al", "told", "Bo", "he", "knew", "``", "he", "''", "won", "."]
    content = xwino_row("en", "?", text, tokens, 6)
    content += xwino_row(
        "jp", text, "アルはボブに彼が", ["アル", "は", "ボブ", "に", "彼", "が"], 4
    )
    english, japanese = load_task(write("mine.tsv", content)).items
    assert english.problem.marked_text == 'Al told Bo he knew "[he]" won.'
    assert (japanese.problem.lang, japanese.family) == ("ja", english.family)
    with pytest.raises(HarnessError, match=r"line 3: .*the token 'told'"):
        load_task(write("bad.tsv", content + xwino_row("en", "?", "Al hit Bo", tokens, 6)))


def test_answers_are_optional_and_a_misnamed_column_is_pointed_out(write, caplog):
    (item,) = load_task(write("a.csv", TOP.replace("answer", "gold") + GOOD)).items
    assert (item.answer, item.problem.lang) == (None, "en")
    assert "name it answer: gold" in caplog.text


def test_optional_columns(write):
    extra = {"id": 7, "group": "g", "family": "f", "tags": "a b", "switching": "Never"}
    (item,) = load_task(write("a.jsonl", [RECORDS[0] | extra | {"lang": "YUE"}])).items
    assert (item.id, item.group, item.family) == ("7", "g", "f")
    assert (item.tags, item.switching, item.problem.lang) == (("a", "b"), "never", "yue")


def test_exported_variants_load_as_their_items(cli, tmp_path):
    path = tmp_path / "variants.jsonl"
    cli("variants", "--task", "wino6", "--lang", "en", "--controls", "--output", path)
    assert len(path.read_text("utf-8").splitlines()) > 600
    assert load_task(path).items == load_task("wino6").items[:200]


def test_a_users_own_item_and_variant_columns_mean_nothing(files, write):
    assert [(i.group, i.paired) for i in load_task(files / "itemvar.csv").items] == [
        ("g1", True)
    ] * 2
    own = [RECORDS[n] | {"item": 1, "variant": v} for n, v in enumerate(("original", "switch"))]
    assert len(load_task(write("a.jsonl", own)).items) == 2


def test_placeholders_are_blanks_and_an_editors_note_is_no_slot(files):
    reading = read_path(files / "blank.csv", None)
    assert [item.problem.pronoun for item in reading.items] == ["_", "_"]
    assert "line 4: The sentence has no slot" in str(*reading.faults)


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("sheets.xlsx", "sheet French, has no header with the columns option2. It has: .*opton2"),
        ("lang_all.csv", "line 2: 'all' is not a language code"),
        ("surrogate_id.jsonl", "line 1: The id holds U.D83D"),
    ],
)
def test_misleading_files_are_refused(files, name, message):
    with pytest.raises(HarnessError, match=message):
        load_task(files / name)


@pytest.mark.parametrize("column", ["id", "group", "family", "tags", "lang", "mention1", "answer"])
@pytest.mark.parametrize("code", ["\x1b", "\x9b", "\udc00"], ids=ascii)
def test_control_codes_are_refused_and_not_echoed(write, column, code):
    with pytest.raises(HarnessError, match="line 1") as refusal:
        load_task(write("a.jsonl", json.dumps(RECORDS[0] | {column: f"a{code}[2J"})))
    assert str(refusal.value).isprintable()


def test_merged_cells_fill_their_rows(tmp_path):
    book = Workbook()
    for row in (["My set"], [*HEADER, "tags"], [*ROWS[0], "paying"], *ROWS[1:3]):
        book.active.append(row)
    for cells in ("A1:F1", "A3:A5", "C3:C4", "D3:D4", "F3:F4"):
        book.active.merge_cells(cells)
    book.save(tmp_path / "a.xlsx")
    items = load_task(tmp_path / "a.xlsx").items
    assert [item.tags for item in items] == [("paying",), ("paying",), ()]
    assert [item.problem.candidates[0].text for item in items] == ["Nina", "Nina", "the guard"]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", TOP + "\nAnn met Bo.,Ann,Bo,1", "a.csv, line 3: The sentence has no slot"),
        ("a.csv", TOP + '"A\n_",A,B,1\n_ met [her],A,B,1', "line 4: The sentence has 2 slots"),
        ("a.csv", TOP + "Ann met Bo as _ ran.,Ann,Bo,0", "line 2: The answer is '0'"),
        ("a.csv", TOP + GOOD + "Al met Bo as _ ran.,Al,Bo,", "line 3: The answer is empty"),
        ("a.csv", TOP + "Ann met Bo as _ ran.,Ann,ann,1", "line 2: Both options"),
        ("a.csv", TOP + "2 beats 1 as _ is more.,2,1,1", "line 2: .*number and the other's text"),
        ("a.csv", TOP + "Ann met Bo, as _ ran.,Ann,Bo,1", "line 2: .*more cells"),
        ("a.csv", TOP + GOOD + '"Ann met _,Ann,Bo,1\n' + GOOD, "line 3: A quoted cell"),
        ("a.csv", GOOD + TOP + GOOD, "line 1: This item is above the header"),
        ("a.csv", (TOP + "Léa met Bo as _ ran.,Léa,Bo,1").encode("cp1252"), "line 2: .*UTF-8"),
        ("a.csv", TOP + "x\n" * 8, "and 3 more"),
        ("a.csv", "answer," + TOP, "line 1: Two columns are named answer"),
        ("a.csv", GOOD, "no header"),
        ("a.csv", TOP, "no items"),
        ("a.jsonl", [RECORDS[0] | {"id": 1}] * 2, "line 2: The id '1' is also that of .*line 1"),
        ("a.jsonl", [RECORDS[0], RECORDS[1] | {"lang": None}], "line 2: The lang is empty"),
        ("a.jsonl", [RECORDS[0] | {"lang": "English"}], "not a language code"),
        ("a.jsonl", [RECORDS[0] | {"switching": "yes"}], "Unknown switching"),
        ("a.jsonl", [RECORDS[0] | {"option1": ["Nina"]}], "option1 is a list"),
        ("a.jsonl", [RECORDS[0] | {"sentence": "a " * 30_000 + "_"}], "50,000 characters"),
        ("a.jsonl", json.dumps(RECORDS[0] | {"sentence": "\ud800 _"}), "U.D800"),
        ("a.jsonl", json.dumps(RECORDS[0]) + "\n{oops", "line 2: This is not JSON"),
        ("a.json", json.dumps([RECORDS[0], 5], indent=1), "line 9 .entry 2.: This is not an obj"),
        ("a.json", json.dumps(RECORDS)[:-1], "line 1: This is not JSON"),
        ("a.xlsx", workbook([["Title"], HEADER, ["en", "x", "a", "b"]]), "row 3: .*no slot"),
        ("a.xlsx", workbook(UNTIDY, UNTIDY), "several sheets"),
        ("a.xlsx", workbook(UNTIDY, ROWS), "sheet Sheet2, has no header"),
        ("a.csv", TOP + "a" * 200_000 + " _,a,b,1", "line 2: A cell has over 50,000 characters"),
        ("a.csv", TOP + "," * 2_000_000, "line 2: The line has over 1,000,000 characters"),
        ("a.xlsx", CLEAN, "not a readable xlsx"),
        ("a.parquet", CLEAN, "not a readable Parquet"),
        ("a.pdf", CLEAN, "Cannot tell the format"),
    ],
    ids=lambda value: value[:40] if isinstance(value, str) else "",
)
def test_bad_input_is_named(write, name, content, message):
    with pytest.raises(HarnessError, match=message):
        load_task(write(name, content))


@pytest.mark.parametrize(("module", "limit"), [(rows, "MAX_ROWS"), (readers, "MAX_BYTES")])
def test_limits_of_size(write, monkeypatch, module, limit):
    monkeypatch.setattr(module, limit, 4)
    with pytest.raises(HarnessError, match="Split it"):
        load_task(write("a.csv", CLEAN))


@pytest.mark.parametrize(
    ("name", "content"),
    [("a.csv", TOP + "_,a,b,1\n" * 300_000), ("a.json", "[" + "{}," * 800_000 + "{}]")],
    ids=["csv", "json"],
)
def test_too_many_rows_are_refused_before_they_fill_memory(write, monkeypatch, name, content):
    monkeypatch.setattr(rows, "MAX_ROWS", 1000)
    path = write(name, content)
    tracemalloc.start()
    with pytest.raises(HarnessError, match="more than 1,000 rows"):
        load_task(path)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 4 * len(content)


def test_thousands_of_answers_are_enough_to_train(write):
    content = TOP + "".join(f"A{n} met B{n}: _,A{n},B{n},1\n" for n in range(2000))
    assert not load_task(write("a.csv", content)).too_small_to_train


around = st.text("ab é李я,;\t|\"'\n\\", max_size=12)


@reusing_folder
@given(st.lists(st.tuples(around, around), min_size=1, max_size=4), st.sampled_from(",;\t|"))
def test_any_sentence_survives_any_separator(write, sides, delimiter):
    sentences = [f"{before}[she]{after}" for before, after in sides]
    grid = [HEADER, *(["en", sentence, "a", "b", 1] for sentence in sentences)]
    items = load_task(write("a.csv", delimited(grid, delimiter=delimiter))).items
    assert [item.problem.marked_text for item in items] == [s.strip() for s in sentences]
    assert {item.problem.pronoun for item in items} == {"she"}


@reusing_folder
@given(st.sampled_from(sorted(SAVED_AS)), st.integers(0, 400), st.binary(min_size=1, max_size=3))
def test_a_damaged_file_loads_or_is_refused_cleanly(write, name, position, damage):
    data = write(name, SAVED_AS[name]).read_bytes()
    try:
        outcome = len(load_task(write(name, data[:position] + damage + data[position:])).items)
    except HarnessError as error:
        outcome = name in str(error)
    assert outcome is True or outcome == len(ROWS)
