"""How past forecasts, replayed or issued, compare with what happened."""

import numpy as np
import pandas as pd

from cropyield_desktop.forecasting.backtest import TrackRecord
from cropyield_desktop.records.units import amount
from cropyield_desktop.runtime.messages import _

_WEEKS_AHEAD = 3


def settled(record: TrackRecord) -> pd.DataFrame:
    """The forecasts whose outcome is known, with their errors."""
    rows = record.forecasts.dropna(subset=["yield_kg_ha", "observed_yield_kg_ha", "observed_harvest_date"])
    return rows.assign(
        days_to_harvest=(rows["observed_harvest_date"] - rows["as_of"]).dt.days,
        error_kg_ha=rows["yield_kg_ha"] - rows["observed_yield_kg_ha"],
        error_days=(rows["harvest_date"] - rows["observed_harvest_date"]).dt.days,
        yield_held=rows["observed_yield_kg_ha"].between(rows["yield_low_kg_ha"], rows["yield_high_kg_ha"]),
        date_held=rows["observed_harvest_date"].between(rows["harvest_early"], rows["harvest_late"]),
    )


def error_by_days_to_harvest(record: TrackRecord) -> pd.DataFrame:
    rows = settled(record).query("days_to_harvest > 0")
    width = max(1, round(rows["days_to_harvest"].quantile(0.95) / 10)) if len(rows) else 1
    bands = rows.groupby((rows["days_to_harvest"] - 1) // width)
    table = pd.DataFrame({"days_to_harvest": bands["days_to_harvest"].mean(), "count": bands.size()})
    return table.assign(rmse=bands["error_kg_ha"].agg(lambda errors: np.sqrt(np.mean(errors**2))))


def accuracy_summary(record: TrackRecord) -> list[str]:
    rows = settled(record).query("days_to_harvest > 0")
    if rows.empty:
        return []
    lines = [
        _(
            "On average, {count} forecasts missed the yield by {error} and the harvest by {days:.1f} days.",
            count=len(rows),
            error=amount("error_kg_ha", rows["error_kg_ha"].abs().mean()),
            days=rows["error_days"].abs().mean(),
        ),
        _(
            "The 80% ranges held for {yields:.0%} of yields and {dates:.0%} of dates.",
            yields=rows["yield_held"].mean(),
            dates=rows["date_held"].mean(),
        ),
    ]
    weeks = record.supply.dropna(subset="observed_kg")
    weeks = weeks[(weeks["week_start"] - weeks["as_of"]).dt.days.between(1, 7 * _WEEKS_AHEAD)]
    if len(weeks):
        held = weeks["observed_kg"].between(weeks["supply_low_kg"], weeks["supply_high_kg"]).mean()
        lines.append(_("They held for {share:.0%} of the next three weeks' supply totals.", share=held))
    return lines
