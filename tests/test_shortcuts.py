"""The quick ways to do plain things give what the plain ways give."""

import gc
import pickle
from dataclasses import FrozenInstanceError, fields, replace

import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse import csgraph, dok_array

from harness.content.cache import Cache
from harness.content.hashing import digest
from harness.frozen import builder, in_bulk, replacer
from harness.normalising import letters, words
from harness.results.format import Row, variants_hash
from harness.run.evaluation import row_for
from harness.schema import SWITCH, Candidate, Item, Prediction, Problem, Span
from harness.tasks.links import components

PROBLEM = Problem("en", "Ada _", Span(4, 5), (Candidate("Ada", Span(0, 3)), Candidate("Eve", None)))
ITEM = Item("id", PROBLEM, 1, "group", "family", tags=("tag",), origins=("origin",))


def test_a_built_record_is_like_any_other():
    built = builder(Item)("id", PROBLEM, 1, "group", "family", tags=("tag",), origins=("origin",))
    assert (type(built), hash(built), repr(built)) == (Item, hash(ITEM), repr(ITEM))
    assert pickle.loads(pickle.dumps(built)) == ITEM
    with pytest.raises(FrozenInstanceError):
        built.answer = 2


def test_a_replacer_keeps_the_other_fields():
    changed = replacer(Item, "variant", "answer")(ITEM, SWITCH, 2)
    assert repr(changed) == repr(replace(ITEM, variant=SWITCH, answer=2))


def test_each_field_of_a_row_gets_its_own_value():
    prediction = Prediction(2, (0.5, 1.5), "by", "reason", ("flag",), option_a="option_a")
    row = row_for(replace(ITEM, paired="paired"), "method", prediction, "seen")
    odd = {"item": "id", "variant": "original", "lang": "en", "choice": 2, "answer": 1}
    odd |= {"scores": (0.5, 1.5), "first": None, "flags": ("flag",), "tags": ("tag",)}
    assert row == Row(**{field.name: field.name for field in fields(Row)} | odd)


def test_the_collector_is_left_as_it_was():
    with pytest.raises(KeyError), in_bulk():
        raise KeyError
    assert gc.isenabled()
    with in_bulk():
        with in_bulk():
            pass
        assert not gc.isenabled()


@given(st.lists(st.text(st.characters()), max_size=3))
def test_the_variants_hash_is_the_digest_of_their_fields(texts):
    candidates = [(Candidate(text, Span(0, len(text))), Candidate(text, None)) for text in texts]
    plain = [(t, SWITCH, "en", t, Span(1, 2), c) for t, c in zip(texts, candidates, strict=True)]
    items = [replace(ITEM, id=id, variant=v, problem=Problem(*rest)) for id, v, *rest in plain]
    assert variants_hash(items) == digest(plain, length=12)


def test_ascii_has_the_letters_of_its_words():
    text = "".join(map(chr, range(128)))
    assert letters(text) == "".join(words(text))


@given(st.lists(st.tuples(st.integers(0, 11), st.integers(0, 11)), max_size=14))
def test_components_are_scipys(links):
    graph = dok_array((12, 12))
    for link in links:
        graph[link] = 1
    ours, theirs = components(links, 12), csgraph.connected_components(graph, directed=False)[1]
    assert len(set(ours)) == len(set(theirs)) == len(set(zip(ours, theirs, strict=True)))


def test_the_cache_reads_more_keys_than_one_query_takes():
    cache, entries = Cache("label"), {f"key {n}": b"%d" % n for n in range(1201)}
    cache.write(entries)
    assert cache.read(["absent", *entries]) == entries
