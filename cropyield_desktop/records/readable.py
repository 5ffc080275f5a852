"""Tables as people read them: labelled, in the office's units, and rounded sensibly."""

from typing import Any

import pandas as pd

from cropyield_desktop.records.labels import label
from cropyield_desktop.records.units import in_office_units, unit_of

# Columns whose values are the product's own words. All other text is the user's.
WORDED_COLUMNS = (
    "operation",
    "stage",
    "outcome",
    "known",
    "table",
    "variable",
    "inputs",
    "winsorized",
    "case",
    "reason",
    "state",
)
_UNGROUPED = ("year", "row", "latitude", "longitude")


def heading_of(name: str) -> str:
    """A column's label in the office's units. A user's own column keeps its name."""
    return name if label(name) == name else in_office_units(label(name))


def size_of_unit(name: str) -> float:
    """How many stored units make one shown. A user's own column is never converted, whatever its name ends in."""
    return 1.0 if label(name) == name else unit_of(name)[1]


def cell_text(name: str, value: Any, *, exact: bool = False) -> str:
    if pd.isna(value):
        return ""
    if isinstance(value, str):
        return label(value) if name in WORDED_COLUMNS else value
    if isinstance(value, pd.Timestamp):
        return f"{value:%Y-%m-%d}"
    number = value / size_of_unit(name)
    if exact or name in _UNGROUPED:
        return f"{number:.10g}"
    if name.endswith("_chance"):
        return f"{number:.0%}"
    if abs(number) >= 100 and (unit_of(name)[0] or abs(number) >= 10_000):
        return f"{number:,.0f}"
    decimals = 2 if "mape" in name or name.endswith("_pct") or "rmse" in name else 3
    return f"{number:,.{decimals}f}".rstrip("0").rstrip(".")


def readable(table: pd.DataFrame) -> pd.DataFrame:
    """For saving what a table shows. Numbers and dates stay numbers and dates."""
    shown = table.copy()
    for name in table:
        if name in WORDED_COLUMNS:
            shown[name] = table[name].map(label, na_action="ignore")
        elif size_of_unit(name) != 1:
            shown[name] = (table[name] / size_of_unit(name)).round(6)
    return shown.rename(columns=heading_of)
