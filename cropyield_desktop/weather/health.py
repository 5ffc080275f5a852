"""What is missing or suspect in a station's weather, which cycles that touches, and what to fetch next."""

import numpy as np
import pandas as pd

from cropyield_desktop.records.days import dates_of, day_number, day_numbers
from cropyield_desktop.records.known import Known
from cropyield_desktop.records.tables import WEATHER_VARIABLES
from cropyield_desktop.runtime.messages import _, listed
from cropyield_desktop.weather.checks import CHECKS
from cropyield_desktop.weather.daily import WeatherSource, daily_weather

_MIN_GAP_TO_FETCH_DAYS = 3
_MOST_GAPS_NAMED = 3


def suspect_table(known: Known) -> pd.DataFrame:
    weather = daily_weather(known)
    stations, days, variables = np.nonzero(weather.suspects)
    table = pd.DataFrame(
        {
            "station": weather.stations[stations],
            "date": dates_of(weather.first_day + days),
            "variable": np.array(WEATHER_VARIABLES)[variables],
            "reason": np.array([check.__name__ for check in CHECKS])[weather.suspects[stations, days, variables] - 1],
        }
    )
    observed = known.records.weather[known.records.weather["known_on"].isna()]
    stored = table[["station", "date"]].merge(observed, "left")[list(WEATHER_VARIABLES)].to_numpy()
    table.insert(3, "value", stored[np.arange(len(table)), variables])
    return table.assign(cycles_touched=_touched(known, table["station"], table["date"], table["date"]))


def gap_table(known: Known, variable: str | None = None) -> pd.DataFrame:
    """Stretches without an observation of the variable, or of anything, from a station's first day or first cycle."""
    weather, today, parts = daily_weather(known), day_number(known.as_of), []
    first_sown = known.cycles.groupby("station")["sown"].min().dropna()
    days = np.arange(min([weather.first_day, *day_numbers(first_sown)]), today, dtype=int)
    columns = [weather.variables.index(variable)] if variable else slice(None)
    for place, station in enumerate(weather.stations):
        seen = (weather.window(place, days)[1][:, columns] == WeatherSource.OBSERVED).any(axis=1)
        begun = (seen.cumsum() > 0) | (days >= (day_number(first_sown[station]) if station in first_sown else today))
        edges = np.flatnonzero(np.diff(begun & ~seen & bool(station), prepend=False, append=False)).reshape(-1, 2)
        parts.append(
            pd.DataFrame(
                {
                    "station": station,
                    "first_day": dates_of(days[edges[:, 0]]),
                    "last_day": dates_of(days[edges[:, 1] - 1]),
                    "days": np.diff(edges)[:, 0],
                }
            )
        )
    gaps = pd.concat(parts, ignore_index=True)
    return gaps.assign(cycles_touched=_touched(known, gaps["station"], gaps["first_day"], gaps["last_day"]))


def fetching_advice(known: Known) -> list[str]:
    """For an office that has to bring its weather in on a stick: the latest days first."""
    gaps = gap_table(known)
    latest = gaps["last_day"] == known.as_of - pd.Timedelta(days=1)
    wanted = gaps[(gaps["cycles_touched"] != "") & (latest | (gaps["days"] >= _MIN_GAP_TO_FETCH_DAYS))].sort_values(
        "last_day", ascending=False
    )
    return [
        _(
            "Fetch {station} for {dates}.",
            station=station,
            dates=listed(
                (f"{gap.first_day.date()} – {gap.last_day.date()}" for gap in rows.itertuples()), _MOST_GAPS_NAMED
            ),
        )
        for station, rows in wanted.groupby("station", sort=False)
    ]


def _touched(known: Known, stations: pd.Series, first: pd.Series, last: pd.Series) -> list[str]:
    cycles = known.cycles.dropna(subset="sown")
    spans = np.column_stack(
        [day_numbers(cycles["sown"]), day_numbers(cycles["harvest"].fillna(cycles["closed_on"]).fillna(known.as_of))]
    )
    by_station, names = cycles.groupby("station").indices, cycles["cycle"].to_numpy()
    texts = []
    for station, first_day, last_day in zip(stations, day_numbers(first), day_numbers(last), strict=True):
        own = by_station.get(station, np.zeros(0, int))
        texts.append(listed(names[own[(spans[own, 0] <= last_day) & (spans[own, 1] > first_day)]], 4))
    return texts
