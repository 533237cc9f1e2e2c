import json
import sys
from types import SimpleNamespace

import pytest

from harness.errors import HarnessError
from harness.reasoning import Solver
from harness.reasoning.parsers import open_parser
from harness.reasoning.parsers.spacy_model import universal
from harness.reasoning.parsers.stanza_model import StanzaModel
from harness.reasoning.passage import Word, cast
from tests.reasoning.twins import PARSES, problem

THREE_WAYS = "--parser stanza.*spaCy model.*CoNLL-U file"
PROCESSORS = ("tokenize", "mwt", "pos", "lemma", "depparse")


def test_one_conllu_parse_serves_every_variant(solver):
    variants = [
        problem("Beth baked a pie for Ann, so _ was grateful."),
        problem(
            "Жанна baked a pie for Mary Jo , so she was grateful.", "Жанна", "Mary Jo", slot="she"
        ),
    ]
    assert [solution.choice for solution in solver.solve(variants)] == [1, 2]


def test_a_pin_refuses_any_other_parser():
    identity = open_parser(str(PARSES), False).identity
    assert open_parser(f"{PARSES}@{identity.split()[-1]}", False).identity == identity
    with pytest.raises(HarnessError, match="not the pinned 0123456789ab"):
        open_parser(f"{PARSES}@0123456789ab", False)


def test_a_sentence_that_the_file_lacks_is_named(solver):
    with pytest.raises(HarnessError, match="no parse of 'Ann baked a cake"):
        solver.solve([problem("Ann baked a cake for Beth, so _ was grateful.")])


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", THREE_WAYS),
        (b"\xff\xfe", "not UTF-8"),
        (b"# text = Hi\n1 Hi hi INTJ _ _ 0 root _ _\n", "line 2: expected word 1"),
        (b"1\tHi\thi\tINTJ\t_\t_\t_\t_\t_\t_\n", "number for HEAD"),
        (b"1\tHi\thi\tINTJ\t_\t_\t2\troot\t_\t_\n", "points past the end"),
    ],
)
def test_a_broken_conllu_file_is_refused(tmp_path, content, message):
    (tmp_path / "bad.conllu").write_bytes(content)
    with pytest.raises(HarnessError, match=message):
        Solver(str(tmp_path / "bad.conllu"))


@pytest.mark.parametrize(
    "name", ["absent.conllu", "en_core_web_absent", "json", "", str(PARSES.parent)]
)
def test_no_parser_names_the_three_ways(name):
    with pytest.raises(HarnessError, match=THREE_WAYS):
        Solver(name)


def install_model(folder, weights=b"weights"):
    english = {name: {"small": {}} for name in PROCESSORS}
    english["packages"] = {"default": dict.fromkeys(PROCESSORS, "small")}
    for name in PROCESSORS:
        (folder / "en" / name).mkdir(parents=True, exist_ok=True)
        (folder / "en" / name / "small.pt").write_bytes(weights)
    (folder / "resources.json").write_text(json.dumps({"en": english}))


@pytest.fixture
def stanza(tmp_path, monkeypatch):
    """Stands in for the library, with an empty model folder."""
    monkeypatch.setenv("STANZA_RESOURCES_DIR", str(tmp_path))
    monkeypatch.setitem(sys.modules, "stanza", SimpleNamespace())
    return sys.modules["stanza"]


def test_stanza_downloads_once(stanza, tmp_path):
    downloads = []
    stanza.download = lambda *_, **__: downloads.append(install_model(tmp_path))
    assert StanzaModel().identity == StanzaModel().identity
    assert len(downloads) == 1


def test_an_older_list_of_models_is_refreshed(stanza, tmp_path):
    def download(*_, download_json=True, **__):
        if not download_json:
            raise ValueError("Stanza cannot read an older release's list")
        install_model(tmp_path)

    stanza.download = download
    (tmp_path / "resources.json").write_text(json.dumps({"en": {"default_processors": {}}}))
    assert "small" in StanzaModel().identity


def test_a_spacy_models_tables_are_in_its_identity(tmp_path):
    meta = {"lang": "en", "name": "own", "version": "1", "pipeline": ["parser", "lemmatizer"]}
    (tmp_path / "meta.json").write_text(json.dumps(meta))
    (tmp_path / "config.cfg").touch()
    (tmp_path / "lemmatizer").mkdir()
    identities = set()
    for table in ("lent: lend", "lent: lent"):
        (tmp_path / "lemmatizer" / "lookups.bin").write_text(table)
        identities.add(open_parser(str(tmp_path), cache=True).identity)
    assert len(identities) == 2


def test_a_failed_download_names_the_three_ways(stanza):
    def offline(*_, **__):
        raise ConnectionError

    stanza.download = offline
    with pytest.raises(HarnessError, match=THREE_WAYS):
        Solver()


def test_cached_parses_load_no_model_until_its_weights_change(stanza, tmp_path, monkeypatch):
    parsed = []

    def parse(_, passages):
        parsed.extend(passages)
        return [[Word("Thanks", "thanks", "NOUN", "", None, "root")] for _ in passages]

    monkeypatch.setattr(StanzaModel, "parse", parse)
    text = "{} thanked {} because _ helped."
    passages = [cast(problem(text.format(*names), *names)).passage for names in ("XY", "YZ")]
    install_model(tmp_path)
    first = open_parser("stanza", cache=True).parse(passages)
    assert open_parser("stanza", cache=True).parse(passages) == first
    assert len(parsed) == 1
    open_parser("stanza", cache=False).parse(passages)
    assert len(parsed) == 2
    install_model(tmp_path, b"retrained")
    open_parser("stanza", cache=True).parse(passages)
    assert len(parsed) == 3


def test_spacy_labels_become_universal():
    rows = [
        ("Ann", "PROPN", 1, "nsubj"),
        ("be", "AUX", None, "ROOT"),
        ("grateful", "ADJ", 1, "acomp"),
        ("to", "ADP", 2, "prep"),
        ("Beth", "PROPN", 3, "pobj"),
    ]
    words = universal([Word(form, form, tag, "", head, label) for form, tag, head, label in rows])
    assert [(word.head, word.relation) for word in words] == [
        (2, "nsubj"),
        (2, "cop"),
        (None, "root"),
        (4, "case"),
        (2, "obl"),
    ]
