from dataclasses import replace

import pandas as pd
import pytest

from cropyield_desktop.forecasting.crop_model import CropHistory
from cropyield_desktop.records.known import known_on
from cropyield_desktop.study.protocol import study_cycles
from tests.helpers import DAY, TODAY


def cycles_of(records):
    known = known_on(records, TODAY)
    return study_cycles(known, CropHistory.of(known, "bok choy"))


def season_light(cycles, name):
    return cycles.by_season.table["radiation_mj_m2_p1"][cycles.by_season.keys["name"] == name].item()


def test_one_missing_day_is_interpolated_and_two_leave_a_cycle_out(demo):
    records = demo.records()
    single = pd.Timestamp("2023-03-10")
    gaps = [single, pd.Timestamp("2024-03-10"), pd.Timestamp("2024-03-11")]
    whole = cycles_of(records)
    gappy = cycles_of(replace(records, weather=records.weather[~records.weather["date"].isin(gaps)]))
    keys = whole.by_phase.keys
    missing_days = sum((keys["start"] <= day) & (day < keys["end"]) for day in gaps)
    assert gappy.left_out == (missing_days > 1).sum() > 0
    assert gappy.interpolated == (missing_days == 1).sum() > 0
    name = keys["name"][(keys["start"] <= single) & (single < keys["end"])].iloc[0]
    light = records.weather.set_index("date")["radiation_mj_m2"]
    midway = (light[single - DAY] + light[single + DAY]) / 2
    assert season_light(gappy, name) - season_light(whole, name) == pytest.approx(midway - light[single])
