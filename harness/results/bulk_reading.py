"""Reading JSON Lines straight into columns, without making an object of each row."""

from dataclasses import MISSING, fields
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.json

from harness.results.columns import FIELDS, Column, Columns, checked_column, encode
from harness.results.format import Row

_TYPES = (
    dict.fromkeys(FIELDS, pa.string())
    | dict.fromkeys(("choice", "answer", "first"), pa.int8())
    | dict.fromkeys(("paired", "seen"), pa.bool_())
    | dict.fromkeys(("flags", "tags"), pa.list_(pa.string()))
)
_OPTIONS = pyarrow.json.ParseOptions(pa.schema(_TYPES), unexpected_field_behavior="ignore")
_DEFAULTS = {field.name: field.default for field in fields(Row) if field.default is not MISSING}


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
    if cells.null_count and _DEFAULTS.get(name) is not None:
        cells = cells.fill_null(_DEFAULTS[name])
    coded = cells.dictionary_encode(null_encoding="encode")
    codes = np.from_dlpack(coded.indices).astype(np.intp)
    return checked_column(name, coded.dictionary.to_pylist(), codes)
