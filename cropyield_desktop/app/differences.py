"""What an import or a merge would replace or remove, old beside new, in the user's words."""

import pandas as pd

from cropyield_desktop.records.columns import Columns
from cropyield_desktop.records.edits import Edits
from cropyield_desktop.records.frames import Records, are_same, column_or_blank
from cropyield_desktop.records.row_words import cells_in_words, row_in_words, weighed_row_in_words
from cropyield_desktop.records.tables import TABLES, is_working_column
from cropyield_desktop.runtime.messages import _

DIFFERENCE_COLUMNS: Columns = {
    "record": "the row, in words",
    "before": "its cells that change, as they are",
    "after": "and as they will be",
}
# Judgements of how many of each table anyone reads in a list, and how many among a command's notes.
_MOST_OF_A_TABLE = 500
_MOST_NOTED = 30


def differences(records: Records, edits: Edits) -> pd.DataFrame:
    """`DIFFERENCE_COLUMNS` for the first rows of each table that are changed or removed."""
    rows = []
    for table in [name for name in TABLES if name in edits.tables]:
        changed = edits.changed.get(table, pd.DataFrame()).head(_MOST_OF_A_TABLE)
        before = records[table].loc[changed.index]
        names = [name for name in changed if not is_working_column(name)]
        differs = {name: ~are_same(changed[name], column_or_blank(before, name)).to_numpy() for name in names}
        for place, (old, new) in enumerate(zip(before.to_dict("records"), changed.to_dict("records"), strict=True)):
            if altered := [name for name in names if differs[name][place]]:
                rows.append((row_in_words(table, old), cells_in_words(old, altered), cells_in_words(new, altered)))
        removed = records[table].loc[edits.deleted.get(table, [])].head(_MOST_OF_A_TABLE)
        rows += [(weighed_row_in_words(table, row), _("Recorded"), _("Removed")) for row in removed.to_dict("records")]
    return pd.DataFrame(rows, columns=list(DIFFERENCE_COLUMNS), dtype="str")


def differences_in_words(table: pd.DataFrame) -> list[str]:
    """A line for each of the first of these `differences`."""
    lines = [
        _("{subject}: {here} → {there}", subject=row.record, here=row.before, there=row.after)
        for row in table.head(_MOST_NOTED).itertuples()
    ]
    return [*lines, _("The table counts the other changes.")] if len(table) > _MOST_NOTED else lines
