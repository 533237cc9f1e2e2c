"""Rows turned on their side, so that hundreds of runs can be checked and scored with numpy."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import fields
from operator import attrgetter
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import DTypeLike, NDArray

from harness.results.format import Row

# No figure depends on the raw scores, and they are the only field that does not compress.
FIELDS = tuple(field.name for field in fields(Row) if field.name != "scores")


class Column(NamedTuple):
    """One field of many rows: its distinct values, and which of them each row has."""

    values: Sequence[Any]
    codes: NDArray[np.intp]

    def map(self, function: Callable[[Any], object], dtype: DTypeLike = bool) -> NDArray[Any]:
        """`function` of each row's value."""
        return np.fromiter(map(function, self.values), dtype, len(self.values))[self.codes]

    def array(self) -> NDArray[Any]:
        """Each row's value."""
        return np.fromiter(self.values, object, len(self.values))[self.codes]

    def equals(self, value: object) -> NDArray[np.bool_]:
        return self.map(lambda other: other == value)


Columns = dict[str, Column]


def to_columns(rows: Sequence[Row]) -> Columns:
    return {name: _encode(map(attrgetter(name), rows)) for name in FIELDS}


def to_rows(columns: Columns) -> tuple[Row, ...]:
    records = zip(*(column.array() for column in columns.values()), strict=True)
    return tuple(Row(scores=None, **dict(zip(columns, row, strict=True))) for row in records)


def of_method(columns: Columns, method: str) -> Columns:
    """The rows of one method."""
    kept = np.flatnonzero(columns["method"].equals(method))
    return {name: Column(values, codes[kept]) for name, (values, codes) in columns.items()}


def _encode(entries: Iterable[object]) -> Column:
    cells = list(entries)
    code_of = {value: code for code, value in enumerate(dict.fromkeys(cells))}
    return Column(list(code_of), np.fromiter(map(code_of.__getitem__, cells), np.intp, len(cells)))
