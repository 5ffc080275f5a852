import numpy as np
import pytest

from cropyield_desktop.records.days import day_number
from cropyield_desktop.records.known import known_on
from cropyield_desktop.weather.daily import daily_weather
from cropyield_desktop.weather.gaps import WeatherSource
from tests.helpers import DAY, TODAY, load


@pytest.mark.parametrize(
    ("latitude", "source", "rain_mm"), [(24.7, WeatherSource.NEARBY, 30), (24.8, WeatherSource.INTERPOLATED, 3)]
)
def test_a_missing_day_of_rain_comes_from_a_station_within_80_km(empty, latitude, source, rain_mm):
    # A tenth of a degree of latitude is 11 km.
    load(
        empty,
        stations=f"station,latitude,longitude\nown,24,121\nother,{latitude},121",
        weather="station,date,rainfall_mm\nown,2025-10-13,2\nown,2025-10-15,4\nother,2025-10-14,30",
    )
    weather = daily_weather(known_on(empty.records(), TODAY))
    values, sources = weather.window(weather.stations.get_loc("own"), np.array(day_number(TODAY - DAY)))
    assert (sources.item(), values.item()) == (source, rain_mm)
