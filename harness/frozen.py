"""Quick ways to make frozen dataclasses, for the few places that make one for every row."""

import gc
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import field, fields, make_dataclass
from functools import cache
from operator import attrgetter, itemgetter
from typing import Any, TypeVar, cast

Record = TypeVar("Record")
Constructor = TypeVar("Constructor", bound=Callable[..., Any])


def builder(record: Constructor) -> Constructor:
    """The constructor of a frozen dataclass with slots, at a quarter of the cost.

    Its own takes a function call to set each field. This fills an open twin, and then freezes it.
    """
    return cast(Constructor, _open_twin(record))


def replacer(record: type[Record], *changing: str) -> Callable[..., Record]:
    """`dataclasses.replace` for these fields: it takes the old record, then their new values."""
    names = [each.name for each in fields(cast(Any, record))]
    kept = [name for name in names if name not in changing]
    build, read = builder(record), attrgetter(*kept)
    in_order = itemgetter(*map([*kept, *changing].index, names))
    return lambda old, *new: build(*in_order(read(old) + new))


@contextmanager
def in_bulk() -> Iterator[None]:
    """Rests the cycle collector, which would search the new records again and again, in vain."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            if not gc.get_freeze_count():
                # This counts them as old at once, which else would take two more searches.
                gc.freeze()
                gc.unfreeze()
            gc.enable()


@cache
def _open_twin(record: type) -> type:
    def freeze(self: object) -> None:
        self.__class__ = record

    layout = [(each.name, each.type, field(default=each.default)) for each in fields(record)]
    return make_dataclass(record.__name__, layout, namespace={"__post_init__": freeze}, slots=True)
