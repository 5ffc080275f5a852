"""Everything that users entered, as frames. They are shared between threads: never change one in place."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from cropyield_desktop.records.tables import TABLES, Table, is_working_column

DATE_TYPE = "datetime64[s]"
# By `Column.type`. Whole numbers are floats too, so that an unknown one can be NaN.
DTYPES = {"text": "str", "number": "float64", "integer": "float64", "date": DATE_TYPE, "weekdays": "str"}
# A number that went through a spreadsheet keeps 15 digits, so a smaller relative difference is no change.
_RELATIVE_TOLERANCE = 1e-12
# A judgement: two sources that differ by less have rounded or converted one figure.
ROUNDING_SHARE = 0.01


@dataclass(frozen=True, eq=False)
class Records:
    """Each table of `TABLES` as a frame with its columns, indexed by row id. References appear as names."""

    stations: pd.DataFrame
    crops: pd.DataFrame
    phases: pd.DataFrame
    counted_units: pd.DataFrame
    growers: pd.DataFrame
    plots: pd.DataFrame
    cycles: pd.DataFrame
    operations: pd.DataFrame
    damage: pd.DataFrame
    weather: pd.DataFrame
    accepted_weather: pd.DataFrame
    flagged_weather: pd.DataFrame
    aliases: pd.DataFrame
    contracts: pd.DataFrame
    attributes: pd.DataFrame
    yields: pd.DataFrame
    monthly_weather: pd.DataFrame
    revision: str = ""
    """Of the workspace that they were read from. It differs after any change to any record."""

    @classmethod
    def of(cls, **frames: pd.DataFrame) -> "Records":
        """Records from some of their tables, the rest being empty."""
        return cls(**{name: conform(frames.get(name, pd.DataFrame()), table) for name, table in TABLES.items()})

    def has_same_frames(self, other: "Records") -> bool:
        """Whether each table is the very same frame in both, or is empty in both. No values are compared."""
        return all(self[name] is other[name] or (self[name].empty and other[name].empty) for name in TABLES)

    def __getitem__(self, table: str) -> pd.DataFrame:
        return getattr(self, table)


def conform(frame: pd.DataFrame, table: Table) -> pd.DataFrame:
    """The frame with every column of its table, each of the type that a stored table has."""
    working = [name for name in frame if is_working_column(name)]
    full = frame.reindex(columns=table.names + table.attributes_of(frame) + working)
    dtypes = full.dtypes
    wrong = {column.name: DTYPES[column.type] for column in table.columns if dtypes[column.name] != DTYPES[column.type]}
    return full.astype(wrong) if wrong else full


def are_same(one: pd.Series, other: pd.Series, tolerance: float = _RELATIVE_TOLERANCE) -> pd.Series:
    """For the cells at each position, whether they are equal or both empty. Numbers may differ by that share."""
    # In NumPy, since this is asked of every column of every edit, and pandas would take ten times as long.
    left, right = one.to_numpy(), other.to_numpy()
    left_empty, right_empty = pd.isna(left), pd.isna(right)
    if left.dtype.kind == right.dtype.kind == "f":
        are_equal = np.abs(left - right) <= tolerance * np.abs(right)
    elif left.dtype.kind == right.dtype.kind:
        are_equal = left == right
    else:
        are_equal = one.astype(object).to_numpy() == other.astype(object).to_numpy()
    return pd.Series(are_equal | (left_empty & right_empty), one.index)


def column_or_blank(rows: pd.DataFrame, name: str) -> pd.Series:
    """The column, which is all empty for an attribute that none of the rows has."""
    return rows[name] if name in rows else pd.Series(float("nan"), rows.index)


def as_stored(value: object) -> object:
    """One cell as the history holds it: None, a number or a text."""
    if pd.isna(value):
        return None
    return f"{value:%Y-%m-%d}" if isinstance(value, pd.Timestamp) else value
