"""Swedish: the genitive, which Lars does not show, and nouns that carry their article."""

from harness.schema import Problem, Span
from harness.variants.grammars.base import UNCERTAIN, UNGRAMMATICAL, Filled
from harness.variants.grammars.genitives import SGenitive
from harness.variants.words import (
    fold,
    inner_occurrences,
    lead,
    word_after,
    word_before,
    words_after,
)

_PLURAL = ("arna", "erna", "orna", "ena", "ar", "er", "or")
_DEFINITE = ("en", "et", "an", "ln", "rn", "yn", "on", "ön", "na")
_PERSON = ("aren", "isten", "enten", "anten", "innan", "skan", "ören", "ären", "mannen", "ern")
_PAST = ("ade", "dde", "ckte", "pte", "nte", "llde", "ngde", "rde", "nde", "ades")


class Swedish(SGenitive):
    sibilants = ("s", "x", "z")
    after_sibilant = ""

    def fill(self, problem: Problem, index: int) -> Filled:
        prefix, phrase, suffix, _ = self.paste(problem, index)
        phrase = self.without_genitive(phrase)
        pronoun, words, lists = fold(problem.pronoun), fold(phrase).split(), self.words
        before, after = word_before(prefix, len(prefix)), fold(word_after(suffix, 0))
        # A reflexive points to its clause's subject, which the slot may be, or lie outside of.
        if not lists["reflexives"].isdisjoint([pronoun, *words]):
            return Filled(prefix, phrase, suffix, (UNGRAMMATICAL,))
        if pronoun not in lists["possessives"] and after in lists["after_pronouns"]:
            return Filled(prefix, phrase, suffix, (UNGRAMMATICAL,))
        article = self._free_article(problem, index, words)
        doubtful = not article and self._is_doubtful(problem, index, phrase)
        agrees: bool | None = True
        if pronoun in lists["possessives"]:
            suffix = self.genitive_ending(phrase) + suffix
            # "säcken med potatis" would have to take its ending as a whole.
            doubtful |= not lists["prepositions"].isdisjoint(words) or "som" in words
        elif before not in lists["prepositions"] or (after and before in lists["connectives"]):
            is_subject = pronoun in lists["subjects"] or before in lists["connectives"]
            # Only a pronoun comes before the adverb: "såg honom inte", but "såg inte Erik".
            doubtful |= bool(before) and not is_subject and after in lists["sentence_adverbs"]
            if pronoun not in lists["objects"]:
                agrees = self._agrees(pronoun, article + phrase)
        flags = (UNGRAMMATICAL,) if agrees is False else (UNCERTAIN,) * (doubtful or not agrees)
        return Filled(prefix + article, phrase, suffix, flags)

    def is_common_noun(self, problem: Problem, index: int, phrase: str) -> bool:
        return bool(self._is_common(word_after(phrase, 0), fold(problem.pronoun)))

    def is_unmarked_genitive(self, text: str, span: Span) -> bool | None:
        if not span.of(text).endswith(self.sibilants):
            return False
        written, lists = word_after(text, span.end), self.words
        after = fold(written)
        if not after:
            # A blank or a quotation may be what is owned.
            return None if text[span.end :].lstrip()[:1] in ("_", '"', "”", "»") else False
        if after in lists["belongings"]:
            return True
        kinds = ("prepositions", "connectives", "determiners", "articles", "sentence_adverbs")
        if any(after in lists[kind] for kind in (*kinds, "verbs", "not_owned")):
            return False
        if after in self.rules.pronouns or self.name(self.without_genitive(written), None):
            return False
        # "Lars ringde Erik" and not "Lars älskade hund": a participle would have its noun next.
        before = word_before(text, span.start)
        opens_clause = not before or before in lists["connectives"]
        following = list(words_after(text, span.end))[1:2]
        is_verb = after.endswith(_PAST) and not after.endswith(("ande", "ende"))
        return (
            False
            if opens_clause and is_verb and lists["belongings"].isdisjoint(following)
            else None
        )

    def _free_article(self, problem: Problem, index: int, words: list[str]) -> str:
        """The `den` that the text has before the option `bruna väskan`, with its space."""
        span = problem.candidates[index].span
        before = word_before(problem.text, span.start) if span else ""
        has_adjective = len(words) > 1 and words[0].endswith(("a", "e"))
        is_bare = (
            has_adjective and words[0] not in self.words["articles"] | self.words["determiners"]
        )
        return f"{before} " if is_bare and before in ("den", "det", "de") else ""

    def _is_doubtful(self, problem: Problem, index: int, phrase: str) -> bool:
        """Whether the phrase may be indefinite or a genitive, or have a wrong capital."""
        text, span, lists = problem.text, problem.candidates[index].span, self.words
        first, pronoun = word_after(phrase, 0), fold(problem.pronoun)
        if fold(first) in lists["indefinites"]:
            return True
        if fold(first) in lists["articles"] or fold(first) in lists["determiners"]:
            return False
        if self.name(self.without_genitive(first), None):
            return False
        if span and phrase.endswith("s") and self.is_unmarked_genitive(text, span) is not False:
            return True
        if first[:1].isupper():
            inner = inner_occurrences(text, first)
            return not any(inner) and self._is_common(first, pronoun) is None
        if first in lists["kin"] or first in lists["titles"]:
            return False
        # A noun after an owner or an article has no ending: "sin bok", "Annas vatten".
        before = lead(text, span.start).strip() if span else ""
        is_owned = before.istitle() and before.endswith("s")
        if is_owned or fold(before) in lists["determiners"] | lists["indefinites"]:
            return True
        return not self._head(phrase).endswith(_DEFINITE)

    def _is_common(self, word: str, pronoun: str) -> bool | None:
        """Whether a word that starts a sentence is a common noun. None if nothing tells."""
        stem = fold(self.without_genitive(word))
        if self.name(self.without_genitive(word), None) or stem.endswith(("son", "ien")):
            return False
        if stem in self.words["kin"] or stem in self.words["people"]:
            return True
        if self.rules.pronouns.get(pronoun) != "other":
            is_person = stem.endswith(_PERSON) and len(stem) > len("Warren")
            return is_person or (None if stem.endswith((*_DEFINITE[:-1], "s")) else False)
        return (stem.endswith(_DEFINITE + _PLURAL) and stem not in self.words["places"]) or None

    def _agrees(self, pronoun: str, phrase: str) -> bool | None:
        """Whether the phrase has the gender and number that the pronoun's adjectives have."""
        words, head = fold(phrase).split(), self._head(phrase)
        expected = pronoun if pronoun in ("det", "de") else "den"
        if "och" in words:
            return expected == "de"
        has_owner = any(word.endswith("s") for word in words[: words.index(head)][-2:])
        if not has_owner and (found := self.rules.tables["agreement"].get(words[0])):
            return found == expected
        if self.name(word_after(phrase, 0), None) and phrase.istitle():
            name, gender = self.name(word_after(phrase, 0), None), self.rules.gender_of(pronoun)
            return bool(gender and name and name.gender in (None, gender))
        if phrase.istitle():
            return True if expected != "de" else None
        if head in self.words["plurals"] or head.endswith(_PLURAL[:4]):
            return expected == "de"
        if has_owner or words[0] in self.words["determiners"]:
            # What is owned has no article to show its gender.
            is_plural = head.endswith(_PLURAL) and not head.endswith(tuple(self.words["kin"]))
            is_clear = expected == "de" if is_plural else pronoun in ("han", "hon")
            return is_clear or None
        if head.endswith("et"):
            return expected == "det"
        # The -en of "huset, husen" is plural, and that of "bilen" singular.
        return expected == "den" or (None if head.endswith("en") or expected == "de" else False)

    def _head(self, phrase: str) -> str:
        """The last word before any preposition or name."""
        first, *rest = phrase.split()
        for word in rest:
            if word in self.words["prepositions"] or word == "som" or word.istitle():
                break
            first = word
        return fold(first)
