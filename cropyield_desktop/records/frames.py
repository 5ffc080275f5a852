"""Everything that users entered, as frames. They are shared between threads: never change one in place."""

from dataclasses import dataclass

import pandas as pd

from cropyield_desktop.records.tables import TABLES, Table

DATE_TYPE = "datetime64[s]"
# By `Column.type`. Whole numbers are floats too, so that an unknown one can be NaN.
DTYPES = {"text": "str", "number": "float64", "integer": "float64", "date": DATE_TYPE}


@dataclass(frozen=True, eq=False)
class Records:
    """Each table of `TABLES` as a frame with its columns, indexed by row id. References appear as names."""

    stations: pd.DataFrame
    crops: pd.DataFrame
    phases: pd.DataFrame
    plots: pd.DataFrame
    cycles: pd.DataFrame
    operations: pd.DataFrame
    damage: pd.DataFrame
    weather: pd.DataFrame
    accepted_weather: pd.DataFrame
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
    full = frame.reindex(columns=table.names + table.attributes_of(frame))
    return full.astype({column.name: DTYPES[column.type] for column in table.columns})
