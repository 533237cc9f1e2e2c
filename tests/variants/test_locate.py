# ruff: noqa: E501 (one case to a line)
import subprocess
import sys

import pytest

from tests.variants.examples import problem

CASES = [
    ("en", "Mark paid the bill for Bill as _ asked.", "the bill/Bill", "Mark paid <the bill> for <Bill> as _ asked."),
    ("en", "Anna met Ann, and Ann left as _ was late.", "Ann/Anna", "<Anna> met <Ann>, and Ann left as _ was late."),
    ("en", "A cup hit the jar and _ broke.", "the cup/Jar", "<A cup> hit the <jar> and _ broke."),
    ("en", "Joe's uncle beat him, as _ is fit.", "Joe/Joe’s uncle", "<<Joe>'s uncle> beat him, as _ is fit."),
    ("en", "Joe's uncle beat Joe, as _ is fit.", "Joe/Joe's uncle", "<Joe's uncle> beat <Joe>, as _ is fit."),
    ("en", "The red  box hid a key; _ shone.", "red box/the lamp", "The <red  box> hid a key; _ shone."),
    ("en", "[One] fell, and one hit the cat.", "one/cat", "One fell, and <one> hit the <cat>."),
    ("fr", "L’avion suit le vélo d'Olivier car _ va vite.", "l'avion/Olivier", "<L’avion> suit le vélo d'<Olivier> car _ va vite."),
    ("pt", "A chave caiu da caixa porque _ virou.", "a chave/a caixa", "<A chave> caiu da <caixa> porque _ virou."),
    ("ru", "Олег позвонил Павлу, ведь _ скучал.", "Олег/Павел", "<Олег> позвонил <Павлу>, ведь _ скучал."),
    ("ru", "Кот сидел на старой полке, и _ упала.", "кот/старая полка", "<Кот> сидел на <старой полке>, и _ упала."),
    ("ru", "Том помог Марку, ведь _ добр.", "Том/Марк", "<Том> помог <Марку>, ведь _ добр."),
    ("ja", "トムソンはトムに会った。_は喜んだ。", "トム/トムソン", "<トムソン>は<トム>に会った。_は喜んだ。"),
    ("zh", "李明华追不上李明，因为_太慢。", "李明/李明华", "<李明华>追不上<李明>，因为_太慢。"),
    ("zh", "李明华很慢，因为_累了。", "李明/李明华", "<李明华>很慢，因为_累了。"),
    ("de", "Der Hundekorb steht beim Hund, weil _ friert.", "Hund/der Hundekorb", "<Der Hundekorb> steht beim <Hund>, weil _ friert."),
    ("tr", "İpek, İlker ile konuştu çünkü _ üzgündü.", "İlker/İpek", "<İpek>, <İlker> ile konuştu çünkü _ üzgündü."),
    ("hi", "रामू ने राम को बुलाया क्योंकि _ अकेला था।", "राम/सीता", "रामू ने <राम> को बुलाया क्योंकि _ अकेला था।"),
    ("ko", "민수가 철수를 불렀다. _ 심심했다.", "민수/철수", "<민수>가 <철수>를 불렀다. _ 심심했다."),
    ("fr", "Paul a prêté une scie à Éric car _ en avait deux.", "Paul/Eric", "<Paul> a prêté une scie à <Éric> car _ en avait deux."),
    ("fr", "Le pêcheur est là, et _ rit.", "le pêcheur/le pécheur", "<Le pêcheur> est là, et _ rit."),
    ("en", "Will it rain? Will asked Tom, as _ knew.", "Will/Tom", "Will it rain? <Will> asked <Tom>, as _ knew."),
    ("zh", "小明的教练跑得最快，虽然_年纪最大。", "小明/小明的教练", "<<小明>的教练>跑得最快，虽然_年纪最大。"),
    ("zh", "小明妈妈很忙，因为_病了。", "小明/小明妈妈", "<<小明>妈妈>很忙，因为_病了。"),
    ("th", "ครูของสมชายวิ่งเร็วที่สุด แม้ว่า_จะแก่ที่สุด", "สมชาย/ครูของสมชาย", "<ครูของ<สมชาย>>วิ่งเร็วที่สุด แม้ว่า_จะแก่ที่สุด"),
]  # fmt: skip


@pytest.mark.parametrize(("lang", "sentence", "options", "expected"), CASES)
def test_options_are_located(lang, sentence, options, expected):
    found = problem(lang, sentence, options)
    spans = [span for _, span in found.candidates if span]
    marks = [(span.start, "<") for span in spans] + [(span.end, ">") for span in spans]
    text = found.text
    for position, mark in sorted(marks, reverse=True):
        text = text[:position] + mark + text[position:]
    assert text == expected


def test_the_russian_dictionary_is_loaded_only_for_russian():
    code = (
        "import sys; from harness.variants import locate; from harness.schema import Span;"
        "locate('a b _', ('a', 'b'), 'en', Span(4, 5)); sys.exit('pymorphy3' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
