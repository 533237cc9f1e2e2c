"""French and Portuguese: articles, contractions, elision, and possessives that follow the noun."""

import re

from harness.schema import Problem
from harness.variants.grammars.base import UNGRAMMATICAL, Filled, Grammar
from harness.variants.language import Language
from harness.variants.words import cased_like, fold, lead, uncapitalised, word_after, word_before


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
        stressed = before in self.words["prepositions"]
        if prefix.endswith("-") or (pronoun in self.words["clitics"] and not stressed):
            return self.paste(problem, index, UNGRAMMATICAL)
        if pronoun in self.words["possessives"]:
            moved = self._possessed_first(prefix, pronoun, suffix)
            if moved is None:
                return self.paste(problem, index, UNGRAMMATICAL)
            prefix, suffix = moved
        elif preposition := self.rules.tables.get("fused", {}).get(pronoun):
            prefix += f"{preposition} "

        own, noun = self.split_article(phrase)
        article = fold(own).strip() or self._missing_article(problem, index)
        if pronoun in self.words["subjects"] and not stressed:
            expected = self._definite[pronoun]
            lone_name = pronoun.endswith("s") and not article and phrase.istitle()
            if lone_name or self._definite.get(article, expected) != expected:
                flags = (UNGRAMMATICAL,)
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
        short = self._elisions.get(full) if fold(phrase).startswith(self._elides_before) else None
        if (short or full) == word:
            return before
        form = short.replace("'", "’") if short and "’" in before else short or f"{full} "
        return before[: -len(written)] + cased_like(written, form)

    def _missing_article(self, problem: Problem, index: int) -> str:
        """The definite article for a bare noun, going by its mention or else by the pronoun."""
        phrase, span = problem.candidates[index]
        first, pronoun = fold(word_after(phrase, 0)), fold(problem.pronoun)
        is_proper = self.mid_sentence(problem, index)[:1].isupper()
        if is_proper or first in self.words["determiners"] or first in self._definite:
            return ""
        text = problem.text
        clues = [word_before(text, span.start), fold(word_after(text, span.start))] if span else []
        # A possessive agrees with what is owned.
        if pronoun not in self.words["possessives"]:
            clues.append(pronoun)
        return next((self._definite[clue] for clue in clues if clue in self._definite), "")

    def _contracted(self, prefix: str, article: str, noun: str) -> str | None:
        """The prefix with its last word and the article fused, as in `du` or `pela`."""
        written = lead(prefix, len(prefix))
        word = fold(written).strip()
        article = self.link(f"{article} ", noun).strip()
        pair = f"{self._full_forms.get(word, word)} {article}"
        fused = self.rules.tables["contractions"].get(pair)
        return f"{prefix[: -len(written)]}{cased_like(written, fused)} " if fused else None

    def _with(self, prefix: str, article: str, noun: str) -> str:
        spaced = article if article.endswith("'") else f"{article} "
        return self.link(self.link(prefix, article) + spaced, noun)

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
