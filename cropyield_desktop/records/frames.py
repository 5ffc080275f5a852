"""Everything that users entered, as frames. They are shared between threads: never change one in place."""

from dataclasses import dataclass

import pandas as pd

from cropyield_desktop.records.tables import TABLES, Table


@dataclass(frozen=True, eq=False)
class Records:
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

    def same_as(self, other: "Records") -> bool:
        """True if no table was read anew between the two, or has rows in neither."""
        return all(self[name] is other[name] or (self[name].empty and other[name].empty) for name in TABLES)

    def __getitem__(self, table: str) -> pd.DataFrame:
        return getattr(self, table)


DATE_TYPE = "datetime64[s]"
DTYPES = {"text": "str", "number": "float64", "integer": "float64", "date": DATE_TYPE}


def conform(frame: pd.DataFrame, table: Table) -> pd.DataFrame:
    """The frame with every column of its table, each of the type that a stored table has."""
    full = frame.reindex(columns=table.names + table.attributes_of(frame))
    return full.astype({column.name: DTYPES[column.type] for column in table.columns})
