"""The switch of candidates that are not both names, for tasks that ask for it."""

from dataclasses import replace
from typing import NamedTuple

from harness.schema import Candidate, Problem, Span
from harness.variants.grammars.base import Grammar
from harness.variants.mentions import outside
from harness.variants.refusals import Reason, Refusal
from harness.variants.rewriting import Rewrite
from harness.variants.text import capitalised, fold, lead, occurrences, starts_sentence


class _Phrase(NamedTuple):
    noun: str
    """Without its article, as it is written in mid-sentence."""
    determiner: str
    """The one before the candidate's own mention, with its space."""
    span: Span
    mentions: list[Span]


def switch_phrases(problem: Problem, grammar: Grammar) -> Problem:
    """Swap every mention. Determiners stay in place, unless only one candidate has one."""
    text = problem.text
    one, two = _phrases(problem, grammar)
    carried = bool(one.determiner) != bool(two.determiner)
    edits, own_spans = [], []
    for old, new in ((one, two), (two, one)):
        phrase = new.determiner + new.noun if carried else new.noun
        for mention in old.mentions:
            start = mention.start - (len(_determiner(text, mention, grammar)) if carried else 0)
            span = Span(start, mention.end)
            opens = starts_sentence(text, start) and not text[start].islower()
            edits += grammar.edits(text, span, capitalised(phrase) if opens else phrase)
            if mention == old.span:
                own_spans.append(span)
    rewrite = Rewrite(text, edits)
    candidates = []
    for span, new, (option, _) in zip(own_spans, (two, one), problem.candidates[::-1], strict=True):
        moved = rewrite.moved(span)
        noun = Span(moved.end - len(new.noun), moved.end)
        has_article = grammar.split_article(option)[0]
        candidates.append(
            Candidate(option, grammar.with_article(rewrite.text, noun) if has_article else noun)
        )
    return replace(
        problem,
        text=rewrite.text,
        slot=rewrite.moved(problem.slot),
        candidates=(candidates[0], candidates[1]),
    )


def _phrases(problem: Problem, grammar: Grammar) -> list[_Phrase]:
    text = problem.text
    nouns = [grammar.split_article(grammar.mid_sentence(problem, index))[1] for index in (0, 1)]
    found = [
        [
            span
            for span in occurrences(text, noun)
            if not span.overlaps(problem.slot)
            and (
                starts_sentence(text, span.start) or text[span.start].islower() == noun[0].islower()
            )
        ]
        for noun in nouns
    ]
    phrases = []
    for noun, (_, whole), spans, rivals in zip(
        nouns, problem.candidates, found, found[::-1], strict=True
    ):
        mentions = outside(spans, rivals)
        own = next((span for span in mentions if whole and span.end == whole.end), None)
        if own is None:
            raise Refusal(Reason.UNCLEAR_FORM)
        phrases.append(_Phrase(noun, fold(_determiner(text, own, grammar)), own, mentions))
    everyone = sorted(phrases[0].mentions + phrases[1].mentions)
    if any(map(Span.overlaps, everyone, everyone[1:])):
        raise Refusal(Reason.NESTED)
    return phrases


def _determiner(text: str, span: Span, grammar: Grammar) -> str:
    before = lead(text, span.start)
    word = fold(before).strip()
    listed = word in grammar.words["articles"] or word in grammar.words["determiners"]
    # In "said that Ann" and "gave her Ann's book", the word is not the name's determiner.
    return (
        before
        if listed and (text[span.start].islower() or word in grammar.words["articles"])
        else ""
    )
