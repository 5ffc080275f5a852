"""Regional series and their monthly weather as arrays over years, which a scenario can write forward."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from cropyield_desktop.records.attributes import split_attributes
from cropyield_desktop.records.tables import TABLES
from cropyield_desktop.samples.yearly_series import SERIES

MEMORY_YEARS = 25
CLIMATE_YEARS = 20


@dataclass(frozen=True, eq=False)
class Panel:
    series: pd.DataFrame
    """`region` and `crop`, and the `place` of each series along the first axis of `weather`."""
    first_year: int
    """Early enough that every year has a full memory behind it, of NaN if need be."""
    yields_kg_ha: np.ndarray
    """Series × year."""
    listed: np.ndarray
    """Series × year: whether it has a row, with or without a yield."""
    attributes: dict[str, np.ndarray]
    """Each series × year, with the latest earlier value where a year has none."""
    weather: np.ndarray
    """Region × year × month × variable."""
    variables: tuple[str, ...]
    normals: np.ndarray
    """Region × month × variable, over the last `CLIMATE_YEARS` before the forecast."""

    @property
    def is_rain(self) -> np.ndarray:
        return np.array(["rain" in name or "precip" in name for name in self.variables], bool)


def make_panel(series: pd.DataFrame, weather: pd.DataFrame, year: int, through_month: int, last_year: int) -> Panel:
    """What is known for a forecast of `year`, with room up to `last_year`."""
    rows = series[series["year"] <= year]
    grouped = rows.groupby(SERIES)
    table = grouped.size().index.to_frame(index=False)
    places, regions = pd.factorize(table["region"])
    first_year = int(rows["year"].min()) - MEMORY_YEARS
    span = last_year + 2 - first_year
    cells = grouped.ngroup().to_numpy(), rows["year"].to_numpy() - first_year

    def spread_out(values: pd.Series) -> np.ndarray:
        grid = np.full((len(table), span), np.nan, float if values.dtype.kind == "f" else object)
        grid[cells] = values.to_numpy()
        return grid

    numbers, labels = split_attributes(
        rows[["area_ha", "irrigated_pct", *TABLES["yields"].attributes_of(rows)]].dropna(axis="columns", how="all")
    )
    attributes = {}
    for name, values in (*numbers.items(), *labels.mask(labels == "").items()):
        grid = spread_out(values)
        latest = np.maximum.accumulate(np.where(pd.isna(grid), 0, np.arange(span)), axis=1)
        # Area and irrigation are settled at sowing. Anything else might tell of the harvest, so it comes a year late.
        lag = 0 if name == "area_ha" or "irrigat" in name.lower() else 1
        attributes[name] = np.take_along_axis(grid, np.pad(latest, ((0, 0), (lag, 0)))[:, :span], axis=1)

    months = 12 * (weather["year"] - first_year) + weather["month"] - 1
    seen = weather[
        weather["region"].isin(regions) & (months >= 0) & (months < 12 * (year - first_year) + through_month)
    ]
    variables = tuple(
        name
        for name in TABLES["monthly_weather"].attributes_of(seen)
        if seen[name].dtype.kind == "f" and seen[name][seen["year"] < year].notna().any()
    )
    monthly = np.full((len(regions), span, 12, len(variables)), np.nan, np.float32)
    monthly[
        regions.get_indexer(seen["region"]), (seen["year"] - first_year).astype(int), (seen["month"] - 1).astype(int)
    ] = seen[list(variables)].to_numpy(float)
    yields = spread_out(rows["yield_kg_ha"].where(rows["year"] < year))
    listed = ~np.isnan(spread_out(rows["year"].astype(float)))
    last_known = int(np.nan_to_num(seen["year"][seen["year"] < year].max(), nan=year - 1)) + 1 - first_year
    normals = mean_of_known(monthly[:, max(0, last_known - CLIMATE_YEARS) : last_known], axis=1)
    return Panel(table.assign(place=places), first_year, yields, listed, attributes, monthly, variables, normals)


def mean_of_known(values: np.ndarray, axis: int | tuple[int, ...], weights: np.ndarray | float = 1.0) -> np.ndarray:
    """A weighted mean that passes over NaN, and is NaN where nothing is known."""
    known = ~np.isnan(values)
    with np.errstate(invalid="ignore"):
        return (np.where(known, values, 0) * weights).sum(axis) / (known * weights).sum(axis)
