"""Weather for days not yet seen, drawn from the anomalies of the same season in earlier years."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from cropyield_desktop.records.days import DAYS_IN_YEAR
from cropyield_desktop.weather.daily import DailyWeather
from cropyield_desktop.weather.gaps import WeatherSource
from cropyield_desktop.weather.neighbours import PROPORTIONAL_VARIABLES, limited_factor
from cropyield_desktop.weather.observations import MAX_YEARS_BACK

# The numbers in this file are judgements.
# How often each season is completed: enough for a 10th and a 90th percentile, and few enough to forecast at once.
DRAWS = 64
# Each draw shifts its year by other days, so that even two or three years give as many futures as there are draws.
_MAX_SHIFT_DAYS = 25
# With fewer years of its own than this, a station borrows others'. It stops borrowing once it has plenty.
_ENOUGH_DONORS = 3
_PLENTY_OF_DONORS = 20
# A year that was mostly filled from normals has no anomalies to give. Every third day is enough to tell.
_MIN_MEASURED_SHARE = 0.7
_SAMPLE_EVERY_DAYS = 3
# Warm and cold spells linger. This is the time in which the current one fades to about a third. Stations in Taiwan
# and Germany bear it out, and show that the last month's warmth says nothing more of the weeks to come.
_SPELL_DAYS = 3.0


@dataclass(frozen=True)
class WeatherChange:
    """Weather that is warmer or wetter than it was measured or drawn."""

    warming_c: float = 0.0
    rain_change_pct: float = 0.0

    def applied(self, daily: np.ndarray, variables: tuple[str, ...], on_days: np.ndarray) -> np.ndarray:
        """`daily`, series × day × variable, with the change made on the days where `on_days` is true."""
        offsets = np.where(_is_temperature(variables), self.warming_c, 0.0)
        factors = [1 + self.rain_change_pct / 100 if name == "rainfall_mm" else 1.0 for name in variables]
        return np.where(on_days[:, None], daily * factors + offsets, daily)


class _Donor(NamedTuple):
    """An earlier year at some station, which lends its anomalies."""

    station: int
    days_back: int


class _Persistence(NamedTuple):
    """How the temperature that was last seen carries into the days after it. Each array is day × variable."""

    last_seen: np.ndarray
    """The position of the latest day that was seen, or 0 before there is one."""
    spell_share: np.ndarray
    """The share that remains of that day's difference from a donor's weather."""


def drawn_weather(
    weather: DailyWeather, station: int, days: np.ndarray, *, every_day: bool = False
) -> tuple[np.ndarray, np.ndarray]:
    """The station's weather as draw × day × variable, and its sources as day × variable.

    Only days that have nothing but normals are drawn, unless `every_day` is. A draw takes the same year at every
    station that has it, so that plots share their luck. With no year to draw from, the normals stay.
    """
    values, sources = weather.window(station, days)
    unseen = (sources == WeatherSource.NORMAL) | every_day
    donors = _donors(weather, station, days[unseen.any(axis=1)])
    persistence = _persistence(weather.variables, unseen)
    shift_days = np.linspace(-_MAX_SHIFT_DAYS, _MAX_SHIFT_DAYS, DRAWS).round().astype(int)

    drawn = np.repeat(values[None], DRAWS, axis=0)
    for position, donor in enumerate(donors):
        # The donors take the draws in turn.
        draws = np.arange(position, DRAWS, len(donors))
        borrowed = _with_anomalies_of(donor, weather, station, days, shift_days[draws])
        difference_when_last_seen = np.take_along_axis(values - borrowed, persistence.last_seen[None], axis=1)
        borrowed += persistence.spell_share * difference_when_last_seen
        drawn[draws] = np.where(unseen, borrowed, values)
    return drawn, sources


def _donors(weather: DailyWeather, station: int, days: np.ndarray) -> list[_Donor]:
    """The years that can stand in for these days: the station's own, else its neighbours' too, else anyone's."""
    donors: list[_Donor] = []
    if not len(days):
        return donors
    for candidates in ([station], weather.nearby[station], range(len(weather.stations))):
        for candidate in candidates:
            donors += [donor for donor in _measured_years(weather, candidate, days) if donor not in donors]
            if len(donors) >= _PLENTY_OF_DONORS:
                break
        if len(donors) >= _ENOUGH_DONORS:
            break
    return donors


def _measured_years(weather: DailyWeather, station: int, days: np.ndarray) -> list[_Donor]:
    """The earlier years in which most of these days were measured at or near the station, latest first."""
    days_back = np.round(np.arange(1, MAX_YEARS_BACK + 1) * DAYS_IN_YEAR).astype(int)
    _values, sources = weather.window(station, days[::_SAMPLE_EVERY_DAYS] - days_back[:, None])
    # The first variable speaks for all.
    measured = ~np.isin(sources[..., 0], (WeatherSource.NORMAL, WeatherSource.FORECAST))
    mostly_measured = measured.mean(axis=1) >= _MIN_MEASURED_SHARE
    return [_Donor(station, int(back)) for back in days_back[mostly_measured]]


def _with_anomalies_of(
    donor: _Donor, weather: DailyWeather, station: int, days: np.ndarray, shift_days: np.ndarray
) -> np.ndarray:
    """Shift × day × variable: the station's normals for these days, with the donor's departures from its own."""
    donor_days = days - donor.days_back + shift_days[:, None]
    donor_values, _sources = weather.window(donor.station, donor_days)
    donor_normals = weather.normals_on(donor.station, donor_days)
    normals = weather.normals_on(station, days)
    scaled = donor_values * limited_factor(np.abs(normals), np.abs(donor_normals))
    offset = donor_values + normals - donor_normals
    return np.where(np.isin(weather.variables, PROPORTIONAL_VARIABLES), scaled, offset)


def _persistence(variables: tuple[str, ...], unseen: np.ndarray) -> _Persistence:
    positions = np.arange(len(unseen))[:, None]
    last_seen = np.maximum.accumulate(np.where(unseen, -1, positions))
    persists = (last_seen >= 0) & _is_temperature(variables)
    spell_share = np.where(persists, np.exp(-(positions - last_seen) / _SPELL_DAYS), 0.0)
    return _Persistence(last_seen=np.maximum(last_seen, 0), spell_share=spell_share)


def _is_temperature(variables: tuple[str, ...]) -> np.ndarray:
    return np.array([name.startswith("temperature") for name in variables], bool)
