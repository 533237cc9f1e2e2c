"""Users' domains: good ones, broken ones and ones that never finish."""

import shutil
import subprocess
import sys

import pytest

from harness.content.paths import bundled
from harness.errors import HarnessError
from harness.reasoning import Solver, engine
from tests.reasoning.twins import PARSES, problem

pytestmark = pytest.mark.usefixtures("small_lexicon")

SCOLDED = problem("Ann scolded Beth because _ was ungrateful.")
BAKED = problem("Ann baked a pie for Beth, so _ was grateful.")
RULES = """
relation(X, scolds, Y) :- class(V, scold), agent(V, X), recipient(V, Y).
quality(at_fault) :- slot_word(fault, _).
principle("fault", scolds, cause, at_fault, latter).
"""


@pytest.fixture
def scolding(tmp_path):
    folder = tmp_path / "scolding"
    folder.mkdir()
    (folder / "domain.toml").write_text('triggers = ["scold", "bake"]')
    (folder / "lexicon.toml").write_text('scold = ["scold"]\nfault = ["ungrateful"]')
    (folder / "rules.lp").write_text(RULES)
    return folder


def solve(domains, *problems):
    solutions = Solver(str(PARSES), [str(one) for one in domains]).solve(problems)
    return [(solution.choice, solution.reason) for solution in solutions]


def test_a_folder_is_a_domain(scolding):
    assert solve([scolding], SCOLDED, BAKED) == [(2, "scolding/fault"), (None, "no rule")]


def test_domains_that_disagree_are_a_conflict(scolding):
    (scolding / "rules.lp").write_text(RULES.replace("latter", "former"))
    assert solve([scolding, "thanking"], SCOLDED) == [(None, "conflict")]


@pytest.mark.parametrize(
    ("rule", "reason"),
    [
        ('count(0) :- word(_, "bake"). count(N + 1) :- count(N).', "timeout"),
        (':- word(_, "bake").', "conflict"),
    ],
)
def test_one_sentence_that_fails_spares_the_others(scolding, monkeypatch, rule, reason):
    monkeypatch.setattr(engine, "TIME_LIMIT_SECONDS", 1.5)
    (scolding / "extra.lp").write_text(rule)
    assert solve([scolding], BAKED, SCOLDED) == [(None, reason), (2, "scolding/fault")]


def test_only_what_holds_in_every_model_counts(scolding):
    (scolding / "rules.lp").write_text(RULES.replace("quality(at_fault)", "{ quality(at_fault) }"))
    assert solve([scolding], SCOLDED) == [(None, "no rule")]


@pytest.mark.parametrize(
    ("file", "content", "message"),
    [
        ("rules.lp", "a.\nb :- c d.", r"rules\.lp:2.*syntax error"),
        ("rules.lp", "a(X) :- not b(X).", "unsafe"),
        ("rules.lp", "#script (python)\nprint()\n#end.", "not supported"),
        ("rules.lp", "#program later.\na.", "not supported"),
        ("rules.lp", 'a("caf\xe9").', "UTF-8"),
        ("domain.toml", "triggers = [", "Cannot read"),
        ("domain.toml", 'trigger = ["scold"]', "must list `triggers`"),
        ("lexicon.toml", 'scold = "scold"', "list of words"),
        ("lexicon.toml", '"a). b(" = ["scold"]', "lower-case name"),
    ],
)
def test_a_broken_file_is_refused_at_once(scolding, file, content, message):
    (scolding / file).write_text(content, encoding="latin-1")
    with pytest.raises(HarnessError, match=message):
        Solver(str(PARSES), [str(scolding)])


def test_a_wrong_name_or_folder_is_refused(tmp_path):
    with pytest.raises(HarnessError, match="Did you mean 'thanking'"):
        Solver(str(PARSES), ["thankin"])
    with pytest.raises(HarnessError, match="not a domain"):
        Solver(str(PARSES), [str(tmp_path)])


def test_the_rule_hash_follows_content_and_not_place(tmp_path):
    copy = shutil.copytree(bundled("kb", "lending"), tmp_path / "lending")
    settings = Solver(str(PARSES), ["lending"]).settings
    assert Solver(str(PARSES), [str(copy)]).settings == settings
    (copy / "lexicon-more.toml").write_text('lend = ["advance"]')
    assert Solver(str(PARSES), [str(copy)]).settings["rules"] != settings["rules"]


def test_importing_the_package_loads_no_heavy_library():
    code = "import sys, harness.reasoning; print({'stanza', 'spacy', 'clingo'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
