"""WinoGrande in eleven African languages, with the same items in each and in English."""

import csv
import re
import unicodedata
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from harness.content.hashing import digest
from harness.normalising import letters
from harness.schema import BLANK, Item, Task
from harness.splits import fingerprint
from harness.tasks.affixes import PREFIXING, with_affixed_mentions
from harness.tasks.manifest import Manifest
from harness.tasks.records import published_item
from harness.tasks.twins import link_relatives

NO_SLOT = "not exactly one blank"
SAME_OPTIONS = "two equal options"
REPEATED = "a repeated sentence"

_PUBLISHED_SPLITS = {"dev": "dev", "test": "test", "train": "train_s"}
_INVISIBLE = dict.fromkeys(map(ord, "\u200b\u2060"))


class _Row(NamedTuple):
    number: int
    """Its place in the English file, from 1."""
    sentence: str
    option1: str
    option2: str


def load_winogrande_afr(manifest: Manifest, split: str) -> Task:
    # A key ends in the answer, and twins share the rest of it.
    english = {
        key: _Row(number, *cells)
        for number, (key, *cells, _, part) in enumerate(_cells(manifest, "winogrande.csv"), 1)
        if part == _PUBLISHED_SPLITS[split]
    }
    rows = {"en": english}
    for lang in manifest.languages[1:]:
        translated = {row[0]: row[4:7] for row in _cells(manifest, f"winogrande_{lang}.csv")}
        rows[lang] = {k: _tidied(row.number, translated[k], lang) for k, row in english.items()}
    faults = _faults(rows, manifest.source["faults"])

    originals = link_relatives([_item(key, row, "en") for key, row in english.items()])
    origins: dict[str, tuple[str, ...]] = {}
    for item in originals:
        origins[item.family] = (*origins.get(item.family, ()), fingerprint(item.problem))
    items = []
    for lang, own in rows.items():
        for (key, row), original in zip(own.items(), originals, strict=True):
            if key in faults:
                continue
            item = original if lang == "en" else _item(key, row, lang)
            problem, family = item.problem, original.family
            if lang != "en" and not all(candidate.span for candidate in problem.candidates):
                problem = with_affixed_mentions(problem, english[key][2:])
            items.append(
                replace(item, problem=problem, family=family, declared=(), origins=origins[family])
            )
    training = None if split == "train" else lambda: load_winogrande_afr(manifest, "train").items
    return manifest.task(split, items, training, Counter(faults.values()))


def _cells(manifest: Manifest, file_name: str) -> list[list[str]]:
    with manifest.download(file_name).open(encoding="utf-8", newline="") as file:
        return list(csv.reader(file))[1:]


def _tidied(number: int, cells: Sequence[str], lang: str) -> _Row:
    sentence, option1, option2 = (
        " ".join(unicodedata.normalize("NFC", cell).translate(_INVISIBLE).split()) for cell in cells
    )
    sentence = re.sub("_+", BLANK, sentence)
    # Most Sesotho blanks touch the next word, which would run into the option that fills them.
    if lang != "am":
        sentence = re.sub(r"_(?=\w)", "_ ", sentence)
    if lang not in PREFIXING:
        sentence = re.sub(r"(?<=\w)_", " _", sentence)
    return _Row(number, sentence, option1, option2)


def _faults(
    rows: Mapping[str, Mapping[str, _Row]], listed: Mapping[str, Mapping[str, Sequence[int]]]
) -> dict[str, str]:
    """The keys of the rows that are unsound in any language, each with the first reason found."""
    keys = {row.number: key for key, row in rows["en"].items()}
    faults: dict[str, str] = {}
    for reason, by_language in listed.items():
        for number in keys.keys() & {n for numbers in by_language.values() for n in numbers}:
            faults.setdefault(keys[number], reason)
    # The rightful owner of a misplaced sentence stays.
    unlisted = [
        {key: row for key, row in own.items() if key not in faults} for own in rows.values()
    ]
    for own in unlisted:
        for key, reason in _malformed(own):
            faults.setdefault(key, reason)
    return faults


def _malformed(rows: Mapping[str, _Row]) -> Iterator[tuple[str, str]]:
    parts = {key: tuple(map(letters, row.sentence.split(BLANK))) for key, row in rows.items()}
    uses = Counter(parts.values())
    for key, row in rows.items():
        if len(parts[key]) != 2:
            yield key, NO_SLOT
        elif letters(row.option1) == letters(row.option2):
            yield key, SAME_OPTIONS
        elif uses[parts[key]] > 1:
            yield key, REPEATED


def _item(key: str, row: _Row, lang: str) -> Item:
    twins, _, answer = key.rpartition("-")
    # Even row numbers tell of the answer, as the twin whose answer is 1 tends to come first.
    id, group = (f"{lang}-{digest(name, length=8)}" for name in (key, twins))
    return published_item(row._asdict() | {"answer": answer}, id, group, lang)
