"""Rows turned on their side, so that hundreds of runs can be checked and scored with numpy."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import MISSING, fields
from functools import cache
from operator import attrgetter
from typing import Any, NamedTuple, get_type_hints

import numpy as np
from numpy.typing import DTypeLike, NDArray
from pydantic import TypeAdapter

from harness.results.format import Row

# No figure depends on the raw scores, and they are the only field that does not compress.
FIELDS = tuple(field.name for field in fields(Row) if field.name != "scores")
DEFAULTS = {field.name: field.default for field in fields(Row) if field.default is not MISSING}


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
    return {name: encode(map(attrgetter(name), rows)) for name in FIELDS}


def to_rows(columns: Columns) -> tuple[Row, ...]:
    records = zip(*(column.array() for column in columns.values()), strict=True)
    return tuple(Row(scores=None, **dict(zip(columns, row, strict=True))) for row in records)


def of_method(columns: Columns, method: str) -> Columns:
    """The rows of one method."""
    kept = np.flatnonzero(columns["method"].equals(method))
    return {name: Column(values, codes[kept]) for name, (values, codes) in columns.items()}


def encode(entries: Iterable[object]) -> Column:
    cells = list(entries)
    code_of = {value: code for code, value in enumerate(dict.fromkeys(cells))}
    if len(code_of) == 1:
        return Column(list(code_of), np.zeros(len(cells), np.intp))
    return Column(list(code_of), np.fromiter(map(code_of.__getitem__, cells), np.intp, len(cells)))


def checked_column(name: str, values: object, codes: NDArray[np.intp]) -> Column:
    """A column read from a file. Raises ValueError unless it suits the row's field `name`."""
    try:
        distinct = _validator(name).validate_python(values)
    except ValueError as error:
        raise ValueError(f"its column {name!r} has a missing or impossible value") from error
    if len(set(distinct)) < len(distinct) or ((codes < 0) | (codes >= len(distinct))).any():
        raise ValueError(f"its column {name!r} is inconsistent")
    return Column(distinct, codes)


@cache
def _validator(name: str) -> TypeAdapter[list[Any]]:
    column: Any = list.__class_getitem__(get_type_hints(Row)[name])
    return TypeAdapter(column)
