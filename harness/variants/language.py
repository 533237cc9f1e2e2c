"""The facts about a language that `tasks/languages/CODE.toml` holds."""

import json
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache, lru_cache
from pathlib import Path
from typing import Any, Literal, NamedTuple

from harness.content.paths import bundled
from harness.errors import HarnessError, cause_of, unknown
from harness.variants.language_format import Covers, LanguageFile
from harness.variants.words import fold

Gender = Literal["male", "female"]
GENDERS: tuple[Gender, Gender] = ("male", "female")

# Lists that any file may leave out. A grammar's own lists are required.
_OPTIONAL_WORDS = (
    "articles", "determiners", "connectives", "titles", "locatives", "honorifics",
    "nicknames", "diminutives", "word_names", "place_names", "place_prepositions", "inside",
    "not_names", "roles", "surname_titles", "given_titles", "surnames", "new_surnames",
)  # fmt: skip
_NAME_LISTS = (
    "nicknames",
    "word_names",
    "place_names",
    "honorifics",
    "not_names",
    "surnames",
    "new_surnames",
)
_KEYS = (*GENDERS, "either")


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
    covers: Covers

    def gender_of(self, pronoun: str) -> Gender | None:
        return next((gender for gender in GENDERS if self.pronouns.get(pronoun) == gender), None)


def base_code(code: str) -> str:
    """A regional code, such as pt-br or zh_cn, uses its language's file."""
    return code.replace("_", "-").partition("-")[0]


@lru_cache(maxsize=256)
def language(code: str, language_file: str | None = None) -> Language:
    """The built-in facts, with those of a user's file, as `checked` gave them."""
    content = _content(code) or _content(base_code(code))
    if language_file:
        own = json.loads(language_file)
        content = own if "covers" in own else _lengthened(content, own)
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
        covers=Covers(**content.get("covers", {})),
    )


def checked(path: Path, code: str, content: Mapping[str, Any]) -> dict[str, Any]:
    """A language file's content in one form, whatever its comments, order and spacing."""
    lists = (*_OPTIONAL_WORDS, "discourse_markers")
    built_in = _raw(base_code(code))
    try:
        file = LanguageFile.model_validate(content)
        if built_in.get("grammar", "plain") == "plain":
            file.check_plain(base_code(code), lists)
        else:
            file.check_addition(base_code(code), built_in, lists)
        for style, names in file.names.items():
            lenders = [each for each in _files() if style in _raw(each).get("names", {})]
            if stray := [each for each in names.also_from.split() if each not in lenders]:
                raise ValueError(
                    str(unknown(f"also_from for names.{style}:", stray[0], lenders))[:-1]
                )
    except ValueError as error:
        raise HarnessError(f"Cannot use the language file {path}: {cause_of(error)}.") from error
    data = file.model_dump(exclude={"code"}, exclude_defaults=True)
    words = {k: v if k in _NAME_LISTS else fold(v) for k, v in file.words.items()}
    styles = {style: {"new": {}} | table for style, table in data.get("names", {}).items()}
    return data | {"words": words, "names": styles}


@cache
def _files() -> dict[str, Path]:
    return {file.stem: file for file in sorted(bundled("tasks", "languages").glob("*.toml"))}


@cache
def _raw(code: str) -> dict[str, Any]:
    return tomllib.loads(_files()[code].read_text("utf-8")) if code in _files() else {}


@cache
def _content(code: str) -> dict[str, Any]:
    content = _raw(code)
    is_plain = content and content.get("grammar", "plain") == "plain"
    return checked(_files()[code], code, content) if is_plain else content


def _lengthened(content: Mapping[str, Any], own: Mapping[str, Any]) -> dict[str, Any]:
    """Built-in lists with a user's words. The user's gender for a name wins."""
    words = {k: f"{content['words'].get(k, '')} {v}" for k, v in own["words"].items()}
    names = {}
    for style, added in own["names"].items():
        old = content["names"][style]
        genders = {
            name: key
            for table in (added, added["new"])
            for key in _KEYS
            for name in table.get(key, "").split()
        }
        names[style] = _joined(old, added, genders) | {
            "new": _joined(old["new"], added["new"], genders)
        }
    return {**content, "words": content["words"] | words, "names": content["names"] | names}


def _joined(
    old: Mapping[str, Any], added: Mapping[str, Any], genders: Mapping[str, str]
) -> dict[str, Any]:
    both = {
        key: f"{old.get(key, '')} {added.get(key, '')}".split() for key in (*_KEYS, "also_from")
    }
    return {
        key: " ".join(name for name in dict.fromkeys(listed) if genders.get(name, key) == key)
        for key, listed in both.items()
        if listed
    }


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
