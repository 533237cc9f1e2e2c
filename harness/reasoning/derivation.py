"""What the rules derived for a sentence, in plain words."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from harness.reasoning.facts import Atom
from harness.reasoning.passage import FIRST, SECOND, SLOT, Word


class Match(NamedTuple):
    """A principle that fits: `former relation latter`, and a slot that has `quality`."""

    principle: str
    party: str
    former: str
    relation: str
    latter: str
    quality: str


class Derivation:
    def __init__(self, atoms: Sequence[Atom], words: Sequence[Word], names: Mapping[str, str]):
        self._words = dict(enumerate(words, start=1))
        self._names = names
        self._atoms: dict[tuple[str, int], list[list[Any]]] = defaultdict(list)
        for name, *arguments in atoms:
            plain = [term[0] if isinstance(term, list) else term for term in arguments]
            self._atoms[name, len(plain)].append(plain)
        matches = (Match(*map(str, arguments)) for arguments in self._atoms["match", 6])
        self.matches = sorted(match for match in matches if match.party in (FIRST, SECOND))

    def roles(self, party: str) -> dict[str, list[int]]:
        """Each role of the party, with the places of the words that gave it."""
        cues: dict[str, list[int]] = defaultdict(list)
        for who, role, at in self._atoms["role", 3]:
            if who == party:
                cues[_spoken(role)] += [at] if at in self._words else []
        return dict(sorted(cues.items()))

    def cue_sum(self, party: str) -> int:
        return sum(total for who, total in self._atoms["cue_sum", 2] if who == party)

    def role_lines(self) -> list[str]:
        return [
            f"Role of {self._names[party]}: "
            + ", ".join(role + self._quoted(places) for role, places in roles.items())
            + "."
            for party in (FIRST, SECOND, SLOT)
            if (roles := self.roles(party))
        ]

    def reasoning(self, match: Match) -> list[str]:
        former, latter = (self._names.get(who, who) for who in (match.former, match.latter))
        link = " ".join(sorted(_spoken(kind) for [kind] in self._atoms["link", 1]))
        wording = dict(map(tuple, self._atoms["wording", 2])).get(match.principle)
        slot = self._names[SLOT]
        return [
            f"Relation: {former} {_spoken(match.relation)} {latter}.",
            f"Link to the clause of {slot}: {link}.",
            f"Higher-level role of {slot}: {_spoken(match.quality)}.",
            f"Principle {match.principle}" + (f": {wording}" if wording else "."),
            f"So {slot} is {self._names[match.party]}.",
        ]

    def _quoted(self, places: Sequence[int]) -> str:
        words = (self._words[at] for at in sorted(places))
        quoted = ", ".join(f'"{self._names[w.party] if w.party else w.form}"' for w in words)
        return f" ({quoted})" if quoted else ""


def _spoken(constant: object) -> str:
    return str(constant).replace("_", " ")
