"""English: articles, possessives, agreement in number, and a/an."""

import re
from itertools import islice

from harness.schema import Problem, Span
from harness.variants.grammars.base import UNCERTAIN, UNGRAMMATICAL, Filled, Grammar, Name
from harness.variants.grammars.capitals import mid_sentence
from harness.variants.grammars.english_her import read_her
from harness.variants.grammars.english_words import EnglishWords
from harness.variants.language import Language
from harness.variants.rewriting import Edit
from harness.variants.words import (
    cased_like,
    fold,
    starts_sentence,
    word_after,
    word_before,
    words_after,
)

_BARE_APOSTROPHE = re.compile(r"(?<=s)['’](?= \w)")
_ARTICLE_A = re.compile(r"\ban? \Z", re.IGNORECASE)
_VOWEL_SOUND = re.compile(r"(?!uni|us[eu]|uten|eu|one\b)[aeiou]|hour|honest|honou?r|heir")
_CONTRACTED_VERB = re.compile(r"\A ?['’](re|ve)\b")
_LONGEST_SUBJECT = 6
_FULL_VERBS = {"re": " are", "ve": " have"}
_APOSTROPHE = re.compile(r"['’](\w+)")


class English(Grammar):
    def __init__(self, rules: Language) -> None:
        super().__init__(rules)
        self._english = EnglishWords(rules)

    def fill(self, problem: Problem, index: int) -> Filled:
        prefix, phrase, suffix, _ = self.paste(problem, index)
        pronoun = fold(problem.pronoun)
        determiner, sure = self._missing_determiner(problem, index, phrase)
        possessive = pronoun in self.words["possessives"]
        if pronoun == "her":
            possessive, sure_of_her = read_her(
                problem.text, problem.slot, self.rules, self._english
            )
            sure = sure and sure_of_her
        suffix = _CONTRACTED_VERB.sub(lambda verb: _FULL_VERBS[verb[1]], suffix)
        wrong = self._is_idiom(problem) if possessive else self._disagrees(pronoun, phrase, suffix)
        if possessive:
            suffix = self._possessive_mark(pronoun, phrase) + suffix
        flags = (UNGRAMMATICAL,) if wrong else () if sure else (UNCERTAIN,)
        return Filled(prefix + determiner, phrase, suffix, flags)

    def is_plural(self, phrase: str) -> bool:
        return self._english.is_plural(phrase)

    def is_common_noun(self, problem: Problem, index: int, phrase: str) -> bool:
        first = fold(word_after(phrase, 0))
        if first in self.words["indefinites"]:
            return True
        is_thing = self.rules.pronouns.get(fold(problem.pronoun)) == "other"
        # "Rice beat Texas" is about two teams.
        has_common_rival = problem.candidates[1 - index].text.split()[-1].islower()
        if (
            is_thing
            and has_common_rival
            and phrase[1:].islower()
            and first in self.words["mass_nouns"]
        ):
            return True
        return super().is_common_noun(problem, index, phrase)

    def is_modified(self, text: str, span: Span) -> bool:
        return text[span.start].islower() and self._english.determiner(text, span)[1] > 0

    def agrees(self, text: str, span: Span, phrase: str) -> bool:
        plural = self.is_plural(phrase)
        if plural == self.is_plural(span.of(text)):
            return True
        counted = word_before(text, span.start) in self.words["counting_determiners"]
        return not (
            counted or self._disagrees("it" if plural else "they", phrase, text[span.end :])
        )

    def link(self, before: str, phrase: str) -> str:
        if fold(before) not in ("a ", "an "):
            return before
        return cased_like(before, "an " if _VOWEL_SOUND.match(fold(phrase)) else "a ")

    def is_name_at(self, text: str, span: Span, name: str) -> bool | None:
        if clitic := _APOSTROPHE.match(text, span.end):
            return clitic[1] != "t"  # Don't
        if name not in self.words["word_names"]:
            return True
        if not starts_sentence(text, span.start):
            return None if word_before(text, span.start) in self.words["articles"] else True
        # "Will it work?" and "Mark the page", against "Will left" and "Mark, however, stayed".
        following = fold(word_after(text, span.end))
        if any(following in self.words[key] for key in ("articles", "possessives", "objects")):
            # With a verb to come, it may be "Jack the baker left".
            rest = map(fold, islice(words_after(text, span.end), 2, _LONGEST_SUBJECT))
            return None if any(map(self._is_finite, rest)) else False
        verb = self._english.verb_after(text, span.end)
        return True if self._is_finite(verb) or verb == "and" else None

    def is_derived(self, text: str, name: Name) -> bool:
        """Whether the text has a plural, or a possessive without its apostrophe: Bobs."""
        longer = f"{name.text}s"
        if longer not in text or self.name(longer, None):
            return False
        return bool(self.name_mentions(text, name._replace(text=longer)))

    def takes_any_name(self, text: str, span: Span) -> bool:
        follows_a = _ARTICLE_A.search(text, span.start - 3, span.start)
        return not (follows_a or _BARE_APOSTROPHE.match(text, span.end))

    def edits(self, text: str, span: Span, phrase: str) -> list[Edit]:
        edits = super().edits(text, span, phrase)
        mark = _BARE_APOSTROPHE.match(text, span.end)
        quoted = text[span.start - 1 : span.start] in ("'", "‘")
        if mark and not quoted and not phrase.endswith("s"):
            edits.append(Edit(Span(*mark.span()), f"{mark[0]}s"))
        return edits

    def _is_finite(self, word: str) -> bool:
        is_auxiliary = word in self.words["modals"] or word in self.words["singular_verbs"]
        return is_auxiliary or self._english.is_past(word)

    def _missing_determiner(self, problem: Problem, index: int, phrase: str) -> tuple[str, bool]:
        """`the `, for an option such as `trophy` that cannot stand alone; and if that is sure."""
        text, span, english = problem.text, self._mention(problem, index), self._english
        if self.split_article(phrase)[0]:
            return "", True
        found, between = english.determiner(text, span) if span else ("", 0)
        if found in self.words["articles"] and not between:
            return "the ", True
        is_label = phrase[:1].islower() and len(phrase.split()[-1]) == 1  # student B
        if english.has_determiner(phrase) or is_label or not phrase[:1].isalpha():
            return "", True
        if not word_after(phrase, 0).islower():
            if self.rules.gender_of(fold(problem.pronoun)) or not found:
                return "", True
            if not between and found not in ("that", "her"):
                return "the ", True  # my Honda
            # "the frozen Thames" needs its article, and "the planet Mars" must lose it.
            return "", found not in self.words["articles"] or between != 1
        is_slot = span and not text[problem.slot.end : span.start].strip() and problem.slot < span
        if found in self.words["owners"] and not between and not is_slot:
            return f"{found} ", True
        return "" if not found and self._stands_alone(problem, index, phrase) else "the ", True

    def _mention(self, problem: Problem, index: int) -> Span | None:
        """The candidate's span, if the option's own words start it."""
        option, span = problem.candidates[index]
        return span if span and fold(span.of(problem.text)[:2]) == fold(option[:2]) else None

    def _stands_alone(self, problem: Problem, index: int, phrase: str) -> bool:
        """Whether a noun with no determiner in the text needs none in the slot either."""
        head = self._english.head(phrase)
        if self.is_plural(phrase) or self._english.is_mass(head):
            return True
        if not self._is_bare(problem, index):
            return False
        # "chunking", and the nouns of "Paper beats rock".
        span, rival = problem.candidates[index].span, problem.candidates[1 - index].text
        opens = span is not None and starts_sentence(problem.text, span.start)
        is_generic = self._is_bare(problem, 1 - index) and not self.is_plural(rival)
        is_generic = is_generic and mid_sentence(problem, 1 - index, self).islower()
        return opens or is_generic or head.endswith("ing")

    def _is_bare(self, problem: Problem, index: int) -> bool:
        """Whether the text uses the candidate with no determiner, and not just as in "by bus"."""
        text, span = problem.text, self._mention(problem, index)
        if span is None or self._english.has_determiner(span.of(text)):
            return False
        in_idiom = word_before(text, span.start) in self.words["before_bare_nouns"]
        return not (in_idiom or self._english.determiner(text, span)[0])

    def _possessive_mark(self, pronoun: str, phrase: str) -> str:
        if fold(phrase).endswith(("'s", "s'")):
            return ""
        last = phrase.split()[-1]
        plural = self.is_plural(last) and (pronoun.startswith("their") or last.islower())
        return "'" if plural and last.endswith("s") else "'s"

    def _is_idiom(self, problem: Problem) -> bool:
        """Only a pronoun fits in "on her own" and "a room of his own"."""
        phrase = self._english.phrase_after(problem.text, problem.slot.end)
        return phrase == ["own"] or (
            phrase[:1] == ["own"]
            and (self._english.is_adverb(phrase[1]) or phrase[1] in ("last", "next"))
        )

    def _disagrees(self, pronoun: str, phrase: str, suffix: str) -> bool:
        """Whether the verb, which agrees with the pronoun, shows a number that the phrase lacks."""
        english, words = self._english, self.words
        verb = english.verb_after(re.sub(r"\A['’]s\b", " is", suffix), 0)
        if verb in words["modals"] or english.is_past(verb):
            return False
        is_lexical = english.is_content(verb)
        has_s = verb.endswith("s") and not verb.endswith("ss")
        if pronoun == "they":
            plural_verb = verb in words["plural_verbs"] or (is_lexical and not has_s)
            return plural_verb and not self.is_plural(phrase)
        head = english.head(phrase)
        # A name's s says nothing: James is.
        plural = head in phrase and head not in words["either_number"] and self.is_plural(head)
        singular_verb = verb in words["singular_verbs"] or (is_lexical and has_s)
        return pronoun in ("he", "she", "it") and plural and singular_verb
