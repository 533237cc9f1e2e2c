# ruff: noqa: E501 (one case to a line)
import pytest

from harness.variants import fill
from tests.variants.examples import problem

# The first option is filled in; the expected text marks the candidate with <>, and may be an end.
GRAMMATICAL = [
    ("en", "The cup hit the jar and _ broke.", "The cup/jar", "and <The cup> broke."),
    ("en", "The cup hit the jar and [it] broke.", "The cup/the jar", "and <the cup> broke."),
    ("en", "A cup hit the jar. [It] broke.", "the jar/a cup", "jar. <The jar> broke."),
    ("en", "A cup hit the jar. [It] broke.", "jar/cup", "jar. The <jar> broke."),
    ("en", "Lions eat zebras as [they] are hungry.", "Lions/zebras", "as <lions> are hungry."),
    ("en", "Nokia bought the firm as [it] was rich.", "Nokia/the firm", "as <Nokia> was rich."),
    ("en", "We saw The Hague and Delft, and [it] was wet.", "The Hague/Delft", "and <The Hague> was wet."),
    ("en", "I sold the iPad and the desk. [It] was old.", "iPad/desk", "The <iPad> was old."),
    ("en", "Nina read Zoe's essay and fixed [her] typos.", "Zoe/Nina", "and fixed <Zoe>'s typos."),
    ("en", "Nina met Zoe and drove [her] to work.", "Zoe/Nina", "drove <Zoe> to work."),
    ("en", "Nina met Zoe and hugged [her].", "Zoe/Nina", "hugged <Zoe>."),
    ("en", "James met Tom at [his] flat.", "James/Tom", "at <James>'s flat."),
    ("en", "The boys met the men at [their] flat.", "The boys/the men", "at <the boys>' flat."),
    ("en", "The boys met the men at [their] flat.", "the men/the boys", "at <the men>'s flat."),
    ("fr", "Léa a appelé Anne parce qu'[elle] s'ennuyait.", "Léa/Anne", "parce que <Léa> s'ennuyait."),
    ("fr", "Léa a appelé Anne parce qu’[elle] s’ennuyait.", "Anne/Léa", "parce qu’<Anne> s’ennuyait."),
    ("fr", "Luc aidera Éric s'[il] a le temps.", "Éric/Luc", "Éric si <Éric> a le temps."),
    ("fr", "Le chat fuit un chien parce qu'[il] mord.", "chien/chat", "parce que le <chien> mord."),
    ("fr", "Le chat voit un arbre. [Il] est grand.", "arbre/chat", ". L'<arbre> est grand."),
    ("fr", "Le chat voit le chien et s'approche de [lui].", "le chien/le chat", "s'approche du <chien>."),
    ("fr", "Le chat voit l'ours et s'approche de [lui].", "l'ours/le chat", "s'approche de <l'ours>."),
    ("fr", "Luc a battu Éric grâce à [son] fou.", "Éric/Luc", "grâce au fou d'<Éric>."),
    ("pt", "A chave caiu perto da caixa e ficou debaixo [dela].", "caixa/chave", "debaixo da <caixa>."),
    ("pt", "A chave caiu perto da caixa e ficou debaixo [dela].", "a caixa/a chave", "debaixo da <caixa>."),
    ("pt", "O gato viu o cesto e dormiu [nele].", "o cesto/o gato", "dormiu no <cesto>."),
    ("pt", "O gato viu o cão e passou por [ele].", "o cão/o gato", "passou pelo <cão>."),
    ("pt", "Rui ajudou o pai apesar de [ele] ser forte.", "o pai/Rui", "apesar de <o pai> ser forte."),
    ("pt", "Rui ligou para Ivo e cuidou [dele].", "Ivo/Rui", "cuidou de <Ivo>."),
    ("pt", "O pai levou o menino em [seu] carro.", "pai/menino", "no carro do <pai>."),
    ("pt-br", "O vaso caiu do muro. [Ele] quebrou.", "vaso/muro", ". O <vaso> quebrou."),
    ("ru", "Борис помог Глебу, потому что [ему] было трудно.", "Борис/Глебу", "что <Борису> было трудно."),
    ("ru", "Олег помог Павлу, потому что [он] устал.", "Павлу/Олег", "что <Павел> устал."),
    ("ru", "Ваза упала с узкой полки, ведь [она] шаталась.", "узкой полки/Ваза", "ведь <узкая полка> шаталась."),
    ("ru", "Кошка увидела мышь и съела [её].", "Кошка/мышь", "съела <кошку>."),
    ("ru", "Нина ждала Анну и думала о [ней].", "Анна/Нина", "думала об <Анне>."),
    ("ru", "Олег нашёл Степана и говорил с [ним].", "Степана/Олег", "говорил со <Степаном>."),
    ("ru", "Олег нашёл Льва и подошёл к [нему].", "Лев/Олег", "подошёл ко <Льву>."),
    ("ru", "Олег позвал Глеба. [Его] старая собака лаяла.", "Глеба/Олег", ". Старая собака <Глеба> лаяла."),
    ("ru", "Олег догнал вора и ударил [его] палкой.", "вора/Олег", "ударил <вора> палкой."),
    ("ru", "Олег ждал дядю Глеба, но [он] опоздал.", "дядю Глеба/Олег", "но <дядя Глеб> опоздал."),
    ("ru", "Олег нашёл ключ и замок и потерял [его.]", "ключ/замок", "потерял <ключ>."),
    ("ja", "ケンはボブに謝った。[彼は彼]を傷つけたからだ。", "ケン/ボブ", "。<ケン>は彼を傷つけたからだ。"),
    ("ja", "エマはアンに会った。[彼女の]家は近い。", "アン/エマ", "。<アン>の家は近い。"),
    ("ja", "箱に本を入れた。[その]表紙は赤い。", "本/箱", "。<本>の表紙は赤い。"),
    ("zh", "小张追不上小刘，因为[他]太慢了。", "小张/小刘", "因为<小张>太慢了。"),
    ("de", "Der Hund jagt den Kater, weil _ bellt.", "der Hund/der Kater", "weil <der Hund> bellt."),
    ("en", "A tall, narrow vase fell on the mat and [it] broke.", "vase/mat", "and the <vase> broke."),
    ("en", "The cups fell off the old shelves as [they] tilted.", "shelves/cups", "as the <shelves> tilted."),
    ("en", "Tom poured water into Ann's bucket until [it] was full.", "bucket/water", "until the <bucket> was full."),
    ("en", "Tom poured water into Ann's bucket until [it] ran out.", "water/bucket", "until <water> ran out."),
    ("en", "The state hires teachers as [they] are needed.", "teachers/the state", "as <teachers> are needed."),
    ("en", "We went by bus and not by train as [it] was cheap.", "bus/train", "as the <bus> was cheap."),
    ("en", "Paper beats rock, but [it] tears.", "rock/Paper", "but <rock> tears."),
    ("en", "Tom left the room as [it] was hot.", "sauna/room", "as the <sauna> was hot."),
    ("en", "Water filled the tank until [it] overflowed.", "Water/the tank", "until <water> overflowed."),
    ("en", "When Ann got home, [her] mother slept.", "mother/Ann", "home, the <mother>'s mother slept."),
    ("en", "The boys met the men, and [they]'re happy.", "boys/men", "and the <boys> are happy."),
    ("en", "The bus hit the van and lost [its] wheel.", "the bus/the van", "lost <the bus>'s wheel."),
    ("en", "Nina lent Zoe a ladder because [she] owned two.", "nina/zoe", "because <Nina> owned two."),
    ("en", "Nina lent Zoe a ladder because [she] owned none.", "zoe/nina", "because <Zoe> owned none."),
    ("en", "Nokia bought Intel as [it] was rich.", "nokia/intel", "as <Nokia> was rich."),
    ("en", "Doctor Chen met a doctor as [he] was ill.", "Doctor Chen/a doctor", "as <Doctor Chen> was ill."),
    ("en", "Nina visited Zoe with [her] two young nephews.", "Nina/Zoe", "with <Nina>'s two young nephews."),
    ("en", "Nina met Zoe in [her] own car.", "Nina/Zoe", "in <Nina>'s own car."),
    ("en", "Nina met Zoe and called [her] mother.", "Zoe/Nina", "called <Zoe>'s mother."),
    ("en", "Nina kept Zoe there against [her] will.", "Zoe/Nina", "against <Zoe>'s will."),
    ("fr", "Paul a prêté une scie à Éric parce qu'[il] en avait deux.", "Eric/Paul", "parce qu'<Éric> en avait deux."),
    ("fr", "Luc a vu Marc et parle de [lui] à Paul.", "Marc/Luc", "parle de <Marc> à Paul."),
    ("fr", "Le vieux chat suit l'hirondelle dans [son] nid.", "chat/hirondelle", "le nid du <chat>."),
    ("fr", "Le vieux chat suit l'hirondelle dans [son] nid.", "hirondelle/chat", "le nid de l'<hirondelle>."),
    ("fr", "Son armoire cache la table car [elle] est grande.", "armoire/table", "car l'<armoire> est grande."),
    ("fr", "La France a battu l'Italie car [elle] était forte.", "France/Italie", "car la <France> était forte."),
    ("pt", "O Brasil venceu o Chile porque [ele] jogou bem.", "Chile/Brasil", "porque o <Chile> jogou bem."),
    ("ru", "Иван позвал Олега, он старше [его].", "Олега/Иван", "старше <Олега>."),
    ("ru", "Иван взял молоток и гвоздь и ударил [им] по столу.", "молоток/гвоздь", "ударил <молотком> по столу."),
    ("ru", "Ольга искала Марину, но [её] там не оказалось.", "Марину/Ольга", "но <Марины> там не оказалось."),
    ("ru", "Мы нашли грибы и ягоды, [их] было много.", "ягоды/грибы", ", <ягод> было много."),
    ("ru", "Иван нашёл ключ и нож и взял [его] у двери.", "ключ/нож", "взял <ключ> у двери."),
    ("ru", "Иван нашёл лес и сад и гулял в [нём].", "лес/сад", "гулял в <лесу>."),
    ("ru", "Иван увидел реку и дорогу и пошёл вдоль [неё].", "реку/дорогу", "вдоль <реки>."),
    ("ru", "Мы купили два стола и три стула, но [они] сломались.", "стула/стола", "но <стулья> сломались."),
    ("ru", "Иван позвонил Павлу, ведь [он] скучал.", "павел/иван", "ведь <Павел> скучал."),
    ("ru", "Дядя Олега ждал Глеба, но [он] устал.", "Дядя Олега/Глеба", "но <дядя Олега> устал."),
]  # fmt: skip

FLAGGED = [
    ("en", "Nokia sued the banks as [they] were broke.", "Nokia/the banks", "as <Nokia> were broke.", "ungrammatical-fill"),
    ("en", "Tom told Raj about [himself].", "Tom/Raj", "about <Tom>.", "ungrammatical-fill"),
    ("en", "Nina met Zoe and gave [her] flowers.", "Zoe/Nina", "gave <Zoe> flowers.", "uncertain-fill"),
    ("fr", "Luc a vu Marc et [lui] a parlé.", "Marc/Luc", "et <Marc> a parlé.", "ungrammatical-fill"),
    ("fr", "La police suit le gang car [ils] volent.", "La police/le gang", "car <la police> volent.", "ungrammatical-fill"),
    ("pt", "Rui viu Ivo e pegou [sua] taça vazia.", "Ivo/Rui", "pegou <Ivo> taça vazia.", "ungrammatical-fill"),
    ("ru", "Полиция ловила воров, но [они] устали.", "Полиция/воров", "но <полиция> устали.", "ungrammatical-fill"),
    ("zh", "小张追不上小刘，因[为]太慢了。", "小张/小刘", "因<小张>太慢了。", "ungrammatical-fill"),
    ("xx", "Ich sah den Hund. [Er] bellte.", "der Hund/ich", ". <Der Hund> bellte.", "no-language-file"),
    ("en", "Nina told Zoe not to lift the piano on [her] own.", "Zoe/Nina", "on <Zoe>'s own.", "ungrammatical-fill"),
    ("en", "Tom told Bob to do it on [his] own today.", "Bob/Tom", "on <Bob>'s own today.", "ungrammatical-fill"),
    ("en", "Nokia sued the banks as [they] still owe money.", "Nokia/the banks", "as <Nokia> still owe money.", "ungrammatical-fill"),
    ("en", "The knife hit the scissors as [it] is sharp.", "scissors/knife", "as the <scissors> is sharp.", "ungrammatical-fill"),
    ("en", "The boat sank in the frozen Thames as [it] was old.", "Thames/boat", "as <Thames> was old.", "uncertain-fill"),
    ("en", "Nina met Zoe and kept [her] waiting.", "Zoe/Nina", "kept <Zoe> waiting.", "uncertain-fill"),
    ("en", "Nina met Zoe, and the man beside [her] smiled.", "Zoe/Nina", "beside <Zoe> smiled.", "uncertain-fill"),
    ("en", "Nina met Zoe and baked [her] cookies.", "Zoe/Nina", "baked <Zoe> cookies.", "uncertain-fill"),
    ("en", "Nina met Zoe and sold [her] home.", "Zoe/Nina", "sold <Zoe>'s home.", "uncertain-fill"),
    ("fr", "Le coffre est derrière le buffet et je cherche à [le] soulever.", "le coffre/le buffet", "à <le coffre> soulever.", "ungrammatical-fill"),
    ("fr", "J'ai posé le melon dans le seau pour [le] rafraîchir.", "le melon/le seau", "pour <le melon> rafraîchir.", "ungrammatical-fill"),
    ("fr", "Le coffre est derrière le buffet et j'essaie de [le] soulever.", "le coffre/le buffet", "de <le coffre> soulever.", "ungrammatical-fill"),
    ("fr", "Luc a vu Marc et part sans [lui] dire adieu.", "Marc/Luc", "sans <Marc> dire adieu.", "ungrammatical-fill"),
    ("fr", "Luc a vu Marc [il] y a un an.", "Marc/Luc", "<Marc> y a un an.", "ungrammatical-fill"),
    ("fr", "Marie a vu Paul car [il] était content.", "Marie/Paul", "car <Marie> était content.", "ungrammatical-fill"),
    ("fr", "Luc vit en France, loin de la Suisse, car [elle] est chère.", "France/Suisse", "car <France> est chère.", "uncertain-fill"),
    ("ru", "Ольга нашла книгу и ручку и отдала [её] маме.", "книгу/ручку", "отдала <книгу> маме.", "uncertain-fill"),
    ("ru", "Мы нашли столы и полки и положили книги на [них].", "столы/полки", "на <столы>.", "uncertain-fill"),
    ("ru", "Ольга ждала Олега, но [он] устал.", "Ольга/Олега", "но <Ольга> устал.", "ungrammatical-fill"),
    ("xx", "El trofeo no cabe en la maleta porque [él] es grande.", "El trofeo/la maleta", "porque <el trofeo> es grande.", "no-language-file"),
    ("xx", "Juan llamó al médico porque [él] estaba mal.", "Juan/médico", "porque <Juan> estaba mal.", "no-language-file"),
    ("xx", "Der Hund jagt den Kater, weil [er] bellt.", "Der Hund/den Kater", "weil <der Hund> bellt.", "no-language-file"),
]  # fmt: skip


def filled(lang, sentence, options):
    prefix, candidate, suffix, flags = fill(problem(lang, sentence, options), 0)
    return f"{prefix}<{candidate}>{suffix}", flags


@pytest.mark.parametrize(("lang", "sentence", "options", "expected"), GRAMMATICAL)
def test_the_fill_is_grammatical(lang, sentence, options, expected):
    text, flags = filled(lang, sentence, options)
    assert (text[-len(expected) :], flags) == (expected, ())
    assert text[:8] == sentence[:8]


@pytest.mark.parametrize(("lang", "sentence", "options", "expected", "flag"), FLAGGED)
def test_a_fill_beyond_the_rules_is_flagged(lang, sentence, options, expected, flag):
    text, flags = filled(lang, sentence, options)
    assert (text[-len(expected) :], flags) == (expected, (flag,))
