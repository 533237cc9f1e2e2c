"""SweWinograd: true-or-false rows about a pronoun and a candidate, joined into two-way choices."""

import json
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

from harness.schema import Candidate, Item, Problem, Span, Task
from harness.tasks.adapting import deal_options, read_kin
from harness.tasks.manifest import Manifest

TOO_MANY = "a pronoun with more than two candidates"

_Row = Mapping[str, Any]


def load_swewinograd(manifest: Manifest, split: str) -> Task:
    by_pronoun: dict[tuple[str, Span], list[_Row]] = defaultdict(list)
    for part in ("train", "dev", "test"):
        for line in manifest.download(f"swewinograd_{part}.jsonl").read_bytes().splitlines():
            row = json.loads(line)
            row["id"] = f"{part}-{row['idx']}"
            by_pronoun[row["text"], _span(row["pronoun"])].append(row)
    kin, items = read_kin(manifest.name), []
    for (text, slot), rows in by_pronoun.items():
        right, wrong = (_candidates(rows, label) for label in ("coreferring", "not_coreferring"))
        if not len(right) == len(wrong) == 1:
            continue
        id = rows[0]["id"]
        slot = Span(*manifest.source["slots"].get(id, slot))
        one, two = sorted([*right, *wrong], key=lambda candidate: candidate.span or ())
        bare = manifest.source["genitives"]
        problem = Problem("sv", text, slot, (_nominative(one, bare), _nominative(two, bare)))
        group, family, origins = kin[id]
        item = Item(id, problem, 1 if one in right else 2, group, family, origins=origins)
        items.append(deal_options(item, group))
    return manifest.task(split, items, left_out={TOO_MANY: len(by_pronoun) - len(items)})


def _span(marked: _Row) -> Span:
    return Span(marked["location"]["start"], marked["location"]["stop"])


def _candidates(rows: Sequence[_Row], label: str) -> list[Candidate]:
    """Each mention of a candidate has a row. The first stands for them all."""
    first: dict[str, Span] = {}
    for marked in (row["candidate_antecedent"] for row in rows if row["label"] == label):
        first.setdefault(marked["text"], _span(marked))
    return [Candidate(*mention) for mention in first.items()]


def _nominative(candidate: Candidate, genitives: Sequence[str]) -> Candidate:
    if candidate.text not in genitives or candidate.span is None:
        return candidate
    return Candidate(candidate.text[:-1], Span(candidate.span.start, candidate.span.end - 1))
