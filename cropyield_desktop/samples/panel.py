"""Regional series and their monthly weather as arrays over years, which a scenario can write forward."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from cropyield_desktop.records.attributes import split_attributes
from cropyield_desktop.records.columns import Columns
from cropyield_desktop.records.tables import TABLES
from cropyield_desktop.samples.series_keys import SERIES

MONTHS = 12
# Judgements. A sample looks this far back: enough to show a trend, after which a year has no weight left in the level.
MEMORY_YEARS = 25
# Enough years to average the weather out, and few enough to describe today's climate.
CLIMATE_YEARS = 20

PANEL_SERIES_COLUMNS: Columns = {
    "region": "the region's name",
    "crop": "the crop's name",
    "place": "the region's position along the first axis of the panel's weather and normals",
}


@dataclass(frozen=True, eq=False)
class Panel:
    """All series side by side. A year's position along the years of each array is `year - first_year`."""

    series: pd.DataFrame
    """A row for each, with `PANEL_SERIES_COLUMNS`."""
    first_year: int
    """Early enough that every year has a full memory behind it, of NaN if need be."""
    yields_kg_ha: np.ndarray
    """Series × year."""
    listed: np.ndarray
    """Series × year: whether it has a row, with or without a yield."""
    attributes: dict[str, np.ndarray]
    """Each series × year, with the latest earlier value where a year has none. Labels are arrays of objects."""
    weather: np.ndarray
    """Region × year × month × variable."""
    variables: tuple[str, ...]
    normals: np.ndarray
    """Region × month × variable, over the last `CLIMATE_YEARS` before the forecast."""

    @property
    def is_rain(self) -> np.ndarray:
        """For each variable, whether its name says that it is rain."""
        return np.array(["rain" in name or "precip" in name for name in self.variables], bool)


@dataclass(frozen=True, eq=False)
class _Grid:
    """Where each yearly row lies in an array of series × year."""

    shape: tuple[int, int]
    series_positions: np.ndarray
    year_positions: np.ndarray

    def of(self, values: pd.Series) -> np.ndarray:
        """Series × year: the rows' values, and NaN where there is no row."""
        grid = np.full(self.shape, np.nan, float if values.dtype.kind == "f" else object)
        grid[self.series_positions, self.year_positions] = values.to_numpy()
        return grid


def make_panel(series: pd.DataFrame, weather: pd.DataFrame, year: int, through_month: int, last_year: int) -> Panel:
    """What is known for a forecast of `year` at the end of `through_month`, with room up to `last_year`.

    `series` comes from `yearly_series`, and `weather` is the `monthly_weather` table. Months past 12 reach into the
    next year.
    """
    rows = series[series["year"] <= year]
    by_series = rows.groupby(SERIES)
    names = by_series.size().index.to_frame(index=False)
    places, regions = pd.factorize(names["region"])
    first_year = int(rows["year"].min()) - MEMORY_YEARS
    # The last year's season can run into the year after it.
    years = range(first_year, last_year + 2)
    grid = _Grid(
        shape=(len(names), len(years)),
        series_positions=by_series.ngroup().to_numpy(),
        year_positions=rows["year"].to_numpy() - first_year,
    )
    known_weather = _weather_known(weather[weather["region"].isin(regions)], first_year, year, through_month)
    earlier_weather = known_weather[known_weather["year"] < year]
    variables = _numeric_variables(earlier_weather)
    monthly = _monthly_array(known_weather, regions, years, variables)
    last_weather_year = int(earlier_weather["year"].max()) if len(earlier_weather) else year - 1
    return Panel(
        series=names.assign(place=places),
        first_year=first_year,
        yields_kg_ha=grid.of(rows["yield_kg_ha"].where(rows["year"] < year)),
        listed=~np.isnan(grid.of(rows["year"].astype(float))),
        attributes=_attribute_arrays(rows, grid),
        weather=monthly,
        variables=variables,
        normals=_normals(monthly, after_last=last_weather_year + 1 - first_year),
    )


def mean_of_known(values: np.ndarray, axis: int | tuple[int, ...], weights: np.ndarray | float = 1.0) -> np.ndarray:
    """A weighted mean that passes over NaN, and is NaN where nothing is known."""
    known = ~np.isnan(values)
    with np.errstate(invalid="ignore"):
        return (np.where(known, values, 0) * weights).sum(axis) / (known * weights).sum(axis)


def _attribute_arrays(rows: pd.DataFrame, grid: _Grid) -> dict[str, np.ndarray]:
    """Each series × year. Area and irrigation are the year's own, and other attributes are the previous year's."""
    attributes = rows[["area_ha", "irrigated_pct", *TABLES["yields"].attributes_of(rows)]]
    numbers, labels = split_attributes(attributes.dropna(axis="columns", how="all"))
    arrays = {}
    for name, values in (*numbers.items(), *labels.mask(labels == "").items()):
        # Anything that is not settled at sowing might tell of the harvest.
        settled_at_sowing = name == "area_ha" or "irrigat" in name.lower()
        arrays[name] = _latest_values(grid.of(values), lag_years=0 if settled_at_sowing else 1)
    return arrays


def _latest_values(values: np.ndarray, lag_years: int) -> np.ndarray:
    """Series × year: the latest value that there was `lag_years` before. The first year never has one."""
    year_count = values.shape[1]
    latest_year = np.maximum.accumulate(np.where(pd.isna(values), 0, np.arange(year_count)), axis=1)
    lagged_year = np.pad(latest_year, ((0, 0), (lag_years, 0)))[:, :year_count]
    return np.take_along_axis(values, lagged_year, axis=1)


def _weather_known(weather: pd.DataFrame, first_year: int, year: int, through_month: int) -> pd.DataFrame:
    """The monthly rows from the panel's first year up to that month of the forecast's year."""
    month_of_forecast_year = MONTHS * (weather["year"] - year) + weather["month"]
    return weather[(weather["year"] >= first_year) & (month_of_forecast_year <= through_month)]


def _numeric_variables(weather: pd.DataFrame) -> tuple[str, ...]:
    names = TABLES["monthly_weather"].attributes_of(weather)
    return tuple(name for name in names if weather[name].dtype.kind == "f" and weather[name].notna().any())


def _monthly_array(weather: pd.DataFrame, regions: pd.Index, years: range, variables: tuple[str, ...]) -> np.ndarray:
    """Region × year × month × variable, NaN where there is no row."""
    monthly = np.full((len(regions), len(years), MONTHS, len(variables)), np.nan, np.float32)
    places = regions.get_indexer(weather["region"])
    year_positions = (weather["year"] - years.start).astype(int)
    month_positions = (weather["month"] - 1).astype(int)
    monthly[places, year_positions, month_positions] = weather[list(variables)].to_numpy(float)
    return monthly


def _normals(monthly: np.ndarray, after_last: int) -> np.ndarray:
    """Region × month × variable: the mean of the `CLIMATE_YEARS` before that position."""
    return mean_of_known(monthly[:, max(0, after_last - CLIMATE_YEARS) : after_last], axis=1)
