"""Yearly yield series by region and crop, from regional rows, from farms, or from the workspace's own cycles."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from cropyield_desktop.records.attributes import split_attributes
from cropyield_desktop.records.days import dates_of
from cropyield_desktop.records.frames import Records
from cropyield_desktop.records.known import Known
from cropyield_desktop.records.tables import TABLES
from cropyield_desktop.runtime.messages import _
from cropyield_desktop.weather.daily import WeatherSource, daily_weather

SERIES, YEARLY = ["region", "crop"], ["region", "crop", "year"]
_MAX_SWEEPS = 2000
_MIN_MONTH_COVERAGE = 0.8


@dataclass(frozen=True)
class SeriesFilters:
    min_farms: int = 1
    """A year of a series made from farms needs this many of them."""
    min_years: int = 1
    own_cycles: bool | None = None
    """Whether to roll up the workspace's cycles. By default, only where it has no regional yields."""


@dataclass(frozen=True, eq=False)
class RegionalRecords:
    yields: pd.DataFrame
    weather: pd.DataFrame

    @classmethod
    def of(cls, records: Records, known: Known | None) -> "RegionalRecords":
        """The regional tables, with the cycles and daily weather of `known` as further regions, one per station."""
        if known is None:
            return cls(records.yields, records.monthly_weather)
        own = _cycles_as_farms(known)
        yields = pd.concat([records.yields, own[~own["region"].isin(records.yields["region"])]], ignore_index=True)
        weather = pd.concat([records.monthly_weather, _monthly(known)]).drop_duplicates(["region", "year", "month"])
        return cls(yields, weather)


def yearly_series(rows: pd.DataFrame, filters: SeriesFilters) -> tuple[pd.DataFrame, pd.DataFrame]:
    """One row for each region, crop and year, and what the filters left out, with the reason."""
    rows = rows.astype({"year": int})
    by_farm = rows["farm"].notna()
    # A region's own figures and a sample of its farms stand at different levels, so the longer record is used alone.
    known_years, of_series = rows["year"].where(rows["yield_kg_ha"].notna()), [rows[name] for name in SERIES]
    farm_years, own_years = (
        known_years.where(part).groupby(of_series).transform("nunique") for part in (by_farm, ~by_farm)
    )
    unused = known_years.notna() & (by_farm != (farm_years > own_years))
    outranked = rows[unused][YEARLY].drop_duplicates()
    series = rows[~by_farm & ~unused].drop(columns=["farm", " unit"], errors="ignore")
    by_farm &= farm_years >= own_years + (own_years > 0)
    too_few = pd.DataFrame(columns=YEARLY)
    if by_farm.any():
        farms = rows[by_farm]
        counts = (
            farms["farm"]
            .where(farms["yield_kg_ha"].notna())
            .groupby([farms[name] for name in YEARLY])
            .transform("nunique")
        )
        thin = counts.between(1, filters.min_farms - 1)
        too_few = farms[thin][YEARLY].drop_duplicates()
        series = pd.concat([_aggregated(farms[~thin]), series]).drop_duplicates(YEARLY) if not thin.all() else series
    years = series.groupby(SERIES)["yield_kg_ha"].transform("count")
    short = (years < filters.min_years) & (filters.min_years > 1)
    left_out = [
        outranked.assign(note=_("The series has both farm and regional figures, and the longer record is used.")),
        too_few.assign(note=_("Fewer than {count} farms.", count=filters.min_farms)),
        series[short][SERIES].drop_duplicates().assign(note=_("Fewer than {count} years.", count=filters.min_years)),
    ]
    return series[~short].sort_values(YEARLY, ignore_index=True), pd.concat(left_out).astype({"year": float})


def _aggregated(farms: pd.DataFrame) -> pd.DataFrame:
    keys = [farms[name] for name in YEARLY]
    area_ha = farms["area_ha"].where(farms["area_ha"] > 0)
    weights = area_ha.fillna(area_ha.groupby(keys[:2]).transform("median")).fillna(1.0)
    attributes = [name for name in TABLES["yields"].attributes_of(farms) if name != " unit"]
    numbers, labels = split_attributes(farms[["irrigated_pct", *attributes]])
    table = numbers.mul(weights, axis=0).groupby(keys).sum() / numbers.notna().mul(weights, axis=0).groupby(keys).sum()
    for name, values in labels.items():
        shares = (
            weights[values != ""]
            .groupby([*keys, values])
            .sum()
            .sort_values(kind="stable")
            .reset_index(level=-1, name="share")
        )
        table[name] = shares[name].groupby(level=YEARLY).last()
    known = farms["yield_kg_ha"].notna()
    return table.assign(
        area_ha=area_ha.groupby(keys).sum(min_count=1), yield_kg_ha=_chained(farms[known], weights[known].to_numpy())
    ).reset_index()


def _chained(farms: pd.DataFrame, weights: np.ndarray) -> pd.Series:
    """Fit yield = farm's level × year's factor, so that only change within farms moves the series.

    It is stated at the level of the latest year's farms, and so ends on their plain area-weighted mean.
    """
    by_year = farms.groupby(YEARLY)
    years, units = (
        by_year.ngroup().to_numpy(),
        farms.groupby([*SERIES, "farm", *farms.columns.intersection([" unit"])], dropna=False).ngroup().to_numpy(),
    )
    produced = weights * farms["yield_kg_ha"].to_numpy()
    factors = np.ones(by_year.ngroups)
    for _sweep in range(_MAX_SWEEPS):
        levels = np.bincount(units, produced) / np.maximum(np.bincount(units, weights * factors[years]), 1e-12)
        usual = np.bincount(years, weights * levels[units])
        before, factors = factors, np.bincount(years, produced) / np.maximum(usual, 1e-12)
        if np.allclose(before, factors, 1e-7):
            break
    membership = pd.Series(usual / np.bincount(years, weights), by_year.size().index)
    return (factors * membership.groupby(level=SERIES).transform("last")).round(3)


def _cycles_as_farms(known: Known) -> pd.DataFrame:
    cycles = known.cycles[known.cycles["outcome"] != "abandoned"].dropna(subset=["yield_kg_ha", "harvest"])
    year = cycles["harvest"].dt.year
    rows = cycles[["crop", "area_ha"]].assign(
        region=cycles["station"].replace("", _("The cooperative")), year=year, farm=cycles["plot"]
    )
    # Each plot and month of harvest is a unit, so that a change in the mix of seasons is no change of yield either.
    return rows.assign(
        yield_kg_ha=cycles["yield_kg_ha"].where(year < known.as_of.year), **{" unit": cycles["harvest"].dt.month}
    )


def _monthly(known: Known) -> pd.DataFrame:
    weather = daily_weather(known)
    dates = pd.DatetimeIndex(dates_of(weather.first_day + np.arange(weather.values.shape[1])))
    months, parts = [dates.year.rename("year"), dates.month.rename("month")], []
    lengths = pd.Series(dates.days_in_month).groupby(months).first()
    for station, values, sources in zip(weather.stations, weather.values, weather.sources, strict=True):
        days = pd.DataFrame(
            np.where(np.isin(sources, (WeatherSource.NORMAL, WeatherSource.FORECAST)), np.nan, values),
            columns=weather.variables,
        ).groupby(months)
        means = days.mean().where(days.count().div(lengths, axis=0) >= _MIN_MONTH_COVERAGE)
        totals = {name: means[name] * lengths for name in ("rainfall_mm", "radiation_mj_m2") if name in means}
        parts.append(
            means.assign(**totals).dropna(how="all").reset_index().assign(region=station or _("The cooperative"))
        )
    return pd.concat(parts)
