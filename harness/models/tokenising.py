"""Turns queries about characters into token sequences, and the places to read in them."""

from collections.abc import Iterable, Sequence
from itertools import takewhile
from typing import Any, NamedTuple

from harness.errors import HarnessError
from harness.models.queries import (
    STRADDLES,
    UNKNOWN_TOKEN,
    AttentionQuery,
    ScoreQuery,
    UnusableText,
)
from harness.schema import Span

Ids = tuple[int, ...]

_SENTINEL = "<extra_id_0>"
_SPACE_MARKERS = "▁Ġ"


class Input(NamedTuple):
    """One sequence through the model. `source` feeds the encoder of an encoder-decoder."""

    ids: Ids
    source: Ids = ()


class AttentionRead(NamedTuple):
    input: Input
    source: Ids
    candidates: tuple[Ids, Ids]


class TokenRead(NamedTuple):
    """The log-probability of each target token, in the output at the matching position."""

    input: Input
    positions: Ids
    targets: Ids


class ScorePlan(NamedTuple):
    reads: list[TokenRead]
    flags: list[str]


class _Tokens(NamedTuple):
    text: str
    ids: Ids
    offsets: list[tuple[int, int]]
    words: list[int | None]


class Tokeniser:
    def __init__(
        self, tokenizer: Any, max_tokens: int | None = None, decoder_start: int | None = None
    ) -> None:
        self._tokenizer = tokenizer
        self._max_tokens = max_tokens
        self._decoder_start = decoder_start
        self._mask, self._unknown = tokenizer.mask_token_id, tokenizer.unk_token_id
        self._spaces = {
            token
            for token in tokenizer.convert_tokens_to_ids(list(_SPACE_MARKERS))
            if token != self._unknown
        }
        self.start = start_tokens(tokenizer)

    def attention(self, queries: Sequence[AttentionQuery]) -> list[AttentionRead]:
        tokenised = self._tokenise([query.text for query in queries], special=True)
        reads = []
        for query in queries:
            tokens = tokenised[query.text]
            one, two = (self._covering(tokens, span) for span in query.candidates)
            source = self._covering(tokens, query.source)
            reads.append(AttentionRead(Input(tokens.ids), source, (one, two)))
        return reads

    def scores(self, queries: Sequence[ScoreQuery]) -> list[ScorePlan]:
        plain = [query.text for query in queries if query.scheme in ("causal", "span-fill")]
        special = [query.text for query in queries if query.scheme not in ("causal", "span-fill")]
        bare, wrapped = self._tokenise(plain, special=False), self._tokenise(special, special=True)
        plans = []
        for query in queries:
            match query.scheme:
                case "masked":
                    plan = self._masked(wrapped[query.text], query.span)
                case "pll" | "pll-word":
                    plan = self._pseudo(wrapped[query.text], query.span, query.scheme == "pll-word")
                case "causal":
                    plan = self._causal(bare[query.text], query.span, self.start)
                case "lm-eval":
                    plan = self._causal(wrapped[query.text], query.span, start=())
                case "span-fill":
                    plan = self._span_fill(bare[query.text], query.span)
            if any(self._unknown in read.targets for read in plan.reads):
                plan.flags.append(UNKNOWN_TOKEN)
            plans.append(plan)
        return plans

    def _masked(self, tokens: _Tokens, span: Span) -> ScorePlan:
        positions = self._covering(tokens, span)
        targets = tuple(tokens.ids[position] for position in positions)
        read = TokenRead(self._hide(tokens.ids, positions), positions, targets)
        return ScorePlan([read], _edge_flags(tokens, positions, span))

    def _pseudo(self, tokens: _Tokens, span: Span, rest_of_word: bool) -> ScorePlan:
        positions, words, reads = _overlapping(tokens, span), tokens.words, []
        for position in positions:
            end = position + 1
            while rest_of_word and end < len(words) and words[end] == words[position]:
                end += 1
            hidden = self._hide(tokens.ids, range(position, end))
            reads.append(TokenRead(hidden, (position,), (tokens.ids[position],)))
        return ScorePlan(reads, _edge_flags(tokens, positions, span))

    def _causal(self, tokens: _Tokens, span: Span, start: Ids) -> ScorePlan:
        positions = _overlapping(tokens, span)
        if not (start or positions[0]):
            raise UnusableText(
                tokens.text, "has nothing before its first token, which so cannot be scored."
            )
        ids = start + tokens.ids[: positions[-1] + 1]
        self._check_length(tokens.text, len(ids) - 1)
        read = continuation(ids, len(start) + positions[0])
        return ScorePlan([read], _edge_flags(tokens, positions, span))

    def _span_fill(self, tokens: _Tokens, span: Span) -> ScorePlan:
        sentinel = self._tokenizer.convert_tokens_to_ids(_SENTINEL)
        if sentinel in (None, self._unknown) or self._decoder_start is None:
            raise HarnessError(f"Span filling needs a T5-style model, with a {_SENTINEL} token.")
        positions = self._covering(tokens, span)
        first, end = positions[0], positions[-1] + 1
        first -= first > 0 and tokens.ids[first - 1] in self._spaces
        source = (*tokens.ids[:first], sentinel, *tokens.ids[end:], self._tokenizer.eos_token_id)
        read = continuation((self._decoder_start, sentinel, *tokens.ids[first:end]), 2)
        read = read._replace(input=Input(read.input.ids, source))
        return ScorePlan([read], _edge_flags(tokens, positions, span))

    def _hide(self, ids: Ids, positions: Sequence[int]) -> Input:
        if self._mask is None:
            raise HarnessError("This model's tokenizer has no mask token, which the method needs.")
        hidden = list(ids)
        for position in positions:
            hidden[position] = self._mask
        return Input(tuple(hidden))

    def _covering(self, tokens: _Tokens, span: Span) -> Ids:
        """The tokens that overlap a span. A lone "▁" borrows its neighbour's offsets: skip it."""
        positions = tuple(
            position
            for position, (start, end) in enumerate(tokens.offsets)
            if start < span.end and span.start < end and tokens.ids[position] not in self._spaces
        )
        if not positions:
            raise _no_tokens(tokens, span)
        return positions

    def _tokenise(self, texts: Sequence[str], special: bool) -> dict[str, _Tokens]:
        unique = list(dict.fromkeys(texts))
        if not unique:
            return {}
        batch = self._tokenizer(unique, add_special_tokens=special, verbose=False)
        tokenised = {}
        for text, encoding in zip(unique, batch.encodings, strict=True):
            self._check_length(text, len(encoding.ids))
            tokenised[text] = _Tokens(
                text, tuple(encoding.ids), encoding.offsets, encoding.word_ids
            )
        return tokenised

    def _check_length(self, text: str, length: int) -> None:
        if self._max_tokens is not None and length > self._max_tokens:
            raise UnusableText(text, too_long(length, self._max_tokens))


def start_tokens(tokenizer: Any) -> Ids:
    """What a causal model reads before the text, so that the first token is scored too."""
    sample = tokenizer("a").encodings[0]
    if added := len(list(takewhile(lambda word: word is None, sample.word_ids))):
        return tuple(sample.ids[:added])
    for token in (tokenizer.bos_token_id, tokenizer.eos_token_id):
        if token is not None:
            return (token,)
    for separator in ("\n", "."):
        if ids := tokenizer.encode(separator, add_special_tokens=False):
            return (ids[-1],)
    return ()


def check_ids(reads: Iterable[AttentionRead | TokenRead], tokenizer: Any, module: Any) -> None:
    """Refuse a token that the model has no embedding for."""
    highest = max(
        max(read.input.ids + read.input.source + getattr(read, "targets", ())) for read in reads
    )
    embeddings = getattr(module.get_input_embeddings(), "weight", None)
    if hasattr(embeddings, "shape") and highest >= (rows := embeddings.shape[0]):  # type: ignore[union-attr]
        raise HarnessError(
            f"The tokenizer gives {tokenizer.convert_ids_to_tokens(highest)!r} the id {highest}, "
            f"and the model has embeddings for only {rows} tokens. Use the tokenizer that the "
            "model was trained with, or call resize_token_embeddings() after adding tokens."
        )


def too_long(length: int, limit: int) -> str:
    return f"has {length} tokens, and the model takes at most {limit}. Shorten it or leave it out."


def _overlapping(tokens: _Tokens, span: Span) -> Ids:
    """The text's own tokens that overlap a span, spaces included."""
    positions = []
    for position, (start, end) in enumerate(tokens.offsets):
        # Some tokenizers trim a token's space from its offsets, leaving an empty range after it.
        end = max(end, 1)
        if tokens.words[position] is not None and span.overlaps(Span(min(start, end - 1), end)):
            positions.append(position)
    if not positions:
        raise _no_tokens(tokens, span)
    return tuple(positions)


def continuation(ids: Ids, first: int) -> TokenRead:
    """Reads `ids[first:]`, each from the position before it. The last token is never fed."""
    return TokenRead(Input(ids[:-1]), tuple(range(first - 1, len(ids) - 1)), ids[first:])


def _edge_flags(tokens: _Tokens, positions: Sequence[int], span: Span) -> list[str]:
    start, end = tokens.offsets[positions[0]][0], tokens.offsets[positions[-1]][1]
    outside = tokens.text[start : span.start] + tokens.text[span.end : end]
    return [STRADDLES] if outside.strip() else []


def _no_tokens(tokens: _Tokens, span: Span) -> UnusableText:
    cause = f"has no token for {span.of(tokens.text)!r} under this model's tokenizer."
    return UnusableText(tokens.text, cause, span)
