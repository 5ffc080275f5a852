"""Which value stands without asking, where the two workspaces differ about a cell of a row that both have.

A change stands over what its maker had seen. Between two that were made apart, a person outranks a file, and a file
outranks the product. Every rule gives the same whichever way the merge goes.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from cropyield_desktop.importing.reconciling.retold_cycles import operation_families
from cropyield_desktop.merging.meeting import Meeting
from cropyield_desktop.records.frames import ROUNDING_SHARE, as_stored
from cropyield_desktop.records.provenance import ARRIVAL, INHERITED
from cropyield_desktop.records.tables import PUBLISHED_TABLES, TABLES

_RANKS = {"product": 0, "file": 1, "typed": 2}
# The day from which something was known is the earlier office's.
_EARLIER_STANDS = ("known_on", "weighed_on")
# As `new_cycle_names` makes them.
_MADE_UP_NAME = re.compile(r".* \d{4}-\d\d-\d\d( \(\d+\))?")


@dataclass(frozen=True, eq=False)
class Claim:
    """One side's value of a cell, and where that came from."""

    meeting: Meeting
    table: str
    uid: int
    column: str
    row: dict[str, Any]
    """With names where it refers to others."""
    entries: list[dict[str, Any]]
    """The cell's history."""

    @property
    def value(self) -> object:
        """As the history would hold it."""
        return as_stored(self.row.get(self.column))

    @property
    def arrival(self) -> int:
        """That which gave the cell its value."""
        return self.entries[-1]["arrival"] if self.entries else self.row[ARRIVAL]

    @property
    def source(self) -> str:
        """A `Source`."""
        is_inherited = not self.entries and f"{self.column} " in str(self.row[INHERITED])
        return "product" if is_inherited else self.meeting.arrivals["source"][self.arrival]

    @property
    def is_of_fresh_twin(self) -> bool:
        """Whether the two workspaces made the row apart, and have not met since."""
        return self.meeting.is_fresh_twin(self.uid)


def winner(mine: Claim, theirs: Claim) -> Claim | None:
    """The claim that the first deciding rule favours. None is a conflict, as is a choice that was undone."""
    for favours in _RULES:
        if favours(mine, theirs) != favours(theirs, mine):
            return mine if favours(mine, theirs) else theirs
        if {mine.arrival, theirs.arrival} & mine.meeting.undone_choices:
            break
    return None


def _other_lost_its_parent(claim: Claim, other: Claim) -> bool:
    table = TABLES[claim.table]
    return other.value is None and claim.column in table.names and table[claim.column].required


def _other_was_undone(claim: Claim, other: Claim) -> bool:
    return claim.arrival not in claim.meeting.taken_back and other.arrival in claim.meeting.taken_back


def _has_seen_other(claim: Claim, other: Claim) -> bool:
    if not other.entries:
        return not claim.is_of_fresh_twin
    return other.arrival in (claim.row[ARRIVAL], *(entry["arrival"] for entry in claim.entries))


def _other_was_never_filled(claim: Claim, other: Claim) -> bool:
    # An order without an end is for one week.
    return other.value is None and not other.entries and (claim.table, claim.column) != ("contracts", "until")


def _has_replaced_that_value(claim: Claim, other: Claim) -> bool:
    return other.value is not None and any(entry["old_value"] == other.value for entry in claim.entries)


def _outranks(claim: Claim, other: Claim) -> bool:
    may_be_another_load = claim.is_of_fresh_twin and claim.column == "quantity_kg"
    is_higher = _RANKS.get(claim.source, np.nan) > _RANKS.get(other.source, np.nan)
    return is_higher and (not may_be_another_load or _is_rounding(claim, other))


def _is_later_download(claim: Claim, other: Claim) -> bool:
    if claim.table not in PUBLISHED_TABLES or claim.value is None or other.value is None:
        return False
    made_at = claim.meeting.arrivals["made_at"]
    return (made_at[claim.arrival], claim.arrival) > (made_at[other.arrival], other.arrival)


def _comes_first_in_small_matter(claim: Claim, other: Claim) -> bool:
    """Those are not worth a question."""
    if claim.value is None or other.value is None:
        return False
    texts = [str(claim.value), str(other.value)]
    is_small = (
        claim.column in _EARLIER_STANDS
        or (claim.column == "operation" and operation_families(pd.Series(texts)).nunique() == 1)
        or ((claim.table, claim.column) == ("cycles", "cycle") and all(map(_MADE_UP_NAME.fullmatch, texts)))
        or ("typed" not in (claim.source, other.source) and _is_rounding(claim, other))
    )
    return is_small and texts[0] < texts[1]


def _is_rounding(claim: Claim, other: Claim) -> bool:
    one, two = claim.value, other.value
    if claim.column not in ("quantity_kg", "yield_kg_ha", "area_ha"):
        return False
    return isinstance(one, float) and isinstance(two, float) and abs(one - two) <= ROUNDING_SHARE * max(one, two)


_RULES: tuple[Callable[[Claim, Claim], bool], ...] = (
    _other_lost_its_parent,
    _other_was_undone,
    _has_seen_other,
    _other_was_never_filled,
    _has_replaced_that_value,
    _outranks,
    _is_later_download,
    _comes_first_in_small_matter,
)
