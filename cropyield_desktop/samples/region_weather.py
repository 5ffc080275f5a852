"""A region's weather as its departure from the weather of the years behind the series' level.

A lasting change of climate therefore shifts the level once when predictions are fed back in, and does not compound.
A departure from fixed normals would shift it again every year.

Months are numbered from the year's January, which is 1. So 0 is the December before, and 13 the January after.
"""

from dataclasses import dataclass
from itertools import product

import numpy as np

from cropyield_desktop.samples.panel import MONTHS, Panel, mean_of_known

# The September before, since a season can begin then, as winter wheat's does.
_FIRST_MONTH = -3
# Earlier years have about 3% of the weight in the level, which is not worth the work.
_WEATHER_MEMORY_YEARS = 12
# Judgements: spells of these lengths, ending every other month, keep the columns few.
_SPELL_MONTHS = (2, 4)
_MONTHS_BETWEEN_SPELLS = 2


@dataclass(frozen=True, eq=False)
class RegionWeather:
    """The weather of some series, for one year."""

    columns: dict[str, np.ndarray]
    """For `Samples.table`: this season's months and spells, and the region's climate."""
    earlier_years: np.ndarray
    """Series × earlier year × channel, oldest first, as departures. NaN where unknown."""
    channels: tuple[str, ...]
    """Each variable in January, then each in February, and so on."""


def region_weather(
    panel: Panel, places: np.ndarray, now: int, through_month: int, level_weights: np.ndarray
) -> RegionWeather:
    """For series in the regions at `places`, in the year at position `now`. `level_weights` is that of `History`."""
    normals = with_root_of_rain(panel, panel.normals)
    # Region × year × month × variable. Seasons cross the new year, so there is one more year at either end.
    window = panel.weather[:, now - _WEATHER_MEMORY_YEARS - 1 : now + 2]
    anomalies = with_root_of_rain(panel, window) - normals[:, None]
    weights = level_weights[:, -_WEATHER_MEMORY_YEARS:, None, None].astype(np.float32)
    months = np.array(season_months(through_month))
    seasons = _seasons(anomalies, months)[places]
    # Month of the season × variable: whether any region has a record of it.
    recorded = ~np.isnan(normals).all(axis=0)[(months - 1) % MONTHS]

    columns = {}
    # The excess is the part above normal alone, which lets a linear model bend.
    for kind, values in (("weather", seasons), ("excess", np.maximum(seasons, 0))):
        departures = _departure_of_last_season(values, weights)
        for step, variable in np.argwhere(recorded):
            columns[month_column(kind, panel.variables[variable], months[step])] = departures[:, step, variable]
    columns |= _spell_columns(columns, panel.variables, through_month)
    columns |= _climate_columns(normals, places, panel.variables)
    return RegionWeather(
        columns=columns,
        earlier_years=_departures_of_earlier_years(anomalies[places, 1 : _WEATHER_MEMORY_YEARS + 1], weights),
        channels=tuple(f"{name}_m{month}" for month in range(1, MONTHS + 1) for name in panel.variables),
    )


def season_months(through_month: int) -> range:
    """The numbers of the months whose weather a forecast takes: from the September before, up to that one."""
    return range(_FIRST_MONTH, through_month + 1)


def month_column(kind: str, variable: str, month: int) -> str:
    """The name of a month's column, such as `weather_rainfall_mm_m7`."""
    return f"{kind}_{variable}_m{month}"


def with_root_of_rain(panel: Panel, values: np.ndarray) -> np.ndarray:
    """The values, whose last axis is the panel's variables, with rain as its square root.

    The first millimetres of a month matter more than the last.
    """
    return np.where(panel.is_rain, np.sqrt(np.abs(values)), values)


def _seasons(anomalies: np.ndarray, months: np.ndarray) -> np.ndarray:
    """Region × season × month of the season × variable: a season for each year but the first and the last."""
    region_count, year_count, _month_count, variable_count = anomalies.shape
    timeline = anomalies.reshape(region_count, year_count * MONTHS, variable_count)
    januaries = MONTHS * np.arange(1, year_count - 1)
    return timeline[:, januaries[:, None] + (months - 1)]


def _departure_of_last_season(seasons: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Series × month of the season × variable: the last season less the earlier ones' mean. Zero where unknown."""
    behind_level = np.nan_to_num(mean_of_known(seasons[:, :-1], axis=1, weights=weights))
    return np.nan_to_num(seasons[:, -1] - behind_level)


def _departures_of_earlier_years(anomalies: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Series × year × channel, from series × year × month × variable: each calendar year less their mean."""
    departures = anomalies - mean_of_known(anomalies, axis=1, weights=weights)[:, None]
    series_count, year_count, month_count, variable_count = departures.shape
    return departures.reshape(series_count, year_count, month_count * variable_count)


def _spell_columns(
    month_columns: dict[str, np.ndarray], variables: tuple[str, ...], through_month: int
) -> dict[str, np.ndarray]:
    """The means of runs of months, since trees cannot add months up by themselves. A run needs all of its months."""
    last_months = range(0, through_month + 1, _MONTHS_BETWEEN_SPELLS)
    columns = {}
    for variable, last_month, length in product(variables, last_months, _SPELL_MONTHS):
        names = [month_column("weather", variable, last_month - back) for back in range(length)]
        if all(name in month_columns for name in names):
            spell = [month_columns[name] for name in names]
            columns[f"spell_{variable}_m{last_month}_{length}"] = np.mean(spell, axis=0)
    return columns


def _climate_columns(normals: np.ndarray, places: np.ndarray, variables: tuple[str, ...]) -> dict[str, np.ndarray]:
    """Each variable's mean over the normal year."""
    climates = mean_of_known(normals, axis=1)[places]
    return {f"climate_{name}": climates[:, position] for position, name in enumerate(variables)}
