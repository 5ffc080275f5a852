"""The workspace's own cycles and daily weather, rolled up by station as if each station were a region."""

import numpy as np
import pandas as pd

from cropyield_desktop.records.days import dates_of
from cropyield_desktop.records.known import Known
from cropyield_desktop.runtime.messages import _
from cropyield_desktop.samples.series_keys import FARM_PART
from cropyield_desktop.weather.daily import daily_weather
from cropyield_desktop.weather.gaps import WeatherSource

# A judgement. A month with fewer of its days measured is unknown.
_MIN_MONTH_COVERAGE = 0.8
# A month has the sum of these, and the mean of the other variables.
_SUMMED_VARIABLES = ("rainfall_mm", "radiation_mj_m2")


def cycles_as_farms(known: Known) -> pd.DataFrame:
    """Rows for the `yields` table, with each plot and harvest month as a farm. The year under way has no yields yet."""
    cycles = known.cycles[known.cycles["outcome"] != "abandoned"].dropna(subset=["yield_kg_ha", "harvest"])
    year = cycles["harvest"].dt.year
    rows = cycles[["crop", "area_ha"]].assign(
        region=cycles["station"].replace("", _region_without_station()),
        year=year,
        farm=cycles["plot"],
        yield_kg_ha=cycles["yield_kg_ha"].where(year < known.as_of.year),
    )
    # By month too, so that a change in the mix of seasons is no change of yield.
    rows[FARM_PART] = cycles["harvest"].dt.month
    return rows


def stations_by_month(known: Known) -> pd.DataFrame:
    """Rows for the `monthly_weather` table, from each station's measured days."""
    weather = daily_weather(known)
    dates = pd.DatetimeIndex(dates_of(weather.first_day + np.arange(weather.values.shape[1])))
    parts = []
    for station, values, sources in zip(weather.stations, weather.values, weather.sources, strict=True):
        unmeasured = np.isin(sources, (WeatherSource.NORMAL, WeatherSource.FORECAST))
        days = pd.DataFrame(np.where(unmeasured, np.nan, values), columns=weather.variables)
        parts.append(_by_month(days, dates).assign(region=station or _region_without_station()))
    return pd.concat(parts)


def _by_month(days: pd.DataFrame, dates: pd.DatetimeIndex) -> pd.DataFrame:
    """`year`, `month` and the variables, for each month in which any was measured on enough days."""
    of_month = [dates.year.rename("year"), dates.month.rename("month")]
    month_lengths = pd.Series(dates.days_in_month).groupby(of_month).first()
    by_month = days.groupby(of_month)
    coverage = by_month.count().div(month_lengths, axis=0)
    means = by_month.mean().where(coverage >= _MIN_MONTH_COVERAGE)
    sums = {name: means[name] * month_lengths for name in _SUMMED_VARIABLES if name in means}
    return means.assign(**sums).dropna(how="all").reset_index()


def _region_without_station() -> str:
    return _("The cooperative")
