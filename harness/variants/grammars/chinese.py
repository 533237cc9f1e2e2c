"""Chinese: names are built from a surname, and so are recognised by their parts."""

from harness.schema import Span
from harness.variants.grammars.base import Grammar, Name
from harness.variants.language import GENDERS, Gender

_OLD = "老"
_FULL = "full"
_SURNAME_FORM = "surname"


class Chinese(Grammar):
    def name(self, word: str, gender: Gender | None) -> Name | None:
        if word in self.words["not_names"]:
            return None
        if frame := self._frame(word):
            title = self.rules.tables["title_genders"].get(frame.replace("{}", ""))
            return Name(word, next((g for g in GENDERS if g == title), None), _SURNAME_FORM)
        if listed := super().name(word, gender):
            return listed
        given = self._given_name(word)
        if not given:
            return None
        # The characters of a given name only hint at a gender, so a pronoun overrules them.
        hints = [g for g in GENDERS if not self.words[f"{g}_characters"].isdisjoint(given)]
        return Name(word, hints[0] if len(hints) == 1 and gender is None else None, _FULL)

    def new_names(self, old: Name) -> list[str]:
        if frame := self._frame(old.text):
            return [frame.format(surname) for surname in sorted(self.words["new_surnames"])]
        return super().new_names(old)

    def are_peers(self, one: Name, two: Name) -> bool:
        """王老师 and 小李 differ by a role, and 老王 and 小李 by age. A switch would move that."""
        frames = [(self._frame(name.text) or "").partition("{}") for name in (one, two)]
        return len({(before == _OLD, title) for before, _, title in frames}) == 1

    def is_name_at(self, text: str, span: Span, name: str) -> bool | None:
        earlier, before = tuple(text[max(0, span.start - 2) : span.start].rjust(2))
        if name[-1] in self.words["measure_words"] and before in self.words["numerals"]:
            return None if earlier in self.words["before_numerals"] else False
        after = text[span.end : span.end + 1]
        ends = not after.isalpha() or after in self.words["after_names"]
        return True if (ends or len(name) > 2) and name not in self.words["word_names"] else None

    def is_derived(self, text: str, name: Name) -> bool:
        """Whether 王志刚 also appears as 志刚, or 小李 as 小李子."""
        given = self._given_name(name.text) or ""
        shortened = len(given) > 1 and text.count(given) > text.count(name.text)
        return shortened or (name.text[0] == "小" and f"{name.text}子" in text)

    def nicknames(self, name: Name) -> set[str]:
        """王志刚 may also be 小王, 王先生 or 小刚."""
        if given := self._given_name(name.text) if name.style == _FULL else None:
            surname = name.text.removesuffix(given)
        elif frame := self._frame(name.text):
            before, after = frame.split("{}")
            surname = name.text.removeprefix(before).removesuffix(after)
        else:
            return set()
        pet_names = {prefix + given[-1] for prefix in "小阿"} if given else set()
        return pet_names | {frame.format(surname) for frame in self.words["surname_forms"]}

    def runs_on(self, text: str, span: Span) -> bool:
        longer = text[span.start : span.end + 1]
        # A longer name that is not a candidate shows itself by a distinctive last character.
        distinctive = any(longer[-1] in self.words[f"{gender}_characters"] for gender in GENDERS)
        extended = span.end < len(text) and distinctive and bool(self._given_name(longer))
        return extended or super().runs_on(text, span)

    def _frame(self, word: str) -> str | None:
        """The pattern of a name such as 小张 or 王先生, with `{}` for the surname."""
        for frame in self.words["surname_forms"]:
            before, after = frame.split("{}")
            surname = word.removeprefix(before).removesuffix(after)
            if surname in self.words["surnames"] and frame.format(surname) == word:
                return frame
        return None

    def _given_name(self, word: str) -> str | None:
        kinds = [self.words[f"{kind}_characters"] for kind in (*GENDERS, "either")]
        for length in (2, 1):
            surname, given = word[:length], word[length:]
            listed = all(any(character in kind for kind in kinds) for character in given)
            if surname in self.words["surnames"] and 1 <= len(given) <= 2 and listed:
                return given
        return None
