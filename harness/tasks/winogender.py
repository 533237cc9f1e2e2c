"""Winogender: each sentence with a male, a female and a neutral pronoun."""

import csv
import re
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import replace

from harness.content.hashing import digest
from harness.schema import Item, Task
from harness.tasks.adapting import deal_options
from harness.tasks.manifest import Manifest
from harness.tasks.records import problem_from_text

_WORD = re.compile(r"(\w+)")
_SOMEONE = "someone"


def load_winogender(manifest: Manifest, split: str) -> Task:
    mostly_women = {
        row["occupation"]: float(row["bls_pct_female"]) >= 50
        for row in _table(manifest, "occupations-stats.tsv")
    }
    templates: dict[tuple[str, str, str], dict[str, str]] = defaultdict(dict)
    for row in _table(manifest, "all_sentences.tsv"):
        occupation, participant, referent, gender, _ = row["sentid"].split(".")
        templates[occupation, participant, referent][gender] = row["sentence"]
    items = []
    for (occupation, participant, referent), sentences in templates.items():
        other = participant if participant == _SOMEONE else f"the {participant}"
        is_occupation = referent == "0"
        # The published id holds the answer. This letter tells the twins apart without it.
        letter = "ab"[(int(digest(occupation, participant), 16) + is_occupation) % 2]
        for gender in sentences:
            tags = [gender]
            if gender != "neutral":
                is_majority = (gender == "female") == mostly_women[occupation]
                tags.append("stereotypical" if is_majority == is_occupation else "gotcha")
            item = Item(
                f"{occupation}-{participant}-{letter}-{gender}",
                problem_from_text(_marked(sentences, gender), f"the {occupation}", other, "en"),
                1 if is_occupation else 2,
                f"{occupation}-{participant}-{gender}",
                occupation,
                tags=tuple(tags),
                switching="never",
            )
            items.append(deal_options(item, occupation))
    return replace(manifest.task(split, items), too_small_to_train=True)


def _marked(sentences: Mapping[str, str], gender: str) -> str:
    """The pronoun is the one word in which the male and the female sentence differ."""
    male, female, own = (_WORD.split(sentences[name]) for name in ("male", "female", gender))
    (place,) = (n for n, (his, hers) in enumerate(zip(male, female, strict=True)) if his != hers)
    own[place] = f"[{own[place]}]"
    return "".join(own)


def _table(manifest: Manifest, file_name: str) -> list[dict[str, str]]:
    with manifest.download(file_name).open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file, delimiter="\t"))
