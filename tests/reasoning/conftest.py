import os

import pytest

from harness.reasoning import Solver
from tests.reasoning.twins import PARSES

SENTIMENT = {"good": ["lovely", "happy"], "bad": ["awful", "headache"]}


@pytest.fixture(autouse=True)
def private_cache(shared_cache, monkeypatch):
    """One cache for these tests, so that the rules are compiled once."""
    monkeypatch.setenv("HARNESS_CACHE", str(shared_cache))
    return shared_cache


@pytest.fixture(scope="session")
def shared_cache(tmp_path_factory):
    return tmp_path_factory.mktemp("reasoning-cache")


@pytest.fixture
def small_lexicon(monkeypatch):
    monkeypatch.setattr("harness.reasoning.solver.load_sentiment", lambda: SENTIMENT)


@pytest.fixture
def solver(small_lexicon):
    """Needs no parser model and no public data."""
    return Solver(str(PARSES))


@pytest.fixture(params=["stanza", "spacy"])
def parser_model(request):
    variable = {"stanza": "STANZA_RESOURCES_DIR", "spacy": "HARNESS_TEST_SPACY_MODEL"}[
        request.param
    ]
    if not os.environ.get(variable):
        pytest.skip(f"needs a parser model: set {variable} (see docs/knowledge-base.md)")
    return "stanza" if request.param == "stanza" else os.environ[variable]
