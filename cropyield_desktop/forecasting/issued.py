"""Issuing an outlook, and what has changed or happened since."""

import pandas as pd

from cropyield_desktop.forecasting.backtest import TrackRecord, with_outcomes
from cropyield_desktop.forecasting.outlook import FORECAST_COLUMNS, Outlook
from cropyield_desktop.forecasting.supply import weekly_supply
from cropyield_desktop.records.known import Known
from cropyield_desktop.store.issued_outlooks import issued_outlooks, save_outlook
from cropyield_desktop.store.workspace import Workspace


def issue_outlook(workspace: Workspace, outlook: Outlook, model: str) -> None:
    save_outlook(
        workspace,
        outlook.known.as_of,
        model,
        outlook.known.records.revision,
        outlook.cycles[list(FORECAST_COLUMNS)],
        weekly_supply(outlook),
    )


def issued_record(workspace: Workspace, known: Known) -> TrackRecord:
    """The outlooks issued up to the as-of date beside what has happened, in the shape of a backtest."""
    forecasts, supply = (rows[rows["as_of"] <= known.as_of] for rows in issued_outlooks(workspace))
    return TrackRecord(*with_outcomes(forecasts, supply, known))


def with_changes(supply: pd.DataFrame, issued: pd.DataFrame) -> pd.DataFrame:
    """The supply with `change_kg`: how far each week has moved since the last of the issued outlooks."""
    last = issued[issued["outlook_id"] == issued["outlook_id"].max()].set_index(["week_start", "crop"])["supply_kg"]
    before = last.reindex(pd.MultiIndex.from_frame(supply[["week_start", "crop"]])).to_numpy(float)
    return supply.assign(change_kg=supply["supply_kg"] - before)
