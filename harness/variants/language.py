"""The facts about a language that `tasks/languages/CODE.toml` holds."""

import tomllib
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from typing import Any, Literal, NamedTuple

from harness.content.paths import bundled

Gender = Literal["male", "female"]
GENDERS: tuple[Gender, Gender] = ("male", "female")

# Lists that any file may leave out. A grammar's own lists are required.
_OPTIONAL_WORDS = (
    "articles", "determiners", "connectives", "titles", "locatives", "honorifics",
    "nicknames", "diminutives", "word_names", "place_names", "place_prepositions", "inside",
    "not_names", "roles", "surname_titles", "given_titles", "surnames", "new_surnames",
)  # fmt: skip


class NameList(NamedTuple):
    """Names of one style, such as katakana given names. A new name keeps the old one's style."""

    genders: Mapping[str, Gender | None]
    new: Mapping[str, list[str]]
    """The names to draw from, under `male` and `female`, or under `either`."""


@dataclass(frozen=True, eq=False)
class Language:
    grammar: str | None
    """Names a class in `grammars`. It is None for a language with no file."""
    pronouns: Mapping[str, str]
    """Each pronoun's kind: `male`, `female`, `either` (one person) or `other`."""
    words: Mapping[str, frozenset[str]]
    tables: Mapping[str, Mapping[str, str]]
    names: Mapping[str, NameList]

    def gender_of(self, pronoun: str) -> Gender | None:
        return next((gender for gender in GENDERS if self.pronouns.get(pronoun) == gender), None)


@cache
def language(code: str) -> Language:
    # A regional code, such as pt-br or zh_cn, uses its language's file.
    content = _content(code) or _content(code.replace("_", "-").partition("-")[0])
    words = dict.fromkeys(_OPTIONAL_WORDS, "") | content.get("words", {})
    words.setdefault("discourse_markers", words["connectives"])
    return Language(
        grammar=content.get("grammar", "plain") if content else None,
        pronouns=_by_word(content.get("pronouns", {})),
        words={key: frozenset(listed.split()) for key, listed in words.items()},
        tables=content.get("tables", {}),
        names={
            style: _name_list(style, table) for style, table in content.get("names", {}).items()
        },
    )


@cache
def _content(code: str) -> dict[str, Any]:
    files = {file.stem: file for file in bundled("tasks", "languages").glob("*.toml")}
    return tomllib.loads(files[code].read_text("utf-8")) if code in files else {}


def _by_word(lists: Mapping[str, str]) -> dict[str, str]:
    return {word: key for key, listed in lists.items() for word in listed.split()}


def _name_list(style: str, table: Mapping[str, Any]) -> NameList:
    borrowed = [_content(code)["names"][style] for code in table.get("also_from", "").split()]
    genders: dict[str, Gender | None] = {}
    # The language's own list comes last and so wins: Jean is a man only in French.
    for source in (*reversed(borrowed), table):
        for gender in (*GENDERS, None):
            for lists in (source, source["new"]):
                genders |= dict.fromkeys(lists.get(gender or "either", "").split(), gender)
    return NameList(genders, {key: listed.split() for key, listed in table["new"].items()})
