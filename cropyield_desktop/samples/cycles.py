"""Cycles as samples."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from cropyield_desktop.records.attributes import split_attributes
from cropyield_desktop.records.days import DAYS_IN_YEAR, dates_of, day_number
from cropyield_desktop.records.known import Known
from cropyield_desktop.records.phases import PhaseCalendar, crop_calendar, recorded_days, with_estimates
from cropyield_desktop.samples.phase_weather import PAPER_VARIABLES, Totals, phase_features
from cropyield_desktop.samples.samples import Samples
from cropyield_desktop.weather.daily import DailyWeather, WeatherSource, daily_weather

# A variable that was mostly filled from normals says nothing of what the crops went through.
_MIN_MEASURED_SHARE = 0.3


@dataclass(frozen=True, eq=False)
class Seasons:
    """Cycles with their phase boundaries and the daily weather that they grew in, measured or drawn."""

    cycles: pd.DataFrame
    bounds: np.ndarray
    """Cycle × boundary, as day numbers."""
    series: np.ndarray
    """For each cycle, its place along the first axis of `daily`."""
    daily: np.ndarray
    sources: np.ndarray
    first_day: int
    variables: tuple[str, ...]

    def days_from(self, *sources: WeatherSource) -> np.ndarray:
        """Cycle × phase × variable: the number of days whose value came from these sources."""
        places = self.bounds - self.first_day
        chosen = np.moveaxis(np.isin(self.sources, sources), -1, 0)
        counts = [Totals(days, self.series).sums(places[:, :-1], places[:, 1:]) for days in chosen]
        return np.stack(counts, axis=-1) if counts else np.zeros((*places[:, 1:].shape, 0))


def measured_seasons(weather: DailyWeather, cycles: pd.DataFrame, bounds: np.ndarray) -> Seasons:
    stations, series = np.unique(weather.stations.get_indexer(cycles["station"]), return_inverse=True)
    days = np.arange(bounds.min(), bounds.max() + 1, dtype=int)
    daily, sources = (
        np.stack(part) for part in zip(*(weather.window(station, days) for station in stations), strict=True)
    )
    return Seasons(cycles, bounds.astype(int), series, daily, sources, int(days[0]), weather.variables)


def cycle_samples(seasons: Seasons, attributes: pd.DataFrame) -> Samples:
    cycles, bounds = seasons.cycles, seasons.bounds
    columns = phase_features(seasons.daily, seasons.variables, seasons.series, bounds - seasons.first_day)
    angle = 2 * np.pi * bounds[:, 0] / DAYS_IN_YEAR
    columns |= {"sowing_sin": np.sin(angle), "sowing_cos": np.cos(angle), "year": 1970 + bounds[:, 0] / DAYS_IN_YEAR}
    numbers, labels = (part.loc[cycles.index].reset_index(drop=True) for part in split_attributes(attributes))
    numbers = numbers.rename(columns={name: f"{name}_attribute" for name in numbers if name in columns})
    channels, phases = tuple(name for name in PAPER_VARIABLES if name in seasons.variables), bounds.shape[1] - 1
    sequence = np.array([[columns[f"{name}_p{phase + 1}"] for phase in range(phases)] for name in channels])
    keys = cycles[["cycle", "plot", "crop", "station"]].rename(columns={"cycle": "name", "plot": "site"})
    return Samples(
        "cycles",
        keys.reset_index(drop=True).assign(start=dates_of(bounds[:, 0]), end=dates_of(bounds[:, -1])),
        pd.DataFrame(np.column_stack([*columns.values(), numbers.to_numpy(float)]), columns=[*columns, *numbers]),
        labels,
        sequence.reshape(len(channels), phases, len(cycles)).T,
        np.ones((len(cycles), phases), bool),
        channels,
        tuple(numbers),
    )


def finished_seasons(known: Known, crop: str, calendar: PhaseCalendar) -> Seasons | None:
    """The crop's past, on observed weather alone. It stays the same until another cycle is finished or mended."""
    cycles = known.finished(crop)
    days = recorded_days(known, cycles, calendar)
    # A crop that failed before harvest is taken over its usual season, as a growing crop would be.
    usual_end = np.fmax(days[:, 0] + np.round(calendar.usual_days), np.fmax.reduce(days, axis=1))
    days[:, -1] = np.where(np.isnan(days[:, -1]), usual_end, days[:, -1])
    over = days[:, -1] <= day_number(known.as_of)
    if not over.any():
        return None
    weather = known.records.weather
    observed = weather[weather["known_on"].isna() & (weather["date"] <= dates_of(days[over, -1].max()))]
    past = replace(known, records=replace(known.records, weather=observed), cycles=cycles)
    seasons = measured_seasons(daily_weather(past), cycles[over], with_estimates(days[over], calendar))
    total_days = max(1, np.diff(seasons.bounds).sum())
    kept = 1 - seasons.days_from(WeatherSource.NORMAL).sum(axis=(0, 1)) / total_days >= _MIN_MEASURED_SHARE
    variables = tuple(name for name, keep in zip(seasons.variables, kept, strict=True) if keep)
    return replace(seasons, daily=seasons.daily[..., kept], sources=seasons.sources[..., kept], variables=variables)


def paper_features(known: Known) -> pd.DataFrame:
    """The paper's phase weather for each sown cycle. A phase that has not ended, or was hardly measured, is blank."""
    tables = []
    for crop, cycles in known.cycles.dropna(subset="sown").groupby("crop"):
        calendar = crop_calendar(known, crop)
        bounds = with_estimates(recorded_days(known, cycles, calendar), calendar)
        seasons = measured_seasons(daily_weather(known), cycles, np.fmax.accumulate(bounds, axis=1))
        samples = cycle_samples(seasons, known.attributes)
        blank = seasons.days_from(WeatherSource.NORMAL, WeatherSource.FORECAST) > np.diff(seasons.bounds)[..., None] / 2
        blank |= np.isnan(bounds[:, 1:, None])
        columns = {
            f"{name}_p{phase + 1}": np.where(blank[:, phase, seasons.variables.index(name)], np.nan, values)
            for name, by_phase in zip(samples.channels, samples.sequence.T, strict=True)
            for phase, values in enumerate(by_phase)
        }
        tables.append(cycles[["cycle"]].assign(**columns))
    widest_first = sorted(tables, key=lambda table: -table.shape[1])
    return pd.concat(widest_first).sort_values("cycle") if tables else pd.DataFrame(columns=["cycle"])
