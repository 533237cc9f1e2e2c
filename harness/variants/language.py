"""The facts about a language that `tasks/languages/CODE.toml` holds."""

import tomllib
from dataclasses import dataclass, field
from functools import cache

from harness.content.paths import bundled


@dataclass(frozen=True, eq=False)
class Language:
    code: str
    articles: list[str] = field(default_factory=list)


def language(code: str) -> Language:
    return _languages().get(code) or Language(code)


@cache
def _languages() -> dict[str, Language]:
    files = bundled("tasks", "languages").glob("*.toml")
    return {f.stem: Language(f.stem, **tomllib.loads(f.read_text("utf-8"))) for f in files}
