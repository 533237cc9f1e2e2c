"""What is wrong with a task's rows, and what else a reader of its scores should know."""

import unicodedata
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from harness.content.cache import Cache
from harness.content.downloads import downloads_allowed
from harness.content.hashing import files_digest
from harness.content.paths import bundled
from harness.errors import HarnessError
from harness.normalising import letters
from harness.schema import Item
from harness.splits import FOLDS, family_fingerprints, fingerprint, overlapping_families
from harness.tasks.folders import read_path
from harness.tasks.language_files import Paths, files_for, items_with
from harness.tasks.previews import Preview, previews
from harness.tasks.reading import BadRows, Fault, Reading
from harness.tasks.registry import REGISTERED, TaskInfo, list_tasks, load_task, resolve
from harness.tasks.resemblance import cast, option_letters
from harness.tasks.twins import links_translations, referent

# A share this many standard errors from one half arises by chance once in a hundred files.
_BIAS_THRESHOLD = 2.58


@dataclass(frozen=True)
class Validation:
    task: str
    items: int
    labelled: int
    languages: dict[str, int]
    groups: int
    pairs: int
    families: int
    option1_right: float | None
    first_mentioned_right: float | None
    left_out: dict[str, int]
    """How many of its source's problems the task lacks, by reason."""
    grammar: dict[str, Preview]
    """For each language, what its rules would make of the items."""
    problems: list[Fault]
    notes: list[str]
    """What changes the reading of scores, but is not a fault of any row."""
    overlap: dict[str, list[str]]
    """For each registered task that was checked, the places of the sentences that it also has,
    as they are or in translation."""
    unchecked: dict[str, str]
    """The registered tasks that could not be checked, and why."""


def validate(
    name_or_path: str,
    split: str | None = None,
    download: bool = False,
    columns: Mapping[str, str] | None = None,
    language_file: Paths = None,
) -> Validation:
    """With `download`, registered tasks that are not on this machine are fetched for comparison."""
    source = resolve(name_or_path)
    reading, left_out = _read(source, split, columns)
    files = files_for(source, reading.items, language_file)
    reading = replace(reading, items=items_with(reading.items, files))
    items = reading.items
    labelled = [item for item in items if item.answer]
    shares = {
        "Option 1": [item.answer == 1 for item in labelled],
        "The candidate mentioned first": [
            item.answer == first for item in labelled if (first := item.problem.first_mentioned)
        ],
    }
    option1, first_mentioned = (sum(hits) / len(hits) if hits else None for hits in shares.values())
    # Nobody can reword a registered task's options, so there they get one note.
    is_registered = source in {info.name for info in list_tasks()}
    unmentioned = [] if is_registered else _unmentioned(reading)
    problems = [*reading.faults, *unmentioned, *_item_faults(reading), *_repeats(reading)]
    notes = [note for subject, hits in shares.items() for note in _bias_notes(subject, hits)]
    notes += _structure_notes(items)
    if is_registered and (count := len({fault.place for fault in _unmentioned(reading)})):
        notes.append(f"In {count:,} items an option has no span, so attention methods abstain.")
    if isinstance(source, Path) and not source.is_file() and not reading.faults:
        try:
            notes += _training_notes(source, split, columns)
        except BadRows as error:
            problems += error.reading.faults
        except HarnessError as error:
            problems.append(Fault(str(source), str(error)))
    with downloads_allowed(download):
        overlap, unchecked = _overlap(reading, skip=source)
    # Some registered sentences are blind, so neither they nor their twins serve as examples.
    shared = {place for places in overlap.values() for place in places}
    placed = zip(items, reading.places, strict=True)
    unquoted = {item.family for item, place in placed if is_registered or place in shared}
    return Validation(
        task=name_or_path,
        items=len(items),
        labelled=len(labelled),
        languages=dict(Counter(item.problem.lang for item in items)),
        groups=len({item.group for item in items}),
        pairs=sum(item.paired for item in items) // 2,
        families=len({item.family for item in items}),
        option1_right=option1,
        first_mentioned_right=first_mentioned,
        left_out=left_out,
        grammar=previews(items, unquoted),
        problems=problems,
        notes=notes,
        overlap=overlap,
        unchecked=unchecked,
    )


def _read(
    source: str | Path, split: str | None, columns: Mapping[str, str] | None
) -> tuple[Reading, dict[str, int]]:
    if isinstance(source, Path):
        return read_path(source, split, columns), {}
    try:
        task = load_task(source if ":" in source else REGISTERED + source, split, columns)
    except BadRows as error:
        return error.reading, {}
    places = [f"{source}, item {item.id}" for item in task.items]
    return Reading(task.items, places), dict(task.left_out)


def _unmentioned(reading: Reading) -> Iterator[Fault]:
    for item, place in zip(reading.items, reading.places, strict=True):
        for candidate in item.problem.candidates:
            if candidate.span is None:
                yield Fault(
                    place,
                    f"The sentence does not mention {candidate.text!r}, so attention methods will "
                    "abstain. Write the option as the sentence has it, or add a mention column.",
                )


def _item_faults(reading: Reading) -> Iterator[Fault]:
    for item, place in zip(reading.items, reading.places, strict=True):
        problem = item.problem
        one, two = problem.candidates
        if one.span and one.span == two.span:
            yield Fault(place, "Both options point to the same words. Make them distinct.")
        if problem.lang == "en" and _mostly_other_script(problem.text):
            yield Fault(place, "The sentence counts as English. Give its language as lang.")


def _mostly_other_script(text: str) -> bool:
    if text.isascii():
        return False
    latin = ["LATIN" in unicodedata.name(letter, "") for letter in text if letter.isalpha()]
    return sum(latin) < len(latin) / 2


def _repeats(reading: Reading) -> Iterator[Fault]:
    seen: dict[object, tuple[Item, str]] = {}
    for item, place in zip(reading.items, reading.places, strict=True):
        problem = item.problem
        key = (
            problem.lang,
            letters(problem.text[: problem.slot.start]),
            letters(problem.text[problem.slot.end :]),
            option_letters(problem.pronoun),
            cast(problem),
        )
        earlier, its_place = seen.setdefault(key, (item, place))
        if earlier is item:
            continue
        if referent(earlier) != referent(item):
            yield Fault(place, f"Contradicts {its_place}: the same sentence with another answer.")
        else:
            yield Fault(place, f"Duplicates {its_place}, so it would be counted twice.")


def _bias_notes(subject: str, hits: Sequence[bool]) -> Iterator[str]:
    if abs(2 * sum(hits) - len(hits)) > _BIAS_THRESHOLD * len(hits) ** 0.5:
        yield (
            f"Position bias. {subject} is right in {sum(hits):,} of {len(hits):,} items, "
            "so position alone beats chance."
        )


def _structure_notes(items: Sequence[Item]) -> Iterator[str]:
    if items and not any(item.answer for item in items):
        yield "There are no answers, so a run gives predictions and no scores."
    if not links_translations(items):
        yield (
            "The languages are not tied together, so no method will be trained across them. "
            "Give every row a family, and translations the same one."
        )
    sizes = Counter((item.family, item.problem.lang) for item in items)
    (family, _), size = max(sizes.items(), key=lambda entry: entry[1], default=(("", ""), 0))
    if size > max(4, len(items) / FOLDS):
        yield (
            f"{size:,} items are in the one twin group or family {family!r}, which widens "
            "intervals and unbalances folds. If they are unrelated, add group and family columns."
        )


def _training_notes(
    folder: Path, split: str | None, columns: Mapping[str, str] | None
) -> list[str]:
    task = load_task(folder, split, columns)
    training = task.load_training() if task.load_training else ()
    shared = overlapping_families(task.items, {fingerprint(item.problem) for item in training})
    return [f"{len(shared):,} families have a sentence in the train files too."] if shared else []


def _overlap(reading: Reading, skip: str | Path) -> tuple[dict[str, list[str]], dict[str, str]]:
    own = [{fingerprint(item.problem), *item.origins} for item in reading.items]
    overlap, unchecked = {}, {}
    # Loading every task takes seconds, and their data is pinned by the files of this release.
    release = [*Path(__file__).parent.parent.rglob("*.py"), *bundled("tasks").rglob("*")]
    identity = files_digest(sorted(filter(Path.is_file, release)))
    cache = Cache("fingerprints of registered tasks", identity)
    for info in list_tasks():
        if info.name == skip or not own:
            continue
        try:
            theirs = _fingerprints(info, cache)
        except HarnessError as error:
            unchecked[info.name] = str(error)
            continue
        overlap[info.name] = [p for p, f in zip(reading.places, own, strict=True) if f & theirs]
    return overlap, unchecked


def _fingerprints(info: TaskInfo, cache: Cache) -> set[str]:
    # A third party's task lists no splits, and of xwinograd only the size is pinned.
    is_pinned = bool(info.splits) and info.name != "xwinograd"
    if is_pinned and (stored := cache.read([info.name])):
        return set(stored[info.name].decode().split())
    tasks = [load_task(REGISTERED + info.name, split) for split in info.splits or [None]]
    found = family_fingerprints((item for task in tasks for item in task.items), ())
    cache.write({info.name: " ".join(found).encode()} if is_pinned else {})
    return found
