"""XWINO: its token-indexed rows as exact character spans, with the project's annotations."""

import csv
import json
import re
from collections.abc import Sequence
from dataclasses import replace

from harness.content.paths import bundled
from harness.schema import Candidate, Choice, Item, Problem, Span, Switching, Task, language_code
from harness.splits import fingerprint
from harness.tasks.manifest import Manifest

_NLTK_QUOTES = ("``", "''")
_LONG_PRONOUN = "pronoun_span_too_long"
_LONG_CANDIDATE = "candidate_range_too_long"
_REPAIRABLE = {_LONG_PRONOUN, _LONG_CANDIDATE}
_UNSAFE_NAMES = ("two", "plain")
# The Japanese `train` and `test` rows translate Rahman and Ng's set, which XWINO calls `wsc_naive`.
_SOURCES = {"original": "wsc", "superglue": "superglue"} | dict.fromkeys(
    ("wsc_naive", "train", "test"), "rahman-ng"
)
_BARE_PRONOUN = re.compile(r"彼女?|\w+")


def load_xwino(manifest: Manifest, split: str) -> Task:
    lines = manifest.download("dataset.tsv").read_text("utf-8").removesuffix("\n").split("\n")
    items = []
    for line, notes in zip(lines, _annotations(), strict=True):
        problem, answer = parse_row(cells := line.split("\t"))
        flags = _flags(notes)
        if split == "clean":
            if _is_defective(notes):
                continue
            problem, flags = _trim_spans(problem, flags), ()
        items.append(
            Item(
                notes["line"],
                problem,
                answer,
                notes["twin_group"],
                notes["family"],
                tags=(*_kind_tags(cells[1], notes), *(flag.replace("_", "-") for flag in flags)),
                switching=_switching(notes),
            )
        )
    return manifest.task(split, items)


def with_xwino_annotations(items: Sequence[Item]) -> list[Item]:
    """Give XWINO's sentences, wherever they were read, its families and its rules for switching.

    Most of its rows do not say what they translate, and folds would leak without knowing.
    """
    by_sentence = {notes["fingerprint"]: notes for notes in _annotations()}
    annotated, renamed = list(items), {}
    for n, item in enumerate(items):
        if notes := by_sentence.get(fingerprint(item.problem)):
            family = f"xwino-{notes['family']}"
            annotated[n] = replace(item, family=family, switching=_switching(notes))
            if item.family:
                renamed[item.family] = family
    return [replace(item, family=renamed.get(item.family, item.family)) for item in annotated]


def parse_row(cells: Sequence[str]) -> tuple[Problem, Choice]:
    """One row in XWINO's form. A malformed one raises ValueError, TypeError or LookupError."""
    lang, _source, _english, text, tokens, pronoun, candidates = cells
    offsets = _align(text, json.loads(tokens))

    def span(token_range: Sequence[int]) -> Span:
        first, end = token_range
        if not 0 <= first < end <= len(offsets):
            raise ValueError(f"the token range {token_range} is not in the sentence")
        return Span(offsets[first][0], offsets[end - 1][1])

    one, two = json.loads(candidates)
    if bool(one[3]) == bool(two[3]):
        raise ValueError("exactly one candidate must be marked as right")
    both = (Candidate(str(one[0]), span(one[1])), Candidate(str(two[0]), span(two[1])))
    problem = Problem(language_code(lang), text, span(json.loads(pronoun)[1]), both)
    return problem, 1 if one[3] else 2


def _annotations() -> list[dict[str, str]]:
    with bundled("tasks", "xwino", "annotations.tsv").open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file, delimiter="\t"))


def _kind_tags(source: str, notes: dict[str, str]) -> tuple[str, str]:
    return f"source-{_SOURCES[source.partition('.')[0]]}", "names" if notes["names"] else "nouns"


def _flags(notes: dict[str, str]) -> tuple[str, ...]:
    return tuple(filter(None, notes["flags"].split(",")))


def _is_defective(notes: dict[str, str]) -> bool:
    return not _REPAIRABLE.issuperset(_flags(notes))


def _switching(notes: dict[str, str]) -> Switching:
    return "never" if _is_defective(notes) or notes["names"] in _UNSAFE_NAMES else "names"


def _align(text: str, tokens: Sequence[str]) -> list[tuple[int, int]]:
    """Walk the tokens through the text. A search for the pronoun would find earlier words."""
    offsets, position = [], 0
    for token in tokens:
        while not text.startswith(token, position):
            if text[position : position + 1].isspace():
                position += 1
            elif token in _NLTK_QUOTES:
                token = '"'
            else:
                raise ValueError(f"the token {token!r} is not at its place in the text")
        offsets.append((position, position + len(token)))
        position += len(token)
    return offsets


def _trim_spans(problem: Problem, flags: Sequence[str]) -> Problem:
    if _LONG_PRONOUN in flags and (bare := _BARE_PRONOUN.match(problem.text, *problem.slot)):
        problem = replace(problem, slot=Span(*bare.span()))
    if _LONG_CANDIDATE in flags:
        one, two = (
            Candidate(text, span and Span(span.start, span.start + len(text)))
            for text, span in problem.candidates
        )
        problem = replace(problem, candidates=(one, two))
    return problem
