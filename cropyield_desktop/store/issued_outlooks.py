"""Issued outlooks. They are records of what was said, so nothing edits, undoes or deletes them."""

import sqlite3
from datetime import datetime
from typing import NamedTuple

import pandas as pd

from cropyield_desktop.records.columns import Columns
from cropyield_desktop.records.frames import DATE_TYPE
from cropyield_desktop.runtime.messages import Refusal, _
from cropyield_desktop.store.conversion import names_by_id, stored_values
from cropyield_desktop.store.workspace import Workspace

_OF_THE_OUTLOOK: Columns = {
    "as_of": "the day for which the outlook was made",
    "model": "the name of the model that made this row, or empty for a crop with only typed figures",
    "outlook_id": "the same for all rows of one outlook, and higher for one that was issued later",
}
ISSUED_FORECAST_COLUMNS: Columns = _OF_THE_OUTLOOK | {
    "cycle": "the cycle's name at the time",
    "plot": "its plot's name at the time",
    "crop": "its crop's name at the time",
    "yield_kg_ha": "the expected yield",
    "yield_low_kg_ha": "the low end of its range",
    "yield_high_kg_ha": "the high end of its range",
    "harvest_date": "the expected day of harvest",
    "harvest_early": "the early end of its range",
    "harvest_late": "the late end of its range",
    "note": "what the forecast said about itself, in the language of the time",
    "first_cut_date": "the day of the first cut, recorded or expected. Format 1 kept none of these last three",
    "next_cut_date": "the expected day of the next cut",
    "remaining_kg": "the weight that was still to be cut",
}
ISSUED_SUPPLY_COLUMNS: Columns = _OF_THE_OUTLOOK | {
    "week_start": "the week's Monday",
    "crop": "the crop's present name, or its name at the time if it has been deleted",
    "supply_kg": "the expected weight",
    "supply_low_kg": "the low end of its range",
    "supply_high_kg": "the high end of its range",
    "contracted_kg": "what buyers had ordered",
    "shortfall_chance": "the chance, from 0 to 1, of less than that. NaN where none was given",
}
_DATES = ("as_of", "week_start", "harvest_date", "harvest_early", "harvest_late", "first_cut_date", "next_cut_date")


class OutOfDate(Refusal):
    """The result was made from records, or with a model, that have changed since."""


class IssuedOutlooks(NamedTuple):
    """Every outlook that was issued, oldest first."""

    forecasts: pd.DataFrame
    """Indexed by cycle id, with `ISSUED_FORECAST_COLUMNS`."""
    supply: pd.DataFrame
    """With `ISSUED_SUPPLY_COLUMNS`."""


def save_outlook(
    workspace: Workspace, as_of: pd.Timestamp, model: str, revision: str, forecasts: pd.DataFrame, supply: pd.DataFrame
) -> None:
    """Keep an outlook for good. The frames are as in `IssuedOutlooks`, with `made_by` in place of the first three.

    Raises `OutOfDate` unless the records still have the `revision` that it was made from.
    """
    with workspace.writing("outlooks") as connection:
        # Inside the transaction, so that no other program can write between the check and the saving.
        if workspace.records_revision() != revision:
            raise OutOfDate(_("The records changed while the outlook was being made, so it was not issued. Try again."))
        outlook = (str(as_of.date()), model, datetime.now().isoformat(timespec="seconds"))
        outlook_id = connection.execute("INSERT INTO outlooks VALUES (NULL, ?, ?, ?)", outlook).lastrowid
        crop_ids = {name: crop_id for crop_id, name in names_by_id(connection, "crops").items()}
        _insert(connection, "issued_forecasts", forecasts.assign(outlook_id=outlook_id, cycle_id=forecasts.index))
        _insert(connection, "issued_supply", supply.assign(outlook_id=outlook_id, crop_id=supply["crop"].map(crop_ids)))


def issued_outlooks(workspace: Workspace) -> IssuedOutlooks:
    """All issued forecasts and all issued supply."""
    with workspace.connect() as connection:
        forecasts = _read(connection, "issued_forecasts")
        supply = _read(connection, "issued_supply")
        present_names = names_by_id(connection, "crops")
    crops = supply["crop_id"].map(present_names).fillna(supply["crop"]).astype("str")
    return IssuedOutlooks(forecasts.set_index("cycle_id"), supply.assign(crop=crops).drop(columns="crop_id"))


def latest_issued_yields(workspace: Workspace) -> pd.Series:
    """By cycle id, the kg/ha in the outlook that was issued last."""
    query = "SELECT cycle_id, yield_kg_ha FROM issued_forecasts WHERE outlook_id = (SELECT max(id) FROM outlooks)"
    with workspace.connect() as connection:
        return pd.Series(dict(connection.execute(query)), dtype=float)


def _insert(connection: sqlite3.Connection, table: str, rows: pd.DataFrame) -> None:
    placeholders = ", ".join("?" for _name in rows)
    columns = [stored_values(rows[name]) for name in rows]
    statement = f"INSERT INTO {table} ({', '.join(rows)}) VALUES ({placeholders})"
    connection.executemany(statement, zip(*columns, strict=True))


def _read(connection: sqlite3.Connection, table: str) -> pd.DataFrame:
    """All rows of the table, each with its outlook's date, and its own model or else the outlook's."""
    query = f"""SELECT as_of, coalesce(made_by, model) AS model, {table}.*
                FROM {table} JOIN outlooks ON id = outlook_id ORDER BY id"""
    rows = pd.read_sql(query, connection).drop(columns="made_by")
    types = dict.fromkeys(_DATES, DATE_TYPE) | {"remaining_kg": "float64"}
    return rows.astype({name: of_column for name, of_column in types.items() if name in rows})
