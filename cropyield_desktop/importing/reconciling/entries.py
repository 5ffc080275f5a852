"""What a ledger and a diary both come to: cycles that may have no name yet, and their operations."""

from dataclasses import dataclass

import pandas as pd

from cropyield_desktop.records.faults import Fault, faults_in
from cropyield_desktop.records.tables import HARVEST, PLANNED_SOWING, STARTS
from cropyield_desktop.runtime.messages import _

CYCLE_NUMBER = " cycle number"
"""The column that ties an operation to its cycle until that has a name. The space keeps it from being a user's."""
SLOT = " slot"
"""For an operation, the sheet's column that had its date. Other rows have the empty text."""
STORED_ID = " stored id"
"""The id of the stored row that an incoming one is known to be."""
ONCE_IN_A_CYCLE = (*STARTS, HARVEST)
OPENING_OPERATIONS = (*STARTS, PLANNED_SOWING)
# A judgement: a sowing or a cut that is told again this near to a known one is that one, with its date corrected.
MAX_SLIP = pd.Timedelta(days=3)
# A judgement: nothing grows again within a week.
SHORTEST_REGROWTH = pd.Timedelta(days=7)
# A judgement: a crop that was never harvested can be carried on for a year and a bit.
LONGEST_SILENCE = pd.Timedelta(days=400)


@dataclass(frozen=True, eq=False)
class Entries:
    """The cycles and operations of one sheet."""

    cycles: pd.DataFrame
    """Indexed by cycle number, with `ORIGIN` and the columns of `cycles` in `TABLES`."""
    operations: pd.DataFrame
    """With `CYCLE_NUMBER`, `ORIGIN`, `SLOT`, `operation`, `date` and `quantity_kg`."""
    faults: list[Fault]
    weighed_by_cut: pd.Index
    """The numbers of the cycles whose weights are each of one cut. The others have one for the whole crop."""
    awaiting_cuts: pd.Index
    """The numbers of those that have a row for a cut with no date yet."""


def rows_that_have(rows: pd.DataFrame, columns: list[str], faults: list[Fault]) -> pd.DataFrame:
    """The rows with a value in each of these columns. Each empty cell adds to `faults`."""
    for name in columns:
        faults += faults_in(rows[rows[name].isna()], name, _("must not be empty"))
    return rows.dropna(subset=columns)
