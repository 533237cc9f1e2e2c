"""English word classes, as far as word lists and endings tell them."""

import re
from collections.abc import Iterator
from itertools import islice, pairwise, takewhile

from harness.schema import Span
from harness.variants.language import Language
from harness.variants.words import fold, word_after, words_after

_FUNCTION_WORDS = (
    "articles", "determiners", "indefinites", "connectives", "prepositions", "adverbs",
    "modals", "singular_verbs", "plural_verbs", "other_function_words",
)  # fmt: skip
_WORD_OR_MARK = re.compile(r"[^\W_]+(?:[-'’.][^\W_]+)*['’]?|['’]s\b|[^\s\"“”]")
_OWNER = re.compile(r"(?:'s|s')\Z")
_JOINERS = (",", "and", "but", "or", "yet")
_LONGEST_PHRASE = 6


class EnglishWords:
    """A parameter called `word` is folded."""

    def __init__(self, rules: Language) -> None:
        self._words = words = rules.words
        self._function_words = set(rules.pronouns).union(*(words[key] for key in _FUNCTION_WORDS))
        self._determiners = words["articles"] | words["determiners"]

    def is_content(self, word: str) -> bool:
        """Whether the word could be part of a noun phrase, after its determiner."""
        closed = word in self._function_words and word not in self._words["after_determiners"]
        return word[:1].isalnum() and not closed

    def is_adverb(self, word: str) -> bool:
        derived = word.endswith("ly") and word not in self._words["not_adverbs"]
        return derived or word in self._words["adverbs"]

    def is_past(self, word: str) -> bool:
        regular = word.endswith("ed") and not word.endswith("eed")
        return regular or word in self._words["past_forms"]

    def is_mass(self, word: str) -> bool:
        return word in self._words["mass_nouns"] or word.endswith(("ness", "ware", "ism", "ology"))

    def is_listed_verb(self, word: str, key: str) -> bool:
        """Whether a list has this verb or, for a regular form, its stem."""
        stem = re.sub("(ed|ing|es|s)$", "", word)
        stems = word, stem, f"{stem}e", stem[:-1], f"{stem[:-1]}y"
        return not self._words[key].isdisjoint(stems if stem != word else [word])

    def head(self, phrase: str) -> str:
        """The noun that gives a phrase its number: `box` in "the box of old toys"."""
        words = fold(phrase).split() or [""]
        for before, word in pairwise(words):
            ends = word in self._words["prepositions"] or word in ("that", "who", "which")
            if ends and before not in self._words["quantities"]:
                return before
        return words[-1]

    def is_plural(self, phrase: str) -> bool:
        head = self.head(phrase)
        if " and " in phrase or head in self._words["plurals"] | self._words["either_number"]:
            return True
        if head in self._words["singulars"] or head.endswith(("ss", "us", "sis", "'s")):
            return False
        return head.endswith(("s", "men", "people"))

    def verb_after(self, text: str, position: int) -> str:
        """The next word that is not an adverb."""
        following = map(fold, words_after(text, position))
        return next((word for word in following if not self.is_adverb(word)), "")

    def phrase_after(self, text: str, position: int) -> list[str]:
        """The words from here to the next function word or punctuation mark."""
        following = map(fold, islice(words_after(text, position), _LONGEST_PHRASE))
        return list(takewhile(self.is_content, following))

    def has_determiner(self, phrase: str) -> bool:
        first = fold(word_after(phrase, 0))
        return first in self._function_words and first not in self._words["prepositions"]

    def determiner(self, text: str, noun: Span) -> tuple[str, int]:
        """The noun's determiner or owner, and the number of words between them.

        A verb can pass for an adjective, so a distant one may belong to another noun.
        """
        phrase = noun.of(text)
        plural = self.is_plural(phrase)
        can_be_bare = plural or self.is_mass(self.head(phrase))
        words = self._backwards(text, noun.start)
        for between, (word, earlier) in enumerate(pairwise([*words, ""])):
            if word in self._determiners or _OWNER.search(word):
                return ("", 0) if plural and word == "that" else (word, between)
            # "a tall, narrow shelf", but not "the bread and butter".
            joins = between and word in _JOINERS
            if not (joins or self.is_content(word) or word in self._words["degree_words"]):
                break
            has_subject = self.is_content(earlier) and not self.is_adverb(earlier)
            if can_be_bare and has_subject and (self.is_past(word) or word.endswith("s")):
                break  # The state executes prisoners.
        return "", 0

    def _backwards(self, text: str, position: int) -> Iterator[str]:
        words = _WORD_OR_MARK.findall(fold(text[max(0, position - 120) : position]))
        return islice(reversed(words), _LONGEST_PHRASE)
