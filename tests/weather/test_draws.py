import numpy as np
import pandas as pd

from cropyield_desktop.records.days import day_number
from cropyield_desktop.records.known import known_on
from cropyield_desktop.weather.daily import daily_weather
from cropyield_desktop.weather.draws import DRAWS, WeatherChange, drawn_weather
from tests.helpers import DAY, TODAY, load


def test_draws_keep_the_days_that_were_seen_and_take_the_same_year_at_every_station(empty):
    dates = pd.date_range(TODAY - 1200 * DAY, TODAY)
    temperatures_c = 20 + np.random.default_rng(0).normal(size=len(dates)).round(1)
    table = pd.concat(
        pd.DataFrame({"station": name, "date": dates, "temperature_c": temperatures_c + warmer_c})
        for name, warmer_c in (("hill", 0), ("plain", 3))
    )
    load(empty, weather=table.to_csv(index=False))
    weather = daily_weather(known_on(empty.records(), TODAY))
    days = day_number(TODAY) + np.arange(-4, 30)
    hill, _sources = drawn_weather(weather, 0, days)
    plain, _sources = drawn_weather(weather, 1, days)

    np.testing.assert_allclose(hill[:, :5, 0], np.tile(temperatures_c[-5:], (DRAWS, 1)))
    assert len(np.unique(hill, axis=0)) == DRAWS
    np.testing.assert_allclose(plain, hill + 3)


def test_a_change_warms_every_temperature_and_scales_the_rain_on_its_days_alone():
    variables = ("temperature_c", "temperature_max_c", "rainfall_mm", "humidity_pct")
    daily = np.full((1, 2, 4), 10.0)
    changed = WeatherChange(warming_c=2, rain_change_pct=-50).applied(daily, variables, np.array([False, True]))
    assert changed.tolist() == [[[10, 10, 10, 10], [12, 12, 5, 10]]]
