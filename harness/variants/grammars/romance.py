"""French and Portuguese: articles, contractions, elision, and possessives that follow the noun."""

import re

from harness.normalising import words as normalised
from harness.schema import Problem, Span
from harness.variants.grammars.base import UNCERTAIN, UNGRAMMATICAL, Filled, Grammar
from harness.variants.language import Language
from harness.variants.words import (
    cased_like,
    fold,
    lead,
    starts_sentence,
    uncapitalised,
    word_after,
    word_before,
)

_MOST_ADJECTIVES = 3


class Romance(Grammar):
    swaps_nouns = False
    names_take_articles = True

    def __init__(self, rules: Language) -> None:
        super().__init__(rules)
        self._definite = rules.tables["definite"]
        self._elisions = rules.tables.get("elisions", {})
        self._full_forms = {short: full for full, short in self._elisions.items()}
        self._elides_before = tuple(rules.words.get("elides_before", ()))

    def fill(self, problem: Problem, index: int) -> Filled:
        prefix, phrase, suffix, flags = self.paste(problem, index)
        pronoun = fold(problem.pronoun)
        before = word_before(prefix, len(prefix))
        if not self._takes_noun(pronoun, prefix, suffix):
            return self.paste(problem, index, UNGRAMMATICAL)
        if self._is_possessive(pronoun, before):
            moved = self._possessed_first(prefix, pronoun, suffix)
            if moved is None:
                return self.paste(problem, index, UNGRAMMATICAL)
            prefix, suffix = moved
        elif preposition := self.rules.tables.get("fused", {}).get(pronoun):
            prefix += f"{preposition} "

        own, noun = self.split_article(phrase)
        article, sure = (
            (fold(own).strip(), True) if own else self._missing_article(problem, index, phrase)
        )
        is_subject = pronoun in self.words["subjects"] and before not in self.words["prepositions"]
        if is_subject and self._disagrees(pronoun, article, noun):
            flags = (UNGRAMMATICAL,)
        elif not sure:
            flags = (UNCERTAIN,)
        # A subject after "de" belongs to an infinitive, and stays apart: "apesar de o pai ser".
        apart = pronoun in self.words["subjects"] and before in self.words.get("apart", ())
        if article and not apart and (contracted := self._contracted(prefix, article, noun)):
            return Filled(contracted, noun, suffix, flags)
        if own or not article:
            return Filled(self.link(prefix, phrase), phrase, suffix, flags)
        return Filled(self._with(prefix, article, noun), noun, suffix, flags)

    def is_plural(self, phrase: str) -> bool:
        return word_after(phrase, 0).endswith(("s", "x"))

    def link(self, before: str, phrase: str) -> str:
        written = lead(before, len(before))
        word = fold(written).strip()
        full = self._full_forms.get(word) or self.rules.tables.get("restored", {}).get(word, word)
        short = self._elisions.get(full) if self._elides(phrase) else None
        if (short or full) == word:
            return before
        form = short.replace("'", "’") if short and "’" in before else short or f"{full} "
        return before[: -len(written)] + cased_like(written, form)

    def _is_possessive(self, pronoun: str, before: str) -> bool:
        return pronoun in self.words["possessives"]

    def _takes_noun(self, pronoun: str, prefix: str, suffix: str) -> bool:
        """Whether a noun can stand where the pronoun does: not for a clitic, nor in il faut."""
        words, before = self.words, word_before(prefix, len(prefix))
        after = fold(word_after(suffix, 0))
        if prefix.endswith("-") or suffix.startswith("-") or pronoun in words["clitics"]:
            return False
        if pronoun in words["impersonal"]:
            verb = [word for word in normalised(suffix)[:3] if word not in ("ne", "n")]
            return words["impersonal_verbs"].isdisjoint(("_".join(verb[:1]), "_".join(verb[:2])))
        if pronoun not in words["clitic_or_stressed"]:
            return True
        # "pense à lui", but "cherche à lui plaire" and "le livre que lui a donné Marc".
        ends_phrase = not after or any(
            after in words[key]
            for key in ("prepositions", "connectives", "determiners", "after_stressed")
        )
        if before in words["before_clitics"] and (not ends_phrase or after == "en"):
            return False
        return before in words["prepositions"]

    def _disagrees(self, pronoun: str, article: str, noun: str) -> bool:
        """Whether a subject lacks the number or gender that the verb and adjectives have."""
        expected = self._definite[pronoun]
        if not article and noun.istitle() and " " not in noun:
            name, gender = self.name(noun, None), self.rules.gender_of(pronoun)
            return gender is None or bool(name and name.gender not in (None, gender))
        first, _, rest = fold(noun).partition(" ")
        found = self._article_of(article, noun) if article else self._article_of(first, rest)
        return expected == "les" if found == "l'" else found not in ("", expected)

    def _elides(self, phrase: str) -> bool:
        return fold(phrase).startswith(self._elides_before)

    def _missing_article(self, problem: Problem, index: int, phrase: str) -> tuple[str, bool]:
        """The definite article for a bare noun, going by its mention or else by the pronoun.

        The second value tells whether that is sure.
        """
        text, span = problem.text, problem.candidates[index].span
        first, pronoun = fold(word_after(phrase, 0)), fold(problem.pronoun)
        if first in self.words["determiners"] or first in self.words["indefinites"]:
            return "", True
        if first in self._definite:
            return "", first not in self.rules.tables["contractions"].values()
        before = word_before(text, span.start) if span else ""
        if phrase[:1].isupper():
            # A country keeps its article, which "en France" hides. A person needs none.
            if span is None or self.name(word_after(phrase, 0), None):
                return "", True
            opens = starts_sentence(text, span.start - len(lead(text, span.start)))
            if before in self.words["before_names"] and not opens:
                return "", False
            return self._article_of(before, phrase), True
        if span and (article := self._article_at(text, span, phrase)):
            return article, True
        # A possessive agrees with what is owned, and so tells nothing.
        if pronoun in self.words["possessives"] or pronoun not in self._definite:
            return "", False
        article = self._definite[pronoun]
        return article, self.is_plural(phrase) == article.endswith("s")

    def _article_at(self, text: str, span: Span, phrase: str) -> str:
        """The definite article that goes with the mention's determiner, past any adjectives."""
        if article := self._article_of(fold(word_after(text, span.start)), phrase):
            return article
        position = span.start
        for _ in range(_MOST_ADJECTIVES + 1):
            word = word_before(text, position)
            if article := self._article_of(word, phrase if position == span.start else ""):
                return article
            if word not in self.words["before_nouns"]:
                break
            position -= len(lead(text, position))
        return ""

    def _article_of(self, determiner: str, phrase: str) -> str:
        if determiner in self.words["subjects"]:
            return ""
        article = self._definite.get(determiner, "")
        # Before a vowel, l' and mon serve both genders.
        either = determiner == "l'" or (
            determiner in ("mon", "ton", "son") and self._elides(phrase)
        )
        return "l'" if either and phrase else article

    def _contracted(self, prefix: str, article: str, noun: str) -> str | None:
        """The prefix with its last word and the article fused, as in `du` or `pela`."""
        written = lead(prefix, len(prefix))
        word = fold(written).strip()
        if article != "l'":
            article = self.link(f"{article} ", noun).strip()
        pair = f"{self._full_forms.get(word, word)} {article}"
        fused = self.rules.tables["contractions"].get(pair)
        return f"{prefix[: -len(written)]}{cased_like(written, fused)} " if fused else None

    def _with(self, prefix: str, article: str, noun: str) -> str:
        linked = self.link(prefix, article) + article
        return linked if article == "l'" else self.link(f"{linked} ", noun)

    def _possessed_first(self, prefix: str, pronoun: str, suffix: str) -> tuple[str, str] | None:
        """Turn `son tour` into `le tour de`, if the noun phrase is plainly one word."""
        found = re.match(r" ([^\W\d_]+(?:-\w+)*)(?=\s*[.,;:!?]|\s*\Z| (\w+))", suffix)
        if not found or pronoun not in self._definite:
            return None
        noun, following = found.groups()
        if following and following not in self.words["after_nouns"] | self.words["connectives"]:
            return None
        article = self._definite[pronoun]
        if self._definite.get(word_before(prefix, len(prefix))) != article:
            prefix = self._contracted(prefix, article, noun) or self._with(prefix, article, noun)
        return f"{prefix}{uncapitalised(noun)} de ", suffix[found.end() :]
