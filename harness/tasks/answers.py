"""Another program's answers: lm-eval's `--log_samples` output, or a table of choices."""

import math
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

from harness.errors import HarnessError
from harness.normalising import letters
from harness.schema import CONTROLS, OTHER_ORDER, RENAMES, SWITCH
from harness.tasks.headers import REQUIRED, Header, listed
from harness.tasks.readers import json_lines, read_rows
from harness.tasks.rows import Row, cell_text, record_rows, within_limit

LM_EVAL = "lm-eval"
_RESPONSES = "filtered_resps"
_OTHER_VERSIONS = {SWITCH, *RENAMES, *CONTROLS, OTHER_ORDER}
_OWN = {"id": "id", "item": "id", "choice": "choice", "prediction": "choice", "variant": "variant"}


class GivenAnswer(NamedTuple):
    """It names its item by id or by text, and gives either a choice or each option's score."""

    place: str
    id: str
    sentence: str
    options: tuple[str, str]
    choice: str = ""
    scores: tuple[float, float] | None = None


class _ChoiceHeader(Header):
    """A column named `answer` is not read: in these data sets it holds the right answer."""

    def ours(self, name: object) -> str | None:
        usual = super().ours(name)
        return _OWN.get(letters(cell_text(name))) or (usual if usual in REQUIRED else None)

    def missing(self, names: Iterable[object], typed: bool = False) -> list[str]:
        found = set(map(self.ours, names))
        needed = ("choice",) if found.issuperset(REQUIRED) else ("id", "choice")
        return [column for column in needed if column not in found]

    def not_found(self, lead: str, names: Iterable[object], typed: bool = False) -> HarnessError:
        return HarnessError(
            f"{lead} id and choice, or sentence, option1, option2 and choice. It has: "
            f"{listed(names)}. Rename them (--columns is for the task's file), or give the file "
            "that lm-eval's --log_samples wrote."
        )


def read_answers(path: Path) -> tuple[str, list[GivenAnswer]]:
    """What kind of file it is, and its answers."""
    if path.suffix.lower() == ".jsonl":
        _, first = next(json_lines(path), ("", None))
        if isinstance(first, dict) and _RESPONSES in first:
            return LM_EVAL, list(_samples(path))
    rows = read_rows(path, _ChoiceHeader())
    # The answers to a file that `harness variants` wrote: only the items as written are taken.
    kept = (row for row in rows if row.cells.get("variant", "").lower() not in _OTHER_VERSIONS)
    return "table", list(map(_answer, kept))


def _samples(path: Path) -> Iterator[GivenAnswer]:
    records = [(place, _sample(place, record)) for place, record in json_lines(path)]
    documents = ((place, sample["doc"]) for place, sample in records)
    rows = within_limit(record_rows(path, documents, Header()), path)
    for row, (place, sample) in zip(rows, records, strict=True):
        # A document's own id is its data set's, which need not be the task's.
        answer = _answer(row)._replace(id="")
        match sample[_RESPONSES]:
            case [str(text)]:
                yield answer._replace(choice=text.strip())
            case [[one, *_], [two, *_]] if scores := _finite(one, two):
                yield answer._replace(scores=scores)
            case _:
                raise HarnessError(
                    f"{place}: {_RESPONSES} holds neither two scores nor one answer."
                )


def _sample(place: str, record: object) -> dict[str, Any]:
    if not (isinstance(record, dict) and {"doc", _RESPONSES} <= record.keys()):
        raise HarnessError(f"{place}: This is not one of lm-eval's samples. Was the file cut?")
    return record


def _finite(one: Any, two: Any) -> tuple[float, float] | None:
    try:
        scores = float(one), float(two)
    except (TypeError, ValueError):
        return None
    return scores if all(map(math.isfinite, scores)) else None


def _answer(row: Row) -> GivenAnswer:
    if row.fault or row.xwino:
        raise HarnessError(f"{row.place}: {row.fault or 'This is a task, with no choices.'}")
    id, sentence, one, two, choice = (row.cells.get(c, "") for c in ("id", *REQUIRED, "choice"))
    return GivenAnswer(row.place, id, sentence, (one, two), choice)
