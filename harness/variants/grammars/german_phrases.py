"""A German noun phrase, read in one case and written in another."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from harness.variants.language import Language
from harness.variants.words import fold

CASES = NOMINATIVE, ACCUSATIVE, DATIVE, GENITIVE = ("nom", "acc", "dat", "gen")
_PLURAL = "p"


class Cell(NamedTuple):
    gender: str
    """m, f, n, or p for a plural."""
    case: str


def _paradigm(**rows: str) -> dict[Cell, str]:
    return {
        Cell(gender, case): form.strip("-")
        for gender, forms in rows.items()
        for case, form in zip(CASES, forms.split(), strict=True)
    }


DEFINITE = _paradigm(
    m="der den dem des", f="die die der der", n="das das dem des", p="die die den der"
)
_DIESER = _paradigm(m="er en em es", f="e e er er", n="es es em es", p="e e en er")
_EIN = _paradigm(m="- en em es", f="e e er er", n="- - em es", p="e e en er")
_WEAK = _paradigm(m="e en en en", f="e e en en", n="e e en en", p="en en en en")
_STRONG = _paradigm(m="er en em en", f="e e er er", n="es es em en", p="e e en er")
ENDING = re.compile(r"e[nmrs]?\Z")
_PARTICIPLE = re.compile(r"(?:ge\w{3,}t|\w{3,}end|\w{3,}ig|\w{3,}lich|\w{2,}isch)e[nr]?\Z")
_WEAK_SUFFIX = re.compile(r"\w{3,}(?:ist|[ae]nt|graf|graph|naut|krat|nom|soph|[lg]oge)\Z")
_PLURAL_SUFFIX = re.compile(r"\w{2,}(?:innen|ungen|[hk]eiten|schaften|ionen|[st]oren|ien)\Z")
_SHORTEST_PART = 3


class Phrase(NamedTuple):
    determiner: str
    """In lower case. It is empty if there is none that declines."""
    owner: str
    """What stands unchanged before the adjectives, such as `Annas`."""
    adjectives: tuple[str, ...]
    noun: str
    rest: str
    """What follows the noun, with its space."""


class Declension:
    def __init__(self, rules: Language) -> None:
        self._words = rules.words
        paradigms = [DEFINITE]
        for key, endings in (("like_dieser", _DIESER), ("like_ein", _EIN)):
            for stem in sorted(rules.words[key]):
                forms = {cell: stem + ending for cell, ending in endings.items()}
                is_article = stem == "ein"
                paradigms.append(
                    {c: f for c, f in forms.items() if not (is_article and c.gender == _PLURAL)}
                )
        self.paradigms = {form: forms for forms in paradigms for form in forms.values()}

    def cells(self, phrase: Phrase) -> set[Cell]:
        """The genders and cases that the phrase's form allows."""
        forms = self.paradigms.get(phrase.determiner)
        cells = {
            cell for cell in forms or DEFINITE if not forms or forms[cell] == phrase.determiner
        }
        for word in phrase.adjectives:
            if ending := self._adjective_ending(word):
                cells = {cell for cell in cells if self._ending(phrase, cell) == ending}
        return {cell for cell in cells if self._noun_allows(fold(phrase.noun), cell)}

    def written(self, phrase: Phrase, source: Cell, case: str) -> tuple[str, str] | None:
        """The determiner and the rest in `case`. None if the noun's form is not known."""
        target = source._replace(case=case)
        noun = self._noun(phrase, source, target)
        if noun is None:
            return None
        ending = self._ending(phrase, target)
        adjectives = (
            ENDING.sub(ending, word) if self._adjective_ending(word) else word
            for word in phrase.adjectives
        )
        determiner = self.paradigms[phrase.determiner][target] if phrase.determiner else ""
        return determiner, " ".join(filter(None, (phrase.owner, *adjectives, noun))) + phrase.rest

    def stems(self, noun: str) -> set[str]:
        """What the noun may be without the ending of its case."""
        found = {noun, self._weak_stem(noun), self._plural_stem(noun), self._without_s(noun)}
        if self._is_adjectival(noun):
            found.add(ENDING.sub("e", noun))
        return set(filter(None, found))

    def is_listed(self, noun: str, *keys: str) -> bool:
        """A compound goes by its last part."""
        word = fold(noun)
        parts = [word, *(word[start:] for start in range(_SHORTEST_PART, len(word)))]
        return any(not self._words[key].isdisjoint(parts) for key in keys)

    def _adjective_ending(self, word: str) -> str:
        found = ENDING.search(word)
        return found[0] if found and word not in self._words["undeclined"] else ""

    def _ending(self, phrase: Phrase, cell: Cell) -> str:
        """An adjective shows the case only if its determiner does not."""
        forms = self.paradigms.get(phrase.determiner)
        return (_STRONG if not forms or forms[cell] in self._words["like_ein"] else _WEAK)[cell]

    def _noun_allows(self, noun: str, cell: Cell) -> bool:
        if noun in ("herr", "herrn"):
            return cell.gender == "m" and (cell.case == NOMINATIVE) == (noun == "herr")
        if cell.gender == "n" and self._is_weak(noun) and not noun.endswith("ant"):
            return False
        if cell.gender == "f" and self.is_listed(noun, "counted"):
            return False
        if cell == Cell(_PLURAL, DATIVE):
            return noun.endswith(("n", "s", "a", "i"))
        if cell.case == GENITIVE and cell.gender in "mn":
            return noun.endswith(("s", "n"))
        if noun.endswith(("erin", "ung", "heit", "keit", "schaft")) and not noun.endswith("sprung"):
            return cell.gender == "f"
        return cell.gender != "f" or not noun.endswith("er") or self.is_listed(noun, "feminine_er")

    def _noun(self, phrase: Phrase, source: Cell, target: Cell) -> str | None:
        noun = phrase.noun
        if _kind(source) == _kind(target):
            return noun
        if self._is_adjectival(noun):
            return ENDING.sub(self._ending(phrase, target), noun)
        is_known = self.is_listed(noun, "weak", "strong", "plurals", "nouns")
        if _PARTICIPLE.search(fold(noun)) and not is_known:
            return None
        if target.gender == "f":
            # Only an adjective, or a name, ends in -en in the feminine singular.
            is_adjective = phrase.determiner and noun.endswith("en")
            return ENDING.sub(self._ending(phrase, target), noun) if is_adjective else noun
        if target.gender == _PLURAL:
            if target.case == DATIVE:
                return noun if noun.endswith(("n", "s", "a", "i")) else f"{noun}n"
            return self._plural_stem(noun) if source.case == DATIVE else noun
        if target.gender == "m" and source.case == NOMINATIVE:
            return self._oblique(noun)
        if target.gender == "m" and (stem := self._weak_stem(noun)):
            return stem if target.case == NOMINATIVE else self._oblique(stem)
        if source.case == GENITIVE:
            return self._without_s(noun)
        if target.gender == "n":
            return {"Herz": "Herzen", "Herzen": "Herz"}.get(noun, noun)
        is_clear = target.case != NOMINATIVE or not noun.endswith(("en", "ern", "eln"))
        return noun if is_clear or self.is_listed(noun, "strong") else None

    def _is_adjectival(self, noun: str) -> bool:
        stem = ENDING.sub("e", fold(noun))
        return stem in self._words["adjectival"] or self.is_listed(stem, "adjectival_endings")

    def _is_weak(self, noun: str) -> bool:
        if fold(noun) in self._words["weak_alone"]:
            return True
        is_like_one = _WEAK_SUFFIX.search(fold(noun)) or self.is_listed(noun, "weak")
        return bool(is_like_one) and not self.is_listed(noun, "strong")

    def _oblique(self, noun: str) -> str | None:
        if self._is_weak(noun):
            return noun + ("n" if fold(noun).endswith(("e", "herr", "nachbar", "bauer")) else "en")
        return None if noun.endswith("e") and not self.is_listed(noun, "strong") else noun

    def _weak_stem(self, noun: str) -> str | None:
        if self.is_listed(noun, "strong"):
            return None
        stems = _without(noun, ("ns", "n", "en"))
        return next((stem for stem in stems if self._is_weak(stem)), None)

    def _plural_stem(self, noun: str) -> str | None:
        """A dative plural without its n, unless every case has that."""
        if not noun.endswith("n") or _PLURAL_SUFFIX.match(noun):
            return noun
        # Not by their last part, for Dokumenten are no Enten.
        if fold(noun) in self._words["plurals"] or self._weak_stem(noun):
            return noun
        if self.is_listed(noun[:-1], "feminine_er"):
            return None if self.is_listed(noun, "unclear_plurals") else noun
        if self.is_listed(noun, "plurals", "strong"):
            return noun if self.is_listed(noun, "strong") else None
        return noun[:-1] if self.is_listed(noun[:-1], "plurals") or noun.endswith("ern") else None

    def _without_s(self, noun: str) -> str | None:
        if noun.endswith("es"):
            stems = _without(noun, ("s", "es"))
            return next((stem for stem in stems if self.is_listed(stem, "nouns", "strong")), None)
        return noun[:-1] if noun.endswith("s") else None


def _kind(cell: Cell) -> str:
    """Cases in which every noun of a gender has the same form."""
    return NOMINATIVE if cell.case == ACCUSATIVE and cell.gender != "m" else cell.case


def _without(word: str, endings: Iterable[str]) -> list[str]:
    return [word.removesuffix(ending) for ending in endings if word.endswith(ending)]
