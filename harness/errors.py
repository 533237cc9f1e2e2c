"""The error that a user can act on."""

from collections.abc import Iterable
from difflib import get_close_matches


class HarnessError(Exception):
    """A mistake in the input. The message names the cause and the remedy."""


def unknown(kind: str, name: str, known: Iterable[str]) -> HarnessError:
    """The error for a name that is not among the known ones, with the likeliest intent."""
    choices = list(known)
    close = get_close_matches(name, choices, n=1)
    hint = f" Did you mean {close[0]!r}?" if close else ""
    return HarnessError(f"Unknown {kind} {name!r}.{hint} Choose from: {', '.join(choices)}.")


def cause_of(error: Exception) -> str:
    """Why a file could not be read, in one line. pydantic's errors name their field."""
    if hasattr(error, "errors"):
        first = error.errors()[0]
        place, cause = ".".join(map(str, first["loc"])), first["msg"].removeprefix("Value error, ")
        return f"{place}: {cause}" if place else str(cause)
    return str(getattr(error, "strerror", None) or error)
