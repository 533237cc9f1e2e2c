# ruff: noqa: E501 (one case to a line)
import pytest

from harness.schema import RENAMES, SWITCH
from harness.variants import make_variants
from tests.variants.examples import item, problem

# The sentence and its options, then the same under the first new names.
RENAMED = [
    ("en", "Ken hid from the boss as [he] was late. Ken ran.", "Ken/the boss", "Patrick hid from the boss as [he] was late. Patrick ran.", "Patrick/the boss"),
    ("en", "Dad told Sam that [he] was late.", "Dad/Sam", "Dad told Gary that [he] was late.", "Dad/Gary"),
    ("en", "Tom met Dr. Adams because [he] was ill.", "Tom/Adams", "Anthony met Dr. Turner because [he] was ill.", "Anthony/Turner"),
    ("en", "Mrs. James paid the cook as _ was rich.", "Mrs. James/the cook", "Mrs. Dawson paid the cook as _ was rich.", "Mrs. Dawson/the cook"),
    ("en", "Uncle Bob paid Mr. Smith as [he] was rich.", "Uncle Bob/Mr. Smith", "Uncle Adam paid Mr. Johnson as [he] was rich.", "Uncle Adam/Mr. Johnson"),
    ("fr", "Le voisin a le vélo de Joël car [il] est pressé.", "le voisin/Joël", "Le voisin a le vélo d'Étienne car [il] est pressé.", "le voisin/Étienne"),
    ("fr", "M. Martin a vu le docteur Dupont car [il] toussait.", "M. Martin/le docteur Dupont", "M. Morin a vu le docteur Renaud car [il] toussait.", "M. Morin/le docteur Renaud"),
    ("pt", "A dona Rita ligou à médica porque [ela] tossia.", "a dona Rita/a médica", "A dona Renata ligou à médica porque [ela] tossia.", "a dona Renata/a médica"),
    ("ru", "Врач позвонил Павлу, ведь [он] ждал.", "Врач/Павлу", "Врач позвонил Андрею, ведь [он] ждал.", "Врач/Андрею"),
    ("ru", "Олег пришёл к мистеру Смиту, ведь [он] ждал.", "Олег/мистеру Смиту", "Максим пришёл к мистеру Уилсону, ведь [он] ждал.", "Максим/мистеру Уилсону"),
    ("ru", "Эмма отдала мяч Джейн, ведь [она] устала.", "Эмма/Джейн", "Ольга отдала мяч Эмили, ведь [она] устала.", "Ольга/Эмили"),
    ("ja", "田中さんは上司に謝った。[彼]は遅れた。", "田中さん/上司", "山下さんは上司に謝った。[彼]は遅れた。", "山下さん/上司"),
    ("zh", "老王帮了小李，因为[他]很忙。", "老王/小李", "老胡帮了小郑，因为[他]很忙。", "老胡/小郑"),
    ("zh", "老王帮了司机，因为[他]很忙。", "老王/司机", "老林帮了司机，因为[他]很忙。", "老林/司机"),
]  # fmt: skip

REFUSED = [
    ("en", "God made Adam as [he] was lonely.", "God/Adam", "famous-or-unlisted-name"),
    ("en", "Batman caught the thief as [he] was fast.", "Batman/the thief", "not-names"),
    ("en", "William met the Prince of Wales as [he] was in.", "William/the Prince of Wales", "not-names"),
    ("en", "Alexander paid the sage Aristotle as [he] was rich.", "Alexander/the sage", "not-names"),
    ("en", "Dr. Freud saw the boy as [he] was ill.", "Dr. Freud/the boy", "not-names"),
    ("en", "King George paid the cook as [he] was rich.", "George/the cook", "part-of-longer-name"),
    ("en", "Dr. John Smith saw the boy as [he] was ill.", "Smith/the boy", "part-of-longer-name"),
    ("en", "Mr. Smith met Mrs. Smith as _ was in.", "Mr. Smith/Mrs. Smith", "unclear-form"),
    ("en", "Mary met the man as [he] left.", "Mary/the man", "gender-clash"),
    ("en", "Sam asked her boss as [he] knew.", "Sam/her boss", "unknown-gender"),
    ("en", "Sam saw the nurse as _ had her pills.", "Sam/the nurse", "unknown-gender"),
    ("en", "Florence beat the village as _ has more art.", "Florence/the village", "name-may-be-a-word"),
    ("en", "Robert hid from the boss as [he] was late. Bob ran.", "Robert/the boss", "called-by-another-name"),
    ("fr", "Camille est tombée sur le voisin car [il] passait.", "Camille/le voisin", "unknown-gender"),
    ("fr", "Florence vaut la capitale car [elle] est belle.", "Florence/la capitale", "name-may-be-a-word"),
    ("ja", "神はアダムを作った。[彼]は孤独だった。", "神/アダム", "not-names"),
]  # fmt: skip


@pytest.mark.parametrize(("lang", "sentence", "options", "renamed", "new_options"), RENAMED)
def test_a_name_beside_a_role_or_a_title_is_only_renamed(
    lang, sentence, options, renamed, new_options
):
    variants, reason = make_variants(item(lang, sentence, options), 0)
    assert (tuple(each.variant for each in variants), reason) == (RENAMES, None)
    assert variants[0].problem == problem(lang, renamed, new_options)
    assert len({each.problem.text for each in variants}) == 3


@pytest.mark.parametrize(("lang", "sentence", "options", "reason"), REFUSED)
def test_a_name_that_may_matter_is_kept(lang, sentence, options, reason):
    assert make_variants(item(lang, sentence, options), 0) == ((), reason)


@pytest.mark.parametrize("seed", range(20))
def test_a_new_name_is_not_one_that_the_other_person_could_go_by(seed):
    original = item("zh", "王老师批评了小李，因为[他]迟到了。", "王老师/小李")
    for variant in make_variants(original, seed).items:
        (teacher, _), (pupil, _) = variant.problem.candidates
        assert teacher[0] != pupil[1]
    original = item("en", "Mary fed her daughter Anne as [she] was kind.", "Mary/her daughter")
    assert not [v for v in make_variants(original, seed).items if "Anna" in v.problem.text]


def test_a_verb_is_not_taken_for_a_title():
    variants = make_variants(item("en", "Tom would coach Nelson as _ knew more.", "Tom/Nelson"), 0)
    assert variants.items[0].variant == SWITCH


def test_a_requested_switch_that_is_refused_leaves_the_renames():
    original = item("en", "Tom met the old man as _ left.", "Tom/the man", "always")
    assert tuple(each.variant for each in make_variants(original, 0).items) == RENAMES
