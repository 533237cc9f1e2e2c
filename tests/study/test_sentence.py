import json

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from harness import HarnessError, Span
from harness.methods.probe_files import SavedProbe
from harness.models.opening import Runtime, open_model
from harness.results.format import Training
from harness.run.study import api, look
from harness.run.study.sentence import cut
from tests import tiny as tiny_models

SENTENCE = "The ice cracked under the sled because [it] was too thin."


def saved_probe(model):
    return SavedProbe(
        method="probe-top2",
        model=model.identity.name,
        revision=model.identity.revision,
        layers=3,
        heads=4,
        training=Training(task="some", langs=("en",), items=9, protocol="saved probe"),
        weights=[(0, 1, 0.5), (1, 3, -2.0)],
        fingerprints=[],
    )


@pytest.fixture
def bert(tiny_folder, monkeypatch):
    """A model with a published probe."""
    model = open_model(tiny_folder("bert"), Runtime(cache=False))
    monkeypatch.setattr(api, "published_probes", lambda _: (saved_probe(model),))
    return model


def test_values_are_those_of_plain_transformers(bert):
    view = look(bert, SENTENCE, ("the ice", "the sled"))
    assert [(each["layer"], each["head"]) for each in view["results"]] == [(1, 3), (0, 1)]

    module, tokenizer = tiny_models.build("bert")
    encoded = tokenizer(SENTENCE.replace("[it]", "it"), return_tensors="pt")
    with torch.no_grad():
        attention = module(**encoded, output_attentions=True).attentions[1][0, 3]
    from_pronoun = attention[slice(*encoded.word_to_tokens(7))].mean(0)
    expected = [from_pronoun[slice(*encoded.word_to_tokens(w))].mean().item() for w in range(12)]
    shown = [value for value in view["results"][0]["attention"] if value is not None]
    assert shown == pytest.approx(expected, abs=1e-5)


def test_a_character_without_a_token_is_shown_without_a_value(bert):
    view = look(bert, "Ann \u200b met Bo \u00ad as _ left.")
    pieces = zip(view["pieces"], view["results"][0]["attention"], strict=True)
    valued = [piece["text"] for piece, value in pieces if value is not None]
    assert valued == ["Ann", "met", "Bo", "as", "<mask>", "left", "."]
    with pytest.raises(HarnessError, match="no token"):
        look(bert, "Ann met Bo as [\u200b] left.")


@pytest.mark.parametrize(
    ("text", "slot", "pieces"),
    [
        ("Léa dit qu'elle rit.", (11, 15), "Léa| |dit| |qu|'|elle| |rit|."),
        ("トムは彼女をTVで見た。", (3, 5), "ト|ム|は|彼女|を|TV|で|見|た|。"),
        ("वह किताब", (0, 2), "वह| |किताब"),
        ("เขากิน", (0, 3), "เขา|กิ|น"),
    ],
)
def test_pieces(text, slot, pieces):
    assert "|".join(piece.of(text) for piece in cut(text, Span(*slot))) == pieces


@given(st.text(), st.text(min_size=1), st.text())
def test_pieces_cover_any_text_and_keep_the_slot_whole(before, pronoun, after):
    text, slot = before + pronoun + after, Span(len(before), len(before + pronoun))
    pieces = cut(text, slot)
    assert "".join(piece.of(text) for piece in pieces) == text
    assert slot in pieces


def test_heads_come_from_a_named_task_before_a_published_probe(bert, task):
    view = look(bert, SENTENCE, task=task, train_lang="fr", top=3)
    assert view["trained_on"].startswith("wino6 in fr (60 items")
    assert len(view["results"]) == 3


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["No slot here."], "no slot"),
        ([SENTENCE, ("the ice", "the moon")], "not in the sentence"),
        (["word " * 300 + "_"], "tokens, and the model takes"),
        (["word " * 500 + "_"], "over 2,000 characters"),
    ],
)
def test_refusals(bert, arguments, message):
    with pytest.raises(HarnessError, match=message):
        look(bert, *arguments)


def test_command(cli, bert, tiny_folder, tmp_path):
    saved_probe(bert).save(tmp_path / "probe.json")
    options = ["--sentence", SENTENCE, "--probe", tmp_path / "probe.json"]
    status, out, _ = cli("heads", "-m", tiny_folder("bert"), *options, "-o", tmp_path / "view")
    assert status == 0
    assert "-2.00" in out
    assert "Layer 1, head 3" in (tmp_path / "view" / "sentence.html").read_text()
    printed = cli("heads", "-m", tiny_folder("bert"), *options, "--json").out
    assert json.loads(printed) == json.loads((tmp_path / "view" / "sentence.json").read_text())
    assert "another model" in cli("heads", "-m", tiny_folder("roberta"), *options).err
