"""Regional series as samples: each one's history, weather and attributes, all measured against its level."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from cropyield_desktop.samples.panel import MEMORY_YEARS, MONTHS, Panel, mean_of_known
from cropyield_desktop.samples.region_history import USUAL_VOLATILITY, History, series_history
from cropyield_desktop.samples.region_weather import month_column, region_weather, season_months, with_root_of_rain
from cropyield_desktop.samples.samples import Samples

# The longest look back that the LSTM autoencoder can choose.
SEQUENCE_YEARS = 6
# A judgement. A range widens with the root of the volatility to this power, so less than in proportion: a few years'
# volatility is partly chance.
_SPREAD_POWER = 1.5


@dataclass(frozen=True, eq=False)
class _Attributes:
    """Some series' attributes for one year, by name. Each has a value for each series, but for the `steps`."""

    numbers: dict[str, np.ndarray] = field(default_factory=dict)
    changes: dict[str, np.ndarray] = field(default_factory=dict)
    """Each number less its mean over the years behind the level."""
    steps: dict[str, np.ndarray] = field(default_factory=dict)
    """Series × earlier year: each number then, less what it is now."""
    labels: dict[str, "pd.api.extensions.ExtensionArray"] = field(default_factory=dict)


def region_samples(panel: Panel, rows: np.ndarray, year: int, through_month: int) -> Samples:
    """For the series at these positions, all that is known before the year's harvest."""
    now = year - panel.first_year
    series = panel.series.iloc[rows]
    history = series_history(panel, rows, now)
    attributes = _attributes(panel, rows, now, history.level_weights)
    weather = region_weather(panel, series["place"].to_numpy(), now, through_month, history.level_weights)
    columns = history.columns | attributes.changes | weather.columns | attributes.numbers

    latest_kg_ha = history.past_kg_ha[:, -SEQUENCE_YEARS:]
    steps = {"yield_ratio": latest_kg_ha / history.level_kg_ha[:, None] - 1} | attributes.steps
    own_channels = np.stack(list(steps.values()), axis=-1)
    sequence = np.concatenate([own_channels, weather.earlier_years[:, -SEQUENCE_YEARS:]], axis=-1, dtype=np.float32)
    return Samples(
        kind="regions",
        keys=_keys(series, year, history),
        table=pd.DataFrame(np.column_stack(list(columns.values())), columns=list(columns)),
        labels=pd.DataFrame({"crop": series["crop"].array} | attributes.labels),
        sequence=np.nan_to_num(sequence),
        mask=~np.isnan(latest_kg_ha),
        channels=(*steps, *weather.channels),
        attributes=tuple(attributes.numbers),
    )


def weather_shifts(panel: Panel, usual: np.ndarray, changed: np.ndarray, through_month: int) -> dict[str, np.ndarray]:
    """For each month's weather column, region × year: how far a change of climate moves it, on average over the runs.

    `usual` and `changed` are run × region × year × month × variable.
    """
    shifts = np.nan_to_num(with_root_of_rain(panel, changed) - with_root_of_rain(panel, usual)).mean(axis=0)
    return {
        month_column("weather", name, month): shifts[:, :, (month - 1) % MONTHS, position]
        for month in season_months(through_month)
        for position, name in enumerate(panel.variables)
    }


def _attributes(panel: Panel, rows: np.ndarray, now: int, level_weights: np.ndarray) -> _Attributes:
    attributes = _Attributes()
    for name, grid in panel.attributes.items():
        if grid.dtype == object:
            attributes.labels[name] = pd.array(grid[rows, now], "str").fillna("")
            continue
        values = grid[rows, now - MEMORY_YEARS : now + 1]
        column = name
        if name == "area_ha":
            # Regions differ in size by orders of magnitude.
            values = np.log1p(values)
            column = "log_area_ha"
        this_year = values[:, -1]
        earlier_years = values[:, :-1]
        behind_level = mean_of_known(earlier_years, axis=1, weights=level_weights)
        attributes.numbers[column] = this_year
        attributes.changes[f"{name}_change"] = np.nan_to_num(this_year - behind_level)
        attributes.steps[name] = earlier_years[:, -SEQUENCE_YEARS:] - this_year[:, None]
    return attributes


def _keys(series: pd.DataFrame, year: int, history: History) -> pd.DataFrame:
    """With `REGION_SAMPLE_KEY_COLUMNS`."""
    regions = series["region"]
    names = pd.DataFrame({"name": regions + f" {year}", "site": regions, "crop": series["crop"], "station": regions})
    return names.reset_index(drop=True).assign(
        start=np.datetime64(f"{year}-01-01", "s"),
        end=np.datetime64(f"{year}-12-31", "s"),
        spread=np.sqrt(history.volatility / USUAL_VOLATILITY) ** _SPREAD_POWER,
    )
