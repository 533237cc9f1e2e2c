"""Puts a problem as a two-way question, in the default words or in the user's own."""

import re
import tomllib
from collections.abc import Mapping
from functools import cache
from pathlib import Path

from pydantic import BaseModel, TypeAdapter

from harness.content.hashing import digest
from harness.content.paths import bundled
from harness.errors import HarnessError, cause_of, unknown
from harness.models.conversation import Message
from harness.schema import BLANK, Choice, Problem, language_code

OwnPrompt = Mapping[str, Mapping[str, str]]
"""The parts of the prompt that a user's file replaces, by language."""

_EVERY_LANGUAGE = "all"
_LARGEST_FILE = 100_000
_PLACEHOLDER = re.compile(r"\{([A-Za-z_]\w*)\}")
_REQUIRED = ("sentence", "option_a", "option_b")
_PLACEHOLDERS = {"user": (*_REQUIRED, "question", "pronoun"), "pronoun": ("pronoun",)}
_FILE = TypeAdapter(dict[str, dict[str, str]])


class Wording(BaseModel, frozen=True):
    system: str = ""
    user: str
    pronoun: str
    """The question about a pronoun."""
    blank: str
    """The question about a `_`."""
    cue: str
    """What precedes the answer, for a model without a chat template."""


class Prompt:
    def __init__(self, own: OwnPrompt | None = None) -> None:
        own, defaults = own or {}, _defaults()
        self._by_lang = {
            lang: Wording(
                **{
                    **defaults.get(lang, defaults["en"]),
                    **own.get(_EVERY_LANGUAGE, {}),
                    **own.get(lang, {}),
                }
            )
            for lang in (*defaults, *own, _EVERY_LANGUAGE)
        }
        self.digest = digest({k: dict(each) for k, each in self._by_lang.items()}, length=12)

    def wording(self, lang: str) -> Wording:
        """A regional code, such as pt-br, falls back on its language, and any other on English."""
        codes = (lang, re.split("[-_]", lang)[0], _EVERY_LANGUAGE)
        return next(self._by_lang[code] for code in codes if code in self._by_lang)

    def question(self, problem: Problem, option_a: Choice) -> Message:
        wording, values = self.wording(problem.lang), {"pronoun": problem.pronoun}
        question = wording.blank if problem.pronoun == BLANK else wording.pronoun
        values["question"], values["sentence"] = _filled(question, values), problem.marked_text
        values["option_a"], values["option_b"] = listed(problem, option_a)
        return Message("user", _filled(wording.user, values))


def option_a(problem: Problem, seed: int) -> Choice:
    """The candidate to list first. Which of the two a file lists first has no bearing on it."""
    one, two = (digest(seed, problem.text, problem.slot, each) for each in problem.candidates)
    return 1 if (one < two) != problem.other_order else 2


def listed(problem: Problem, option_a: Choice) -> tuple[str, str]:
    return problem.candidates[option_a - 1].text, problem.candidates[2 - option_a].text


def read_prompt(path: Path) -> OwnPrompt:
    """A TOML file replaces any parts, by language. Any other file is the user's turn."""
    try:
        if path.stat().st_size > _LARGEST_FILE:
            raise ValueError(f"it has over {_LARGEST_FILE:,} bytes")
        text = path.read_text("utf-8-sig")
        content = tomllib.loads(text) if path.suffix == ".toml" else {"user": text.strip()}
        tables = {language_code(k): v for k, v in content.items() if isinstance(v, dict)}
        general = {k: v for k, v in content.items() if not isinstance(v, dict)}
        own = _FILE.validate_python({_EVERY_LANGUAGE: general} | tables)
    except (OSError, ValueError) as error:
        raise HarnessError(
            f"Cannot read the prompt in {path}: {cause_of(error)}. Give --prompt a UTF-8 text "
            "file, or a TOML file as in docs/chat.md."
        ) from error
    for parts in own.values():
        for part, words in parts.items():
            _check(part, words, path)
    return own


def _check(part: str, words: str, path: Path) -> None:
    if part not in Wording.model_fields:
        raise unknown(f"part of the prompt in {path}:", part, Wording.model_fields)
    used, allowed = set(_PLACEHOLDER.findall(words)), _PLACEHOLDERS.get(part, ())
    missing = set(_REQUIRED) - used if part == "user" else set()
    if faulty := used - set(allowed) or missing:
        fault = "cannot have" if faulty <= used else "needs"
        offered = ", ".join(f"{{{name}}}" for name in allowed) or "no placeholder"
        raise HarnessError(
            f"The prompt in {path} {fault} {{{min(faulty)}}}. Its {part!r} part takes {offered}."
        )


def _filled(template: str, values: Mapping[str, str]) -> str:
    """In one pass, so that braces in a sentence stay text."""
    return _PLACEHOLDER.sub(lambda found: values[found[1]], template)


@cache
def _defaults() -> dict[str, dict[str, str]]:
    return tomllib.loads(bundled("tasks", "chat", "prompts.toml").read_text("utf-8"))
