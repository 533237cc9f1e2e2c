"""Rows that state no language, and files whose languages may translate one another."""

import pytest

from harness.errors import HarnessError
from harness.tasks import item_record, load_task, problem_from_text
from harness.variants import fill

WINO6 = [item_record(item) for item in load_task("wino6").items]


def rows(langs, *columns):
    kept = ("sentence", "option1", "option2", "answer", *columns)
    return [{key: row[key] for key in kept} for row in WINO6 if row["lang"] in langs.split()]


def test_french_is_filled_by_french_rules(files):
    items = load_task(files / "french_no_lang.csv").items
    assert {item.problem.lang for item in items} == {"fr"}
    assert fill(items[0].problem, 0).prefix.endswith("parce que ")


@pytest.mark.parametrize("lang", ["en", "fr", "ja", "pt", "ru", "zh"])
def test_a_file_in_one_language(write, lang):
    assert {item.problem.lang for item in load_task(write("a.jsonl", rows(lang))).items} == {lang}


@pytest.mark.parametrize(
    ("sentence", "options", "lang"),
    [
        ("Ann met Bo as _ ran.", ("Ann", "Bo"), "en"),
        ("Juan Pérez met María González as _ left.", ("Juan", "María"), "en"),
        ("The piñata hit the jalapeño as _ fell.", ("the piñata", "the jalapeño"), "en"),
        ("李明 met 王芳 because [he] was late.", ("李明", "王芳"), "en"),
        ("Marc aide Paul car [il] dort.", ("Marc", "Paul"), "fr"),
        ("Anna half Maria, weil [sie] nett war.", ("Anna", "Maria"), "de"),
        ("Олег звал Глеба и [он] ждал.", ("Олег", "Глеб"), "ru"),
    ],
)
def test_one_short_sentence(sentence, options, lang):
    assert problem_from_text(sentence, *options).lang == lang
    assert problem_from_text(sentence, *options, "yue").lang == "yue"


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (rows("fr pt"), r"mixed or unclear \((fr, pt|pt, fr)\). Add a lang column"),
        (rows("en") + rows("fr")[:1], "line 201: .* in fr, but the file counts as English"),
        (rows("zh") + rows("en")[:1], "line 201: .* in en, but the file counts as zh"),
    ],
    ids=["halves", "one-french", "one-english"],
)
def test_mixed_languages_are_refused(write, content, message):
    with pytest.raises(HarnessError, match=message):
        load_task(write("a.jsonl", content))


FAMILIES = rows("en fr ru", "lang", "family")


def renamed(change):
    return [row | {"family": change(row)} for row in FAMILIES]


@pytest.mark.parametrize(
    ("content", "linked"),
    [
        (rows("fr", "lang"), True),
        (FAMILIES, True),
        (FAMILIES[:250], True),
        ([row | {"family": "", "group": row["family"]} for row in FAMILIES], True),
        (rows("en fr", "lang"), False),
        (rows("en fr", "lang", "group"), False),
        (renamed(lambda row: row["family"] + row["lang"]), False),
        (renamed(lambda row: row["family"] if row["family"] < "090" else ""), False),
        (renamed(lambda row: row["family"] + "ru" * (row["lang"] == "ru")), False),
    ],
)
def test_whether_translations_are_linked(write, hub, content, linked):
    path = write("mine/a.jsonl", content)
    hub["me/set", None] = {"test": content}
    for source in (path, write("mine/task.toml", "").parent, "hf:me/set"):
        assert load_task(source).links_translations is linked


def test_xwinos_own_file_is_linked(public_data):
    assert load_task(public_data / "xwino/dataset.tsv").links_translations
