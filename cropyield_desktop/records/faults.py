"""A value that cannot be stored, with the row that it came from and the reason."""

from dataclasses import dataclass

import pandas as pd

from cropyield_desktop.records.labels import label
from cropyield_desktop.runtime.messages import Refusal, _

# Rows carry their sheet and row number, as sheet * ROWS_PER_SHEET + row, in this column. Headers are stripped of
# spaces, so its name is no user's.
ORIGIN = " origin"
ROWS_PER_SHEET = 2**32


@dataclass(frozen=True)
class Fault:
    origin: int
    column: str
    value: str
    reason: str


def faults_in(rows: pd.DataFrame, column: str, reason: str) -> list[Fault]:
    """One fault for each of these rows, quoting its value in that column."""
    values = rows[column].dt.date if rows[column].dtype.kind == "M" else rows[column]
    texts = values.astype(object).where(values.notna(), "")
    return [Fault(origin, column, str(text), reason) for origin, text in zip(rows[ORIGIN], texts, strict=True)]


def refuse_faults(faults: list[Fault]) -> None:
    if faults:
        lines = dict.fromkeys(
            _('{column}: "{value}" {reason}.', column=label(fault.column), value=fault.value, reason=fault.reason)
            for fault in faults
        )
        raise Refusal("\n".join(list(lines)[:5]))
