# ruff: noqa: E501 (one case to a line)
import json
import re
from dataclasses import replace
from pathlib import Path

import pytest

import harness
from harness import HarnessError
from harness.results.signature import benchmark_signature
from harness.schema import Item
from harness.variants import fill, make_variants

GUIDE = (Path(__file__).parents[2] / "docs/variants.md").read_text("utf-8")
INDONESIAN, MORE_GERMAN = re.findall(r"```toml\n(.*?)```", GUIDE, re.DOTALL)
[ITEMS] = re.findall(r"```csv\n(.*?)```", GUIDE, re.DOTALL)


@pytest.fixture(autouse=True)
def _files(in_scratch, monkeypatch):
    monkeypatch.delenv("HARNESS_DATA", raising=False)  # validate would compare with all of it
    Path("id.toml").write_text(INDONESIAN, "utf-8")
    Path("items.csv").write_text(ITEMS, "utf-8")


def written(content, name="own.toml"):
    Path(name).write_text(content, "utf-8")
    return name


def careless(code, pronouns, names, covers=""):
    """The guide's file with other words in it, and its claims left as they were."""
    content = INDONESIAN.replace('"id"', f'"{code}"').replace("dia ia beliau", pronouns)
    return written(content.replace("Agus Andi", names).replace("[covers]", f"[covers]\n{covers}"))


def problem(sentence, options, lang="id", file="id.toml"):
    return harness.problem_from_text(sentence, *options.split("/"), lang, file)


def variants(problem):
    return make_variants(Item("1", problem, 1, "g", "f"), 0)


@pytest.fixture
def run(cli):
    def output(*words):
        status, out, err = cli(*words)
        assert status == 0, err
        return out

    return output


def evaluated(task="items.csv", **options):
    return harness.evaluate(None, task, "first", progress=False, **options)


@pytest.mark.parametrize(
    ("sentence", "options", "expected", "flag"),
    [
        ("Budi membantu Agus karena [dia] baik.", "Agus/Budi", "karena Agus baik.", None),
        ("Siti menelepon Dewi karena ibu[nya] sakit.", "Siti/Dewi", "karena ibu Siti sakit.", None),
        ("Guru itu memuji murid itu karena [dia] baik.", "Guru itu/murid itu", "karena guru itu baik.", None),
        ("Pak Budi memuji murid itu karena [dia] baik.", "Pak Budi/murid itu", "karena Pak Budi baik.", None),
        ("Budi membantu Agus karena [dia]lah ketuanya.", "Agus/Budi", "Aguslah ketuanya.", "uncovered-fill"),
        ("Budi membantu Agus karena [itu] baik.", "Agus/Budi", "karena Agus baik.", "ungrammatical-fill"),
        ("Sukarno membantu Agus karena [dia] baik.", "Sukarno/Agus", "karena Sukarno baik.", "uncertain-fill"),
    ],
)  # fmt: skip
def test_a_covered_fill_is_right_and_any_other_flagged(sentence, options, expected, flag):
    *parts, flags = fill(problem(sentence, options), 0)
    assert ("".join(parts)[-len(expected) :], flags) == (expected, (flag,) if flag else ())


def test_a_file_finds_a_mention_when_the_task_is_loaded():
    written(
        "lang,sentence,option1,option2\nid,Bukunya jatuh dari meja karena _ licin.,buku,meja\n",
        "a.csv",
    )
    without, found = (
        harness.load_task("a.csv", language_file=f).items[0].problem for f in (None, "id.toml")
    )
    assert (without.candidates[0].span, found.candidates[0].span) == (None, (0, 4))


@pytest.mark.parametrize("code", ["fi", "tr", "pl", "ko", "hu", "ca", "cy", "el", "fin", "tr-cy"])
def test_a_false_claim_about_a_language_is_refused(code):
    with pytest.raises(HarnessError, match=r"\[covers\] cannot hold for .* Leave \[covers\] empty"):
        harness.load_task("items.csv", language_file=careless(code, "x", "Pekka"))


def test_an_empty_covers_table_covers_nothing():
    content = re.sub(r"(?s)(\[covers\]).*?\n\n", r"\1\n", INDONESIAN).replace('"id"', '"fi"')
    found = problem(
        "Budi ja Agus lähtivät, koska [dia] halusi.", "Budi/Agus", "fi", written(content)
    )
    assert (variants(found).reason, fill(found, 0).flags) == ("not-covered", ("uncovered-fill",))


@pytest.mark.parametrize(
    ("sentence", "options", "reason"),
    [
        ("Matti ja Pekka ottivat Pekan auton, koska [o] halusi.", "Matti/Pekka", "unclear-form"),
        ("Ali Emre'ye yardım etti çünkü [o] yorgundu.", "Ali/Emre", "not-covered"),
        ("Ali de Emre ile geldi çünkü [o] yorgundu.", "Ali/Emre", "not-covered"),
        ("Ali ve Emre geldi ama _'ye soğuk geldi.", "Ali/Emre", "not-covered"),
        ("Ali ve Emre geldi çünkü [o] yorgundu.", "Ali/Emre", None),
    ],
)
def test_a_text_that_shows_words_changing_is_refused_in_any_language(sentence, options, reason):
    file = careless("qaa", "o", "Matti Pekka Ali Emre", 'except_beside = "de da"')
    assert variants(problem(sentence, options, "qaa", file)).reason == reason


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (r"(?s)\[covers\].*?\n\n", "", r"no \[covers\] table.* add the lines"),
        ("names = true", "name = true", "covers: Unknown key 'name'. Did you mean 'names'"),
        ("names = true", 'names = "yes"', "covers.names: Input should be a valid boolean"),
        ("connectives", "conectives", "Did you mean 'connectives'"),
        ('other = "mereka"', 'other = ["mereka"]', "pronouns.other: write the words in one string"),
        ('other = "mereka"', "", r"\[covers\] has 'mereka', but \[pronouns\] does not"),
        ("Ani Ayu", "Budi", "'Budi' is under both male and female"),
        ("Arif Bayu Dimas", "", "at least 10 different names under male, and has 9"),
        ('code = "id"', 'code = "Bahasa Indonesia"', "no language code"),
        ('code = "id"', 'code = "id"\ngrammar = "romance"', "is not for id"),
        ('code = "id"', 'code = "de"', "de has built-in rules.* Remove: covers, pronouns"),
        ('code = "id"', 'code = "nl"', "`nouns = true` cannot hold for nl"),
        ('either = "Dian', 'also_from = "xx"\neither = "Dian', "Unknown also_from"),
        ('code = "id"', "code = id", "Cannot read the language file own.toml: .*line 2"),
    ],
)  # fmt: skip
def test_a_bad_file_gets_one_clear_message(old, new, message):
    with pytest.raises(HarnessError, match=message):
        evaluated(language_file=written(re.sub(old, new, INDONESIAN, count=1)))


def test_a_file_lengthens_the_lists_of_a_built_in_language():
    sentence, file = (
        "Wibke las Theklas Buch, weil [sie] Zeit hatte.",
        written(MORE_GERMAN, "de.toml"),
    )
    found = problem(sentence, "Wibke/Thekla", "de", file)
    assert variants(found).items[0].problem.text.startswith("Thekla las Wibkes Buch")
    assert variants(replace(found, language_file=None)).reason == "famous-or-unlisted-name"


def test_the_signature_follows_the_content_and_no_call_sees_anothers_file():
    def signature(**options):
        return benchmark_signature(evaluated(**options).run.record.benchmark)

    before, own = signature(), signature(language_file="id.toml")
    assert "language:" in own
    assert signature(language_file=written(f"# A copy\n{INDONESIAN}")) == own
    # This changes no variant and no fill.
    assert signature(language_file=written(INDONESIAN.replace("Tono", "Tono Udin"))) != own
    assert signature() == before
    assert "language:" not in before
    assert evaluated().run.record.no_variants == {"no-language-file": 2}


@pytest.mark.parametrize("place", ["mine/id.toml", "mine/languages/id.toml"])
def test_a_task_folder_brings_its_own_file(run, place):
    Path("mine/languages").mkdir(parents=True)
    for content, name in ((INDONESIAN, place), (ITEMS, "mine/items.csv"), ("", "mine/task.toml")):
        written(content, name)
    result = evaluated("mine", output="run")
    assert len(result.run.rows) == 10
    assert (
        result.run.record.benchmark.language
        == evaluated(language_file="id.toml").run.record.benchmark.language
    )
    assert json.loads(run("validate", "mine", "--json"))["grammar"]["id"]["with_variants"] == 2
    run("leaderboard", "build", "run", "--task", "mine", "--strict")


def test_a_stored_run_finds_its_file_again_or_says_that_it_cannot(run):
    evaluated(language_file="id.toml", output="run")
    sentences = harness.load_result("run").predictions(sentences=True).sentence
    assert sentences[1] == "Agus membantu Budi karena [dia] sedang kesulitan."
    assert "Agus membantu Budi" in run("show", "run", "--item", "1")
    Path("id.toml").rename("moved.toml")
    written(INDONESIAN.replace("Tono", "Udin"), "id.toml")
    with pytest.raises(HarnessError, match="not the one that this run used"):
        harness.load_result("run").predictions(sentences=True)
    assert "Agus membantu Budi" in run(
        "show", "run", "--item", "1", "--language-file", "moved.toml"
    )


def test_the_leaderboard_checks_a_run_only_with_its_file(run, cli):
    evaluated(language_file="id.toml", output="run")
    build = ["leaderboard", "build", "run", "--task", "items.csv", "--strict"]
    assert "--language-file" in cli(*build).err
    run(*build, "--language-file", "id.toml")
    assert "Filed" in run(
        "leaderboard", "add", "run", "--task", "items.csv", "--language-file", "id.toml"
    )


def test_validate_and_variants_show_what_a_file_gives(run):
    shown = run("validate", "items.csv", "--language-file", "id.toml")
    assert "ibu <Siti> sakit" in shown
    assert "Agus membantu Budi" in shown
    assert "no-language-file 2" in run("validate", "items.csv")
    assert (
        len(run("variants", "-t", "items.csv", "--language-file", "id.toml", "--json").splitlines())
        == 10
    )


def test_an_unused_file_is_reported(caplog):
    evaluated(language_file=written(INDONESIAN.replace('"id"', '"ms"')))
    assert "The language file for ms is not used: the items are in id" in caplog.text


def test_the_reproducing_command_names_each_file():
    files = ["id.toml", written(MORE_GERMAN, "de.toml")]
    command = evaluated(language_file=files).run.record.provenance.command
    assert "--language-file id.toml --language-file de.toml" in command


def test_a_model_scores_one_sentence_with_the_file(run, tiny_folder):
    asked = ["Siti menelepon Dewi karena ibu[nya] sakit.", "--options", "Siti", "Dewi"]
    own = [
        "--model",
        tiny_folder("bert"),
        "--method",
        "mlm",
        "--language-file",
        "id.toml",
        "--json",
    ]
    [answer] = json.loads(run("resolve", *asked, *own))["results"]
    assert answer["flags"] == []
    assert "ibu Siti sakit" in re.sub(r"[^\w ]", "", answer["texts"][0])


@pytest.mark.parametrize("command", ["transfer", "heads", "finetune"])
def test_a_command_that_trains_reads_the_file(cli, tiny_folder, command):
    file = careless("fi", "hän", "Pekka")
    outcome = cli(
        command, "-m", tiny_folder("bert"), "-t", "items.csv", "-o", "out", "--language-file", file
    )
    assert (outcome.status, "cannot hold for fi" in outcome.err) == (2, True)


def test_a_study_is_signed_with_the_file(run, tiny_folder):
    own = ["--lang", "de", "--limit", "40", "--language-file", written(MORE_GERMAN, "de.toml")]
    shown = run("transfer", "-m", tiny_folder("bert"), "-t", "everyday", *own, "--json")
    assert "|language:" in shown


def test_names_between_commas_are_not_taken_for_other_names(tmp_path):
    path = tmp_path / "de.toml"
    path.write_text('[names.given]\nfemale = "Wibke, Thekla"')
    with pytest.raises(harness.HarnessError, match="only spaces between"):
        harness.evaluate(task="everyday", methods="first", language_file=path)


def test_a_missing_language_file_is_named_as_the_remedy(cli, tmp_path):
    path = tmp_path / "items.csv"
    path.write_text(
        "lang,sentence,option1,option2,answer\nid,Budi dan Agus: [dia] lari.,Budi,Agus,1"
    )
    assert (
        "--language-file" in cli("eval", "-t", path, "--method", "first", "-o", tmp_path / "r").out
    )
    assert "item 1, with Budi and Agus. Add --language-file" in cli("validate", path).out
