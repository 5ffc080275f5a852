"""The planner's figures as plain tables: what the Outlook page and its PDF show."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from cropyield_desktop.forecasting.alerts import list_alerts
from cropyield_desktop.forecasting.outlook import Outlook
from cropyield_desktop.forecasting.supply import SUPPLY_COLUMNS, WEEKS, contracted_kg, deliveries, weekly_supply
from cropyield_desktop.records.columns import Columns
from cropyield_desktop.records.days import dates_of, day_number, monday
from cropyield_desktop.records.known import Known
from cropyield_desktop.runtime.messages import _

SUPPLY_WITH_CHANGE_COLUMNS: Columns = {
    **SUPPLY_COLUMNS,
    "change_kg": "How far supply_kg has moved since the last issued outlook, if that had this week",
}
CUT_AND_CONTRACTED_COLUMNS: Columns = {
    "crop": "Each crop of the supply",
    "week_start": "The Monday of each of the last weeks and the coming ones",
    "observed_kg": "The saleable weight that was cut, if any",
    "contracted_kg": "What is owed to buyers, if the crop has contracts",
}
NEXT_HARVEST_COLUMNS: Columns = {
    "harvest_date": "The likeliest day",
    "plot": "The cycle's plot",
    "crop": "Its crop",
    "harvest_early": "The start of the date's 80% range",
    "harvest_late": "Its end",
    "expected_kg": "The field weight that is still to be cut, to the nearest 10 kg",
}
# Enough to show the recent level of cutting beside the forecast, and still leave most of the chart to the future.
_PAST_WEEKS = 6
# This week's work and the next's.
_NEXT_HARVESTS_WITHIN = pd.Timedelta(days=14)


@dataclass(frozen=True, eq=False)
class Overview:
    """One date's supply, harvests and alerts."""

    supply: pd.DataFrame
    """`SUPPLY_WITH_CHANGE_COLUMNS`."""
    weeks: pd.DataFrame
    """`CUT_AND_CONTRACTED_COLUMNS`."""
    harvests: pd.DataFrame
    """`NEXT_HARVEST_COLUMNS`."""
    alerts: list[str]
    model_of_crop: dict[str, str]
    """As in `Forecast`."""

    def supply_of(self, crop: str) -> pd.DataFrame:
        """The crop's rows of the supply, without the crop's name, and without `change_kg` if that is all blank."""
        weeks = self.supply[self.supply["crop"] == crop].drop(columns="crop")
        return weeks if weeks["change_kg"].notna().any() else weeks.drop(columns="change_kg")

    def made_by(self, crop: str) -> str:
        """A sentence that names the model behind the crop's figures, or nothing if there is none."""
        return _("Model: {model}.", model=self.model_of_crop[crop]) if crop in self.model_of_crop else ""


def make_overview(outlook: Outlook, model_of_crop: dict[str, str], issued_supply: pd.DataFrame) -> Overview:
    """The overview of that outlook. `issued_supply` has the rows of the outlooks that were issued before."""
    supply = _with_changes(weekly_supply(outlook), issued_supply)
    return Overview(
        supply=supply,
        weeks=_cut_and_contracted(outlook.known, supply["crop"].unique()),
        harvests=_next_harvests(outlook),
        alerts=list_alerts(outlook, supply),
        model_of_crop=model_of_crop,
    )


def _with_changes(supply: pd.DataFrame, issued: pd.DataFrame) -> pd.DataFrame:
    key = ["week_start", "crop"]
    last_issued = issued[issued["outlook_id"] == issued["outlook_id"].max()]
    before_kg = last_issued.set_index(key)["supply_kg"].reindex(pd.MultiIndex.from_frame(supply[key]))
    return supply.assign(change_kg=supply["supply_kg"] - before_kg.to_numpy(float))


def _cut_and_contracted(known: Known, crops: np.ndarray) -> pd.DataFrame:
    mondays = monday(np.array(day_number(known.as_of))) + 7 * np.arange(-_PAST_WEEKS, WEEKS)
    cells = pd.MultiIndex.from_product([crops, mondays], names=["crop", "week"])
    cut_kg = deliveries(known).set_index(["crop", "week"])["observed_kg"]
    owed_kg = contracted_kg(known, mondays).T.stack()
    return pd.DataFrame(
        {
            "crop": cells.get_level_values("crop"),
            "week_start": dates_of(cells.get_level_values("week").to_numpy()),
            "observed_kg": cut_kg.reindex(cells).to_numpy(float),
            "contracted_kg": owed_kg.reindex(cells).to_numpy(float),
        }
    )


def _next_harvests(outlook: Outlook) -> pd.DataFrame:
    cycles = outlook.cycles
    soon = cycles["harvest_date"] <= outlook.known.as_of + _NEXT_HARVESTS_WITHIN
    due = cycles[soon & cycles["stage"].isin(["growing", "planned"])].sort_values(["harvest_date", "plot"])
    standing_kg = (due["yield_kg_ha"] * due["area_ha"] - due["weighed_kg"]).clip(lower=0)
    return due.assign(expected_kg=standing_kg.round(-1))[list(NEXT_HARVEST_COLUMNS)]
