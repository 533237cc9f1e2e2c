"""What the rules derived for a sentence, in plain words."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from harness.reasoning.facts import Atom
from harness.reasoning.passage import FIRST, SECOND, SLOT, Word
from harness.reasoning.restating import Question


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
        asked = (Question(*map(str, arguments)) for arguments in self._atoms["ask", 3])
        self.questions = sorted(q for q in asked if {q.former, q.latter} == {FIRST, SECOND})

    @property
    def evidence(self) -> int:
        return max((points for [points] in self._numbers("evidence", 1)), default=0)

    @property
    def clause_places(self) -> list[int] | None:
        """Where the slot's clause has its connective, its first word and its last."""
        found = self._numbers("slot_clause", 3)
        return next((places for places in found if set(places) <= self._words.keys()), None)

    def roles(self, party: str) -> dict[str, list[str]]:
        """Each role of the party, with the words that gave it, or the model."""
        places: dict[str, list[Any]] = defaultdict(list)
        for who, role, at in self._atoms["role", 3]:
            if who == party:
                places[_spoken(role)].append(at)
        return {role: self._sources(places[role]) for role in sorted(places)}

    def cue_sum(self, party: str) -> int:
        sums = self._atoms["cue_sum", 2]
        return sum(total for who, total in sums if who == party and isinstance(total, int))

    def judgement_lines(self) -> list[str]:
        return [
            f"The model's cue for {self._names[SLOT]}: {_spoken(role)}, with weight {points}."
            for role, points in sorted(self._atoms["model_cue", 2], key=str)
        ]

    def role_lines(self) -> list[str]:
        return [
            f"Role of {self._names[party]}: "
            + ", ".join(f"{role} ({', '.join(by)})" if by else role for role, by in roles.items())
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

    def _sources(self, places: Sequence[Any]) -> list[str]:
        words = (self._words[at] for at in sorted(at for at in places if at in self._words))
        quoted = [f'"{self._names[w.party] if w.party else w.form}"' for w in words]
        return quoted + ["by the model"] * ("model" in places)

    def _numbers(self, name: str, arity: int) -> list[list[int]]:
        """A user's rules can derive any term."""
        return [own for own in self._atoms[name, arity] if all(isinstance(n, int) for n in own)]


def _spoken(constant: object) -> str:
    return str(constant).replace("_", " ")
