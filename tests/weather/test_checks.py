import numpy as np
import pandas as pd

from cropyield_desktop.app.weather import accept_weather
from cropyield_desktop.records.days import day_number
from cropyield_desktop.records.known import known_on
from cropyield_desktop.weather.daily import daily_weather
from cropyield_desktop.weather.health import fetching_advice, suspect_table
from tests.helpers import DAY, TODAY, load


def test_planted_faults_are_kept_marked_and_left_out_until_accepted(demo):
    assert suspect_table(known_on(demo.records(), TODAY)).empty
    rows = demo.records().weather.set_index("date")
    rows.loc["2023-01-10", "temperature_min_c"] = -39.6
    rows.loc[
        "2023-02-10", ["temperature_c", "temperature_min_c", "temperature_max_c", "humidity_pct", "rainfall_mm"]
    ] = 0
    rows.loc["2023-03-10", "humidity_pct"] = 850
    rows.loc["2023-04-01":"2023-04-10", "pressure_hpa"] = 1003.33
    rows.loc["2023-06-01":"2023-06-20", "radiation_mj_m2"] = np.tile([0.02, 0.8], 10)
    rows.loc["2023-08-10", "rainfall_mm"] = 388
    load(demo, weather=rows.to_csv())
    suspects = suspect_table(known_on(demo.records(), TODAY))
    assert suspects["reason"].value_counts().to_dict() == {
        "dark_sensor": 20,
        "stuck": 10,
        "outage": 5,
        "spike": 1,
        "impossible": 1,
    }

    def lowest_c():
        weather = daily_weather(known_on(demo.records(), TODAY))
        return weather.window(0, np.array(day_number(pd.Timestamp("2023-01-10"))))[0][1]

    assert lowest_c() > 0
    accept_weather(demo, suspects[suspects["reason"] == "spike"])
    assert lowest_c() == -39.6


def test_an_offline_office_is_told_what_to_fetch(demo):
    assert fetching_advice(known_on(demo.records(), TODAY)) == []
    assert fetching_advice(known_on(demo.records(), TODAY + 5 * DAY)) == [
        "Fetch Yunlin (simulated) for 2025-10-15 – 2025-10-19."
    ]
