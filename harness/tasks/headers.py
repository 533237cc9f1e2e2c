"""The columns of a user's table, and the names that a file has for them."""

from collections.abc import Iterable, Mapping
from functools import lru_cache

from harness.errors import HarnessError, unknown
from harness.normalising import letters

REQUIRED = ("sentence", "option1", "option2")
OPTIONS = "options"
FROM_ZERO = "answer_from_0"
MENTIONS = ("mention1", "mention2")
STARTS = ("mention1_start", "mention2_start")
COLUMNS = (
    *(*REQUIRED, OPTIONS, "answer", FROM_ZERO, "lang", "id", "group", "family", "tags"),
    *("switching", *MENTIONS, *STARTS),
)
VARIANT_COLUMNS = ("item", "variant")

_ALIASES = {"language": "lang", "choices": OPTIONS}
_LONGEST_NAME = 200
_NAMES_SHOWN = 20


def parse_columns(text: str | None) -> dict[str, str]:
    """The mapping in the text of `--columns`, such as `sentence=text,option1=a`."""
    mapping: dict[str, str] = {}
    for entry in filter(str.strip, (text or "").split(",")):
        ours, _, theirs = map(str.strip, entry.partition("="))
        if not ours or not theirs:
            raise HarnessError(
                f"Cannot read {entry!r} in --columns. Write our name, = and the file's name, "
                "as in sentence=text,option1=a."
            )
        if mapping.setdefault(ours, theirs) != theirs:
            raise HarnessError(f"--columns names {ours} twice. Keep one.")
    return mapping


def listed(names: Iterable[object]) -> str:
    """A file's own names, fit for a message."""
    texts = [str(name)[:40] for name in dict.fromkeys(names) if name not in ("", None)]
    shown = [text if text.isprintable() else ascii(text) for text in texts[:_NAMES_SHOWN]]
    return ", ".join(shown + ["..."] * (len(texts) > _NAMES_SHOWN)) or "none"


class Header:
    """Reads a file's names as ours, whatever their case and spacing."""

    def __init__(self, mapping: Mapping[str, str] | None = None) -> None:
        own = {letters(column): column for column in COLUMNS} | _ALIASES
        self._theirs: dict[str, str] = {}
        for ours, theirs in (mapping or {}).items():
            if _key(ours) not in own:
                raise unknown("column", ours, COLUMNS)
            self._theirs[own[_key(ours)]] = theirs
        mapped = {_key(theirs): ours for ours, theirs in self._theirs.items()}
        if len(mapped) < len(self._theirs):
            raise HarnessError("Two columns are mapped to one of the file's. Give each its own.")
        # A column that has been mapped elsewhere is no longer found under its usual name.
        replaced = set(self._theirs)
        replaced |= {"answer"} if FROM_ZERO in replaced else set()
        replaced |= set(REQUIRED[1:]) if OPTIONS in replaced else set()
        usual = {key: column for key, column in own.items() if column not in replaced}
        self._ours = usual | {column: column for column in VARIANT_COLUMNS} | mapped

    def ours(self, name: object) -> str | None:
        """Our name for a column, or None if it is not one that is read."""
        text = str(name)
        return self._ours.get(_key(text)) if len(text) <= _LONGEST_NAME else None

    def missing(self, names: Iterable[object], typed: bool = False) -> list[str]:
        """The needed columns that are not among `names`. A `typed` table may list its options."""
        found = set(map(self.ours, names))
        if typed and OPTIONS in found:
            found.update(REQUIRED[1:])
        needed = dict.fromkeys((*REQUIRED, *self._theirs))
        return [self._theirs.get(column, column) for column in needed if column not in found]

    def require(self, source: object, names: Iterable[object]) -> None:
        """Refuse a typed table that lacks a needed column."""
        names = list(names)
        if self.missing(names, typed=True):
            raise self.not_found(f"{source} needs the columns", names, typed=True)

    def not_found(self, lead: str, names: Iterable[object], typed: bool = False) -> HarnessError:
        return HarnessError(
            f"{lead} {listed(self.missing(names, typed))}. It has: {listed(names)}. Rename "
            "them, or map them as in --columns sentence=text,option1=a,option2=b,answer=label."
        )


@lru_cache(maxsize=4096)
def _key(name: str) -> str:
    return letters(name) or name.strip()
