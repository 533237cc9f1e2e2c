import pytest
from hypothesis import given
from hypothesis import strategies as st

from harness.schema import Item
from harness.tasks import problem_from_text
from harness.tasks.twins import letters, link_relatives

HEAVY = ("The shelf dropped the box because _ was heavy.", "the shelf", "the box")
WEAK = ("The shelf dropped the box because _ was weak.", "the shelf", "the box")
OTHER = ("Omar phoned Hugo when [he] got lost.", "Omar", "Hugo")
UNRELATED = ("Rain ruined the hay since _ came early.", "rain", "the hay")


def item(fields, lang="en", group="", family="", answer=None):
    return problem_from_text(*fields, lang), answer, group, family


def linked(*drafts):
    return link_relatives([Item(str(n), *draft) for n, draft in enumerate(drafts)])


def groups(*drafts):
    return "".join(item.group for item in linked(*drafts))


@pytest.mark.parametrize(
    ("sentence", "text", "pronoun"),
    [
        ("Al said he saw Bo as [he] ran.", "Al said he saw Bo as he ran.", "he"),
        ("Al saw Bo as ___ ran.", "Al saw Bo as _ ran.", "_"),
        ("Al saw Bo as [_] ran.", "Al saw Bo as _ ran.", "_"),
        ("Al sent Bo my_file as [ he ] ran.", "Al sent Bo my_file as he ran.", "he"),
        ("Al saw Bo as [BLANK] ran.", "Al saw Bo as _ ran.", "_"),
        ("Al saw Bo as […] ran.", "Al saw Bo as _ ran.", "_"),
        ("Al saw Bo [sic] [...] as [he] ran [2].", "Al saw Bo [sic] [...] as he ran [2].", "he"),
        ("AlはBoに［彼］を見た", "AlはBoに彼を見た", "彼"),
    ],
)
def test_slot_forms(sentence, text, pronoun):
    problem = problem_from_text(sentence, "Al", "Bo", "en")
    assert (problem.text, problem.pronoun) == (text, pronoun)
    assert problem.slot.start == text.rindex(pronoun)


def test_candidates_make_a_family_and_words_make_twins():
    reworded = ("As _ gave way, down went box and shelf.", "The box", "The shelf")
    other_options = (WEAK[0], "shelf", "box")
    items = linked(item(HEAVY), item(reworded), item(OTHER))
    assert [each.group + each.family for each in items] == ["00", "10", "22"]
    assert groups(item(HEAVY), item(other_options), item(OTHER)) == "002"


def test_chinese_twins_are_found_by_character_pairs():
    one = item(("小猫追不上老鼠，因为[它]跑得太慢了。", "小猫", "老鼠"), "zh")
    two = item(("小猫追不上老鼠，因为[它]跑得太快了。", "猫", "鼠"), "zh")
    assert groups(one, item(OTHER), two) == "010"


def test_twins_and_repeats_are_found_far_apart():
    assert groups(item(HEAVY), item(OTHER), item(UNRELATED), item(WEAK), item(OTHER)) == "01201"


def test_given_groups_are_kept_but_cannot_part_a_repeated_sentence():
    items = linked(item(HEAVY, group="a"), item(WEAK, group="b"), item(HEAVY, group="c"))
    assert [item.group + item.family for item in items] == ["aa", "bb", "ca"]


def test_one_group_name_in_two_languages_is_one_family():
    english, german = linked(item(HEAVY, group="g"), item(OTHER, "de", group="g"))
    assert english.group != german.group
    assert english.family == german.family


def test_a_pair_needs_different_texts_and_referents():
    swapped = (WEAK[0], WEAK[2], WEAK[1])
    assert linked(item(HEAVY, answer=2), item(swapped, answer=2))[0].paired
    assert not linked(item(HEAVY, answer=2), item(swapped, answer=1))[0].paired
    assert not linked(item(HEAVY, answer=2), item(HEAVY, answer=1))[0].paired
    assert not linked(item(HEAVY), item(WEAK))[0].paired


def test_vowel_signs_tell_words_apart():
    assert letters("लड़का") != letters("लड़की")


labels = st.sampled_from(["", "", "0", "1", "x"])
sentences = st.sampled_from([HEAVY, WEAK, OTHER, UNRELATED])


@given(st.lists(st.builds(item, sentences, st.sampled_from(["en", "de"]), labels, labels)))
def test_families_hold_whole_groups_given_families_and_repeats(drafts):
    families = {}
    for (problem, _, _, given_family), found in zip(drafts, linked(*drafts), strict=True):
        keys = [("group", found.group), ("text", problem), ("family", given_family or object())]
        assert {families.setdefault(key, found.family) for key in keys} == {found.family}
