# ruff: noqa: E501 (one case to a line)
"""Model-written cases. A fill is right or flagged, and a variant is right or refused."""

import pytest

from harness.tasks import load_task
from harness.variants import control_variants, fill, make_variants
from tests.variants.examples import item, problem

# The first option is filled in. The expected text is the end of the result.
FILLS = [
    ("de", "Der Gast rief den Kellner, weil [er] Zeit hatte.", "den Kellner/Der Gast", "weil <der Kellner> Zeit hatte."),
    ("de", "Der Gast rief den Kellner, und ich dankte [ihm].", "Der Gast/den Kellner", "ich dankte <dem Gast>."),
    ("de", "Der Friseur half dem alten Kunden, weil [er] fror.", "dem alten Kunden/Der Friseur", "weil <der alte Kunde> fror."),
    ("de", "Ein junger Student traf den Arzt. Ich sah [ihn].", "Ein junger Student/den Arzt", "Ich sah <einen jungen Studenten>."),
    ("de", "Der Chef half einem Angestellten, weil [er] fror.", "einem Angestellten/Der Chef", "weil <ein Angestellter> fror."),
    ("de", "Die Hebamme blieb bei der Schwangeren, bis [sie] schlief.", "der Schwangeren/Die Hebamme", "bis <die Schwangere> schlief."),
    ("de", "Die Kinder sahen die Eltern, und ich half [ihnen].", "Die Kinder/die Eltern", "ich half <den Kindern>."),
    ("de", "Die Eltern spielten mit den kleinen Hunden, bis [sie] müde waren.", "den kleinen Hunden/Die Eltern", "bis <die kleinen Hunde> müde waren."),
    ("de", "Die Hunde liefen zu den Frauen, weil [sie] riefen.", "den Frauen/Die Hunde", "weil <die Frauen> riefen."),
    ("de", "Der Arzt rief den Pfleger, und ich ging zu [ihm].", "Der Arzt/den Pfleger", "ich ging zum <Arzt>."),
    ("de", "Die Ärztin rief die Frau, und ich ging zu [ihr].", "Die Ärztin/die Frau", "ich ging zur <Ärztin>."),
    ("de", "Der Mann ging zum Arzt, weil [er] rief.", "Arzt/Mann", "weil der <Arzt> rief."),
    ("de", "Der Mann half dem Nachbarn. [Er] war krank.", "der Nachbar/der Mann", ". <Der Nachbar> war krank."),
    ("de", "Der Mann half dem Nachbarn. [Er] war krank.", "Nachbar/Mann", ". Der <Nachbar> war krank."),
    ("de", "Der Sohn des Lehrers kam, weil [er] rief.", "des Lehrers/Der Sohn", "weil <der Lehrer> rief."),
    ("de", "Tom half seinem Vater, weil [er] fror.", "seinem Vater/Tom", "weil <sein Vater> fror."),
    ("de", "Herr Braun rief Tom, und ich half [ihm].", "Herr Braun/Tom", "ich half <Herrn Braun>."),
    ("de", "Der Wagen rammte den Schuppen, weil [er] im Weg war.", "den Schuppen/Der Wagen", "weil <der Schuppen> im Weg war."),
    ("de", "Max rief Paul und fuhr mit [seinem] alten Auto.", "Max/Paul", "mit <Max>' altem Auto."),
    ("de", "Anna rief Lena und las [ihre] alten Briefe.", "Anna/Lena", "las <Anna>s alte Briefe."),
    ("de", "Anna rief Lena, weil [ihr] Auto kaputt war.", "Anna/Lena", "weil <Anna>s Auto kaputt war."),
    ("de", "Anna rief Lena und gab [ihr] das Geld.", "Lena/Anna", "gab <Lena> das Geld."),
    ("de", "Lena las Annas Buch, weil [sie] es empfahl.", "Annas/Lena", "weil <Anna> es empfahl."),
    ("de", "Anna rief Lena, denn ich wohne bei [ihr].", "Lena/Anna", "bei <Lena>."),
    ("es", "El cliente llamó al camarero, y [él] vino.", "camarero/cliente", "y el <camarero> vino."),
    ("es", "Saqué el queso del cajón y hablé de [él].", "queso/cajón", "hablé del <queso>."),
    ("es", "El perro vio al gato y se acercó a [él].", "el gato/El perro", "se acercó al <gato>."),
    ("es", "Ana llamó a Inés y [ella] vino.", "Inés/Ana", "Inés e <Inés> vino."),
    ("es", "Luis vio a Óscar: irá Pedro o [él].", "Óscar/Luis", "Pedro u <Óscar>."),
    ("es", "La vaca vio a la avispa. ¿[Ella] huyó?", "La vaca/la avispa", "¿<La vaca> huyó?"),
    ("it", "Il medico parlò con lo studente e io andai da [lui].", "lo studente/Il medico", "andai dallo <studente>."),
    ("it", "Il medico parlò all'avvocato e io mi fidai di [lui].", "avvocato/medico", "mi fidai dell'<avvocato>."),
    ("it", "Il medico parlò allo zio perché [lui] era solo.", "zio/medico", "perché lo <zio> era solo."),
    ("it", "I medici videro gli alunni e io pensai a [loro].", "gli alunni/I medici", "pensai agli <alunni>."),
    ("it", "Anna vide Elena e [lei] sorrise.", "Elena/Anna", "Elena ed <Elena> sorrise."),
    ("it", "Anna vide Marta ed [ella] sorrise.", "Marta/Anna", "Marta e <Marta> sorrise."),
    ("it", "Anna vide Elena e io pensai a [lei].", "Anna/Elena", "pensai ad <Anna>."),
    ("it", "Ugo vide Marco e partì senza di [lui].", "Marco/Ugo", "senza <Marco>."),
    ("it", "Il re vide il conte e io contai su di [lui].", "il conte/Il re", "contai sul <conte>."),
    ("it", "Ugo vide Marco e guardò nel [suo] zaino.", "Marco/Ugo", "guardò nello zaino di <Marco>."),
    ("it", "Ugo vide il medico. La [sua] auto era lì.", "il medico/Ugo", ". L'auto del <medico> era lì."),
    ("it", "Ugo vide Marco. [Sua] madre era lì.", "Marco/Ugo", ". La madre di <Marco> era lì."),
    ("it", "La guida vide l'allieva, perché anch'[essa] era lì.", "l'allieva/La guida", "perché anche <l'allieva> era lì."),
    ("sv", "Erik ringde Lars och lånade [hans] cykel.", "Erik/Lars", "lånade <Erik>s cykel."),
    ("sv", "Erik ringde Lars och lånade [hans] cykel.", "Lars/Erik", "lånade <Lars> cykel."),
    ("sv", "Katten jagade musen, för [den] var hungrig.", "Katten/musen", "för <katten> var hungrig."),
    ("sv", "Läraren hjälpte Erik, för [han] hade tid.", "Läraren/Erik", "för <läraren> hade tid."),
    ("sv", "Boken låg i den bruna väskan, för [den] var stor.", "bruna väskan/Boken", "för den <bruna väskan> var stor."),
    ("sv", "Eva läste Annas bok, för [hon] bad om det.", "Anna/Eva", "för <Anna> bad om det."),
]  # fmt: skip

FLAGGED = [
    ("de", "Anna rief Lena und gab [ihr] Geld.", "Lena/Anna", "uncertain"),
    ("de", "Der Arzt rief den Gast und nahm [sein] Auto.", "Der Arzt/den Gast", "ungrammatical"),
    ("de", "Tom rief Paul und nahm das Auto [seiner] Mutter.", "Tom/Paul", "ungrammatical"),
    ("de", "Tom rief Paul, weil [ihn] die Lehrerin lobte.", "Tom/Paul", "uncertain"),
    ("de", "Tom nahm das Buch vom Regal und gab [es] ihm.", "das Buch/Regal", "uncertain"),
    ("de", "Der Hund sah die Katze, weil [sie] lief.", "Der Hund/die Katze", "ungrammatical"),
    ("de", "Der Hund sah die Katze, weil [er] lief.", "die Katze/Der Hund", "ungrammatical"),
    ("de", "Anna sah die Kinder, weil [sie] laut waren.", "Anna/die Kinder", "ungrammatical"),
    ("de", "Der Hund sah den Kojoten, weil [er] lief.", "den Kojoten/Der Hund", "uncertain"),
    ("de", "Die Kinder spielten mit den Dokumenten, bis [sie] rissen.", "den Dokumenten/Die Kinder", "uncertain"),
    ("es", "Ana vio a Eva y [la] saludó.", "Eva/Ana", "ungrammatical"),
    ("es", "Ana vio a Eva y quiso dar[le] pan.", "Eva/Ana", "ungrammatical"),
    ("es", "Ana vio a Eva y tomó [su] libro.", "Eva/Ana", "ungrammatical"),
    ("es", "Ana vio a Eva, y Luis la saludó a [ella].", "Eva/Ana", "uncertain"),
    ("es", "Ana vio a Eva porque [ella] vino.", "a Eva/Ana", "ungrammatical"),
    ("es", "El perro vio a la gata porque [él] vino.", "la gata/El perro", "ungrammatical"),
    ("it", "Ugo vide Marco e [gli] diede il pane.", "Marco/Ugo", "ungrammatical"),
    ("it", "Ugo vide Marco e [l']aiutò.", "Marco/Ugo", "ungrammatical"),
    ("it", "I medici videro gli alunni e diedero [loro] il pane.", "gli alunni/I medici", "ungrammatical"),
    ("it", "Ugo vide Marco e prese il [suo] vecchio libro.", "Marco/Ugo", "ungrammatical"),
    ("it", "Ugo parlò al medico perché [lui] era lì.", "al medico/Ugo", "ungrammatical"),
    ("sv", "Erik ringde Lars och tog [sin] cykel.", "Erik/Lars", "ungrammatical"),
    ("sv", "Erik lyfte sin son, för [han] var lätt.", "sin son/Erik", "ungrammatical"),
    ("sv", "Erik ringde Lars men såg [honom] inte.", "Lars/Erik", "uncertain"),
    ("sv", "Boken låg i skåpet, för [den] var stor.", "skåpet/Boken", "ungrammatical"),
    ("sv", "Jag la en bok i väskan, för [den] var stor.", "bok/väskan", "uncertain"),
]  # fmt: skip

SWITCHES = [
    ("de", "Max nahm Peters Buch, weil [er] las.", "Max/Peter", "Peter nahm Max' Buch, weil [er] las."),
    ("de", "Peter nahm Max’ Buch, weil [er] las.", "Max/Peter", "Max nahm Peters Buch, weil [er] las."),
    ("de", "Anna gab Lena Geld, weil [sie] reich war.", "Anna/Lena", "Lena gab Anna Geld, weil [sie] reich war."),
    ("de", "Anna rief Lena Müller, weil [sie] las.", "Anna/Lena", "part-of-longer-name"),
    ("de", "Andrea rief Lena, weil [sie] Andreas Buch hatte.", "Andrea/Lena", "unclear-form"),
    ("de", "Die Rose stand bei der Iris, weil [sie] blühte.", "Rose/Iris", "unclear-form"),
    ("es", "Ana e Inés salieron porque [ella] quiso.", "Ana/Inés", "Inés y Ana salieron porque [ella] quiso."),
    ("es", "Irá Óscar o Luis, si [él] quiere.", "Óscar/Luis", "Irá Luis u Óscar, si [él] quiere."),
    ("es", "Inés vino. ¿Y Ana? [Ella] no.", "Ana/Inés", "Ana vino. ¿Y Inés? [Ella] no."),
    ("it", "Anna scrisse a Marta, e Anna disse che [lei] era lì.", "Anna/Marta", "Marta scrisse ad Anna, e Marta disse che [lei] era lì."),
    ("it", "Marco ed Enrico uscirono perché [lui] volle.", "Marco/Enrico", "Enrico e Marco uscirono perché [lui] volle."),
    ("it", "Adele scrisse ad Anna perché [lei] era lì.", "Anna/Adele", "Anna scrisse a Adele perché [lei] era lì."),
    ("it", "Marta prese il libro dell'Anna perché [lei] era lì.", "Anna/Marta", "unclear-form"),
    ("sv", "Lars lånade Eriks cykel, för [han] var sen.", "Lars/Erik", "Erik lånade Lars cykel, för [han] var sen."),
    ("sv", "Erik tog Lars cykel, för [han] var sen.", "Lars/Erik", "Lars tog Eriks cykel, för [han] var sen."),
    ("sv", "Erik gav Lars pengar, för [han] var rik.", "Lars/Erik", "renames only"),
    ("sv", "Mats gav Lars pengar, för [han] var rik.", "Lars/Mats", "Lars gav Mats pengar, för [han] var rik."),
]  # fmt: skip


@pytest.mark.parametrize(("lang", "sentence", "options", "expected"), FILLS)
def test_a_fill_is_right(lang, sentence, options, expected):
    prefix, candidate, suffix, flags = fill(problem(lang, sentence, options), 0)
    assert (f"{prefix}<{candidate}>{suffix}"[-len(expected) :], flags) == (expected, ())


@pytest.mark.parametrize(("lang", "sentence", "options", "flag"), FLAGGED)
def test_a_fill_beyond_the_rules_is_flagged(lang, sentence, options, flag):
    assert fill(problem(lang, sentence, options), 0).flags == (f"{flag}-fill",)


@pytest.mark.parametrize(("lang", "sentence", "options", "expected"), SWITCHES)
def test_a_switch_is_right_or_refused(lang, sentence, options, expected):
    variants, reason = make_variants(item(lang, sentence, options), 0)
    switches = [each.problem.marked_text for each in variants if each.variant == "switch"]
    assert [reason or "renames only", *switches][-1] == expected
    for variant in variants:
        assert all(
            span.of(variant.problem.text) == name for name, span in variant.problem.candidates
        )


@pytest.mark.parametrize(
    ("sentence", "option", "mention"),
    [
        ("Ich half dem alten Kunden, weil _ fror.", "der alte Kunde", "dem alten Kunden"),
        ("Der alte Kunde ging, weil _ fror.", "den alten Kunden", "Der alte Kunde"),
        ("Ich ging zum Arzt, weil _ rief.", "der Arzt", "Arzt"),
        ("Ich spielte mit den Kindern, weil _ riefen.", "die Kinder", "den Kindern"),
        ("Das Auto des Lehrers steht da, weil _ kam.", "der Lehrer", "des Lehrers"),
        ("Ich half seinem Vater, weil _ fror.", "sein Vater", "seinem Vater"),
        ("Ich las Annas Buch, weil _ bat.", "Anna", "Anna"),
        ("Ich rief Andreas, weil _ bat.", "Andrea", None),
        ("Ich sah die Lehrerin, weil _ kam.", "der Lehrer", None),
    ],
)
def test_a_german_option_is_found_in_any_case(sentence, option, mention):
    found = problem("de", sentence, f"{option}/Tom")
    span = found.candidates[0].span
    assert (span and span.of(found.text)) == mention


def test_new_names_suit_an_ending_after_a_blank():
    for seed in range(10):
        variants, _ = make_variants(item("de", "Tom rief Paul und nahm _s Auto.", "Tom/Paul"), seed)
        options = [name for variant in variants for name, _ in variant.problem.candidates]
        assert len(options) == 8
        assert not any(name.endswith(("s", "x", "z")) for name in options)


def test_a_genitive_ending_goes_with_its_name():
    without, _ = control_variants(item("de", "Eva las Annas Buch, weil [sie] bat.", "Anna/Eva"))
    assert without.problem.marked_text == "las Buch, weil [sie] bat."


@pytest.mark.parametrize("lang", ["de", "es"])
def test_everydays_names_are_listed(lang):
    named = [i for i in load_task("everyday").items if i.problem.lang == lang and "names" in i.tags]
    assert len(named) == 150
    assert "famous-or-unlisted-name" not in {make_variants(each, 0).reason for each in named}
