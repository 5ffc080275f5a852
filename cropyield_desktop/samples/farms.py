"""Aggregating farms into a regional series that moves only as the farms themselves do, whoever joins or leaves."""

import numpy as np
import pandas as pd

from cropyield_desktop.records.attributes import split_attributes
from cropyield_desktop.records.tables import TABLES
from cropyield_desktop.samples.series_keys import FARM_PART, SERIES, YEARLY

# The fit stops once no year's factor moves by this share, far below the rounding of a yield.
_SETTLED_SHARE = 1e-7
# Only a guard: where years share very few farms, the fit settles slowly.
_MAX_SWEEPS = 2000
# Keeps a farm or a year whose yields are all zero from dividing by zero.
_TINY = 1e-12
# A gram to the hectare: this removes only the dust of the fit.
_YIELD_DECIMALS = 3


def aggregate_farms(farms: pd.DataFrame) -> pd.DataFrame:
    """A row for each region, crop and year, from rows of the `yields` table that each name a farm.

    The area is the farms' sum. Numbers are means weighted by area, and a label is the one with the most area.
    """
    of_year = [farms[name] for name in YEARLY]
    area_ha = farms["area_ha"].where(farms["area_ha"] > 0)
    weights = _area_weights(area_ha, farms)
    attributes = [name for name in TABLES["yields"].attributes_of(farms) if name != FARM_PART]
    numbers, labels = split_attributes(farms[["irrigated_pct", *attributes]])
    table = _weighted_means(numbers, weights, of_year)
    for name, values in labels.items():
        table[name] = _heaviest_label(values, weights, of_year)
    has_yield = farms["yield_kg_ha"].notna()
    table["area_ha"] = area_ha.groupby(of_year).sum(min_count=1)
    table["yield_kg_ha"] = _yields_at_latest_level(farms[has_yield], weights[has_yield].to_numpy())
    return table.reset_index()


def _area_weights(area_ha: pd.Series, farms: pd.DataFrame) -> pd.Series:
    """A row without an area counts as its series' median one. Where a series has no areas, its rows count alike."""
    median_ha = area_ha.groupby([farms[name] for name in SERIES]).transform("median")
    return area_ha.fillna(median_ha).fillna(1.0)


def _weighted_means(numbers: pd.DataFrame, weights: pd.Series, of_year: list[pd.Series]) -> pd.DataFrame:
    """By region, crop and year, each column's mean over the farms that have it."""
    sums = numbers.mul(weights, axis=0).groupby(of_year).sum()
    return sums / numbers.notna().mul(weights, axis=0).groupby(of_year).sum()


def _heaviest_label(values: pd.Series, weights: pd.Series, of_year: list[pd.Series]) -> pd.Series:
    """By region, crop and year, the known value whose farms weigh most."""
    weight_of_value = weights[values != ""].groupby([*of_year, values.rename("value")]).sum()
    lightest_first = weight_of_value.sort_values(kind="stable").reset_index(level="value", name="weight")
    return lightest_first["value"].groupby(level=YEARLY).last()


def _yields_at_latest_level(farms: pd.DataFrame, weights: np.ndarray) -> pd.Series:
    """By region, crop and year, the year's factor times the level of the latest year's farms.

    A series therefore ends on those farms' plain mean, weighted by area.
    """
    by_year = farms.groupby(YEARLY)
    years = by_year.ngroup().to_numpy()
    farm_keys = [*SERIES, "farm", FARM_PART] if FARM_PART in farms else [*SERIES, "farm"]
    farm_numbers = farms.groupby(farm_keys, dropna=False).ngroup().to_numpy()
    levels_kg_ha, factors = _fit_levels_and_factors(farms["yield_kg_ha"].to_numpy(), weights, farm_numbers, years)
    mean_level_kg_ha = np.bincount(years, weights * levels_kg_ha[farm_numbers]) / np.bincount(years, weights)
    latest_level_kg_ha = pd.Series(mean_level_kg_ha, index=by_year.size().index).groupby(level=SERIES).transform("last")
    return (factors * latest_level_kg_ha).round(_YIELD_DECIMALS)


def _fit_levels_and_factors(
    yield_kg_ha: np.ndarray, weights: np.ndarray, farms: np.ndarray, years: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Fit yield = farm's level × year's factor, by solving for each in turn. Returns the levels and the factors.

    The arguments have a value for each row. `farms` and `years` hold positions in the two results.
    """
    produced_kg = weights * yield_kg_ha
    produced_by_farm_kg = np.bincount(farms, produced_kg)
    produced_by_year_kg = np.bincount(years, produced_kg)
    factors = np.ones(len(produced_by_year_kg))
    for _sweep in range(_MAX_SWEEPS):
        levels_kg_ha = produced_by_farm_kg / np.maximum(np.bincount(farms, weights * factors[years]), _TINY)
        previous_factors = factors
        factors = produced_by_year_kg / np.maximum(np.bincount(years, weights * levels_kg_ha[farms]), _TINY)
        if np.allclose(previous_factors, factors, rtol=_SETTLED_SHARE):
            break
    return levels_kg_ha, factors
