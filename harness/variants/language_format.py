"""What a user's language file may hold, and what it may claim for its language."""

import re
import tomllib
from collections.abc import Collection, Mapping
from functools import cache
from typing import Annotated, Any, Self

from pydantic import BeforeValidator, Field, StrictBool, model_validator

from harness.content.keys import KnownKeys, check_keys
from harness.content.paths import bundled
from harness.variants.words import fold

FEWEST_NEW_NAMES = 10
_GUIDE = 'See "Adding a language" in docs/variants.md.'


def _words(value: object) -> str:
    if not isinstance(value, str) or re.search("[,;，、]", value):
        raise ValueError('write the words in one string, with only spaces between: "one two"')
    return " ".join(value.split())


Words = Annotated[str, BeforeValidator(_words)]
Folded = Annotated[str, BeforeValidator(lambda value: fold(_words(value)))]


class Covers(KnownKeys):
    """What needs no grammar in a language. By default, nothing."""

    names: StrictBool = False
    """A name is always written the same, and no other word depends on which name it is."""
    nouns: StrictBool = False
    """The same holds for common nouns."""
    pronouns: Folded = ""
    """Those that a candidate can replace with no other change."""
    attached: Folded = ""
    """Those that are written onto the word before, from which a candidate stands apart."""
    except_beside: Folded = ""
    """Words next to which nothing is covered."""


class Pronouns(KnownKeys):
    male: Folded = ""
    female: Folded = ""
    either: Folded = ""
    other: Folded = ""


class _ByGender(KnownKeys):
    male: Words = ""
    female: Words = ""
    either: Words = ""


class Names(_ByGender):
    also_from: Folded = ""
    new: _ByGender = Field(default_factory=_ByGender)

    @model_validator(mode="after")
    def _has_one_gender_each(self) -> Self:
        lists = (self.new.model_dump(), self.model_dump(include=set(_ByGender.model_fields)))
        _check_one_kind([pair for each in lists for pair in each.items()])
        return self


class LanguageFile(KnownKeys):
    code: Folded = ""
    grammar: str = "plain"
    covers: Covers | None = None
    pronouns: Pronouns = Field(default_factory=Pronouns)
    words: dict[str, Words] = Field(default={})
    names: dict[str, Names] = Field(default={})

    def check_addition(
        self, code: str, built_in: Mapping[str, Any], lists: Collection[str]
    ) -> None:
        """A file for a language with rules of its own only lengthens their lists."""
        if extra := sorted(self.model_fields_set - {"code", "words", "names"}):
            raise ValueError(
                f"{code} has built-in rules, to which a file can add only [names] and [words]. "
                f"Remove: {', '.join(extra)}"
            )
        check_keys("list in [words]", self.words, lists)
        check_keys(f"style of {code} name", self.names, built_in["names"])

    def check_plain(self, code: str, lists: Collection[str]) -> None:
        if self.grammar != "plain":
            raise ValueError(
                f"grammar = {self.grammar!r} is not for {code}: built-in rules would give wrong "
                "text in another language. Remove that line, and add a [covers] table"
            )
        if self.covers is None:
            raise ValueError(
                "it has no [covers] table, which says what needs no grammar in the language. If "
                "names never change, add the lines `[covers]` and `names = true`, and list under "
                f"`pronouns` there those that a name can simply replace. {_GUIDE[:-1]}"
            )
        check_keys("list in [words]", self.words, lists)
        _check_one_kind(list(self.pronouns.model_dump().items()))
        covered = f"{self.covers.pronouns} {self.covers.attached}".split()
        listed = " ".join(self.pronouns.model_dump().values()).split()
        if stray := [pronoun for pronoun in covered if pronoun not in listed]:
            raise ValueError(f"[covers] has {stray[0]!r}, but [pronouns] does not. Add it there")
        _check_claims(code, self.covers, covered)
        if self.covers.nouns and not self.covers.names:
            raise ValueError("`nouns = true` needs `names = true`, since a name is a noun too")
        if self.covers.names and not self.names:
            raise ValueError("`names = true` needs names. Add [names.given] and [names.given.new]")
        for style, names in self.names.items():
            counts = {key: len(set(new.split())) for key, new in names.new.model_dump().items()}
            needed = ["either"] if counts["either"] else []
            if counts["male"] or counts["female"] or not needed:
                needed += ["male", "female"]
            if few := [key for key in needed if counts[key] < FEWEST_NEW_NAMES]:
                raise ValueError(
                    f"[names.{style}.new] needs at least {FEWEST_NEW_NAMES} different names under "
                    f"{few[0]}, and has {counts[few[0]]}"
                )


def _check_one_kind(lists: list[tuple[str, str]]) -> None:
    kinds: dict[str, str] = {}
    for kind, listed in lists:
        for word in listed.split():
            if kinds.setdefault(word, kind) != kind:
                raise ValueError(
                    f"{word!r} is under both {kinds[word]} and {kind}. List it once, under "
                    "either if it is for people of any gender"
                )


def _check_claims(code: str, covers: Covers, pronouns: list[str]) -> None:
    """Refuse what is known to be false of a language."""
    limits = _limits()
    for cause, codes in limits["everything"].items():
        if code in _codes(codes) and (covers.names or covers.nouns or pronouns):
            raise ValueError(
                f"[covers] cannot hold for {code}, where {cause}. A file cannot describe that. "
                "Leave [covers] empty, so that variants are refused and fills flagged"
            )
    for cause, codes in limits["nouns"].items():
        if code in _codes(codes) and covers.nouns:
            raise ValueError(f"`nouns = true` cannot hold for {code}, where {cause}. Remove it")
    for codes, listed in limits["pronouns"].items():
        if code in _codes(codes) and (wrong := [p for p in pronouns if p in listed.split()]):
            raise ValueError(
                f"In {code}, a name cannot replace {wrong[0]!r} with no other change. "
                "Take it out of [covers]"
            )


def _codes(listed: str) -> list[str]:
    return listed.replace("/", " ").split()


@cache
def _limits() -> dict[str, dict[str, str]]:
    return tomllib.loads(bundled("tasks", "language-limits.toml").read_text("utf-8"))
