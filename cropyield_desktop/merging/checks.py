"""The checks of every change, as a merge meets them."""

from dataclasses import replace

import numpy as np
import pandas as pd

from cropyield_desktop.merging.plan import CONFIRMED, MergePlan
from cropyield_desktop.records.contradictions import repeated_keys
from cropyield_desktop.records.decisions import NO_DECISIONS
from cropyield_desktop.records.edits import Edits
from cropyield_desktop.records.faults import ORIGIN, ROWS_PER_SHEET, Fault
from cropyield_desktop.records.frames import Records
from cropyield_desktop.records.labels import label
from cropyield_desktop.records.plausibility.doubt import Doubt
from cropyield_desktop.records.review import Circumstances, review
from cropyield_desktop.records.row_words import row_in_words
from cropyield_desktop.runtime.messages import Refusal, _


def check_merge(records: Records, plan: MergePlan, circumstances: Circumstances) -> list[str]:
    """Refuse rows that cannot stand together. Returns a line for each unusual value that nobody has confirmed."""
    if not plan.edits.tables:
        return []
    numbered = _NumberedRows(plan.edits)
    result = review(records, numbered.edits, circumstances, NO_DECISIONS)
    # A cycle whose outcome one office has typed may still have been weighed by the other.
    of_cycles = [fault for fault in result.faults if numbered.row_of(fault.origin)[0] == "cycles"]
    impossible = [_fault_in_words(fault, numbered) for fault in result.faults if fault not in of_cycles]
    if lines := repeated_keys(result.proposal.after) + impossible:
        advice = _("Nothing was merged, because these contradict each other. Mend them in either workspace first.")
        raise Refusal("\n".join([advice, *lines]))
    unconfirmed = [doubt.words for doubt in result.doubts if not _is_confirmed(doubt, numbered, plan)]
    return [_fault_in_words(fault, numbered) for fault in of_cycles] + unconfirmed


def _is_confirmed(doubt: Doubt, numbered: "_NumberedRows", plan: MergePlan) -> bool:
    """Two rows that stand together in the other office were let in there, and two that never did were not."""
    if doubt.beside:
        table, row_id = doubt.beside
        return row_id not in plan.ids_that_they_lack[table]
    _table, row = numbered.row_of(doubt.origin)
    return bool(row[CONFIRMED])


def _fault_in_words(fault: Fault, numbered: "_NumberedRows") -> str:
    values = {"column": label(fault.column), "value": fault.value, "reason": fault.reason}
    return _('{row}: {column} "{value}" {reason}.', row=row_in_words(*numbered.row_of(fault.origin)), **values)


class _NumberedRows:
    """Gives each edited row an `ORIGIN`, as if each table's new rows, and its changed ones, were a sheet."""

    def __init__(self, edits: Edits) -> None:
        self._sheets: list[tuple[str, pd.DataFrame]] = []
        self.edits = replace(edits, new=self._numbered(edits.new), changed=self._numbered(edits.changed))

    def row_of(self, origin: int) -> tuple[str, pd.Series]:
        sheet_number, place = divmod(origin, ROWS_PER_SHEET)
        table, rows = self._sheets[sheet_number]
        return table, rows.iloc[place]

    def _numbered(self, by_table: dict[str, pd.DataFrame]) -> dict[str, pd.DataFrame]:
        numbered = {}
        for table, rows in by_table.items():
            numbered[table] = rows.assign(**{ORIGIN: len(self._sheets) * ROWS_PER_SHEET + np.arange(len(rows))})
            self._sheets.append((table, rows))
        return numbered
