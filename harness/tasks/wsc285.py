"""WSC285 and its French, Portuguese and Thai translations, which come in four different forms."""

import csv
import json
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import takewhile
from pathlib import Path
from typing import Any, NamedTuple
from xml.etree import ElementTree

from harness.schema import BLANK, Candidate, Choice, Item, Problem, Span, Task
from harness.tasks.adapting import deal_options, read_kin
from harness.tasks.manifest import Manifest
from harness.tasks.records import problem_from_text

UNTRANSLATED = "not translated into Portuguese"

_TOKEN = re.compile(r"\w+|\W")
# An option that is empty or ends in one of these needs the next word too: "os pais da Amy".
_DANGLING = re.compile(r"(^|\bda |\be )$")


class _Row(NamedTuple):
    number: int
    sentence: str
    """With its slot marked."""
    right: str
    wrong: str


def load_wsc285(manifest: Manifest, split: str) -> Task:
    french = json.loads(manifest.download("wsc_285_v3.json").read_bytes())
    french.sort(key=lambda row: row["english_id"])
    portuguese = json.loads(manifest.download("portuguese_wsc.json").read_bytes())
    english, answers = zip(*_english(manifest.download("WSCollection.xml")), strict=True)
    rows = {
        "en": english,
        "fr": [_french(row) for row in french],
        "pt": [_portuguese(row) for row in portuguese if row["translated"]],
        "th": list(_thai(manifest.download("winograd_th.csv"))),
    }
    untranslated = {row["question_id"] for row in portuguese if not row["translated"]}
    kin, items = read_kin(manifest.name), []
    for lang, own in rows.items():
        for row in own:
            if split == "aligned" and row.number in untranslated:
                continue
            n, (group, family, origins) = row.number, kin[str(row.number)]
            # The Portuguese file repeats Trichelair et al.'s labels of the English rows.
            switchable = french[n]["switchable"] if lang == "fr" else portuguese[n]["is_switchable"]
            item = Item(
                f"{lang}-{n}",
                _problem(row, lang, answers[n], manifest.source),
                answers[n],
                f"{lang}-{group}",
                family,
                tags=("switchable",) if switchable else (),
                switching="always" if switchable else "never",
                origins=origins,
            )
            items.append(deal_options(item, group))
    return manifest.task(split, items, left_out={UNTRANSLATED: len(untranslated)})


def _problem(row: _Row, lang: str, answer: Choice, source: Mapping[str, Any]) -> Problem:
    texts = [" ".join(text.split()) for text in (row.sentence, row.right, row.wrong)]
    for correction in source["corrections"].get(lang, ()):
        if row.number in correction["rows"]:
            texts = [text.replace(correction["old"], correction["new"]) for text in texts]
    sentence, *published = texts
    right, wrong = source["options"].get(f"{lang}-{row.number}", published)
    options = (right, wrong) if answer == 1 else (wrong, right)
    problem = problem_from_text(sentence, *options, lang)
    one, two = (_mentioned(each, problem, source["mentions"][lang]) for each in problem.candidates)
    return replace(problem, candidates=(one, two))


def _mentioned(candidate: Candidate, problem: Problem, mentions: Mapping[str, str]) -> Candidate:
    """Gives a span to an option that the text words otherwise."""
    phrase = mentions.get(candidate.text)
    if candidate.span or not phrase or (start := problem.text.find(phrase)) < 0:
        return candidate
    return candidate._replace(span=Span(start, start + len(phrase)))


def _english(path: Path) -> Iterator[tuple[_Row, Choice]]:
    for number, schema in enumerate(ElementTree.parse(path).getroot()):
        before, pronoun, after = (
            schema.findtext(f"text/{part}", "").strip() for part in ("txt1", "pron", "txt2")
        )
        sentence = f"{before} [{pronoun}]{'' if after.startswith(('.', ',')) else ' '}{after}"
        one, two = (answer.text or "" for answer in schema.iterfind("answers/answer"))
        if "A" in schema.findtext("correctAnswer", ""):
            yield _Row(number, sentence, one, two), 1
        else:
            yield _Row(number, sentence, two, one), 2


def _french(row: Mapping[str, Any]) -> _Row:
    """The sentence as written, unless a noun cannot stand where its pronoun does.

    The other form moves the slot to where a noun can. Its pronoun is only a placeholder.
    """
    written, movable = row["french_text"], row["french_text_ready_to_be_replaced"]
    in_place = written.partition("]")[2] == movable.partition("]")[2]
    sentence = written if in_place else movable
    return _Row(row["english_id"] - 1, sentence, row["correct_answer"], row["wrong_answer"])


def _portuguese(row: Mapping[str, Any]) -> _Row:
    """The slot is where the right and the wrong sentence differ."""
    right, wrong = (
        _TOKEN.findall(" ".join(row[f"manually_fixed_{kind}_sentence"].split()))
        for kind in ("correct", "incorrect")
    )
    start = _shared_length(right, wrong)
    tail = _shared_length(right[start:][::-1], wrong[start:][::-1])

    def options() -> list[str]:
        return ["".join(tokens[start : len(tokens) - tail]) for tokens in (right, wrong)]

    while any(_DANGLING.search(option.strip() and f"{option.strip()} ") for option in options()):
        tail -= 1
    sentence = "".join([*right[:start], BLANK, *right[len(right) - tail :]])
    return _Row(row["question_id"], sentence, *options())


def _shared_length(one: Sequence[str], two: Sequence[str]) -> int:
    return sum(takewhile(bool, map(str.__eq__, one, two)))


def _thai(path: Path) -> Iterator[_Row]:
    with path.open(encoding="utf-8", newline="") as file:
        for row in csv.DictReader(file):
            text, pronoun, start = row["text"], row["pronoun"], int(row["pronoun_loc"])
            sentence = f"{text[:start]}[{pronoun}]{text[start + len(pronoun) :]}"
            # The options are a printed NumPy array: quoted, with no comma.
            options, label = re.findall(r"'([^']*)'", row["options"]), int(row["label"])
            yield _Row(int(row["qn"]), sentence, options[label], options[1 - label])
