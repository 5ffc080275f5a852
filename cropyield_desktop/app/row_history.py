"""Where a row came from and what has happened to it, and which rows were deleted, in the user's words."""

import pandas as pd

from cropyield_desktop.records.columns import Columns
from cropyield_desktop.records.provenance import ARRIVAL, DELETED, SOURCE_ROW, WHOLE_ROW, Provenance
from cropyield_desktop.records.row_words import column_in_words, value_in_words, weighed_row_in_words
from cropyield_desktop.runtime.messages import Refusal, _
from cropyield_desktop.store.provenance import provenance_of_row, read_provenance
from cropyield_desktop.store.workspace import Workspace

DELETED_ROW_COLUMNS: Columns = {"record": "the row as it last stood", "deleted": "when, and by what"}
# As many as anyone looks through.
_MOST_DELETED = 2000
# The window asks at every move of its cursor, and must not stand still during a long import.
_WAIT_FOR_WRITER_S = 0.05


def story_of_row(workspace: Workspace, table: str, row_id: int) -> list[str]:
    """A line for its source, and one for each change since, the oldest first. Empty if the row is gone."""
    try:
        provenance = provenance_of_row(workspace, table, row_id, _WAIT_FOR_WRITER_S)
    except Refusal as refusal:
        return [str(refusal)]
    lines = [
        _arrival_in_words(provenance, row[ARRIVAL], row[SOURCE_ROW])
        for row in provenance.rows[table].to_dict("records")
    ]
    entries = provenance.history.assign(made_at=provenance.history["arrival"].map(provenance.arrivals["made_at"]))
    for entry in entries.sort_values("made_at", kind="stable").itertuples():
        if entry.column_name == WHOLE_ROW:
            what = _("Deleted") if entry.new_value == DELETED else _("Kept in a merge")
        else:
            old, new = (value_in_words(entry.column_name, value) for value in (entry.old_value, entry.new_value))
            what = f"{column_in_words(entry.column_name)} {old} → {new}"
        lines.append(
            _("{name}: {words}", name=_arrival_in_words(provenance, entry.arrival, entry.source_row), words=what)
        )
    return lines


def deleted_rows(workspace: Workspace, table: str) -> pd.DataFrame:
    """`DELETED_ROW_COLUMNS`, the latest first."""
    provenance = read_provenance(workspace, [table])
    rows = provenance.deleted_rows(table).tail(_MOST_DELETED)[::-1].to_dict("records")
    words = [(weighed_row_in_words(table, row), _arrival_in_words(provenance, row[ARRIVAL], None)) for row in rows]
    return pd.DataFrame(words, columns=list(DELETED_ROW_COLUMNS), dtype="str")


def _arrival_in_words(provenance: Provenance, uid: int, source_row: float | None) -> str:
    arrival = provenance.arrivals.loc[uid]
    if pd.isna(arrival["day"]):
        return (
            _("Corrected before sources were kept")
            if arrival["source"] == "typed"
            else _("Recorded before sources were kept")
        )
    if arrival["source"] == "typed" and pd.notna(arrival["file"]):
        return _("{day}, chosen in a merge with {file}", day=arrival["day"], file=arrival["file"])
    if arrival["source"] == "typed" and arrival["is_foreign"]:
        return _("{day}, in another office", day=arrival["day"])
    if arrival["source"] == "typed":
        return _("{day}, in the app", day=arrival["day"])
    if arrival["source"] == "product":
        return _("{day}, by the program", day=arrival["day"])
    if source_row is None or pd.isna(source_row):
        return _("{day}, from {file}", day=arrival["day"], file=arrival["file"])
    return _("{day}, from {file}, row {row:.0f}", day=arrival["day"], file=arrival["file"], row=source_row)
