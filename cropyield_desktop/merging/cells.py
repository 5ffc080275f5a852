"""Which value stands, where the two workspaces differ about a cell of a row that both have.

A change stands over what its maker had seen. Between two that were made apart, a person outranks a file, and a file
outranks the product. Anything else is a conflict.
"""

from collections import defaultdict
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from cropyield_desktop.importing.reconciling.retold_cycles import operation_families
from cropyield_desktop.merging.meeting import BY_PERSON, Meeting
from cropyield_desktop.merging.sides import Side
from cropyield_desktop.records.decisions import Conflict
from cropyield_desktop.records.frames import are_same, as_stored, column_or_blank
from cropyield_desktop.records.provenance import ARRIVAL, INHERITED, SOURCE_ROW
from cropyield_desktop.records.row_words import cells_in_words, row_in_words
from cropyield_desktop.records.tables import PUBLISHED_TABLES, TABLES, TABLES_WITH_REPEATS, is_working_column

_RANKS = {"product": 0, "file": 1, "typed": 2}
# The day from which something was known is the earlier office's.
_EARLIER_STANDS = ("known_on", "weighed_on")


@dataclass(frozen=True, eq=False)
class _Claim:
    """One side's value of a cell, and where that came from."""

    row: dict[str, Any]
    """With names where it refers to others."""
    column: str
    entries: list[dict[str, Any]]
    """The cell's history."""

    @property
    def value(self) -> object:
        return as_stored(self.row.get(self.column))

    @property
    def arrival(self) -> int:
        return self.entries[-1]["arrival"] if self.entries else self.row[ARRIVAL]

    @property
    def is_inherited(self) -> bool:
        return not self.entries and f"{self.column} " in str(self.row[INHERITED])


def joined_rows(meeting: Meeting, name: str, mine: Side, theirs: Side) -> pd.DataFrame:
    """My rows of that table with the values of theirs that stand, and then the rows that only they have."""
    my_rows, their_rows = mine.tables[name], theirs.tables[name]
    shared = my_rows.index.intersection(their_rows.index)
    differing: dict[int, list[str]] = defaultdict(list)
    for column in [
        each for each in my_rows.columns.union(their_rows.columns, sort=False) if not is_working_column(each)
    ]:
        here, there = (column_or_blank(rows, column)[shared] for rows in (my_rows, their_rows))
        for uid in shared[~are_same(here, there)].tolist():
            differing[uid].append(column)

    uids = list(differing)
    named_here, named_there = (
        side.named(name, side.tables[name].loc[uids]).to_dict("index") for side in (mine, theirs)
    )
    taken: dict[str, list[int]] = defaultdict(list)
    for uid, columns in differing.items():
        for column in _columns_taken(meeting, name, uid, columns, named_here[uid], named_there[uid]):
            taken[column].append(uid)
    joined = my_rows.copy()
    for column, of_column in taken.items():
        values = column_or_blank(their_rows, column)[of_column]
        joined[column] = pd.concat([column_or_blank(my_rows, column).drop(of_column), values])
    return pd.concat([joined, their_rows.drop(shared)]) if len(their_rows) > len(shared) else joined


def _columns_taken(
    meeting: Meeting, table: str, uid: int, columns: list[str], here: dict[str, Any], there: dict[str, Any]
) -> list[str]:
    """Those of one row's differing columns in which their value stands."""
    taken, disputed = [], []
    for column in columns:
        mine = _Claim(here, column, meeting.mine.entries_by_cell.get((table, uid, column), []))
        theirs = _Claim(there, column, meeting.theirs.entries_by_cell.get((table, uid, column), []))
        winner = _winner(meeting, table, uid, mine, theirs)
        if winner is None:
            disputed.append(column)
            continue
        _let_stand(meeting, table, uid, winner, loser=theirs if winner is mine else mine, is_taken=winner is theirs)
        if winner is theirs:
            taken.append(column)
    if not disputed:
        return taken

    may_be_two = meeting.is_fresh_twin(uid) and table in (*TABLES_WITH_REPEATS, "cycles")
    may_be_two &= table != "operations" or pd.notna(here["quantity_kg"])
    conflict = Conflict(
        matter="conflicts",
        key=f"{table} {uid}",
        subject=row_in_words(table, here),
        here=cells_in_words(here, disputed),
        there=cells_in_words(there, disputed),
        choices=("mine", "theirs", "both") if may_be_two else ("mine", "theirs"),
    )
    choice = meeting.ask(conflict)
    if choice == "both":
        meeting.apart.add(uid)
    chosen, other = (there, here) if choice == "theirs" else (here, there)
    for column in disputed:
        meeting.note_entry(table, uid, column, as_stored(other.get(column)), as_stored(chosen.get(column)), BY_PERSON)
    return taken + disputed if choice == "theirs" else taken


def _winner(meeting: Meeting, table: str, uid: int, mine: _Claim, theirs: _Claim) -> _Claim | None:
    """The claim that stands without asking. Each test is the same whichever way the merge goes."""
    name = mine.column
    is_fresh = meeting.is_fresh_twin(uid)
    needs_value = name in TABLES[table].names and TABLES[table][name].required

    def has_seen(claim: _Claim, other: _Claim) -> bool:
        if not other.entries:
            return not is_fresh
        return other.arrival in (claim.row[ARRIVAL], *(entry["arrival"] for entry in claim.entries))

    def has_replaced(claim: _Claim, other: _Claim) -> bool:
        return other.value is not None and any(entry["old_value"] == other.value for entry in claim.entries)

    def outranks(claim: _Claim, other: _Claim) -> bool:
        rank, other_rank = (
            _RANKS.get("product" if each.is_inherited else meeting.arrivals["source"][each.arrival], np.nan)
            for each in (claim, other)
        )
        may_be_another_load = is_fresh and name == "quantity_kg"
        return rank > other_rank and not may_be_another_load

    def is_preferred(claim: _Claim, other: _Claim) -> bool:
        """For matters too small to ask about."""
        if claim.value is None or other.value is None:
            return False
        if table in PUBLISHED_TABLES:
            made_at = meeting.arrivals["made_at"]
            return (made_at[claim.arrival], claim.arrival) > (made_at[other.arrival], other.arrival)
        is_one_family = name == "operation" and operation_families(pd.Series([claim.value, other.value])).nunique() == 1
        return (name in _EARLIER_STANDS or is_one_family) and str(claim.value) < str(other.value)

    tests = (
        # Its parent was deleted.
        lambda _claim, other: needs_value and other.value is None,
        lambda claim, other: claim.arrival not in meeting.taken_back and other.arrival in meeting.taken_back,
        has_seen,
        lambda _claim, other: other.value is None and not other.entries,
        has_replaced,
        outranks,
        is_preferred,
    )
    for test in tests:
        if test(mine, theirs) != test(theirs, mine):
            return mine if test(mine, theirs) else theirs
    return None


def _let_stand(meeting: Meeting, table: str, uid: int, winner: _Claim, loser: _Claim, *, is_taken: bool) -> None:
    """Make the winner's entry the cell's last. A row's first value gets one, where it needs one to be known by."""
    if winner.entries:
        meeting.last_entries.append(winner.entries[-1])
        return
    has_rival = any(entry["arrival"] not in meeting.taken_back for entry in loser.entries)
    comes_from_twin = (
        is_taken and winner.arrival != loser.row[ARRIVAL] and (loser.value is not None or table != "weather")
    )
    if has_rival or comes_from_twin:
        meeting.note_entry(table, uid, winner.column, loser.value, winner.value, winner.arrival)
        meeting.last_entries[-1]["source_row"] = winner.row[SOURCE_ROW]
