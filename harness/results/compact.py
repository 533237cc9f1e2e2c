"""The compact form of a run's rows: columns as JSON, compressed with xz.

Each field is `{"values": [...], "steps": [...]}`. The running sum of `steps` gives each row's
index into `values`; rows follow the task's order, so the steps are mostly 0 and 1.
"""

import json
import lzma

import numpy as np
from pydantic_core import from_json

from harness.results.columns import DEFAULTS, FIELDS, Column, Columns, checked_column

# Room for about ten million rows.
MAX_UNPACKED_BYTES = 512 * 2**20


def pack(columns: Columns) -> bytes:
    content = {
        name: {"values": values, "steps": np.diff(codes, prepend=0).tolist()}
        for name, (values, codes) in columns.items()
    }
    return lzma.compress(json.dumps(content, ensure_ascii=False, separators=(",", ":")).encode())


def unpack(content: bytes) -> Columns:
    """The columns in `content`. Raises ValueError if they are not sound."""
    decompressor = lzma.LZMADecompressor()
    try:
        text = decompressor.decompress(content, MAX_UNPACKED_BYTES)
        if not decompressor.eof:
            raise ValueError(f"it is cut short, or unpacks to over {MAX_UNPACKED_BYTES >> 20} MB")
        stored = from_json(text)
        count = len(stored["item"]["steps"])
        columns = {
            name: _column(name, **stored[name])
            if name in stored
            else Column([DEFAULTS[name]], np.zeros(count, np.intp))
            for name in FIELDS
        }
    except (lzma.LZMAError, KeyError, TypeError, OverflowError) as error:
        raise ValueError(f"it does not hold packed rows ({error!r})") from error
    if len({len(column.codes) for column in columns.values()}) > 1:
        raise ValueError("its columns differ in length")
    return columns


def _column(name: str, values: object, steps: list[int]) -> Column:
    return checked_column(name, values, np.fromiter(steps, np.intp, len(steps)).cumsum())
