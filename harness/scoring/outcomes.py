"""What one method made of each item, with the item's variants folded in."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from harness.results.columns import Columns
from harness.schema import CONTROLS, CUT_OFF, ORIGINAL, OTHER_ORDER, SWITCH, TIE, UNREADABLE

Flags = NDArray[np.bool_]
Integers = NDArray[np.intp]


@dataclass(frozen=True)
class Outcomes:
    """Arrays with one entry per item. Indexing selects items, as it does on an array."""

    item: NDArray[Any]
    lang: NDArray[np.str_]
    tags: NDArray[Any]
    family: Integers
    pair: Integers
    """Shared by the two items of a true pair; -1 for other items."""
    choice: Integers
    """0 for an abstention."""
    answer: Integers
    """0 where the task gives none."""
    seen: Flags
    tie: Flags
    unreadable: Flags
    cut_off: Flags
    correct: Flags
    versions: Integers
    """The original and its variants, without the control inputs and the other order."""
    robust: Flags
    first_correct: Flags
    first_robust: Flags
    """Whether choosing the candidate mentioned first is right in every version."""
    switched: Flags
    consistent: Flags
    has_other_order: Flags
    both_orders: Flags
    """Whether it is right as written and in the other order."""
    letters: Integers
    """How many of those two answers were a letter."""
    letters_a: Integers
    has_control: Flags
    """One column for each of `CONTROLS`."""
    control_answered: Flags
    control_correct: Flags

    def __len__(self) -> int:
        return len(self.item)

    def __getitem__(self, selection: Flags | Integers) -> Self:
        kept = np.flatnonzero(selection) if selection.dtype == bool else selection
        return type(self)(**{name: array.take(kept, 0) for name, array in vars(self).items()})

    @property
    def langs(self) -> list[str]:
        """In order of first appearance."""
        return list(dict.fromkeys(self.lang.tolist()))


def item_outcomes(columns: Columns) -> Outcomes:
    """The outcomes of one method's rows."""
    variant, item = columns["variant"], columns["item"]
    choice, answer, first, option_a = (
        columns[name].map(lambda value: value or 0, np.intp)
        for name in ("choice", "answer", "first", "option_a")
    )
    right = (choice == answer) & (answer > 0)
    original = np.flatnonzero(variant.equals(ORIGINAL))
    own = item.codes[original]

    def count(rows: Flags) -> Integers:
        """How many of these rows each item has."""
        return np.bincount(item.codes[rows], minlength=len(item.values))[own]

    def abstained(reason: str) -> Flags:
        rows: Flags = columns["reason"].equals(reason) & (choice == 0)
        return rows[original]

    version = variant.map(lambda name: name not in (*CONTROLS, OTHER_ORDER))
    other_order = variant.equals(OTHER_ORDER)
    letter = (variant.equals(ORIGINAL) | other_order) & (choice > 0) & (option_a > 0)
    switch = variant.equals(SWITCH)
    controls = [variant.equals(name) for name in CONTROLS]
    correct, lang = right[original], columns["lang"]
    group = columns["group"].codes * len(lang.values) + lang.codes
    answered_both = (choice[original] > 0) & (count(switch & (choice > 0)) > 0)
    return Outcomes(
        item=item.array()[original],
        lang=np.array(lang.values, dtype=np.str_)[lang.codes[original]],
        tags=columns["tags"].array()[original],
        family=columns["family"].codes[original],
        pair=np.where(columns["paired"].equals(True), group, -1)[original],
        choice=choice[original],
        answer=answer[original],
        seen=columns["seen"].equals(True)[original],
        tie=abstained(TIE),
        unreadable=abstained(UNREADABLE),
        cut_off=abstained(CUT_OFF),
        correct=correct,
        versions=count(version),
        robust=count(version & ~right) == 0,
        first_correct=(first == answer)[original],
        first_robust=count(version & (first != answer)) == 0,
        switched=count(switch) > 0,
        # The answer moves with the switch, so following it means being right twice or wrong twice.
        consistent=answered_both & (correct == (count(switch & right) > 0)),
        has_other_order=count(other_order) > 0,
        both_orders=correct & (count(other_order & right) > 0),
        letters=count(letter),
        letters_a=count(letter & (choice == option_a)),
        has_control=np.stack([count(rows) > 0 for rows in controls], axis=1),
        control_answered=np.stack([count(rows & (choice > 0)) > 0 for rows in controls], axis=1),
        control_correct=np.stack([count(rows & right) > 0 for rows in controls], axis=1),
    )
