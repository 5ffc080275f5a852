"""Cycles as samples."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from cropyield_desktop.records.attributes import split_attributes
from cropyield_desktop.records.days import DAYS_IN_YEAR, YEAR_OF_DAY_ZERO, dates_of, day_number
from cropyield_desktop.records.known import Known
from cropyield_desktop.records.phases import PhaseCalendar, crop_calendar, recorded_days, with_estimated_days
from cropyield_desktop.samples.phase_weather import PAPER_VARIABLES, RunningTotals, phase_column, phase_features
from cropyield_desktop.samples.samples import Samples
from cropyield_desktop.weather.daily import DailyWeather, daily_weather
from cropyield_desktop.weather.gaps import WeatherSource

# A judgement. A variable that was mostly filled from normals says nothing of what the crops went through.
_MIN_MEASURED_SHARE = 0.3


@dataclass(frozen=True, eq=False)
class Seasons:
    """Cycles with their phase boundaries and the daily weather that they grew in, measured or drawn."""

    cycles: pd.DataFrame
    """Rows of `cycle_facts`. A cycle comes once for each weather that is drawn for it."""
    bounds: np.ndarray
    """Cycle × boundary, as day numbers."""
    series: np.ndarray
    """For each cycle, its place along the first axis of `daily`."""
    daily: np.ndarray
    """Series × day × variable."""
    sources: np.ndarray
    """The `WeatherSource` of each value of `daily`."""
    first_day: int
    """The day number at which `daily` starts."""
    variables: tuple[str, ...]

    def days_from(self, *sources: WeatherSource) -> np.ndarray:
        """Cycle × phase × variable: the number of days whose value came from these sources."""
        positions = self.bounds - self.first_day
        first = positions[:, :-1]
        after_last = positions[:, 1:]
        chosen = np.isin(self.sources, sources)
        counts = np.zeros((*first.shape, chosen.shape[-1]))
        for variable in range(chosen.shape[-1]):
            counts[..., variable] = RunningTotals(chosen[..., variable], self.series).sums(first, after_last)
        return counts


def measured_seasons(weather: DailyWeather, cycles: pd.DataFrame, bounds: np.ndarray) -> Seasons:
    """The cycles in their stations' weather, with its gaps filled. `bounds` is cycle × boundary, without NaN."""
    stations, series = np.unique(weather.stations.get_indexer(cycles["station"]), return_inverse=True)
    days = np.arange(bounds.min(), bounds.max() + 1, dtype=int)
    windows = [weather.window(station, days) for station in stations]
    return Seasons(
        cycles=cycles,
        bounds=bounds.astype(int),
        series=series,
        daily=np.stack([values for values, _sources in windows]),
        sources=np.stack([sources for _values, sources in windows]),
        first_day=int(days[0]),
        variables=weather.variables,
    )


def cycle_samples(seasons: Seasons, attributes: pd.DataFrame) -> Samples:
    """A sample for each row of the seasons. `attributes` is indexed by cycle id, as `Known.attributes` is."""
    cycles = seasons.cycles
    features = phase_features(seasons.daily, seasons.variables, seasons.series, seasons.bounds - seasons.first_day)
    features |= _sowing_date_features(seasons.bounds[:, 0])
    all_numbers, all_labels = split_attributes(attributes)
    numbers = all_numbers.loc[cycles.index]
    numbers = numbers.rename(columns={name: f"{name}_attribute" for name in numbers if name in features})
    channels = tuple(name for name in PAPER_VARIABLES if name in seasons.variables)
    phase_count = seasons.bounds.shape[1] - 1
    by_channel = np.array([[features[phase_column(name, phase)] for phase in range(phase_count)] for name in channels])
    table = np.column_stack([*features.values(), numbers.to_numpy(float)])
    return Samples(
        kind="cycles",
        keys=_keys(seasons),
        table=pd.DataFrame(table, columns=[*features, *numbers]),
        labels=all_labels.loc[cycles.index].reset_index(drop=True),
        # The shape is given because there may be no channel to tell it from.
        sequence=by_channel.reshape(len(channels), phase_count, len(cycles)).T,
        mask=np.ones((len(cycles), phase_count), bool),
        channels=channels,
        attributes=tuple(numbers),
    )


def finished_seasons(known: Known, crop: str, calendar: PhaseCalendar) -> Seasons | None:
    """The crop's past, on observed weather alone, or None if it has none.

    It stays the same until another cycle is finished or mended, so that a stored model stays good until then.
    """
    cycles = known.finished(crop)
    days = _with_usual_end(recorded_days(known, cycles, calendar), calendar)
    is_over = days[:, -1] <= day_number(known.as_of)
    if not is_over.any():
        return None
    days = days[is_over]
    weather = _weather_observed_until(known, cycles, last_day=days[:, -1].max())
    seasons = measured_seasons(weather, cycles[is_over], with_estimated_days(days, calendar))
    return _without_unmeasured_variables(seasons)


def paper_features(known: Known) -> pd.DataFrame:
    """The first paper's phase weather for each sown cycle: `cycle`, then one variable's phases after another.

    Those columns depend on the records, and are named by `phase_column`. A phase that has not ended, or was hardly
    measured, is blank.
    """
    sown = known.cycles.dropna(subset="sown")
    tables = [_paper_features_of_crop(known, crop, cycles) for crop, cycles in sown.groupby("crop")]
    if not tables:
        return pd.DataFrame(columns=["cycle"])
    # The first table sets the order of the columns.
    widest_first = sorted(tables, key=lambda table: -table.shape[1])
    return pd.concat(widest_first).sort_values("cycle")


def _keys(seasons: Seasons) -> pd.DataFrame:
    keys = seasons.cycles[["cycle", "plot", "crop", "station"]].rename(columns={"cycle": "name", "plot": "site"})
    return keys.reset_index(drop=True).assign(start=dates_of(seasons.bounds[:, 0]), end=dates_of(seasons.bounds[:, -1]))


def _sowing_date_features(sown: np.ndarray) -> dict[str, np.ndarray]:
    """The time of year as a point on a circle, so that December lies beside January, and the year with its fraction."""
    angle = 2 * np.pi * sown / DAYS_IN_YEAR
    return {"sowing_sin": np.sin(angle), "sowing_cos": np.cos(angle), "year": YEAR_OF_DAY_ZERO + sown / DAYS_IN_YEAR}


def _with_usual_end(days: np.ndarray, calendar: PhaseCalendar) -> np.ndarray:
    """Cycle × boundary. A crop that failed before harvest is taken over its usual season, as a growing one would be."""
    last_recorded = np.fmax.reduce(days, axis=1)
    usual_end = np.fmax(days[:, 0] + np.round(calendar.usual_days), last_recorded)
    filled = days.copy()
    filled[:, -1] = np.where(np.isnan(days[:, -1]), usual_end, days[:, -1])
    return filled


def _weather_observed_until(known: Known, cycles: pd.DataFrame, last_day: np.ndarray) -> DailyWeather:
    """Without weather forecasts or later days, which would keep changing how the gaps are filled."""
    weather = known.records.weather
    observed = weather[weather["known_on"].isna() & (weather["date"] <= dates_of(last_day))]
    return daily_weather(replace(known, records=replace(known.records, weather=observed), cycles=cycles))


def _without_unmeasured_variables(seasons: Seasons) -> Seasons:
    total_days = max(1, np.diff(seasons.bounds).sum())
    share_from_normals = seasons.days_from(WeatherSource.NORMAL).sum(axis=(0, 1)) / total_days
    kept = 1 - share_from_normals >= _MIN_MEASURED_SHARE
    return replace(
        seasons,
        daily=seasons.daily[..., kept],
        sources=seasons.sources[..., kept],
        variables=tuple(name for name, keep in zip(seasons.variables, kept, strict=True) if keep),
    )


def _paper_features_of_crop(known: Known, crop: str, cycles: pd.DataFrame) -> pd.DataFrame:
    calendar = crop_calendar(known, crop)
    bounds = with_estimated_days(recorded_days(known, cycles, calendar), calendar)
    # Boundaries that are still to come repeat the last one, which gives their phases no days.
    seasons = measured_seasons(daily_weather(known), cycles, np.fmax.accumulate(bounds, axis=1))
    samples = cycle_samples(seasons, known.attributes)
    unmeasured_days = seasons.days_from(WeatherSource.NORMAL, WeatherSource.FORECAST)
    mostly_unmeasured = unmeasured_days > np.diff(seasons.bounds)[..., None] / 2
    not_ended = np.isnan(bounds[:, 1:, None])
    blank = mostly_unmeasured | not_ended
    columns: dict[str, np.ndarray] = {}
    for channel, name in enumerate(samples.channels):
        by_phase = np.where(blank[..., seasons.variables.index(name)], np.nan, samples.sequence[..., channel])
        columns |= {phase_column(name, phase): values for phase, values in enumerate(by_phase.T)}
    return cycles[["cycle"]].assign(**columns)
