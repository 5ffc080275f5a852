"""Yearly yield series by region and crop, from regional rows, from farms, or from the workspace's own cycles."""

from dataclasses import dataclass
from typing import NamedTuple

import pandas as pd

from cropyield_desktop.records.columns import Columns
from cropyield_desktop.records.frames import Records
from cropyield_desktop.records.known import Known
from cropyield_desktop.runtime.messages import _, ngettext
from cropyield_desktop.samples.farms import aggregate_farms
from cropyield_desktop.samples.own_cycles import cycles_as_farms, stations_by_month
from cropyield_desktop.samples.series_keys import FARM_PART, SERIES, YEARLY

YEARLY_SERIES_COLUMNS: Columns = {
    "region": "the region's name, or a station's for the workspace's own cycles",
    "crop": "the crop's name",
    "year": "the year of harvest",
    "yield_kg_ha": "the region's own figure, or its farms' at the level of the latest year's. NaN if not known yet",
    "area_ha": "the region's own figure, or the sum of its farms'",
    "irrigated_pct": "the share of that area",
}
LEFT_OUT_SERIES_COLUMNS: Columns = {
    "region": "the region's name",
    "crop": "the crop's name",
    "year": "NaN where the whole series is left out",
    "note": "the reason, for the user",
}


@dataclass(frozen=True)
class SeriesFilters:
    """What the user asks of the regional series."""

    min_farms: int = 1
    """A year of a series made from farms needs this many of them."""
    min_years: int = 1
    """A series needs this many yields. At 1, even one with no yield stays, so that it can be forecast."""
    own_cycles: bool | None = None
    """Whether to roll up the workspace's cycles. By default, only where it has no regional yields."""


@dataclass(frozen=True, eq=False)
class RegionalRecords:
    """The rows from which regional series are made."""

    yields: pd.DataFrame
    """With the columns of the table `yields`."""
    weather: pd.DataFrame
    """With the columns of the table `monthly_weather`."""

    @classmethod
    def of(cls, records: Records, known: Known | None) -> "RegionalRecords":
        """The regional tables, with the cycles and daily weather of `known` as further regions, one per station.

        Where a station has a region's name, the regional tables come first.
        """
        if known is None:
            return cls(yields=records.yields, weather=records.monthly_weather)
        own_yields = cycles_as_farms(known)
        own_yields = own_yields[~own_yields["region"].isin(records.yields["region"])]
        weather = pd.concat([records.monthly_weather, stations_by_month(known)])
        return cls(
            yields=pd.concat([records.yields, own_yields], ignore_index=True),
            weather=weather.drop_duplicates(["region", "year", "month"]),
        )


class YearlySeries(NamedTuple):
    """The series, and what was left out of them."""

    series: pd.DataFrame
    """A row for each region, crop and year, with `YEARLY_SERIES_COLUMNS` and the user's attributes.

    Where farms were aggregated, the area and the yield come after their attributes.
    """
    left_out: pd.DataFrame
    """With `LEFT_OUT_SERIES_COLUMNS`."""


def yearly_series(rows: pd.DataFrame, filters: SeriesFilters) -> YearlySeries:
    """The series that these rows of `RegionalRecords.yields` make, as far as they pass the filters."""
    regional, farms, outranked = _choose_longer_record(rows.astype({"year": int}))
    too_few_farms = _has_too_few_farms(farms, filters.min_farms)
    series = _joined(regional, farms[~too_few_farms])
    too_short = _has_too_few_years(series, filters.min_years)
    both_note = _("The series has both farm and regional figures, and the longer record is used.")
    farms_note = ngettext("Fewer than {count} farm.", "Fewer than {count} farms.", filters.min_farms)
    years_note = ngettext("Fewer than {count} year.", "Fewer than {count} years.", filters.min_years)
    left_out = [
        outranked[YEARLY].drop_duplicates().assign(note=both_note),
        farms[too_few_farms][YEARLY].drop_duplicates().assign(note=farms_note),
        series[too_short][SERIES].drop_duplicates().assign(note=years_note),
    ]
    return YearlySeries(
        series=series[~too_short].sort_values(YEARLY, ignore_index=True),
        left_out=pd.concat(left_out).astype({"year": float}),
    )


def _choose_longer_record(rows: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame, pd.DataFrame]:
    """The regions' own rows to use, the farms' rows to use, and the rows whose yields go unused.

    A region's own figures and a sample of its farms stand at different levels, so the longer record is used alone.
    The region's own wins a tie.
    """
    is_farm = rows["farm"].notna()
    has_yield = rows["yield_kg_ha"].notna()
    farm_years = _years_in_series(rows, is_farm & has_yield)
    regional_years = _years_in_series(rows, ~is_farm & has_yield)
    # Farms that have no yield yet still list a series for forecasting.
    uses_farms = (farm_years > regional_years) | (regional_years == 0)
    outranked = has_yield & (is_farm != uses_farms)
    return rows[~is_farm & ~outranked], rows[is_farm & uses_farms], rows[outranked]


def _years_in_series(rows: pd.DataFrame, counted: pd.Series) -> pd.Series:
    """For each row, in how many years its series has a row that is counted."""
    return rows["year"].where(counted).groupby([rows[name] for name in SERIES]).transform("nunique")


def _has_too_few_farms(farms: pd.DataFrame, min_farms: int) -> pd.Series:
    """For each row, whether its year's yield would rest on too few. A year with no yield yet stays."""
    with_yield = farms["farm"].where(farms["yield_kg_ha"].notna())
    counts = with_yield.groupby([farms[name] for name in YEARLY]).transform("nunique")
    return (counts > 0) & (counts < min_farms)


def _has_too_few_years(series: pd.DataFrame, min_years: int) -> pd.Series:
    """For each row, whether its series is too short."""
    if min_years <= 1:
        return pd.Series(False, index=series.index)
    return series.groupby(SERIES)["yield_kg_ha"].transform("count") < min_years


def _joined(regional: pd.DataFrame, farms: pd.DataFrame) -> pd.DataFrame:
    """A row for each region, crop and year: the farms' aggregate, or else the region's own row."""
    series = regional.drop(columns=["farm", FARM_PART], errors="ignore")
    if farms.empty:
        return series
    return pd.concat([aggregate_farms(farms), series]).drop_duplicates(YEARLY)
