"""Whether `her` is an object or a possessive."""

from itertools import islice
from typing import NamedTuple

from harness.schema import Span
from harness.variants.grammars.english_words import EnglishWords
from harness.variants.language import Language
from harness.variants.words import word_before, words_after

_COMPLEMENT_ENDINGS = ("ful", "less", "ous", "ive", "able", "ible", "ish")


class Reading(NamedTuple):
    possessive: bool
    sure: bool


def read_her(text: str, slot: Span, rules: Language, english: EnglishWords) -> Reading:
    words, before = rules.words, word_before(text, slot.start)
    phrase = english.phrase_after(text, slot.end)
    after, second, *_ = *islice(words_after(text, slot.end), 2), "", ""
    if after in words["also_nouns"]:
        # "against her will", but "drove her past the gate".
        sure = not second and before in words["prepositions"]
        return Reading(second not in words["articles"], sure)
    if not phrase:
        # A quotation or a word of degree can start what she owns: her "friend", her very old car.
        quoted = text[slot.end :].lstrip().startswith(('"', "“"))
        degree = after in words["degree_words"]
        rest = english.phrase_after(text, text.find(" ", slot.end + 1)) if degree else []
        return Reading(len(rest) > 1, not (quoted or len(rest) > 1))
    first, last = phrase[0], phrase[-1]
    if first == "own":
        return Reading(True, True)
    if english.is_adverb(first):
        # "thanked her warmly", but "her newly painted room".
        return Reading(len(phrase) > 1 and english.is_past(phrase[1]), False)
    if first in words["after_determiners"] and not words["times"].isdisjoint(phrase[1:3]):
        return Reading(False, False)  # "met her last week", but also "on her last day".
    complement = first in words["complements"] or (
        len(phrase) == 1
        and first.endswith(_COMPLEMENT_ENDINGS)
        and first not in words["belongings"]
    )
    opens_clause = not before or before in words["connectives"]
    if opens_clause or before in words["singular_verbs"] | words["plural_verbs"]:
        return Reading(True, opens_clause or not complement)
    if first not in words["belongings"] and (english.is_past(first) or first.endswith("ing")):
        # "her widowed mother" and "her running shoes", but "the man beside her smiled".
        return Reading(len(phrase) > 1 and first not in words["past_forms"], False)
    if before in words["prepositions"]:
        # "on her back", but "wrote to her first" and "gave it to her free".
        owned = len(phrase) > 1 or not complement or first in words["belongings"]
        return Reading(owned, owned)
    if first in ("home", "back") and english.is_listed_verb(before, "moving_verbs"):
        return Reading(False, True)
    if first in words["belongings"]:
        # "sold her home", but "left her home alone" and "helped her face it".
        may_be_verb = english.is_listed_verb(before, "infinitive_verbs")
        return Reading(True, not (complement or may_be_verb))
    if english.is_listed_verb(before, "two_object_verbs"):
        # "gave her flowers" and "gave her advice". A lone "book" would need an article.
        bare = english.is_plural(last) or english.is_mass(last)
        return Reading(not (bare or complement), False)
    if english.is_listed_verb(before, "infinitive_verbs"):
        return Reading(english.is_plural(first), False)  # "made her laugh", "saw her keys"
    if complement:
        return Reading(False, False)
    may_describe = english.is_listed_verb(before, "judging_verbs") and not english.is_plural(last)
    return Reading(True, not may_describe)
