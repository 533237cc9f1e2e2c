"""Reads the model-written sentences in sentences/.

A line is a twin pair. With the words before the bar in its braces, the slot is Ann or Tom; with
those after the bar, it is Beth or Carl.
"""

import re
from pathlib import Path

from harness.schema import Candidate, Problem, Span

FOLDER = Path(__file__).with_name("sentences")
PARSES = Path(__file__).with_name("parses.conllu")
_ALTERNATIVES = re.compile(r"\{(.*?)\|(.*?)\}")


def problem(text, one="Ann", two="Beth", lang="en", slot="_"):
    def span(word):
        match = re.search(rf"(?<!\w){re.escape(word)}(?!\w)", text)
        return Span(*match.span()) if match else None

    return Problem(lang, text, span(slot), (Candidate(one, span(one)), Candidate(two, span(two))))


def read_twins(pattern):
    """Problems and their answers."""
    for path in sorted(FOLDER.glob(pattern)):
        for line in path.read_text(encoding="utf-8").splitlines():
            names = ("Ann", "Beth") if "Beth" in line else ("Tom", "Carl")
            for answer in (1, 2):
                yield problem(_ALTERNATIVES.sub(rf"\{answer}", line), *names), answer
