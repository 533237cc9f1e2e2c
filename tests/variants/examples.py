"""Problems and items from marked sentences."""

import re

from harness.schema import Candidate, Item, Problem, Span
from harness.variants import locate


def problem(lang, sentence, options):
    """`options` is written as "one/two"."""
    mark = re.search(r"\[(.+?)\]|_", sentence)
    pronoun = mark[1] or "_"
    text = sentence[: mark.start()] + pronoun + sentence[mark.end() :]
    slot = Span(mark.start(), mark.start() + len(pronoun))
    pair = tuple(options.split("/"))
    return Problem(lang, text, slot, tuple(map(Candidate, pair, locate(text, pair, lang, slot))))


def item(lang, sentence, options, switching="names"):
    return Item("1", problem(lang, sentence, options), 2, "g", "f", switching=switching)
