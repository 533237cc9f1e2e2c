"""A user's language files, read and given to the problems in their languages."""

import json
import logging
import os
import re
import tomllib
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from harness.content.hashing import digest
from harness.errors import HarnessError, cause_of
from harness.schema import Candidate, Item, Problem, Task, language_code
from harness.variants import locate
from harness.variants.language import base_code, checked

_LOG = logging.getLogger(__name__)
_CODE = re.compile(r"[a-z]{2,3}(?:[-_][a-z0-9]{2,8})*")
MAX_BYTES = 1_000_000
FOLDER = "languages"

Paths = str | Path | Iterable[str | Path] | None
LanguageFiles = Mapping[str, str]
"""Each language code's file, as `Problem.language_file` holds it."""


def read_language_files(paths: Paths) -> dict[str, str]:
    files: dict[str, str] = {}
    for path in [paths] if isinstance(paths, str | Path) else paths or ():
        code, content = _read(Path(os.path.expanduser(path)))  # noqa: PTH111
        if files.setdefault(code, content) != content:
            raise HarnessError(f"{path} is the second language file for {code}. Give only one.")
    return files


def files_for(source: str | Path, items: Sequence[Item], paths: Paths) -> dict[str, str]:
    """The files at `paths`, and for other languages those of a task folder."""
    files, langs = read_language_files(paths), dict.fromkeys(item.problem.lang for item in items)
    check_used(files, langs)
    if isinstance(source, str) or not source.is_dir():
        return files
    codes = {*langs, *map(base_code, langs)}
    beside = [path for path in source.glob("*.toml") if path.stem in codes]
    own = read_language_files(sorted([*beside, *(source / FOLDER).glob("[!.]*.toml")]))
    return {code: file for code, file in own.items() if base_code(code) not in files} | files


def files_of_items(items: Iterable[Item]) -> dict[str, str]:
    return {i.problem.lang: i.problem.language_file for i in items if i.problem.language_file}


def language_digest(items: Iterable[Item]) -> str | None:
    """Names the files that these items use, by their content. None if they use none."""
    files = files_of_items(items)
    return digest(files, length=12) if files else None


def task_with(task: Task, files: LanguageFiles) -> Task:
    if not files:
        return task
    load = task.load_training
    return replace(
        task,
        items=tuple(items_with(task.items, files)),
        load_training=load and (lambda: items_with(load(), files)),
    )


def items_with(items: Sequence[Item], files: LanguageFiles) -> Sequence[Item]:
    if not files:
        return items
    return [replace(item, problem=problem_with(item.problem, files)) for item in items]


def problem_with(problem: Problem, files: LanguageFiles) -> Problem:
    """The problem with its language's file, and with any mention that only the file can find."""
    content = files.get(problem.lang) or files.get(base_code(problem.lang))
    if not content:
        return problem
    one, two = problem.candidates
    if not (one.span and two.span):
        found = locate(problem.text, (one.text, two.text), problem.lang, problem.slot, content)
        one, two = (
            Candidate(one.text, one.span or found[0]),
            Candidate(two.text, two.span or found[1]),
        )
    return replace(problem, candidates=(one, two), language_file=content)


def check_used(files: LanguageFiles, langs: Iterable[str]) -> None:
    """Warn of a file that no item uses, since its code or the items' may be a mistake."""
    present = dict.fromkeys(langs)
    for code in sorted(files.keys() - {*present, *map(base_code, present)}):
        _LOG.warning(
            "The language file for %s is not used: the items are in %s. Give them the lang %s, or "
            "change the file's code.",
            *(code, ", ".join(present), code),
        )


def _read(path: Path) -> tuple[str, str]:
    try:
        with path.open("rb") as file:
            data = file.read(MAX_BYTES + 1)
        if len(data) > MAX_BYTES:
            raise ValueError(f"it has over {MAX_BYTES:,} bytes. Shorten its lists")
        content = tomllib.loads(data.decode("utf-8-sig"))
    except (OSError, ValueError, RecursionError) as error:
        raise HarnessError(f"Cannot read the language file {path}: {cause_of(error)}.") from error
    code = language_code(str(content.get("code", path.stem)))
    if not _CODE.fullmatch(code):
        raise HarnessError(
            f"The language file {path} does not say which language it is for: {code!r} is no "
            'language code. Start it with a line such as code = "id", or name it id.toml.'
        )
    return code, json.dumps(checked(path, code, content), sort_keys=True)
