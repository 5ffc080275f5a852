"""Regional series as samples.

Each row has a level: the series' own recent yields, smoothed and carried forward. Weather enters as its departure
from the weather of those same years, smoothed alike. A lasting change of climate therefore shifts the level once,
when predictions are fed back in, where a departure from fixed normals would shift it again every year.
"""

from itertools import product

import numpy as np
import pandas as pd

from cropyield_desktop.samples.panel import MEMORY_YEARS, Panel, mean_of_known
from cropyield_desktop.samples.samples import Samples

SEQUENCE_YEARS = 6
# A season can begin in the year before: winter wheat is sown from September.
_MONTHS_BEFORE = 4
_SPELL_MONTHS = (2, 4)
_FADE = 0.75
_WEATHER_MEMORY_YEARS = 12
_MAX_GROWTH = 0.04
_USUAL_VOLATILITY = 0.15


def region_samples(panel: Panel, rows: np.ndarray, year: int, through_month: int) -> Samples:
    """For the series at these positions, all that is known before the year's harvest."""
    now, series = year - panel.first_year, panel.series.iloc[rows]
    past = panel.yields_kg_ha[rows, now - MEMORY_YEARS : now]
    history, weights = _history(past, _crop_context(panel, now).iloc[rows])
    level = history["level_kg_ha"]
    numbers, labels, steps = (
        {},
        {"crop": series["crop"].array},
        {"yield_ratio": past[:, -SEQUENCE_YEARS:] / level[:, None] - 1},
    )
    for name, grid in panel.attributes.items():
        if grid.dtype == object:
            labels[name] = pd.array(grid[rows, now], "str").fillna("")
            continue
        values = grid[rows, now - MEMORY_YEARS : now + 1]
        values = np.log1p(values) if name == "area_ha" else values
        numbers[f"log_{name}" if name == "area_ha" else name] = values[:, -1]
        history[f"{name}_change"] = np.nan_to_num(values[:, -1] - mean_of_known(values[:, :-1], 1, weights))
        steps[name] = values[:, -1 - SEQUENCE_YEARS : -1] - values[:, -1:]
    weather, past_weather = _weather(panel, series["place"].to_numpy(), now, through_month, weights)
    sequence = np.concatenate([np.stack(list(steps.values()), axis=-1), past_weather], axis=-1, dtype=np.float32)
    columns = history | weather | numbers
    keys = {
        "name": series["region"] + f" {year}",
        "site": series["region"],
        "crop": series["crop"],
        "station": series["region"],
    }
    dates = {"start": np.datetime64(f"{year}-01-01", "s"), "end": np.datetime64(f"{year}-12-31", "s")}
    return Samples(
        "regions",
        pd.DataFrame(keys)
        .reset_index(drop=True)
        .assign(**dates, spread=np.sqrt(history["volatility"] / _USUAL_VOLATILITY) ** 1.5),
        pd.DataFrame(np.column_stack(list(columns.values())), columns=list(columns)),
        pd.DataFrame(labels),
        np.nan_to_num(sequence),
        ~np.isnan(past[:, -SEQUENCE_YEARS:]),
        (*steps, *(f"{name}_m{month}" for month in range(1, 13) for name in panel.variables)),
        tuple(numbers),
    )


def weather_shifts(panel: Panel, usual: np.ndarray, changed: np.ndarray, through_month: int) -> dict[str, np.ndarray]:
    """For each weather column, region × year: how far a change moves it. The arrays have a first axis of runs."""
    moved = np.nan_to_num(_tamed(panel, changed) - _tamed(panel, usual)).mean(axis=0)
    return {
        f"weather_{name}_m{month + 1}": moved[:, :, month % 12, place]
        for month in range(-_MONTHS_BEFORE, through_month)
        for place, name in enumerate(panel.variables)
    }


def _crop_context(panel: Panel, now: int) -> pd.DataFrame:
    """For each series, its crop's yearly growth, usual yield, and how last year went across all regions."""
    past, crops = panel.yields_kg_ha[:, now - MEMORY_YEARS : now], panel.series["crop"].to_numpy()
    mean, ages = mean_of_known(past, 1), np.where(np.isnan(past), np.nan, np.arange(MEMORY_YEARS))
    ages -= mean_of_known(ages, 1)[:, None]
    recent = mean_of_known(past[:, -6:], 1)
    paired = ~np.isnan(past[:, -1])
    parts = {
        "rise": np.nansum(ages * past, axis=1),
        "base": np.nansum(ages**2, axis=1) * mean,
        "last": past[:, -1],
        "recent": recent * paired,
    }
    sums = pd.DataFrame(parts).groupby(crops).transform("sum")
    usual = pd.Series(mean_of_known(past, 1, _FADE ** np.arange(MEMORY_YEARS)[::-1])).groupby(crops).transform("mean")
    # A few years show little of a trend, so the growth starts out near zero.
    years = pd.Series(np.nan_to_num(np.nansum(ages**2, axis=1))).groupby(crops).transform("max")
    growth = (sums["rise"] / sums["base"] * years / (years + 80)).fillna(0).clip(-_MAX_GROWTH, _MAX_GROWTH)
    return pd.DataFrame(
        {
            "growth": growth,
            "usual": usual,
            "last_year": (sums["last"] / sums["recent"]).fillna(1),
            "region": _of_other_crops(past[:, -1] / np.maximum(recent, 1e-9) - 1, panel.series["place"]),
        }
    )


def _of_other_crops(values: np.ndarray, places: pd.Series) -> np.ndarray:
    """For each series, the mean of the values of its region's other series, drawn toward zero where they are few."""
    known, own = ~np.isnan(values), np.nan_to_num(values).clip(-1, 1)
    return (np.bincount(places, own)[places] - own) / (np.bincount(places, known)[places] - known + 1)


def _history(past: np.ndarray, crop: pd.DataFrame) -> tuple[dict[str, np.ndarray], np.ndarray]:
    """Columns that sum up earlier yields, and the weight of each earlier year in the level."""
    known, ages = ~np.isnan(past), np.arange(MEMORY_YEARS, 0, -1)
    order = known[:, ::-1].cumsum(axis=1)[:, ::-1]
    usual, weights = crop["usual"].to_numpy(), known * _FADE**order
    # Yields grow by about the same amount each year, not by the same share.
    carried = past + (0.85 * crop["growth"].to_numpy() * mean_of_known(past, 1))[:, None] * ages

    def smoothed(values: np.ndarray, shares: np.ndarray) -> np.ndarray:
        mean = mean_of_known(values, 1, shares)
        return np.where(np.isnan(mean), usual, mean)

    level = np.maximum(smoothed(carried, weights), np.maximum(0.02 * usual, 1e-3))
    recent_mean, offsets = smoothed(past, order <= 5), np.where(known, -ages, np.nan)
    middle = mean_of_known(offsets, 1)
    slope = np.nansum((offsets - middle[:, None]) * past, axis=1) / np.maximum(
        np.nansum((offsets - middle[:, None]) ** 2, axis=1), 1e-9
    )
    trend = np.maximum(smoothed(past, known) - np.nan_to_num(slope * middle) * (known.sum(axis=1) > 2), 0)
    last_five = pd.DataFrame(np.where(order <= 5, carried, np.nan))
    others = {
        "last": smoothed(carried, order == 1),
        "quick": smoothed(carried, 0.45**order),
        "slow": smoothed(carried, 0.92**order),
        "median": last_five.median(axis=1),
        "best": last_five.max(axis=1),
        "worst": last_five.min(axis=1),
        "trend": trend,
        "crop": usual,
    }
    squares = np.nansum((carried / level[:, None] - 1).clip(-1, 1) ** 2 * 0.9**order, axis=1)
    columns = {"level_kg_ha": level, "recent_mean_kg_ha": recent_mean, "trend_kg_ha": trend}
    columns |= {
        f"{name}_ratio": np.nan_to_num(np.asarray(values) / level - 1).clip(-1, 2) for name, values in others.items()
    }
    return columns | {
        "volatility": np.sqrt(
            (squares + _USUAL_VOLATILITY**2) / (np.maximum((known * 0.9**order).sum(axis=1) - 1, 0) + 1)
        ),
        "years_known": np.minimum(known.sum(axis=1), 10).astype(float),
        "years_since": np.where(known, ages, MEMORY_YEARS).min(axis=1).astype(float),
        "region_last_year": crop["region"].to_numpy(),
        "crop_last_year": crop["last_year"].to_numpy() - 1,
    }, weights


def _weather(
    panel: Panel, places: np.ndarray, now: int, through_month: int, weights: np.ndarray
) -> tuple[dict[str, np.ndarray], np.ndarray]:
    """This season's columns, and series × previous year × (month, variable) for the sequence."""
    width, memory = len(panel.variables), _WEATHER_MEMORY_YEARS
    normals = _tamed(panel, panel.normals)
    anomalies = _tamed(panel, panel.weather[:, now - memory - 1 : now + 2]) - normals[:, None]
    timeline = anomalies.reshape(len(anomalies), (memory + 3) * 12, width)
    months = np.arange(-_MONTHS_BEFORE, through_month)
    seasons = timeline[:, 12 * np.arange(1, memory + 2)[:, None] + months][places]
    shares = weights[:, -memory:, None, None].astype(np.float32)
    present = ~np.isnan(normals).all(axis=0)
    columns = {}
    # The second kind is the part above normal alone, which lets a linear model bend.
    for kind, values in (("weather", seasons), ("excess", np.maximum(seasons, 0))):
        departure = np.nan_to_num(values[:, -1] - np.nan_to_num(mean_of_known(values[:, :-1], 1, shares)))
        for step, variable in zip(*np.nonzero(present[months % 12]), strict=True):
            columns[f"{kind}_{panel.variables[variable]}_m{months[step] + 1}"] = departure[:, step, variable]
    # Trees cannot add months up by themselves.
    for name in panel.variables:
        for last, length in product(range(0, through_month + 1, 2), _SPELL_MONTHS):
            spell = [
                columns[key]
                for month in range(last, last - length, -1)
                if (key := f"weather_{name}_m{month}") in columns
            ]
            if len(spell) == length:
                columns[f"spell_{name}_m{last}_{length}"] = np.mean(spell, axis=0)
    for name, climate in zip(panel.variables, mean_of_known(normals, 1)[places].T, strict=True):
        columns[f"climate_{name}"] = climate
    earlier = anomalies[places, 1 : memory + 1]
    steps = earlier[:, -SEQUENCE_YEARS:] - mean_of_known(earlier, 1, shares)[:, None]
    return columns, steps.reshape(len(places), SEQUENCE_YEARS, 12 * width)


def _tamed(panel: Panel, values: np.ndarray) -> np.ndarray:
    # The first millimetres of a month matter more than the last.
    return np.where(panel.is_rain, np.sqrt(np.abs(values)), values)
