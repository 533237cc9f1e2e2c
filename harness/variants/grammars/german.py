"""German: a candidate is found in any case, and takes the case of the pronoun."""

import re

from harness.schema import Problem, Span
from harness.variants.grammars.base import UNCERTAIN, UNGRAMMATICAL, Filled, Name
from harness.variants.grammars.genitives import SGenitive
from harness.variants.grammars.german_phrases import (
    ACCUSATIVE,
    DATIVE,
    ENDING,
    GENITIVE,
    NOMINATIVE,
    Cell,
    Declension,
    Phrase,
)
from harness.variants.language import Language
from harness.variants.words import (
    cased_like,
    fold,
    lead,
    starts_sentence,
    word_after,
    word_before,
    words_after,
)

# The case and the genders of each personal pronoun. Where sie and es are objects, no form differs.
_PERSONAL = {
    "er": (NOMINATIVE, "m"),
    "ihn": (ACCUSATIVE, "m"),
    "ihm": (DATIVE, "mn"),
    "sie": (NOMINATIVE, "fp"),
    "ihr": (DATIVE, "f"),
    "es": (NOMINATIVE, "n"),
    "ihnen": (DATIVE, "p"),
}
_GENDERS = {"male": "m", "female": "f", None: "mf"}
_INDEFINITE = {"ein", "eine", "einen", "einem", "einer", "eines"}
_POSSESSIVE = re.compile("(sein|ihr)(e[nmrs]?)?")
_OWNED = re.compile(r"(?P<adjectives>(?: [a-zäöüß]+){0,3}) (?P<noun>[A-ZÄÖÜ][\w-]*)")
_MOST_ADJECTIVES = 3
_LONGEST_CLAUSE = 30


class German(SGenitive):
    sibilants = ("s", "ß", "x", "z", "ce")
    after_sibilant = "'"

    def __init__(self, rules: Language) -> None:
        super().__init__(rules)
        self._declension = Declension(rules)
        self._contractions = rules.tables["contractions"]
        self._parts = {fused: pair.split() for pair, fused in self._contractions.items()}
        self._prepositions = rules.tables["prepositions"]

    # Finding a candidate

    def mentions(self, text: str, phrase: str) -> list[Span]:
        found, parsed = super().mentions(text, phrase), self._parse(phrase)
        if parsed is None or self.name(phrase, None):
            return found
        forms = self._declension.paradigms.get(parsed.determiner, {})
        parts = [f"(?i:{'|'.join(sorted(set(forms.values())))})"] if forms else []
        parts += map(re.escape, parsed.owner.split())
        parts += (f"(?i:{re.escape(ENDING.sub('', w))})(?:e[nmrs]?)?" for w in parsed.adjectives)
        parts.append(r"(?P<noun>[A-ZÄÖÜ][\w-]*)" + re.escape(parsed.rest))
        pattern, stems = r"\s+".join(parts), self._declension.stems(parsed.noun)
        # The lookahead lets matches overlap.
        for match in re.finditer(rf"(?<![\w-])(?=(?P<all>{pattern})(?!\w))", text):
            noun, span = match["noun"], Span(*match.span("all"))
            is_form = noun in stems or not stems.isdisjoint(self._declension.stems(noun))
            is_form |= any(noun in (f"{stem}s", f"{stem}es") for stem in stems)
            if is_form and not self.name(noun, None):
                # The genitive of what may be a name is found twice, and a noun keeps its ending.
                is_noun = self._determiner_at(text, span)[0] or len(parts) > 1
                inner = [at for at in found if at.overlaps(span)]
                if is_noun or not inner:
                    found = [*(at for at in found if at not in inner), span]
        return sorted(found)

    def is_common_noun(self, problem: Problem, index: int, phrase: str) -> bool:
        """Nouns keep their capital, so this asks only about an adjective."""
        first, *rest = phrase.split()
        return bool(rest) and fold(ENDING.sub("", first)) in self.words["adjectives"]

    # Filling the slot

    def fill(self, problem: Problem, index: int) -> Filled:
        pronoun, lists = fold(problem.pronoun), self.words
        owned = _OWNED.match(problem.text, problem.slot.end)
        adjectives = owned["adjectives"].split() if owned else []
        if any(
            word in self._declension.paradigms or self._is_function(word) for word in adjectives
        ):
            owned = None
        if pronoun == "ihr" and owned and self._may_follow_ihr(adjectives, owned["noun"]):
            # "gab ihr Geld" has two readings. One car needs a determiner, and so has one.
            is_possessive = self._declension.is_listed(owned["noun"], "counted")
            filled = self._owner(problem, index, owned) if is_possessive else None
            return filled or self.paste(problem, index, UNCERTAIN)
        if pronoun not in _PERSONAL:
            filled = self._owner(problem, index, owned) if owned else None
            return filled or self.paste(problem, index, UNGRAMMATICAL)
        if fold(word_after(problem.text, problem.slot.end)) in lists["after_pronouns"]:
            return self.paste(problem, index, UNGRAMMATICAL)
        filled = self._personal(problem, index)
        if not filled.flags and self._needs_other_order(problem, filled.candidate):
            return filled._replace(flags=(UNCERTAIN,))
        return filled

    def _personal(self, problem: Problem, index: int) -> Filled:
        prefix, option, suffix, _ = self.paste(problem, index)
        case, genders = _PERSONAL[fold(problem.pronoun)]
        if names := self._names(option):
            gender = _GENDERS[names[0].gender] if len(names) == 1 else "p"
            fits = any(each in genders and self._verb_allows(problem, each) for each in gender)
            return Filled(
                prefix, self.without_genitive(option), suffix, (UNGRAMMATICAL,) * (not fits)
            )
        readings = self._readings(problem, index, option)
        if readings is None:
            return self.paste(problem, index, UNCERTAIN)
        phrase, cells, is_added = readings
        cells = {c for c in cells if c.gender in genders and self._verb_allows(problem, c.gender)}
        forms = {self._declension.written(phrase, cell, case) for cell in cells}
        if len(forms) != 1 or (form := forms.pop()) is None:
            return self.paste(problem, index, UNCERTAIN if cells else UNGRAMMATICAL)
        determiner, rest = form
        written = lead(prefix, len(prefix))
        if fused := self._contractions.get(f"{fold(written).strip()} {determiner}"):
            return Filled(f"{prefix[: -len(written)]}{cased_like(written, fused)} ", rest, suffix)
        if is_added:
            return Filled(f"{prefix}{determiner} ", rest, suffix)
        return Filled(prefix, f"{determiner} {rest}".lstrip(), suffix)

    def _readings(
        self, problem: Problem, index: int, option: str
    ) -> tuple[Phrase, set[Cell], bool] | None:
        """The phrase to decline, the cells that it may be in, and whether its article is added."""
        text, span = problem.text, problem.candidates[index].span
        phrase = self._parse(option)
        if phrase is None or "," in option or not {"und", "oder"}.isdisjoint(phrase.rest.split()):
            return None
        own = self._declension.cells(phrase)
        mention = self._parse(span.of(text)) if span else None
        if span is None or mention is None:
            is_bare = not (phrase.determiner or phrase.owner)
            return None if is_bare else (phrase, own, False)
        determiner, start = mention.determiner, span.start
        if not determiner and not mention.owner:
            determiner, start = self._determiner_at(text, span)
        mention = mention._replace(determiner=determiner)
        seen = self._in_place(self._declension.cells(mention), text, start)
        if determiner and not (phrase.determiner or phrase.owner):
            # Only weak adjectives suit the definite article.
            if mention.adjectives and determiner not in self.words["articles"] - _INDEFINITE:
                return None
            is_bare_ein = determiner in self.words["like_ein"] and mention.noun.endswith("er")
            if is_bare_ein and self._declension.stems(mention.noun) != {mention.noun}:
                return None
            return mention._replace(determiner="der"), seen, True
        if mention == phrase:
            return phrase, seen, False
        genders = {cell.gender for cell in seen}
        return phrase, {c for c in own if c.gender in genders and c.case != GENITIVE} or own, False

    def _parse(self, phrase: str) -> Phrase | None:
        words = phrase.split()
        determiner = owner = ""
        if len(words) > 1 and fold(words[0]) in self._declension.paradigms:
            determiner = fold(words.pop(0))
        elif len(words) > 1 and (
            self.without_genitive(words[0]) != words[0] or words[0].endswith(("'", "’"))
        ):
            owner = words.pop(0)
        at = next((n for n, word in enumerate(words) if word[0].isupper()), None)
        if at is None or any(map(self._is_function, words[:at])):
            return None
        # The first of two may be an adjective: das Rote Kreuz, Alte Männer, Müllers Sohn.
        is_pair = "".join(words[at + 1 :])[:1].isupper()
        is_inflected = words[at].endswith(("e", "en", "er", "em", "s"))
        if is_pair and is_inflected and not self._is_noun(words[at]):
            return None
        rest = "".join(f" {word}" for word in words[at + 1 :])
        return Phrase(determiner, owner, tuple(words[:at]), words[at], rest)

    def _determiner_at(self, text: str, span: Span) -> tuple[str, int]:
        """The determiner before a mention, past any adjectives, and where the phrase starts."""
        position = span.start
        for _ in range(_MOST_ADJECTIVES + 1):
            written = lead(text, position)
            word, position = fold(written).strip(), position - len(written)
            if word in self._declension.paradigms:
                return word, position
            if word in self._parts:
                return self._parts[word][1], position + len(written)
            if self._is_function(word) or not (written.islower() and ENDING.search(word)):
                break
        return "", span.start

    def _in_place(self, cells: set[Cell], text: str, start: int) -> set[Cell]:
        """The cells that suit what comes before the phrase."""
        written = lead(text, start)
        before = fold(written).strip()
        if governed := self._prepositions.get(self._parts.get(before, [before])[0]):
            return {cell for cell in cells if cell.case in governed.split()} or cells
        if not written.istitle() or starts_sentence(text, start - len(written)):
            cells = {cell for cell in cells if cell.case != GENITIVE} or cells
        if starts_sentence(text, start) or before in self.words["connectives"]:
            # "Der Hund" opens its clause as a subject, but "Der Frau" as a dative.
            subjects = {cell for cell in cells if cell.case == NOMINATIVE}
            return subjects or cells
        return cells

    def _owner(self, problem: Problem, index: int, owned: re.Match[str]) -> Filled | None:
        """`seinem alten Auto` becomes `Toms altem Auto`. Other owners would have to follow it."""
        prefix, option, suffix, _ = self.paste(problem, index)
        possessive = _POSSESSIVE.fullmatch(fold(problem.pronoun))
        names = self._names(option)
        if not possessive or not names:
            return None
        ending, before = possessive[2] or "", word_before(prefix, len(prefix))
        gender = _GENDERS[names[0].gender] if len(names) == 1 else "p"
        if set(gender).isdisjoint("m" if possessive[1] == "sein" else "fp"):
            return None
        # A genitive needs a determiner to show it: das Auto seiner Mutter.
        if ending == "es" or (ending == "er" and DATIVE not in self._prepositions.get(before, "")):
            return None
        if before in self.words["before_possessives"] or len(names) > 1:
            return None
        adjectives = owned["adjectives"]
        if ending:
            adjectives = re.sub(r"\Ben\b", ending, adjectives)
        name = self.without_genitive(option)
        rest = suffix[len(owned["adjectives"]) :]
        return Filled(prefix, name, self.genitive_ending(name) + adjectives + rest)

    def _may_follow_ihr(self, adjectives: list[str], noun: str) -> bool:
        is_name = self.name(self.without_genitive(noun), None)
        return not is_name and all(word.endswith(("er", "es", "sehr")) for word in adjectives[-1:])

    def _needs_other_order(self, problem: Problem, candidate: str) -> bool:
        """A pronoun may stand before the subject or a dative pronoun, where a noun misleads."""
        text, slot, lists = problem.text, problem.slot, self.words
        pronoun, clause = fold(problem.pronoun), self._clause_before(text, slot.start)
        if not clause or fold(clause[-1]) in self._prepositions:
            return False
        after = word_after(text, slot.end)
        has_subject = any(
            fold(w) in lists["subjects"] or self._is_noun_at(clause, n)
            for n, w in enumerate(clause)
        )
        has_subject |= fold(clause[0]) in ("und", "aber", "oder") and len(clause) == 2
        if pronoun in ("sie", "es"):
            return has_subject and fold(after) in lists["object_pronouns"]
        if pronoun == "er":
            return False
        if fold(after) in lists["object_pronouns"]:
            return pronoun == "ihn"
        # A name shows no case, so it would be read as the subject.
        shows_case = self._parse(candidate) is None or not self._names(candidate)
        return not (has_subject or shows_case) and (
            pronoun == "ihn" or bool(self.name(after, None))
        )

    def _clause_before(self, text: str, position: int) -> list[str]:
        """The words back to a punctuation mark or a connective, which is included."""
        clause: list[str] = []
        while len(clause) < _LONGEST_CLAUSE and (written := lead(text, position)):
            clause.insert(0, written.strip())
            position -= len(written)
            if fold(clause[0]) in self.words["connectives"]:
                break
        return clause

    def _is_noun_at(self, clause: list[str], index: int) -> bool:
        word = clause[index]
        return word.istitle() and bool(index or self.name(word, None))

    def _verb_allows(self, problem: Problem, gender: str) -> bool:
        """Whether a listed verb after the subject `sie`, or closing its clause, has this number."""
        text, slot = problem.text, problem.slot
        clause = self._clause_before(text, slot.start)
        if fold(problem.pronoun) != "sie" or len(clause) > 1:
            return True
        if clause and fold(clause[0]) not in self.words["connectives"]:
            return True
        after = list(words_after(text, slot.end))
        # Another noun may be the subject: weil sie der Lärm störte.
        verbs = after[:1] if any(word.istitle() for word in after) else after[:1] + after[-1:]
        wrong = self.words["singular_verbs" if gender == "p" else "plural_verbs"]
        return wrong.isdisjoint(verbs)

    def _names(self, phrase: str) -> list[Name]:
        """The listed names of which the phrase consists, each with any surname."""
        parts = [part.split() for part in phrase.split(" und ")]
        names = [
            self.name(self.without_genitive(p[0]) if len(p) == 1 else p[0], None)
            for p in parts
            if p
        ]
        is_plain = all(
            word.istitle() and self.may_be_surname(word) for p in parts for word in p[1:]
        )
        is_word = phrase in self.words["word_names"]
        return [name for name in names if name] if all(names) and is_plain and not is_word else []

    def _is_function(self, word: str) -> bool:
        word = fold(word)
        kinds = ("connectives", "subjects", "object_pronouns", "adverbs")
        is_listed = any(word in self.words[kind] for kind in kinds)
        return is_listed or word in self._prepositions or word in self._parts

    def _is_noun(self, word: str) -> bool:
        return self._declension.is_listed(word, "nouns", "counted", "noun_endings")

    # Changing names

    def may_be_surname(self, word: str) -> bool:
        return not self._is_noun(word) or self._declension.is_listed(word, "surnames")

    def is_name_at(self, text: str, span: Span, name: str) -> bool | None:
        return None if name in self.words["word_names"] else True

    def respell(self, text: str, span: Span, old: Name, new: str) -> str | None:
        is_word = old.text in self.words["word_names"]  # die Rose
        return None if is_word and self._determiner_at(text, span)[0] else new
