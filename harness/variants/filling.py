"""The text with a candidate in its slot."""

from dataclasses import replace
from functools import lru_cache

from harness.normalising import is_unspaced
from harness.schema import BLANK, Problem, Span
from harness.variants.grammars import grammar_for
from harness.variants.grammars.base import UNGRAMMATICAL, Filled
from harness.variants.words import capitalised, fold

NO_LANGUAGE_FILE = "no-language-file"


def fill(problem: Problem, index: int) -> Filled:
    """Put candidate `index` (0 or 1) in the slot: verbatim for a `_`, and else grammatically.

    Where the rules cannot do that, the candidate is pasted in and the result is flagged.
    """
    text, slot = problem.text, problem.slot
    if problem.pronoun == BLANK:
        return Filled(text[: slot.start], problem.candidates[index].text, text[slot.end :])
    return _by_rules(problem, index)


@lru_cache(maxsize=2**16)  # Each method of a run asks again, and so does its signature.
def _by_rules(problem: Problem, index: int) -> Filled:
    slot, grammar = problem.slot, grammar_for(problem)
    if pronoun := pronoun_span(problem):
        filled = grammar.fill(replace(problem, slot=pronoun), index)
    else:
        flag = UNGRAMMATICAL if grammar.rules.grammar else NO_LANGUAGE_FILE
        filled = grammar.paste(problem, index, flag)
    if not problem.pronoun[:1].isupper():
        return filled
    # The rules may have put words, such as an article, between the slot's start and the candidate.
    if added := filled.prefix[slot.start :]:
        return filled._replace(prefix=filled.prefix[: slot.start] + capitalised(added))
    return filled._replace(candidate=capitalised(filled.candidate))


def pronoun_span(problem: Problem) -> Span | None:
    """The listed pronoun that starts the slot. Some slots run on into a particle or a full stop."""
    pronouns, marked = grammar_for(problem).rules.pronouns, fold(problem.pronoun)
    for length in range(min(len(marked), max(map(len, pronouns), default=0)), 0, -1):
        rest = marked[length:]
        if marked[:length] in pronouns and (is_unspaced(marked) or not any(map(str.isalnum, rest))):
            return Span(problem.slot.start, problem.slot.start + length)
    return None
