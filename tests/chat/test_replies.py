"""Reading replies: each is model-written, and what a careful person would make of it."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from harness.methods.replies import read_answer
from harness.models.conversation import as_reply
from harness.schema import CUT_OFF

OPTIONS = {
    "en": ("Martin", "the trophy"),
    "de": ("der Pokal", "Anna"),
    "es": ("Ana", "la maleta"),
    "fr": ("Paul", "l'étagère"),
    "it": ("Anna", "la valigia"),
    "ja": ("タロウ", "リョウタ"),
    "pt": ("João", "a mala"),
    "ru": ("Иван", "Степан"),
    "sv": ("Anna", "väskan"),
    "zh": ("王建军", "胡志刚"),
    "fi": ("Aino", "Eero"),
}


def read(text, lang="en"):
    reply = as_reply(text)
    place = read_answer(reply.text, OPTIONS[lang], lang)
    return reply.fault or {0: "A", 1: "B", None: None}[place]


@pytest.mark.parametrize(
    "text",
    [
        *("B", "b", " B.\n", "**B**", "(B)", "$B$", "B)", "[B]", "`B`", "'B'", '"B"', "Ｂ", "(b)"),
        *(r"\boxed{B}", r"$\boxed{\text{B}}$", r"\(B\)", "<answer>B</answer>", '{"answer": "B"}'),
        *("Answer: B", "ANSWER: b", "**Answer:** B", "Answer:\n\nB", "Option B", "## Answer\nB"),
        *(
            "B. the trophy",
            "B) The trophy.",
            "The trophy",
            "trophy.",
            "A trophy.",
            "The trophy (B)",
        ),
        "Answer seems to be B",
        "Antwort: Antwort: B",
        "The correct answer is (B) the trophy.",
        "The answer is B because Martin is not an object.",
        "B, because A would make no sense.",
        "B. A trophy can be too large.",
        "A careful reading shows that the answer is B.",
        "A trophy can be large, so B.",
        "B. Martin was holding it.",
        "B is correct, and A is wrong.",
        "The answer is B, and A is wrong.",
        "A is wrong. B is correct.",
        "It is not A but B.",
        "The answer is B, not A.",
        "B, not A.",
        "The answer is not A. It is B.",
        "I don't think the answer is A. I'd go with B.",
        "Is it A? No. B.",
        "B. If the answer were A, the sentence would be odd.",
        "B. Answer A would mean that he was too large.",
        'The pronoun "it" refers to the trophy.',
        "Martin packed it, so the word refers to the trophy, which is large.",
        "A. Martin\nB. the trophy\n\nAnswer: B",
        "Option A names a man, and option B names a thing.\n\n**B**",
        "B. Martin was actually holding it.",
        "B. No other reading works.",
        "A is tempting, but B is right.",
        "(B) the trophy is too big",
        "Some might answer A, but the correct one is B.",
        "The answer is B. The wrong answer is A.",
        "B\n\nIf it said 'too small', the answer would be A.",
        "Answer: B\nA is correct only if he is large.",
        "If I had to choose, B.",
        "The answer is B. Actually, this is a classic example.",
    ],
)
def test_an_answer_is_found_in_any_dress(text):
    assert read(text) == "B"


@pytest.mark.parametrize(
    "text",
    ["A", "a", "A.", "Answer: a", "A is correct", "A because he is big.", "The answer is A since "
     "he is big.", "A Martin", "Martin", "A\n\nThe trophy is not a person.", "Answer: A (Martin)"],
)  # fmt: skip
def test_the_letter_a_is_told_from_the_article(text):
    assert read(text) == "A"


@pytest.mark.parametrize(
    "text",
    [
        "Answer: A\n\nLet me check again.\n\nAnswer: B",
        "Answer: A. Wait, no, it's B.",
        "A. Actually, B.",
        "A... no, B",
        "The answer is A. On second thought, the trophy.",
        "At first I thought the answer is A, but the answer is B.",
        "Answer: A\nHmm, that is wrong. It must be B.",
    ],
)
def test_a_discarded_first_answer_is_not_accepted(text):
    assert read(text) == "B"


@pytest.mark.parametrize(
    "text",
    [
        *("", "C", "Answer: C", "Antwort: Antwort: C", "Answer seems unclear", "A or B", "A/B"),
        *("A, B", "Both A and B.", "Neither A nor B.", "Answer: A or B", "Not A.", "AB", "A?"),
        "A sentence like this is ambiguous.",
        "Answer: A good question.",
        "The answer is a matter of opinion.",
        "As an AI, I cannot say.",
        "A. Martin\nB. the trophy",
        "Options:\n(A) Martin\n(B) the trophy",
        "A. the trophy",
        "Martin or the trophy",
        "Martin could not lift the trophy because it was too heavy.",
        "Answer: Martin could not lift the trophy.",
        "A) He may be big.\nB) It may be big.",
        "Answer: A. Wait, that is wrong.",
        "Option A makes no sense.",
        "A is correct. B is also correct.",
        "Answer: A. Final answer: I don't know.",
        "If he is big, the answer is A. If not, the answer is B.",
    ],
)
def test_what_names_no_one_option_is_unreadable(text):
    assert read(text) is None


@pytest.mark.parametrize(
    ("lang", "text", "letter"),
    [
        ("de", "Die richtige Antwort lautet B.", "B"),
        ("de", "Die Antwort ist nicht A, sondern B.", "B"),
        ("de", "Antwort: Antwort: C", None),
        ("de", "Es bezieht sich auf den Pokal.", "A"),
        ("es", "A mi juicio, la respuesta correcta es la B.", "B"),
        ("fr", "La bonne réponse est la B, car A n'est pas un objet.", "B"),
        ("fr", "Il y a une ambiguïté.", None),
        ("fr", "Le pronom désigne l’étagère.", "B"),
        ("it", "A mio parere la risposta è B.", "B"),
        ("ja", "答えはBです。", "B"),
        ("ja", "Aではなく、Ｂが正解です。", "B"),
        ("ja", "「彼」はリョウタを指しています。", "B"),
        ("ja", "タロウです", "A"),
        ("ja", "AかBか分かりません。", None),
        ("pt", "A resposta é B.", "B"),
        ("pt", "A opção correta é a B.", "B"),
        ("pt", "A mala.", "B"),
        ("pt", "A resposta é a letra A.", "A"),
        ("pt", "A frase é ambígua.", None),
        ("ru", "Ответ: Б", "B"),
        ("ru", "Ответ — А.", "A"),
        ("ru", "В", "B"),
        ("ru", "В этом предложении правильный ответ A.", "A"),
        ("ru", "А вот это неясно.", None),
        ("sv", "Svaret är B.", "B"),
        ("zh", "答案是B。", "B"),
        ("zh", "不是A，而是B。", "B"),
        ("zh", "“他”指的是胡志刚。", "B"),
        ("zh", "选A", "A"),
        ("fi", "Vastaus: B", "B"),
    ],
)
def test_the_items_language_is_read_too(lang, text, letter):
    assert read(text, lang) == letter


@pytest.mark.parametrize(
    ("text", "outcome"),
    [
        ("<think>Answer: A</think>B", "B"),
        ("The answer is A.\n</think>\n\nB", "B"),
        ("[THINK]Answer: A[/THINK]B", "B"),
        (
            "<|channel|>analysis<|message|>A<|end|><|start|>assistant<|channel|>final<|message|>B",
            "B",
        ),
        ("<think>Answer: A</think>", None),
        ("<think>Answer: A</think>I cannot tell.", None),
        ("<think>Answer: A", CUT_OFF),
        ("<think>Hm.</think>A<think>Or is it", CUT_OFF),
    ],
)
def test_no_answer_comes_from_the_thinking(text, outcome):
    assert read(text) == outcome


def test_an_option_inside_the_other_is_not_mistaken_for_it():
    assert read_answer("Ada's sister.", ("Ada", "Ada's sister"), "en") == 1
    assert read_answer("Ada.", ("Ada", "Ada's sister"), "en") == 0
    assert read_answer("Team A", ("Team B", "Team A"), "en") == 1


PIECES = [
    "A",
    "B",
    "a",
    "Martin",
    "Answer:",
    "not",
    "is",
    "wait",
    ".",
    "\n",
    "(",
    "*",
    "答え",
    "or",
]
CHATTER = st.text(max_size=40) | st.lists(st.sampled_from(PIECES), max_size=12).map(" ".join)


@given(CHATTER, st.sampled_from("AB"), st.sampled_from(sorted(OPTIONS)))
def test_a_closing_statement_decides_whatever_came_before(chatter, letter, lang):
    assert read(f"{chatter}.\nThat was the reasoning.\nFinal answer: {letter}", lang) == letter


@given(CHATTER, CHATTER)
def test_thinking_changes_nothing(thinking, text):
    assert read(f"<think>{thinking}</think>{text}") == read(text)
