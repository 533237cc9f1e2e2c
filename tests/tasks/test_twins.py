"""Families depend on what the sentences say, and not on their order or on the names in them."""

import random
from collections import Counter, defaultdict
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from harness.run.folds import strict_folds
from harness.schema import Item
from harness.tasks import item_record, load_task, problem_from_text
from harness.tasks.twins import link_relatives, related_families

ENGLISH = [item for item in load_task("wino6").items if item.problem.lang == "en"]
SCHEMAS = [
    "{} lent {} a ladder because [she] owned two.",
    "{} lent {} a ladder because [she] wanted to paint the ceiling.",
    "{} finished the race well before {}, as [she] had trained all winter.",
    "{} finished the race well after {}, as [she] had trained all winter.",
    "{} phoned {} when [she] got lost.",
    "{} phoned {} when [she] got promoted.",
]
NAMES = ["Ida", "Mary Ann", "Zoe", "Nina", "Eva", "Uma"]


def drafts(problems):
    return [Item(str(n), problem, None, "", "") for n, problem in enumerate(problems)]


def written(schema, one, two):
    return problem_from_text(schema.format(one, two), one, two, "en")


def partition(items, key="family"):
    parts = defaultdict(set)
    for item in items:
        parts[getattr(item, key)].add(item.id)
    return set(map(frozenset, parts.values()))


def as_rows(items):
    kept = ("sentence", "option1", "option2", "answer")
    return [{key: record[key] for key in kept} for record in map(item_record, items)]


@pytest.mark.parametrize(
    ("name", "families", "pairs"),
    [
        ("half_group.csv", {1}, 1),
        ("merged.xlsx", {1}, 1),
        ("templates_shuffled.csv", {3}, 18),
        ("twins_apart.csv", {1}, 3),
        ("twins_merged.csv", {1, 2}, 2),
    ],
)
def test_families_and_pairs(files, name, families, pairs):
    items = load_task(files / name).items
    assert len(partition(items)) in families
    assert sum(item.paired for item in items) == len(items) == 2 * pairs


casts = st.permutations(NAMES).map(lambda names: names[:2])
templated = st.builds(lambda schema, cast: written(schema, *cast), st.sampled_from(SCHEMAS), casts)
problems = st.lists(
    templated | st.sampled_from([item.problem for item in ENGLISH[:40]]), max_size=60
)


@given(problems, st.randoms())
def test_shuffling_changes_no_family(problems, rng):
    items = drafts(problems)
    before = {item.id: item.family for item in link_relatives(items)}
    rng.shuffle(items)
    assert {item.id: item.family for item in link_relatives(items)} == before


@given(st.lists(casts, min_size=len(SCHEMAS), max_size=len(SCHEMAS)), st.integers(1, 3))
def test_names_change_no_family(casts, copies):
    problems = [written(schema, *cast) for schema, cast in zip(SCHEMAS, casts, strict=True)]
    problems += [
        written(schema, "Lia", f"Ro{'a' * n}") for n in range(copies) for schema in SCHEMAS
    ]
    families = [item.family for item in link_relatives(drafts(problems))]
    assert families == list("002244") * (copies + 1)


def test_the_same_two_names_throughout_make_no_one_family():
    items = link_relatives(drafts(written(schema, "Ida", "Zoe") for schema in SCHEMAS))
    assert [item.group + item.family for item in items] == ["00", "00", "22", "22", "44", "44"]


def test_a_shuffled_file_keeps_its_pairs(write):
    truth = random.Random(0).sample(ENGLISH, len(ENGLISH))
    rows = [row | {"id": item.id} for row, item in zip(as_rows(truth), truth, strict=True)]
    items = load_task(write("a.jsonl", rows)).items
    assert partition(items, "group") == partition(truth, "group")
    assert len(partition(items)) > 90


@pytest.mark.parametrize("column", ["group", "family"])
def test_a_name_on_each_blocks_first_row_holds_for_the_block(write, column):
    unlike = as_rows(ENGLISH[:12:2])
    rows = [row | {column: "" if n % 3 else f"g{n}"} for n, row in enumerate(unlike)]
    assert [item.family for item in load_task(write("a.jsonl", rows)).items] == ["g0"] * 3 + [
        "g3"
    ] * 3


def test_twins_stay_together_when_a_shuffle_looks_like_blocks(write):
    rows = as_rows(ENGLISH[n] for n in (0, 3, 2, 1))
    rows[0]["group"], rows[2]["group"] = "a", "b"
    first, *_, its_twin = load_task(write("a.jsonl", rows)).items
    assert first.family == its_twin.family


def test_unlike_rows_below_a_named_one_stay_apart(write):
    rows = as_rows(ENGLISH[:6])
    rows[0]["group"] = "g"
    assert [item.family for item in load_task(write("a.jsonl", rows)).items] == list("gg3355")


def test_twins_under_other_names_are_related_across_files():
    training = link_relatives(drafts(written(schema, "Ida", "Zoe") for schema in SCHEMAS[::2]))
    test = link_relatives(drafts(map(written, SCHEMAS[3::-2], ("Eva", "Uma"), ("Lia", "Ro"))))
    assert related_families(training, test) == {"0": {"1"}, "1": {"0"}}
    assert related_families(ENGLISH, [replace(item, declared=()) for item in test]) == {}


def leaked(items, truth):
    twin = {item.id: known.group for item, known in zip(items, truth, strict=True)}
    leaks = 0
    for fold in strict_folds(items, items, seed=0):
        trained = {twin[item.id] for item in fold.train}
        leaks += sum(twin[i.id] in trained for i in items if i.id in fold.test)
    return leaks


def test_xwinos_english_as_a_users_file(public_data, write):
    truth = [item for item in load_task("xwino").items if item.problem.lang == "en"]
    rows, first = as_rows(truth), {item.group: n for n, item in reversed(list(enumerate(truth)))}
    for group, n in first.items():
        rows[n]["group"] = f"g{group}"
    assert leaked(load_task(write("a.jsonl", rows)).items, truth) == 0

    random.Random(0).shuffle(truth)
    items = load_task(write("b.jsonl", as_rows(truth))).items
    assert leaked(items, truth) < len(items) / 100
    sizes = Counter(item.family for item in items)
    assert len(sizes) > 900
    assert max(sizes.values()) < len(items) / 20
