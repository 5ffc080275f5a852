"""Joining the cells of the rows that both workspaces have. Where no claim wins, it is a conflict."""

from collections import defaultdict
from typing import Any

import numpy as np
import pandas as pd

from cropyield_desktop.merging.claims import Claim, winner
from cropyield_desktop.merging.meeting import BY_PERSON, Meeting
from cropyield_desktop.merging.sides import Side
from cropyield_desktop.records.decisions import Conflict
from cropyield_desktop.records.frames import are_same, as_stored, column_or_blank
from cropyield_desktop.records.provenance import ARRIVAL, SOURCE_ROW
from cropyield_desktop.records.row_words import cells_in_words, row_in_words
from cropyield_desktop.records.tables import is_working_column

# A judgement: plots of one name whose areas differ by this factor may be two fields.
_OTHER_FIELD_FACTOR = 2


def joined_rows(meeting: Meeting, name: str, mine: Side, theirs: Side) -> pd.DataFrame:
    """My rows of that table with the values of theirs that stand, and then the rows that only they have."""
    my_rows, their_rows = mine.tables[name], theirs.tables[name]
    shared = my_rows.index.intersection(their_rows.index)
    differing: dict[int, list[str]] = defaultdict(list)
    for column in [
        each for each in my_rows.columns.union(their_rows.columns, sort=False) if not is_working_column(each)
    ]:
        here, there = (column_or_blank(rows, column)[shared] for rows in (my_rows, their_rows))
        for uid in shared[_differ(here, there)].tolist():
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
        cell = (table, uid, column)
        mine = Claim(meeting, *cell, here, meeting.mine.entries_by_cell.get(cell, []))
        theirs = Claim(meeting, *cell, there, meeting.theirs.entries_by_cell.get(cell, []))
        stands = winner(mine, theirs)
        if stands is None:
            disputed.append(column)
        elif stands is mine:
            _let_stand(mine, theirs, is_taken=False)
        else:
            _let_stand(theirs, mine, is_taken=True)
            taken.append(column)
    if not disputed:
        return taken

    may_be_two = meeting.is_fresh_twin(uid) and _may_be_two(table, here, there, disputed)
    conflict = Conflict(
        matter="conflicts",
        key=f"{table} {uid}",
        subject=row_in_words(table, here),
        here=cells_in_words(here, disputed),
        there=cells_in_words(there, disputed),
        choices=("mine", "theirs", "both") if may_be_two else ("mine", "theirs"),
    )
    choice = meeting.ask(table, conflict)
    if choice == "both":
        meeting.apart.add(uid)
    chosen, other = (there, here) if choice == "theirs" else (here, there)
    for column in disputed:
        meeting.note_entry(table, uid, column, as_stored(other.get(column)), as_stored(chosen.get(column)), BY_PERSON)
    return taken + disputed if choice == "theirs" else taken


def _may_be_two(table: str, here: dict[str, Any], there: dict[str, Any], disputed: list[str]) -> bool:
    """Whether two rows that were made apart may be different things after all."""
    if table in ("plots", "stations"):
        areas_ha = sorted(row.get("area_ha", np.nan) for row in (here, there))
        return bool({"latitude", "longitude"} & set(disputed)) or areas_ha[1] >= _OTHER_FIELD_FACTOR * areas_ha[0]
    if table == "operations":
        return pd.notna(here["quantity_kg"])
    return table in ("cycles", "contracts") or (table == "damage" and "date" in disputed)


def _differ(here: pd.Series, there: pd.Series) -> pd.Series:
    """An attribute is read as text in a workspace where any of its cells is, so 6 may stand beside "6.0"."""
    differ = ~are_same(here, there)
    if differ.any() and "O" in (here.dtype.kind, there.dtype.kind):
        differ &= here.astype("str").str.removesuffix(".0") != there.astype("str").str.removesuffix(".0")
    return differ


def _let_stand(claim: Claim, loser: Claim, *, is_taken: bool) -> None:
    """Make the winning claim's entry the cell's last."""
    meeting = claim.meeting
    if claim.entries:
        meeting.last_entries.append(claim.entries[-1])
        return
    # A row's first value has no entry. It needs one to come after a rival's, or to say that it is from the twin.
    has_rival = any(entry["arrival"] not in meeting.taken_back for entry in loser.entries)
    if has_rival or (is_taken and claim.arrival != loser.row[ARRIVAL]):
        cell = (claim.table, claim.uid, claim.column)
        meeting.note_entry(*cell, loser.value, claim.value, claim.arrival, claim.row[SOURCE_ROW])
