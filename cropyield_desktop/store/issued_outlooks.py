"""Issued outlooks. They are records of what was said, so nothing edits, undoes or deletes them."""

from datetime import datetime

import pandas as pd

from cropyield_desktop.records.frames import DATE_TYPE
from cropyield_desktop.runtime.messages import Refusal, _
from cropyield_desktop.store.connection import connect
from cropyield_desktop.store.conversion import names_by_id, stored_values
from cropyield_desktop.store.workspace import Workspace

_DATES = ("as_of", "week_start", "harvest_date", "harvest_early", "harvest_late")


class OutOfDate(Refusal):
    """The result was made from records, or with a model, that have changed since."""


def save_outlook(
    workspace: Workspace, as_of: pd.Timestamp, model: str, revision: str, forecasts: pd.DataFrame, supply: pd.DataFrame
) -> None:
    """Keep an outlook for good. `forecasts` is indexed by cycle id.

    Raises `OutOfDate` unless the records still have the `revision` that it was made from.
    """
    with workspace.writing("outlooks") as connection:
        # Inside the transaction, so that no other program can write between the check and the saving.
        if workspace.records_revision() != revision:
            raise OutOfDate(_("The records changed while the outlook was being made, so it was not issued. Try again."))
        heading = (str(as_of.date()), model, datetime.now().isoformat(timespec="seconds"))
        outlook_id = connection.execute("INSERT INTO outlooks VALUES (NULL, ?, ?, ?)", heading).lastrowid
        crop_ids = {name: row_id for row_id, name in names_by_id(connection, "crops").items()}
        tables = {
            "issued_forecasts": forecasts.assign(outlook_id=outlook_id, cycle_id=forecasts.index),
            "issued_supply": supply.assign(outlook_id=outlook_id, crop_id=supply["crop"].map(crop_ids)),
        }
        for name, rows in tables.items():
            statement = f"INSERT INTO {name} ({', '.join(rows)}) VALUES ({', '.join('?' * rows.shape[1])})"
            connection.executemany(statement, zip(*(stored_values(rows[column]) for column in rows), strict=True))


def issued_outlooks(workspace: Workspace) -> tuple[pd.DataFrame, pd.DataFrame]:
    """All issued forecasts, indexed by cycle id, and all issued supply, under each crop's present name."""
    with connect(workspace.path) as connection:
        forecasts, supply = (
            pd.read_sql(
                f"SELECT as_of, model, {name}.* FROM {name} JOIN outlooks ON id = outlook_id ORDER BY id", connection
            )
            for name in ("issued_forecasts", "issued_supply")
        )
        crops = supply["crop_id"].map(names_by_id(connection, "crops")).fillna(supply["crop"]).astype("str")
    forecasts, supply = (
        rows.astype({name: DATE_TYPE for name in _DATES if name in rows}) for rows in (forecasts, supply)
    )
    return forecasts.set_index("cycle_id"), supply.assign(crop=crops).drop(columns="crop_id")
