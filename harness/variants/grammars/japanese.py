"""Japanese: with no capitals, only its neighbours tell a name from a word."""

import re

from harness.schema import Span
from harness.variants.grammars.base import Grammar

_KANJI = re.compile("[\u4e00-\u9fff]{2}")


class Japanese(Grammar):
    def is_name_at(self, text: str, span: Span, name: str) -> bool | None:
        if text.startswith(tuple(self.words["honorifics"]), span.end):
            return True
        in_compound = _KANJI.match(text, span.end - 1)  # 石川県
        # 駅前のビル is a building, and 会社のマーク a logo.
        is_owned = text.endswith("の", 0, span.start)
        return None if in_compound or is_owned or name in self.words["word_names"] else True
