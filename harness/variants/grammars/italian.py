"""Italian: articles that follow the next sound, articulated prepositions, and ed and ad."""

import re

from harness.schema import Problem, Span
from harness.variants.grammars.base import UNCERTAIN, UNGRAMMATICAL, Filled, Name
from harness.variants.grammars.romance import Romance
from harness.variants.language import Language
from harness.variants.rewriting import Edit
from harness.variants.words import (
    cased_like,
    fold,
    lead,
    unaccented,
    uncapitalised,
    word_after,
    word_before,
)

_VOWEL = re.compile("h?(?:[aeou]|i(?![aeou]))")
_IMPURE = re.compile("s[^aeiou]|[zxy]|gn|p[sn]|i[aeou]")
_EUPHONIC = {"e": "e", "ed": "e", "a": "a", "ad": "a"}
_OWNED = re.compile(r" ([^\W\d_]+)(?=\s*[.,;:!?]|\s*\Z| (\w+))")
_PLURAL = ("i", "le")


class Italian(Romance):
    """`definite` names an article by its plainest form: il, la, i or le."""

    swaps_nouns = False

    def __init__(self, rules: Language) -> None:
        super().__init__(rules)
        pairs = rules.tables["contractions"].items()
        self._prepositions = {fused: pair.partition(" ")[0] for pair, fused in pairs}
        self._with_article = {*self.words["articles"], *self._prepositions}

    def fill(self, problem: Problem, index: int) -> Filled:
        phrase = self.paste(problem, index).candidate
        first = fold(phrase).replace("'", "' ").partition(" ")[0]
        if first in self.words["prepositions"] or first in self._prepositions:
            return self.paste(problem, index, UNGRAMMATICAL)
        if self.split_article(phrase)[0].istitle():  # a La Spezia
            return self.paste(problem, index, UNCERTAIN)
        return super().fill(problem, index)

    def paste(self, problem: Problem, index: int, *flags: str) -> Filled:
        filled = super().paste(problem, index, *flags)
        start = len(filled.prefix) - len(lead(filled.prefix, len(filled.prefix)))
        # senza di lui, but senza Ugo
        is_spare = word_before(filled.prefix, start) in self.words["di_before_pronouns"]
        if is_spare and not flags and filled.prefix[start:] == "di ":
            return filled._replace(prefix=filled.prefix[:start])
        return filled

    def link(self, before: str, phrase: str) -> str:
        written = lead(before, len(before))
        word, sound = fold(written).strip(), unaccented(fold(phrase))
        if vowel := _EUPHONIC.get(word):
            # The d parts two equal vowels, unless another follows: ad Anna, but a Adele.
            meets = sound.startswith(vowel) and not sound.startswith(f"{vowel}d")
            form = f"{vowel}d " if meets else f"{vowel} "
        elif word in ("il", "la", "i"):
            form = _spaced(_article(word, phrase))
        elif full := self.rules.tables["restored"].get(word):
            form = f"{full} "
        else:
            return before
        return before[: -len(written)] + cased_like(written, form)

    def edits(self, text: str, span: Span, phrase: str) -> list[Edit]:
        stays = word_before(text, span.start) in self._with_article
        return [Edit(span, phrase)] if stays else super().edits(text, span, phrase)

    def respell(self, text: str, span: Span, old: Name, new: str) -> str | None:
        # "la Maria" and "dell'Anna" are regional, and the article would have to follow the name.
        return None if word_before(text, span.start) in self._with_article else new

    def is_plural(self, phrase: str) -> bool:
        return word_after(phrase, 0).endswith("i")

    def _is_possessive(self, pronoun: str, before: str) -> bool:
        is_owner = pronoun == "loro" and before in self._with_article
        return is_owner or super()._is_possessive(pronoun, before)

    def _takes_noun(self, pronoun: str, prefix: str, suffix: str) -> bool:
        before, lists = word_before(prefix, len(prefix)), self.words
        if fold(word_after(suffix, 0)) in lists["after_pronouns"]:
            return False
        if pronoun != "loro" or self._is_possessive(pronoun, before):
            return super()._takes_noun(pronoun, prefix, suffix)
        # After a verb, loro is "to them", and after tra it is "each other".
        is_plain = not before or before in lists["prepositions"] | lists["connectives"]
        return is_plain and before not in ("tra", "fra")

    def _disagrees(self, pronoun: str, article: str, noun: str) -> bool:
        if " e " in noun or " ed " in noun:
            return self.rules.pronouns[pronoun] != "other"
        if pronoun != "loro" and article != "l'":
            return super()._disagrees(pronoun, article, noun)
        is_plural = pronoun == "loro" or self._definite[pronoun] in _PLURAL
        found = self._definite.get(article or fold(word_after(noun, 0)))
        return is_plural and (article == "l'" or noun.istitle() or found in ("il", "la"))

    def _missing_article(self, problem: Problem, index: int, phrase: str) -> tuple[str, bool]:
        text, span = problem.text, problem.candidates[index].span
        article, sure = super()._missing_article(problem, index, phrase)
        found = self._article_at(text, span, phrase) if span else ""
        if fold(word_after(phrase, 0)) in self.words["owners"]:  # il suo cane, but sua madre
            return found, span is not None
        # The pronoun alone gives the article, which the noun's ending must not contradict.
        if article and not found and phrase[:1].islower():
            return article, word_after(phrase, 0).endswith(self.rules.tables["endings"][article])
        return article, sure

    def _article_of(self, determiner: str, phrase: str) -> str:
        if determiner.endswith("l'") or determiner == "quest'":
            return "l'" if _VOWEL.match(unaccented(fold(phrase))) else ""
        return "" if determiner in self.words["subjects"] else self._definite.get(determiner, "")

    def _contracted(self, prefix: str, article: str, noun: str) -> str | None:
        written = lead(prefix, len(prefix))
        word = fold(written).strip()
        word = _EUPHONIC.get(word) or self.rules.tables["restored"].get(word, word)
        fused = self.rules.tables["contractions"].get(f"{word} {_article(article, noun)}")
        return prefix[: -len(written)] + cased_like(written, _spaced(fused)) if fused else None

    def _with(self, prefix: str, article: str, noun: str) -> str:
        form = _article(article, noun)
        return self.link(prefix, form) + _spaced(form)

    def _possessed_first(self, prefix: str, pronoun: str, suffix: str) -> tuple[str, str] | None:
        """Turn `nel suo zaino` into `nello zaino di`, if the noun phrase is plainly one word."""
        found, lists = _OWNED.match(suffix), self.words
        if not found or (found[2] and found[2] not in lists["after_nouns"] | lists["connectives"]):
            return None
        noun, written = uncapitalised(found[1]), lead(prefix, len(prefix))
        before = fold(written).strip()
        if before in self._with_article and before not in ("un", "una") and "'" not in before:
            article, prefix = self._definite[before], prefix[: -len(written)]
            if preposition := self._prepositions.get(before):
                prefix += f"{preposition} "
        elif noun in lists["kin"] and pronoun in ("suo", "sua") and before not in self._definite:
            article, written = self._definite[pronoun], ""
        else:
            return None
        start = len(prefix) - len(lead(prefix, len(prefix))) * (before in self._prepositions)
        whole = self._contracted(prefix, article, noun) or self._with(prefix, article, noun)
        whole = whole[:start] + cased_like(written, whole[start:])
        return f"{whole}{noun} di ", suffix[found.end() :]


def _article(plain: str, phrase: str) -> str:
    """The form that an article takes before `phrase`."""
    sound = unaccented(fold(phrase))
    if _VOWEL.match(sound):
        return {"il": "l'", "la": "l'", "i": "gli"}.get(plain, plain)
    return {"il": "lo", "i": "gli"}.get(plain, plain) if _IMPURE.match(sound) else plain


def _spaced(word: str) -> str:
    return word if word.endswith("'") else f"{word} "
