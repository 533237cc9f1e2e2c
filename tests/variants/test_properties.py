# ruff: noqa: SIM905
import tomllib

import pytest
from hypothesis import assume, example, given, settings
from hypothesis import strategies as st

from harness.content.paths import bundled
from harness.schema import Candidate, Item, Problem, Span
from harness.variants import control_variants, fill, locate, make_variants
from harness.variants.grammars import grammar_of
from harness.variants.grammars.russian_names import RussianNames
from harness.variants.language import language
from harness.variants.names import pasted, takes_any_names, with_names
from harness.variants.people import find_people
from tests.variants.examples import item
from tests.variants.examples import problem as marked_problem

# A template for each gender, with places that call for elision, contraction or a case.
TEMPLATES = {
    "en": ("{a} took {b}'s hat, so {b} left as [he] was cold.", "[She] saw {a} near {b}."),
    "fr": ("{a} a le vélo {de_b} car [il] est là.", "{a} a le sac {de_b} car [elle] est là."),
    "pt": ("{a} pegou o livro do {b} porque [ele] pediu.", "A {a} ligou à {b} e [ela] riu."),
    "ru": ("{a} пришёл к {b_datv}, ведь [он] ждал.", "{a} стояла перед {b_ablt}, и [она] пела."),
    "de": ("{a} nahm {b_gen} Hut, weil [er] fror.", "{a} rief {b}, weil [sie] fror."),
    "es": ("{a} {y_b} salieron porque [él] quiso.", "{a} vio a {b}, y [ella] rio."),
    "it": ("{a} {y_b} uscirono perché [lui] volle.", "{a} scrisse {a_b} perché [lei] era lì."),
    "sv": ("{a} tog {b_gen} cykel, för [han] frös.", "{a} såg {b_gen} bil, och [hon] log."),
    "ja": ("{a}は{b}に会った。[彼]は喜んだ。", "{a}さんは{b}さんを呼び、[彼女]は来た。"),
    "zh": ("{a}追不上{b}，因为[他]太慢了。", "{a}帮了{b}，因为[她]很忙。"),
}


@st.composite
def named_items(draw):
    lang = draw(st.sampled_from(sorted(TEMPLATES)))
    gender = draw(st.sampled_from(["male", "female"]))
    lists = language(lang).names.values()
    names = sorted({n for each in lists for n, g in each.genders.items() if g == gender})
    a, b = draw(st.lists(st.sampled_from(names), min_size=2, max_size=2, unique=True))
    assume(lang != "zh" or not (a in b or b in a))
    grammar = grammar_of(lang)
    forms = {"de_b": grammar.link("de ", b) + b}
    if lang in ("de", "sv"):
        assume(not any(grammar.name(f"{name}s", None) for name in (a, b)))
        forms = {"b_gen": b + grammar.genitive_ending(b)}
    if lang in ("es", "it"):
        assume(not {a[:2], b[:2]} & {"Hi", "Ia"})
        conjunction = "y " if lang == "es" else "e "
        forms = {"y_b": grammar.link(conjunction, b) + b, "a_b": grammar.link("a ", b) + b}
    if lang == "ru":
        declined = RussianNames(grammar.rules).forms(b, gender)
        forms = {f"b_{case}": form for case, form in declined.items()}
    template = TEMPLATES[lang][gender == "female"]
    sentence = template.format(a=a, b=b, **forms)
    if lang == "ru":
        sentence = sentence.replace(" к ", f" {grammar.link('к ', declined['datv'])}")
    return item(lang, sentence, f"{a}/{b}")


@settings(max_examples=200)
@given(named_items(), st.integers(0, 99))
@example(item("sv", "Glenn tog Giovannis cykel, för [han] frös.", "Glenn/Giovanni"), 0)
def test_switching_twice_restores_the_original(original, seed):
    variants, reason = make_variants(original, seed)
    assert len(variants) == 4, reason
    assert variants[0].problem != original.problem
    restored, old = make_variants(variants[0], seed).items[0].problem, original.problem
    assert restored.marked_text == old.marked_text
    assert [span for _, span in restored.candidates] == [span for _, span in old.candidates]


@given(
    st.permutations(["Tom", "Tom's", "Mr. Smith", "Smith", "the boss", "met", "a", ",", "_"]),
    st.sampled_from(["Tom/the boss", "the boss/Mr. Smith", "Mr. Smith/Tom"]),
)
def test_pasting_names_gives_what_the_rules_give(words, options):
    old, grammar = marked_problem("en", " so ".join(words), options), grammar_of("en")
    people = find_people(old, tuple(span for _, span in old.candidates), grammar)
    casts = [names[: len(people)] for names in (("Al", "Maximilian"), ("Bartholomew", "Ed"))]
    assert takes_any_names(old, people, grammar)
    assert pasted(old, people, casts, grammar) == [
        with_names(old, people, names, grammar) for names in casts
    ]


PIECES = ["\n", *"Tom Ann the a l' de qu' da o Олег Анне о 李明 小张 トム さん".split()]
PIECES += "İ é x's The cup , . - ・ so".split()
PIECES += "der dem zum Hund Max' Annas ihr y e al Inés ad dell' il Lars den sin".split()
PRONOUNS = "_ he Her their il son lui dela seu его ей Он 彼は彼 他 ?".split()
PRONOUNS += "er sie ihr seinem él ella lei suo loro hans den det".split()
pieces = st.sampled_from(PIECES)
texts = st.lists(st.one_of(pieces, pieces.map(" {} ".format)), max_size=7).map("".join)


@st.composite
def odd_items(draw):
    before, after, pronoun = draw(texts), draw(texts), draw(st.sampled_from(PRONOUNS))
    lang = draw(st.sampled_from([*TEMPLATES, "xx"]))
    options = draw(st.tuples(*[texts.map(str.strip).filter(bool) | pieces.filter(str.strip)] * 2))
    before = f"{options[0]} {before} {options[1]} " if draw(st.booleans()) else before
    text, slot = before + pronoun + after, Span(len(before), len(before + pronoun))
    candidates = tuple(map(Candidate, options, locate(text, options, lang, slot)))
    return Item("1", Problem(lang, text, slot, candidates), 1, "g", "f", switching="always")


@settings(max_examples=300)
@given(odd_items())
def test_any_text_keeps_its_slot_and_spans(original):
    for version in (original, *make_variants(original, 0).items, *control_variants(original)):
        problem = version.problem
        assert problem.pronoun == original.problem.pronoun
        for index, (_, span) in enumerate(problem.candidates):
            assert span is None or (span.of(problem.text) and not span.overlaps(problem.slot))
            assert fill(problem, index).candidate


@pytest.mark.parametrize(
    "file", sorted(bundled("tasks", "languages").glob("*.toml")), ids=lambda file: file.stem
)
def test_a_language_file_gives_each_name_one_gender_and_has_enough_new_ones(file):
    genders = {}
    for table in tomllib.loads(file.read_text("utf-8"))["names"].values():
        for key in ("male", "female", "either"):
            for name in f"{table.get(key, '')} {table['new'].get(key, '')}".split():
                assert genders.setdefault(name, key) == key, name
        for listed in table["new"].values():
            assert len(set(listed.split())) == len(listed.split()) >= 10
