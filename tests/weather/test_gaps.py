import numpy as np
import pandas as pd
import pytest

from cropyield_desktop.records.days import day_number
from cropyield_desktop.records.known import known_on
from cropyield_desktop.weather.daily import daily_weather
from cropyield_desktop.weather.gaps import WeatherSource
from tests.helpers import load

LATER = pd.Timestamp("2024-06-01")


def test_gaps_take_interpolation_then_a_neighbour_then_normals(empty):
    dates = pd.date_range("2023-01-01", periods=200)
    near = 20 + np.random.default_rng(0).normal(size=200).round(1)
    own = near + 2
    own[[10, 50, 51, 100, 101]] = near[[100, 101]] = np.nan
    rows = pd.concat(
        pd.DataFrame({"station": name, "date": dates, "temperature_c": values})
        for name, values in (("own", own), ("near", near))
    )
    load(empty, weather=rows.to_csv(index=False))
    weather = daily_weather(known_on(empty.records(), LATER))
    values, sources = weather.window(weather.stations.get_loc("own"), day_number(dates[0]) + np.array([9, 10, 50, 100]))
    assert list(sources[:, 0]) == [
        WeatherSource.OBSERVED,
        WeatherSource.INTERPOLATED,
        WeatherSource.NEARBY,
        WeatherSource.NORMAL,
    ]
    assert values[:, 0] == pytest.approx(
        [own[9], (own[9] + own[11]) / 2, near[50] + 2, np.nanmean(own[85:116])], abs=0.1
    )
