# ruff: noqa: E501 (one case to a line)
from dataclasses import replace

import pytest

from harness.schema import RENAMES, SWITCH
from harness.variants import make_variants
from harness.variants.grammars import grammar_of
from harness.variants.names import with_names
from harness.variants.people import find_people
from tests.variants.examples import item, problem

SWITCHES = [
    ("en", "Ann lent Anna the notes because [she] had missed class.", "Ann/Anna", "Anna lent Ann the notes because [she] had missed class."),
    ("en", "Tom fixed Raj's bike, but Raj left before [he] was paid.", "Tom/Raj", "Raj fixed Tom's bike, but Tom left before [he] was paid."),
    ("en", "Before [he] left, Tom gave Jonathan Tom's keys.", "Jonathan/Tom", "Before [he] left, Jonathan gave Tom Jonathan's keys."),
    ("en", "Tom took James' bike as _ was late.", "Tom/James", "James took Tom's bike as _ was late."),
    ("en", "In Oslo Sam paid for Alex, as _ had her purse.", "Sam/Alex", "In Oslo Alex paid for Sam, as _ had her purse."),
    ("fr", "Marc a pris le vélo d'Olivier car [il] était en retard.", "Marc/Olivier", "Olivier a pris le vélo de Marc car [il] était en retard."),
    ("fr", "Lorsqu'Anne a vu Léa, [elle] a souri.", "Anne/Léa", "Lorsque Léa a vu Anne, [elle] a souri."),
    ("fr", "Yann court plus vite qu'Henri car [il] s'entraîne.", "Yann/Henri", "Henri court plus vite que Yann car [il] s'entraîne."),
    ("pt", "Lia pegou a bolsa da Rita porque [ela] pediu.", "Lia/Rita", "Rita pegou a bolsa da Lia porque [ela] pediu."),
    ("pt", "O Rui ligou ao Tiago porque [ele] pediu.", "o Rui/o Tiago", "O Tiago ligou ao Rui porque [ele] pediu."),
    ("ru", "Олег позвонил Павлу, потому что [он] скучал.", "Олег/Павлу", "Павел позвонил Олегу, потому что [он] скучал."),
    ("ru", "Любовь написала Вере, когда [она] уехала.", "Любовь/Вера", "Вера написала Любови, когда [она] уехала."),
    ("ru", "Степан спорил с Ильёй, ведь [он] упрям.", "Степан/Илья", "Илья спорил со Степаном, ведь [он] упрям."),
    ("ru", "Том ждал Александра, ведь [он] опоздал.", "Том/Александра", "Александр ждал Тома, ведь [он] опоздал."),
    ("ru", "Мэри пришла к Ольге, ведь [она] скучала.", "Мэри/Ольга", "Ольга пришла к Мэри, ведь [она] скучала."),
    ("ja", "トムはトムソンに本を貸した。[彼]は親切だからだ。", "トム/トムソン", "トムソンはトムに本を貸した。[彼]は親切だからだ。"),
    ("ja", "田中先生は佐藤くんを叱った。[彼]は遅れた。", "田中先生/佐藤くん", "佐藤先生は田中くんを叱った。[彼]は遅れた。"),
    ("zh", "李明追不上李明华，因为[他]太慢了。", "李明/李明华", "李明华追不上李明，因为[他]太慢了。"),
    ("zh", "王丽娟帮了李秀兰，因为_很忙。", "王丽娟/李秀兰", "李秀兰帮了王丽娟，因为_很忙。"),
    ("zh", "老王帮了老李，因为[他]很忙。", "老王/老李", "老李帮了老王，因为[他]很忙。"),
    ("en", "Don called Tom as [he] was late. Don't ask why.", "Don/Tom", "Tom called Don as [he] was late. Don't ask why."),
    ("en", "Mark met Tom. Mark was glad as [he] was early.", "Mark/Tom", "Tom met Mark. Tom was glad as [he] was early."),
    ("en", "Robert thanked Bob as [he] helped.", "Robert/Bob", "Bob thanked Robert as [he] helped."),
    ("en", "Mr. Smith met Mr. Jones as _ was in. Smith left.", "Mr. Smith/Mr. Jones", "Mr. Jones met Mr. Smith as _ was in. Jones left."),
    ("en", "Zoë met Renee as [she] was early.", "Zoë/Renee", "Renee met Zoë as [she] was early."),
    ("fr", "Luc a le vélo d'Etienne car [il] est là.", "Luc/Etienne", "Etienne a le vélo de Luc car [il] est là."),
    ("fr", "Luc a le vélo d'Émile car [il] est là.", "Luc/Emile", "Émile a le vélo de Luc car [il] est là."),
    ("pt", "Joao ligou ao Antonio porque [ele] pediu.", "Joao/Antonio", "Antonio ligou ao Joao porque [ele] pediu."),
]  # fmt: skip

NEW_NAMES = [
    ("en", "Mark helped Bill mark the bill because [he] was quicker.", "Mark/Bill", "Omar Hugo", "Omar helped Hugo mark the bill because [he] was quicker."),
    ("fr", "Luc court plus vite que Paul car [il] s'entraîne.", "Luc/Paul", "Luc Émile", "Luc court plus vite qu'Émile car [il] s'entraîne."),
    ("ru", "Нина думала о Марии, пока [она] болела.", "Нина/Мария", "Нина Анна", "Нина думала об Анне, пока [она] болела."),
    ("zh", "小张把伞借给了小刘，因为[他]没带。", "小张/小刘", "小陈 小赵", "小陈把伞借给了小赵，因为[他]没带。"),
]  # fmt: skip

NOUN_SWITCHES = [
    ("The cup hit the jar, so the jar fell and [it] broke.", "the cup/the jar", "The jar hit the cup, so the cup fell and [it] broke."),
    ("An apple hit a pear as _ fell.", "apple/pear", "A pear hit an apple as _ fell."),
    ("Tom heard a man as [he] left.", "Tom/the man", "A man heard Tom as [he] left."),
    ("The nurse fed her aunt as [she] was kind.", "the nurse/the aunt", "The aunt fed the nurse as [she] was kind."),
    ("Cats chase dogs when [they] are bored.", "Cats/dogs", "Dogs chase cats when [they] are bored."),
    ("Zorblat paid Quix as _ was rich.", "Zorblat/Quix", "Quix paid Zorblat as _ was rich."),
]  # fmt: skip

NOUN_REFUSALS = [
    ("The boy met the old man as _ left.", "the boy/the man", "unclear-form"),
    ("The cups hit the jar as _ fell. The cups were old.", "the cups/the jar", "unclear-form"),
    ("Tom met Bob and took Bobs hat as _ was cold.", "Tom/Bob", "unclear-form"),
    ("Zorblat visited Florence in Florence as _ was ill.", "Zorblat/Florence", "name-may-be-a-word"),
    ("Robert thanked Zorblat as _ helped. Bob smiled.", "Robert/Zorblat", "called-by-another-name"),
]  # fmt: skip

REFUSALS = [
    ("en", "Darwin could quote Aristotle because [he] lived later.", "Darwin/Aristotle", "famous-or-unlisted-name"),
    ("en", "The cup hit the jar and [it] broke.", "the cup/the jar", "not-names"),
    ("en", "Victoria is bigger than Florence, so [it] is louder.", "Victoria/Florence", "not-names"),
    ("en", "Tom met Mary because [he] was bored.", "Tom/Mary", "gender-clash"),
    ("en", "Tom met Mary because _ was bored.", "Tom/Mary", "gender-clash"),
    ("en", "Sam met Alex because _ was bored.", "Sam/Alex", "unknown-gender"),
    ("en", "Tom met Bill Gates because [he] was rich.", "Tom/Bill", "part-of-longer-name"),
    ("en", "Tom met Bob and took Bobs hat as [he] was cold.", "Tom/Bob", "unclear-form"),
    ("en", "Tom's uncle left as [he] was ill.", "Tom/Tom's uncle", "nested-candidates"),
    ("en", "Tom left as [he] was ill.", "Tom/Bob", "not-in-text"),
    ("fr", "Jean-Paul a vu Luc car [il] passait.", "Paul/Luc", "part-of-longer-name"),
    ("ru", "Саша позвонила Олегу, ведь _ ждал.", "Саша/Олег", "unclear-form"),
    ("ru", "Нина нашла Олю и Олину книгу, и [она] рада.", "Нина/Оля", "unclear-form"),
    ("ja", "トム・クルーズはボブに会った。[彼]は喜んだ。", "トム/ボブ", "part-of-longer-name"),
    ("zh", "姚明比王刚高，所以[他]赢了。", "姚明/王刚", "not-names"),
    ("xx", "Tom traf Paul, weil [er] Zeit hatte.", "Tom/Paul", "no-language-file"),
    ("en", "Rose thanked Ann as [she] helped. Rose petals fell.", "Rose/Ann", "name-may-be-a-word"),
    ("en", "Ann visited Florence in Florence as [she] was ill.", "Ann/Florence", "name-may-be-a-word"),
    ("fr", "Anne a vu Florence à Florence car [elle] y vit.", "Anne/Florence", "name-may-be-a-word"),
    ("ru", "Вера помогла Нине, ведь [она] добра. Вера в людей важна.", "Вера/Нине", "name-may-be-a-word"),
    ("ja", "石川は田中と石川県へ行った。[彼]が誘った。", "石川/田中", "name-may-be-a-word"),
    ("zh", "小白帮了小李，因为[他]有小白兔。", "小白/小李", "name-may-be-a-word"),
    ("en", "Tom thanked Sam as [he] helped. Tommy is polite.", "Tom/Sam", "called-by-another-name"),
    ("en", "Tom thanked Eric as [he] helped. \"Thanks, Rick,\" Tom said.", "Tom/Eric", "called-by-another-name"),
    ("pt", "Pedro ajudou João porque [ele] pediu. Pedrinho sorriu.", "Pedro/João", "called-by-another-name"),
    ("ja", "ロバートはトムに会った。[彼]は「やあ、ボブ」と言った。", "ロバート/トム", "called-by-another-name"),
    ("zh", "王志刚帮了李建军，因为[他]很忙。小王很高兴。", "王志刚/李建军", "called-by-another-name"),
    ("ru", "Олег помог Ивану, ведь [он] взял Олегову книгу.", "Олег/Ивану", "unclear-form"),
    ("ru", "Анна помогла Нине, ведь [она] любит Анечку.", "Анна/Нине", "unclear-form"),
    ("fr", "Émile a vu Luc car [il] passait. Emile a ri.", "Émile/Luc", "called-by-another-name"),
    ("pt", "Irmã ajudou Rita porque [ela] pediu.", "Irmã/Rita", "famous-or-unlisted-name"),
]  # fmt: skip


@pytest.mark.parametrize(("lang", "sentence", "options", "expected"), SWITCHES)
def test_names_are_switched_and_renamed(lang, sentence, options, expected):
    original = item(lang, sentence, options)
    variants, reason = make_variants(original, seed=0)
    assert reason is None
    assert [variant.variant for variant in variants] == [SWITCH, *RENAMES]
    assert variants[0].problem.marked_text == expected
    assert len({original.problem.text, *(variant.problem.text for variant in variants)}) == 5
    for variant in variants:
        assert replace(variant, problem=original.problem, variant="original") == original
        assert variant.problem.first_mentioned == original.problem.first_mentioned
        written = "/".join(candidate.text for candidate in variant.problem.candidates)
        assert problem(lang, variant.problem.marked_text, written) == variant.problem


@pytest.mark.parametrize(("lang", "sentence", "options", "names", "expected"), NEW_NAMES)
def test_new_names_fit_their_places(lang, sentence, options, names, expected):
    old, grammar = problem(lang, sentence, options), grammar_of(lang)
    people = find_people(old, tuple(span for _, span in old.candidates), grammar)
    assert with_names(old, people, names.split(), grammar).marked_text == expected


@pytest.mark.parametrize(("sentence", "options", "expected"), NOUN_SWITCHES)
def test_other_candidates_are_switched_only_on_request(sentence, options, expected):
    assert SWITCH not in [v.variant for v in make_variants(item("en", sentence, options), 0).items]
    (switch,), _ = make_variants(item("en", sentence, options, "always"), 0)
    assert switch.problem == problem("en", expected, "/".join(reversed(options.split("/"))))


@pytest.mark.parametrize(("lang", "sentence", "options", "reason"), REFUSALS)
def test_an_unsafe_variant_is_refused(lang, sentence, options, reason):
    assert make_variants(item(lang, sentence, options), 0) == ((), reason)


def test_a_task_can_forbid_variants_but_cannot_force_a_wrong_one():
    def reason(*arguments):
        return make_variants(item(*arguments), 0).reason

    assert reason("en", "Tom met Bob as [he] left.", "Tom/Bob", "never") == "not-switchable"
    assert (
        reason("en", "The girl met [her] aunt.", "girl/the aunt", "always") == "nested-candidates"
    )
    assert reason("en", "Tom met Ann as [he] left.", "Tom/Ann", "always") == "gender-clash"
    assert reason("ru", "Кот видит пса, ведь _ рядом.", "кот/пёс", "always") == "not-names"


@pytest.mark.parametrize(("sentence", "options", "reason"), NOUN_REFUSALS)
def test_a_requested_switch_is_refused_if_it_would_be_wrong(sentence, options, reason):
    assert make_variants(item("en", sentence, options, "always"), 0) == ((), reason)


def new_names(lang, sentence, options, seed=0):
    renames = make_variants(item(lang, sentence, options), seed).items[1:]
    return [[candidate.text for candidate in each.problem.candidates] for each in renames]


def test_twins_get_the_same_names_in_either_option_order():
    names = new_names("en", "Tom paid Bob as [he] was rich.", "Tom/Bob")
    twin = new_names("en", "Tom paid Bob as [he] was poor.", "Bob/Tom")
    assert names == [pair[::-1] for pair in twin]
    assert names != new_names("en", "Tom paid Bob as [he] was rich.", "Tom/Bob", seed=1)


def test_the_draw_is_the_same_in_every_release():
    assert new_names("en", "Tom paid Bob as [he] was rich.", "Tom/Bob") == [
        ["Vincent", "Derek"],
        ["Neil", "Jason"],
        ["Matthew", "Henry"],
    ]


@pytest.mark.parametrize("seed", range(10))
def test_new_names_keep_the_gender_and_avoid_other_people(seed):
    sentence = "Sam told Zoe about Alice, Emma, Laura and Nina, as _ knew."
    drawn = {name for pair in new_names("en", sentence, "Sam/Zoe", seed) for name in pair}
    female = set(grammar_of("en").rules.names["given"].new["female"])
    assert len(drawn) == 6
    assert drawn <= female - {"Alice", "Emma", "Laura", "Nina"}


def test_new_names_keep_their_form_of_address():
    chinese = new_names("zh", "小张帮了阿刘，因为[他]很忙。", "小张/阿刘")
    assert {(one[0], two[0], len(one + two)) for one, two in chinese} == {("小", "阿", 4)}
    japanese = new_names(
        "ja", "エマさんはアンちゃんを呼んだ。[彼女]は来た。", "エマさん/アンちゃん"
    )
    assert {(one[-2:], two[-3:]) for one, two in japanese} == {("さん", "ちゃん")}


def test_options_for_a_blank_keep_its_case():
    sentence = "Олег помог Павлу, потому что _ было трудно."
    switch, *renames = make_variants(item("ru", sentence, "Олегу/Павлу"), 0).items
    assert [option for option, _ in switch.problem.candidates] == ["Павлу", "Олегу"]
    assert {option[-1] for each in renames for option, _ in each.problem.candidates} <= set("ую")


def test_new_names_suit_the_word_before_a_blank():
    drawn = new_names("fr", "Anne a appelé Odile parce qu'_ s'ennuyait.", "Anne/Odile")
    assert drawn
    assert {name[0] for pair in drawn for name in pair} <= set("AÉEI")
