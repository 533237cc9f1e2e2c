from typing import get_args

import pytest
from hypothesis import given
from hypothesis import strategies as st

from harness.models.queries import STRADDLES, AttentionQuery, Scheme, ScoreQuery, UnusableText
from harness.models.tokenising import Tokeniser
from harness.schema import Span
from tests import tiny

UNIGRAM = tiny.tokenizer_for("xlm-roberta")
NOISE = st.lists(st.sampled_from(["…", "（", "），", "e\u0301", "ﬁ", "ｶﾞ", " ", "  ", "x"])).map(
    "".join
)


def span_of(word, text):
    return Span(text.index(word), text.index(word) + len(word))


@given(NOISE, NOISE, NOISE)
def test_spans_survive_normalisation(before, between, after):
    text = f"{before}Q{between}Z{after}Y"
    query = AttentionQuery(text, span_of("Y", text), (span_of("Q", text), span_of("Z", text)))
    [read] = Tokeniser(UNIGRAM).attention([query])
    tokens = UNIGRAM.convert_ids_to_tokens(read.input.ids)
    found = [[tokens[place] for place in places] for places in (*read.candidates, read.source)]
    assert found == [["Q"], ["Z"], ["Y"]]


def test_a_token_across_the_slots_edge_is_scored_and_flagged():
    text = "ケンが来た。彼は早い。"
    [plan] = Tokeniser(UNIGRAM).scores([ScoreQuery(text, span_of("彼", text), "masked")])
    assert UNIGRAM.convert_ids_to_tokens(plan.reads[0].targets) == ["彼は"]
    assert plan.flags == [STRADDLES]


@pytest.mark.parametrize(
    ("template", "roles", "start"),
    [
        ("<s> $A", {}, "<s>"),
        (None, {}, "<s>"),
        (None, {"bos_token": None}, "</s>"),
        (None, {"bos_token": None, "eos_token": None}, "Ċ"),
    ],
)
def test_one_start_token_and_the_first_word_is_scored(template, roles, start):
    tokenizer, text = tiny.byte_pairs(template, **roles), "Mara left."
    [plan] = Tokeniser(tokenizer).scores([ScoreQuery(text, Span(0, len(text)), "causal")])
    own = tokenizer.encode(text, add_special_tokens=False)
    assert list(plan.reads[0].targets) == own
    assert list(plan.reads[0].input.ids) == [tokenizer.convert_tokens_to_ids(start), *own[:-1]]


def test_a_tokenizers_own_prefix_is_kept():
    tokenizer, text = tiny.byte_pairs("</s> <s> $A", bos_token=None), "Mara left."
    [plan] = Tokeniser(tokenizer).scores([ScoreQuery(text, Span(0, len(text)), "causal")])
    assert list(plan.reads[0].input.ids) == tokenizer.encode(text)[:-1]
    assert list(plan.reads[0].targets) == tokenizer.encode(text)[2:]


@pytest.mark.parametrize("scheme", get_args(Scheme))
@given(words=st.lists(st.sampled_from(["the", "a", "was", "to"]), min_size=2), data=st.data())
def test_every_scheme_scores_the_span_and_no_more(scheme, words, data):
    first = data.draw(st.integers(1, len(words) - 1))
    end = data.draw(st.integers(first + 1, len(words)))
    span = Span(len(" ".join(words[:first])) + 1, len(" ".join(words[:end])))
    tokenizer = tiny.tokenizer_for("llama") if scheme in ("causal", "lm-eval") else UNIGRAM
    query = ScoreQuery(" ".join(words), span, scheme)
    [plan] = Tokeniser(tokenizer, decoder_start=1).scores([query])
    scored = tokenizer.decode([target for read in plan.reads for target in read.targets])
    assert (scored.replace(" ", ""), plan.flags) == ("".join(words[first:end]), [])


def test_a_span_with_no_token_is_refused():
    with pytest.raises(UnusableText, match="no token"):
        Tokeniser(tiny.tokenizer_for("bert")).scores(
            [ScoreQuery("a \u200b b", Span(2, 3), "masked")]
        )
