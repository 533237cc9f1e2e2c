# ruff: noqa: E501 (one case to a line)
import pytest

from harness.schema import SWITCH
from harness.variants import make_variants
from tests.variants.examples import item, problem

SWITCHES = [
    ("fr", "Le chien a suivi l'éléphant car [il] avait faim.", "le chien/l'éléphant", "L'éléphant a suivi le chien car [il] avait faim."),
    ("fr", "Le chat parle à l'oiseau près du chat car [il] rêve.", "le chat/l'oiseau", "L'oiseau parle au chat près de l'oiseau car [il] rêve."),
    ("fr", "Ce pot vaut plus qu'un œuf car [il] est rare.", "pot/œuf", "Cet œuf vaut plus qu'un pot car [il] est rare."),
    ("fr", "Ma robe cache ton écharpe car [elle] est longue.", "robe/écharpe", "Mon écharpe cache ta robe car [elle] est longue."),
    ("fr", "Les voisines ont écrit aux chanteuses car [elles] partaient.", "les voisines/les chanteuses", "Les chanteuses ont écrit aux voisines car [elles] partaient."),
    ("fr", "Le juge a le stylo d'Éric car [il] écrit.", "le juge/Éric", "Éric a le stylo du juge car [il] écrit."),
    ("fr", "L’homme porte son fils car [il] est fort.", "l’homme/son fils", "Son fils porte l’homme car [il] est fort."),
    ("fr", "Zorblat court plus vite qu'Ixor car [il] s'entraîne.", "Zorblat/Ixor", "Ixor court plus vite que Zorblat car [il] s'entraîne."),
    ("pt", "A chave caiu perto da caixa porque [ela] tremia.", "a chave/a caixa", "A caixa caiu perto da chave porque [ela] tremia."),
    ("pt", "O juiz ficou perto de Rui porque _ pediu.", "o juiz/Rui", "Rui ficou perto do juiz porque _ pediu."),
    ("pt", "A médica abraçou sua tia porque a _ chorou.", "médica/tia", "A tia abraçou a médica porque a _ chorou."),
]  # fmt: skip

REFUSALS = [
    ("fr", "Le pot cache la clé car _ brille.", "le pot/la clé", "gender-clash"),
    ("fr", "Le pot cache les sacs car _ brille.", "le pot/les sacs", "gender-clash"),
    ("fr", "Les filles sont venues avant les garçons car [ils] dormaient.", "les filles/les garçons", "gender-clash"),
    ("fr", "L'ancre est tombée sur le pont car [il] tremblait.", "l'ancre/le pont", "unknown-gender"),
    ("fr", "La clé raye la porte quand il la porte, car [elle] pique.", "la clé/la porte", "unclear-form"),
    ("fr", "Le bel arbre cache le mur car [il] est haut.", "arbre/mur", "unclear-form"),
    ("fr", "Le chef de gare a vu le juge car [il] passait.", "le chef/le juge", "unclear-form"),
    ("fr", "Le bus jaune suit le taxi car [il] est lent. Le bus cale.", "le bus jaune/le taxi", "unclear-form"),
    ("fr", "Zorblat a vu un homme barbu car [il] passait.", "Zorblat/un homme", "unclear-form"),
    ("fr", "Zorblat a vu un homme. Zorblat a ri car [il] passait.", "Zorblat/un homme", "unclear-form"),
    ("fr", "Ses fils jouent près des voisins car [ils] rient.", "ses fils/les voisins", "unclear-form"),
    ("fr", "On va de Zorbie en Quixie car [elle] est loin.", "Zorbie/Quixie", "unclear-form"),
    ("pt", "O menino viu um cão que latia e corria porque [ele] saiu.", "o menino/um cão que latia", "unclear-form"),
    ("pt", "Ximbra ficou cansada antes de Quix porque _ correu.", "Ximbra/Quix", "unknown-gender"),
]  # fmt: skip


@pytest.mark.parametrize(("lang", "sentence", "options", "expected"), SWITCHES)
def test_nouns_that_agree_are_switched_on_request(lang, sentence, options, expected):
    assert SWITCH not in [v.variant for v in make_variants(item(lang, sentence, options), 0).items]
    (switch,), _ = make_variants(item(lang, sentence, options, "always"), 0)
    assert switch.problem == problem(lang, expected, "/".join(reversed(options.split("/"))))


@pytest.mark.parametrize(("lang", "sentence", "options", "reason"), REFUSALS)
def test_a_switch_that_could_break_the_grammar_is_refused(lang, sentence, options, reason):
    assert make_variants(item(lang, sentence, options, "always"), 0) == ((), reason)
