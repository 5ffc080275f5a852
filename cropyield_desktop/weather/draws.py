"""Weather for days not yet seen, drawn from the same season of earlier years."""

from dataclasses import dataclass

import numpy as np

from cropyield_desktop.records.days import DAYS_IN_YEAR, day_of_year
from cropyield_desktop.weather.daily import PROPORTIONAL, DailyWeather, WeatherSource

DRAWS = 64
_MAX_SHIFT_DAYS = 25
_MAX_YEARS = 20
_ENOUGH_YEARS = 3
_MIN_COVERAGE = 0.7
# Warm and cold spells linger. This is the time in which the current one fades to a third.
_SPELL_DAYS = 2.0
_SEASON_DAYS, _SEASON_CARRY_OVER = 30, 0.3


@dataclass(frozen=True)
class WeatherChange:
    warming_c: float = 0.0
    rain_change_pct: float = 0.0

    def applied(self, daily: np.ndarray, variables: tuple[str, ...], on_days: np.ndarray) -> np.ndarray:
        shifts = [self.warming_c * name.startswith("temperature") for name in variables]
        factors = [1 + self.rain_change_pct / 100 * (name == "rainfall_mm") for name in variables]
        return np.where(on_days[:, None], daily * factors + shifts, daily)


def drawn_weather(
    weather: DailyWeather, station: int, days: np.ndarray, *, every_day: bool = False
) -> tuple[np.ndarray, np.ndarray]:
    """Draw × day × variable, and the days' sources. A draw takes the same year at every station that has it."""
    values, sources = weather.window(station, days)
    unseen = (sources == WeatherSource.NORMAL) | every_day
    drawn = np.repeat(values[None], DRAWS, axis=0)
    donors = _donors(weather, station, days[unseen.any(axis=1)])
    shifts = np.linspace(-_MAX_SHIFT_DAYS, _MAX_SHIFT_DAYS, DRAWS).round().astype(int)
    additive = ~np.isin(weather.variables, PROPORTIONAL)
    since_seen = np.arange(len(days))[:, None] - (
        last_seen := np.maximum.accumulate(np.where(unseen, -1, np.arange(len(days))[:, None]))
    )
    is_temperature = np.char.startswith(np.array(weather.variables, str), "temperature")
    lingering = (
        np.exp(-since_seen / _SPELL_DAYS)
        * (last_seen >= 0)
        * np.char.startswith(np.array(weather.variables, str), "temperature")
    )
    slow = (
        _season_so_far(weather, station, days[last_seen.max(initial=0)])
        * np.exp(-since_seen / _SEASON_DAYS)
        * (last_seen >= 0)
        * (1 - lingering)
        * is_temperature
    )
    for place, (donor, back_days) in enumerate(donors):
        draws = np.arange(place, DRAWS, len(donors))
        then = days - back_days + shifts[draws, None]
        analogue = weather.window(donor, then)[0]
        # What carries over is the departure from the normal of the donor's place and day.
        normal, donor_normal = weather.normals[station, day_of_year(days)], weather.normals[donor, day_of_year(then)]
        ratio = ((np.abs(normal) + 1) / (np.abs(donor_normal) + 1)).clip(0.5, 2)
        analogue = np.where(additive, analogue + normal - donor_normal, analogue * ratio)
        analogue += lingering * np.take_along_axis(values - analogue, np.maximum(last_seen, 0)[None], axis=1)
        analogue += slow
        drawn[draws] = np.where(unseen, analogue, values)
    return drawn, sources


def _season_so_far(weather: DailyWeather, station: int, last_day: int) -> np.ndarray:
    days = last_day - np.arange(_SEASON_DAYS)
    return _SEASON_CARRY_OVER * (weather.window(station, days)[0] - weather.normals[station, day_of_year(days)]).mean(
        axis=0
    )


def _donors(weather: DailyWeather, station: int, days: np.ndarray) -> list[tuple[int, int]]:
    """Stations and days to look back: the station's own years, else its neighbours' too, else the workspace's."""
    back_days = np.round(np.arange(1, _MAX_YEARS + 1) * DAYS_IN_YEAR).astype(int)
    donors: list[tuple[int, int]] = []
    for stations in ([station], weather.nearby[station], range(len(weather.stations))) if len(days) else ():
        for other in stations:
            sources = weather.window(other, days[::3] - back_days[:, None])[1][..., 0]
            covered = (
                np.isin(sources, (WeatherSource.NORMAL, WeatherSource.FORECAST), invert=True).mean(axis=1)
                >= _MIN_COVERAGE
            )
            donors += [(other, int(back)) for back in back_days[covered] if (other, back) not in donors]
            if len(donors) >= _MAX_YEARS:
                break
        if len(donors) >= _ENOUGH_YEARS:
            break
    return donors
