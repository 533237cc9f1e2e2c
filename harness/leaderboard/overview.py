"""What spans the boards: the declared suite, the tasks, the models and the languages."""

import re
import tomllib
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from babel import Locale
from pydantic import Field

from harness.content.keys import KnownKeys
from harness.content.paths import bundled
from harness.errors import HarnessError, cause_of
from harness.leaderboard.boards import Board, Split
from harness.leaderboard.entries import Entry, unique_slugs
from harness.models.aliases import ALIASES
from harness.tasks import list_tasks
from harness.tasks.manifest import read_manifest

_HUB_ID = re.compile(r"\w[\w.-]*/([\w.-]+)")


class _SuiteTask(KnownKeys):
    task: str
    split: str = "all"


class _Suite(KnownKeys):
    tasks: list[_SuiteTask] = Field(min_length=1)


def read_suite(path: Path | None = None) -> list[Split]:
    path = path or bundled("leaderboard", "suite.toml")
    try:
        suite = _Suite.model_validate(tomllib.loads(path.read_text("utf-8-sig")))
    except (OSError, ValueError) as error:
        raise HarnessError(
            f"Cannot read the suite {path}: {cause_of(error)}. Write it as "
            'tasks = [{ task = "xwino", split = "all" }].'
        ) from error
    return [(each.task, each.split) for each in suite.tasks]


@dataclass(frozen=True)
class System:
    """A model, or the name that its runs were given."""

    id: str
    name: str
    short_name: str
    """Without the owner of a Hub model, unless another has the same name."""
    entries: dict[Board, list[Entry]]
    """In their tables' order, and so with the best ranked entry before any other."""

    @property
    def all_entries(self) -> list[Entry]:
        return [entry for own in self.entries.values() for entry in own]

    def best_by_track(self, board: Board) -> list[Entry]:
        best: dict[str, Entry] = {}
        for entry in self.entries.get(board, ()):
            if entry in board.ranking.ranks:
                best.setdefault(entry.track, entry)
        return list(best.values())


@dataclass(frozen=True)
class Language:
    id: str
    code: str
    name: str
    boards: list[Board]


class Overview:
    def __init__(self, boards: Sequence[Board], suite: Sequence[Split]) -> None:
        self.boards = boards
        self.tasks = {task.name: task for task in list_tasks()}
        self.in_suite = [b for b in boards if (b.benchmark.task, b.benchmark.split) in suite]
        self.columns = self.in_suite or boards
        """The tasks of the matrix. A site with none of the suite's shows its own."""
        self.systems = {
            system.name: system for system in sorted(_systems(boards), key=self._place_in_matrix)
        }
        self.languages = {language.code: language for language in _languages(boards)}

    def _place_in_matrix(self, system: System) -> tuple[object, ...]:
        """By the first task, then the next. A mean would compare unlike tasks and tracks."""
        best = (system.best_by_track(board)[:1] for board in self.columns)
        return [-(own[0].pooled.accuracy or 0) if own else 1 for own in best], system.name

    def about(self, board: Board) -> str:
        """What a registered task and its split are, in a sentence or two."""
        name, split = board.benchmark.task, board.benchmark.split
        if not (task := self.tasks.get(name)) or not task.title:
            return ""
        title = re.sub(f"(?i)^{re.escape(name)}: ", "", task.title)
        parts = [title[0].upper() + title[1:]]
        if split != "all" and split in task.splits:
            about = read_manifest(bundled("tasks", name)).splits[split].about
            parts.append(f"“{split}” is {about.partition(';')[0]}")
        return " ".join(part if part.endswith("?") else f"{part}." for part in parts)

    def short_name(self, entry: Entry) -> str:
        return self.systems[entry.system].short_name if entry.system else ""

    def full_label(self, board: Board, entry: Entry) -> str:
        """A line of text that names this entry and no other of its board."""
        label = " · ".join(filter(None, (self.short_name(entry), entry.method)))
        return f"{label} ({', '.join(notes)})" if (notes := board.notes[entry]) else label


def search_words(entries: Sequence[Entry]) -> str:
    """The names by which a visitor may look for them, the command line's aliases among them."""
    own = ((e.system, e.model, e.model and e.run.system.base, e.method) for e in entries)
    names = [name for each in own for name in each if name]
    names += [alias for alias, model in ALIASES.items() if model in names]
    return " ".join(dict.fromkeys(names))


def _systems(boards: Sequence[Board]) -> list[System]:
    found: dict[str, dict[Board, list[Entry]]] = defaultdict(lambda: defaultdict(list))
    for board in boards:
        for entry in board.entries:
            if entry.system:
                found[entry.system][board].append(entry)
    short = {name: match[1] if (match := _HUB_ID.fullmatch(name)) else name for name in found}
    uses, ids = Counter(short.values()), unique_slugs(sorted(found))
    return [
        System(ids[name], name, short[name] if uses[short[name]] == 1 else name, dict(entries))
        for name, entries in found.items()
    ]


def _languages(boards: Sequence[Board]) -> list[Language]:
    names = Locale("en").languages
    ids = unique_slugs(sorted(lang for board in boards for lang in board.sizes))
    languages = (
        Language(id_, code, names.get(code, code), [b for b in boards if code in b.sizes])
        for code, id_ in ids.items()
    )
    return sorted(languages, key=lambda language: language.name)
