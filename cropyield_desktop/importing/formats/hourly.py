"""Readings through the day made daily, without passing part of a day off as the whole."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from cropyield_desktop.records.faults import ORIGIN
from cropyield_desktop.records.labels import label
from cropyield_desktop.records.tables import WEATHER_VARIABLES
from cropyield_desktop.runtime.messages import _, listed
from cropyield_desktop.weather.checks import POSSIBLE

# As docs/files.md says, a sum needs every reading (less a margin for rounding), and a mean 90% of them.
_MIN_SHARE_FOR_SUM = 0.999
_MIN_SHARE_FOR_MEAN = 0.9
_DAILY_STATISTIC = {
    "rainfall_mm": "sum",
    "radiation_mj_m2": "sum",
    "temperature_min_c": "min",
    "temperature_max_c": "max",
}
# Stations often leave radiation blank at night. So only these hours must be there, and a blank in the twilight at
# either end of them counts as a reading. The hours are a judgement.
_FIRST_LIGHT_HOUR = 4
_DAWN_HOUR = 6
_DUSK_HOUR = 19
_DARK_HOUR = 21
# More than any station measures: it drops only the noise of the arithmetic.
WEATHER_DECIMALS = 4
_DAY = pd.Timedelta(days=1)
# A logger's interval can be changed. A new one must be kept up for this many readings, which an outage is not.
_READINGS_FOR_INTERVAL = 12


@dataclass(frozen=True)
class Conventions:
    """How a source's readings are meant. One that is for the time before its stamp, at midnight, closes a day."""

    all_look_back: bool
    """Whether every reading is for the time before its stamp, as where hours are numbered from 1 to 24."""
    sums_look_back: bool
    """Whether rain and radiation are, even if the rest are not."""
    rates: tuple[str, ...]
    """The variables that were given as a rate, such as W/m², which their conversion took to last a whole day."""


def are_daily(readings: pd.DataFrame) -> bool:
    """Whether there is one a day, with the time at which it was taken. They are in order of station and time."""
    intervals = _intervals(readings)
    return len(intervals) > 0 and intervals.median() > _DAY / 2


def daily_from_readings(readings: pd.DataFrame, conventions: Conventions, notes: list[str]) -> pd.DataFrame:
    """A row for each station and day, with the same columns. A value with too few readings is left empty.

    The readings are in order of station and time.
    """
    readings = readings.drop_duplicates(["station", "date"])
    intervals = _intervals(readings)
    step = intervals.mode().iloc[0] if len(intervals) else pd.Timedelta(hours=1)
    stamps = _stamps(readings["date"], step)
    days_closed = (stamps - pd.Timedelta(seconds=1)).dt.normalize()
    all_look_back = conventions.all_look_back or _runs_up_to_midnight(stamps, step)
    days = days_closed if all_look_back else stamps.dt.normalize()
    days_of_sums = days_closed if conventions.sums_look_back else days
    shares_of_day = _shares_of_day(readings.assign(date=stamps), step, all_look_back or conventions.sums_look_back)

    readings = _with_extremes(_without_impossible(readings, conventions, notes))
    variables = list(readings.columns.intersection(WEATHER_VARIABLES))
    daily_values = {}
    for name in variables:
        statistic = _DAILY_STATISTIC.get(name, "mean")
        station_days = [readings["station"], days_of_sums if statistic == "sum" else days]
        values = readings[name] * shares_of_day if name in conventions.rates else readings[name]
        if name == "radiation_mj_m2":
            share_present = _share_of_daylight_present(values, stamps, shares_of_day, station_days)
        else:
            share_present = shares_of_day.where(values.notna()).groupby(station_days).sum()
        daily_values[name] = _where_complete(values, station_days, statistic, share_present)

    first_readings = readings.filter([ORIGIN, "known_on"]).groupby([readings["station"], days]).first()
    daily = first_readings.join(pd.DataFrame(daily_values))
    notes += _notes(daily[variables])
    return daily.dropna(subset=variables, how="all").reset_index()


def _intervals(readings: pd.DataFrame) -> pd.Series:
    """For each reading but a station's first, the time since the one before, if any."""
    intervals = readings["date"].diff()[readings["station"] == readings["station"].shift()]
    return intervals[intervals > pd.Timedelta(0)]


def _shares_of_day(readings: pd.DataFrame, step: pd.Timedelta, look_back: bool) -> pd.Series:
    """How much of a day each reading stands for: the time since the one before, or else until the next."""
    shares = _intervals(readings) / _DAY
    run_lengths = shares.groupby((shares != shares.shift()).cumsum()).transform("size")
    is_steady = (run_lengths >= _READINGS_FOR_INTERVAL) | (shares == step / _DAY)
    stations = pd.factorize(readings["station"])[0]
    shares = shares.where(is_steady).reindex(readings.index).groupby(stations).shift(0 if look_back else -1)
    return shares.groupby(stations).ffill().groupby(stations).bfill().fillna(step / _DAY)


def _without_impossible(readings: pd.DataFrame, conventions: Conventions, notes: list[str]) -> pd.DataFrame:
    """One such reading would spoil its day's mean, and no later check could tell."""
    readings = readings.copy()
    for name in readings.columns.intersection(WEATHER_VARIABLES):
        lowest, highest = POSSIBLE[name]
        # A moment's rate can be far above what any whole day keeps up.
        is_impossible = (readings[name] < lowest) | (
            readings[name] > (np.inf if name in conventions.rates else highest)
        )
        if is_impossible.any():
            values = listed(f"{value:g}" for value in readings[name][is_impossible].unique())
            notes.append(_("Impossible readings of {name} were left out: {values}", name=label(name), values=values))
            readings[name] = readings[name].mask(is_impossible)
    return readings


def _stamps(moments: pd.Series, step: pd.Timedelta) -> pd.Series:
    """Some sources stamp midnight as 23:59."""
    is_stamped_early = step > pd.Timedelta(minutes=1) and (moments.dt.minute == 59).any()
    return moments.dt.round(step) if is_stamped_early else moments


def _runs_up_to_midnight(stamps: pd.Series, step: pd.Timedelta) -> bool:
    """Whether the readings begin one step after a midnight and end on one, which makes whole days of them."""
    first = stamps.iloc[0]
    last = stamps.iloc[-1]
    return first - first.normalize() == step and last == last.normalize()


def _with_extremes(readings: pd.DataFrame) -> pd.DataFrame:
    """Where the source gives no lowest or highest temperature, they are taken from its temperatures."""
    if "temperature_c" not in readings:
        return readings
    absent = [name for name in ("temperature_min_c", "temperature_max_c") if name not in readings]
    return readings.assign(**dict.fromkeys(absent, readings["temperature_c"]))


def _share_of_daylight_present(
    radiation: pd.Series, stamps: pd.Series, shares_of_day: pd.Series, station_days: list[pd.Series]
) -> pd.Series:
    """By station and day, from 0 to 1."""
    hours = stamps.dt.hour
    may_be_light = hours.between(_FIRST_LIGHT_HOUR, _DARK_HOUR, inclusive="left")
    may_be_dark = (hours <= _DAWN_HOUR) | (hours >= _DUSK_HOUR)
    present = may_be_light & (radiation.notna() | may_be_dark)
    daylight = pd.Timedelta(hours=_DARK_HOUR - _FIRST_LIGHT_HOUR)
    return shares_of_day.where(present).groupby(station_days).sum() * (_DAY / daylight)


def _where_complete(
    values: pd.Series, station_days: list[pd.Series], statistic: str, share_present: pd.Series
) -> pd.Series:
    """The statistic by station and day, empty where too few readings are present."""
    by_day = values.groupby(station_days)
    min_share = _MIN_SHARE_FOR_SUM if statistic == "sum" else _MIN_SHARE_FOR_MEAN
    complete = (share_present >= min_share) & (by_day.count() > 0)
    return by_day.agg(statistic).where(complete).round(WEATHER_DECIMALS)


def _notes(daily_values: pd.DataFrame) -> list[str]:
    notes = [_("Readings through the day were made daily.")]
    measured = daily_values.dropna(axis="columns", how="all")
    partial_days = int(measured.isna().any(axis="columns").sum())
    if partial_days:
        notes.append(_("Days with too few readings for some value, which was left empty: {count}.", count=partial_days))
    return notes
