"""Reading JSON Lines straight into columns, without making an object of each row."""

from typing import Any, Literal, get_args, get_origin, get_type_hints

import numpy as np
import pyarrow as pa
import pyarrow.json

from harness.results.columns import DEFAULTS, FIELDS, Column, Columns, checked_column, encode
from harness.results.format import Row


def _arrow_type(kind: Any) -> Any:
    if get_origin(kind) is tuple:
        return pa.list_(_arrow_type(get_args(kind)[0]))
    if get_args(kind):
        # Of an optional type or a `Literal`, the first member tells.
        first = get_args(kind)[0]
        return _arrow_type(type(first) if get_origin(kind) is Literal else first)
    return {str: pa.string(), bool: pa.bool_(), int: pa.int64(), float: pa.float64()}[kind]


_SCHEMA = pa.schema({n: _arrow_type(t) for n, t in get_type_hints(Row).items() if n in FIELDS})
_OPTIONS = pyarrow.json.ParseOptions(_SCHEMA, unexpected_field_behavior="ignore")


def read_columns(content: bytes) -> Columns:
    """Raises ValueError if the rows are not sound."""
    if not content:
        return {name: encode(()) for name in FIELDS}
    table = pyarrow.json.read_json(pa.BufferReader(content), parse_options=_OPTIONS)
    return {name: _column(name, table[name].combine_chunks()) for name in FIELDS}


def _column(name: str, cells: Any) -> Column:
    if pa.types.is_list(cells.type):
        if not len(cells.values):
            return Column([()], np.zeros(len(cells), np.intp))
        return checked_column(name, *encode(tuple(cell or ()) for cell in cells.to_pylist()))
    if cells.null_count and DEFAULTS.get(name) is not None:
        cells = cells.fill_null(DEFAULTS[name])
    coded = cells.dictionary_encode(null_encoding="encode")
    codes = np.from_dlpack(coded.indices).astype(np.intp)
    return checked_column(name, coded.dictionary.to_pylist(), codes)
