"""The state of the weather records: what is missing or suspect, and accepting a value after all."""

import pandas as pd

from cropyield_desktop.app.writing import Edits, write
from cropyield_desktop.records.frames import Records
from cropyield_desktop.records.tables import TABLES
from cropyield_desktop.runtime.messages import _
from cropyield_desktop.store.workspace import Workspace


def accept_weather(workspace: Workspace, suspects: pd.DataFrame) -> None:
    """Let forecasts use these suspect values, given by `station`, `date`, `variable` and `value`."""
    key = list(TABLES["accepted_weather"].key)
    accepted = suspects[key].assign(accepted_value=suspects["value"])

    def edits_for(records: Records) -> Edits:
        # A day's value may have been accepted before, and then replaced by a later import.
        earlier = records.accepted_weather[key].reset_index(names="id")
        rows = accepted.merge(earlier, how="left", on=key)
        again = rows.dropna(subset="id").astype({"id": int}).set_index("id")
        first_time = rows[rows["id"].isna()].drop(columns="id")
        return Edits({"accepted_weather": first_time}, {"accepted_weather": again}, source="product")

    write(workspace, _("Accept weather values"), edits_for)
