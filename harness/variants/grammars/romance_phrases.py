"""French and Portuguese noun phrases: the words that open them, and what those show."""

import re
from typing import NamedTuple

from harness.normalising import words as normalised
from harness.schema import Span
from harness.variants.grammars.romance import Romance
from harness.variants.language import GENDERS, Gender
from harness.variants.refusals import Reason, Refusal
from harness.variants.words import capitalised, fold, lead, starts_sentence, word_after, word_before

_FIRST_WORD = re.compile(r"(\w+)(?:['’]\s*|\s+)(?=\w)")
_KINDS = dict(zip(GENDERS, ("masculine", "feminine"), strict=True))


class Opening(NamedTuple):
    """The words before a noun whose form depends on it."""

    start: int
    link: str
    """A word such as `de` or `que` that elides or contracts, in its full form."""
    determiner: str
    movable: bool
    """Whether another determiner, or none, can take this one's place."""


class Phrases:
    def __init__(self, grammar: Romance) -> None:
        self.grammar, self._words, tables = grammar, grammar.words, grammar.rules.tables
        self._definite = tables["definite"]
        self._before_vowel = tables.get("before_vowel", {})
        self._full_forms = {short: full for full, short in tables.get("elisions", {}).items()}
        pairs = [(fused, pair.split()) for pair, fused in tables["contractions"].items()]
        self._fused = dict(reversed(pairs))
        self._links = {link for _, (link, _) in pairs} | set(self._full_forms.values())
        self._links -= self._words["clitics"] - self._words["before_names"]

    def split(self, phrase: str) -> tuple[str, str]:
        """An option's determiner, folded, and the rest."""
        found = _FIRST_WORD.match(phrase)
        if found and self._is_determiner(first := fold(found[0]).strip()):
            if first in self._fused and first not in self._words["articles"]:
                raise Refusal(Reason.NOT_NAMES)
            return first, phrase[found.end() :]
        return "", phrase

    def opening(self, text: str, span: Span, noun: str) -> Opening:
        """What stands before this mention. It is refused unless the rules would write it so."""
        start, link, determiner = span.start, "", word_before(text, span.start)
        is_name = noun[0].isupper()
        # Before a name, "a" is taken for the preposition, and is left where it is.
        unsure = is_name and determiner in self._words["before_names"]
        if self._is_determiner(determiner) and not unsure:
            start -= len(lead(text, start))
        else:
            determiner = ""
        before = word_before(text, start)
        if determiner in self._fused and determiner not in self._words["articles"]:
            link, determiner = self._fused[determiner]
        elif self._full_forms.get(before, before) in self._links:
            link, start = self._full_forms.get(before, before), start - len(lead(text, start))
        elif determiner in self._words["clitics"] and before in self._words["before_verbs"]:
            raise Refusal(Reason.UNCLEAR_FORM)  # il la porte
        is_plain = determiner in self._words["articles"] or self.is_possessive(determiner)
        # o seu filho, tous les jours
        stacked = not link and (self._is_determiner(before) or before in self._words["indefinites"])
        # "des" may hide a preposition.
        unsure = unsure or determiner in self._fused
        movable = (is_plain or not determiner) and not (stacked or unsure)
        opening = Opening(start, link, determiner, movable)
        if fold(self.written(text, opening, determiner, noun)) != fold(text[start : span.end]):
            raise Refusal(Reason.UNCLEAR_FORM)
        return opening

    def written(self, text: str, opening: Opening, determiner: str, noun: str) -> str:
        """`noun` with its determiner, as it stands from the start of `opening`."""
        determiner = self._suited(determiner, noun)
        space = " " * (bool(determiner) and not determiner.endswith("'"))
        phrase = determiner + space + noun
        if fused := self.grammar.rules.tables["contractions"].get(f"{opening.link} {determiner}"):
            phrase = f"{fused} {noun}"
        elif opening.link:
            phrase = self.grammar.link(f"{opening.link} ", phrase) + phrase
        if "’" in text:
            phrase = phrase.removesuffix(noun).replace("'", "’") + noun
        opens = starts_sentence(text, opening.start) and text[opening.start].isupper()
        return capitalised(phrase) if opens else phrase

    def with_determiner(self, text: str, span: Span) -> Span:
        if self.is_possessive(word_before(text, span.start)):
            return Span(span.start - len(lead(text, span.start)), span.end)
        return self.grammar.with_article(text, span)

    def ends_phrase(self, text: str, span: Span, opening: Opening) -> bool | None:
        """Whether nothing that follows belongs to this noun. None if the next word may."""
        words, after = self._words, fold(word_after(text, span.end))
        _, *rest = normalised(span.of(text))
        # "un homme qui chantait et dansait", "un bus jaune et noir"
        runs_on = after in words["joining"] or not words["relatives"].isdisjoint(rest)
        if after in words["of"] or (after and rest and runs_on):
            return False
        if not after or after in words["connectives"] | words["after_nouns"] - words["with"]:
            return True
        # "a entendu un homme siffler", "viu um homem correndo"
        is_seen = word_before(text, opening.start) in words["perceiving"]
        is_adjective = after.endswith(("ier", "ger"))
        return (
            is_seen and after.endswith(tuple(words["seen_endings"])) and not is_adjective
        ) or None

    def gender_shown(self, determiner: str, noun: str) -> Gender | None:
        # Before a vowel, mon also stands for ma.
        if self._elides(noun) and self.full(determiner, "female") != determiner:
            return None
        article = self._definite.get(determiner)
        return next((g for g in GENDERS if article in self._words[f"{_KINDS[g]}_articles"]), None)

    def gender_of_noun(self, noun: str) -> Gender | None:
        """For a noun whose determiner hides its gender: l'homme, les pompiers."""
        head = fold(word_after(noun, 0))
        forms = {head, head.removesuffix("s"), head.removesuffix("x")}
        for gender, kind in _KINDS.items():
            if not forms.isdisjoint(self._words[f"{kind}_nouns"]):
                return gender
        for gender, kind in _KINDS.items():
            if head.removesuffix("s").endswith(tuple(self._words[f"{kind}_endings"])):
                return gender
        return None

    def gender_of_surname(self, name: str) -> Gender | None:
        return "male" if name.endswith(tuple(self._words["male_name_endings"])) else None

    def full(self, determiner: str, gender: Gender) -> str:
        """The determiner as it stands before a consonant."""
        for full, short in self._before_vowel.items():
            if short == determiner and self.gender_shown(full, "") == gender:
                return full
        return determiner

    def is_plural(self, determiner: str) -> bool:
        return self._definite.get(determiner, "").endswith("s")

    def is_possessive(self, determiner: str) -> bool:
        return determiner in self._words["owners"]

    def is_indefinite(self, determiner: str) -> bool:
        return determiner in self._words["articles"] - {"l'", *self._definite.values()}

    def definite(self, determiner: str) -> str:
        return self._definite[determiner]

    def _is_determiner(self, word: str) -> bool:
        is_pronoun = word in self.grammar.rules.pronouns and not self.is_possessive(word)
        return word in self._words["articles"] or (word in self._definite and not is_pronoun)

    def _elides(self, noun: str) -> bool:
        return self.grammar.link("de ", noun) != "de "

    def _suited(self, determiner: str, noun: str) -> str:
        """le or l', ce or cet, ma or mon."""
        return self._before_vowel.get(determiner, determiner) if self._elides(noun) else determiner
