import numpy as np
import pandas as pd
import pytest

from cropyield_desktop.records.days import day_number
from cropyield_desktop.records.known import known_on
from cropyield_desktop.records.phases import crop_calendar
from cropyield_desktop.samples.cycles import paper_features
from cropyield_desktop.weather.daily import WeatherSource, daily_weather
from tests.helpers import load

LATER = pd.Timestamp("2024-06-01")
# On day d of January it rains d mm, and the temperature runs from d to d + 10.
WEATHER = "station,date,temperature_min_c,temperature_max_c,rainfall_mm\n" + "\n".join(
    f"S,2024-01-{day:02},{day},{day + 10},{day}" for day in range(1, 21)
)


def with_cycles(workspace, **days_by_cycle):
    work = [f"{cycle},{name},2024-01-{day:02}" for cycle, days in days_by_cycle.items() for name, day in days]
    cycles = "\n".join(f"{cycle},A,kale,100" for cycle in days_by_cycle)
    load(
        workspace,
        plots="plot,station\nA,S",
        weather=WEATHER,
        cycles=f"cycle,plot,crop,yield_kg_ha\n{cycles}",
        work="\n".join(["cycle,operation,date", *work]),
    )
    return known_on(workspace.records(), LATER)


def test_phase_features_match_values_worked_by_hand(empty):
    usual = [("sowing", 1), ("thinning", 4), ("harvest", 7)]
    known = with_cycles(
        empty,
        plain=usual,
        repeated=[*usual, ("thinning", 6)],
        same_day=[("sowing", 2), ("thinning", 2), ("harvest", 5)],
        skipped=[("sowing", 11), ("harvest", 15)],
    )
    features = paper_features(known).set_index("cycle")
    assert list(features) == ["temperature_c_p1", "temperature_c_p2", "rainfall_mm_p1", "rainfall_mm_p2"]
    assert list(features.loc["plain"]) == list(features.loc["repeated"]) == [7, 10, 1 + 2 + 3, 4 + 5 + 6]
    assert list(features.loc["same_day"]) == [7, 8, 0, 2 + 3 + 4]
    # Thinning usually comes half way, which here is the 13th.
    assert list(features.loc["skipped"]) == [16.5, 18.5, 11 + 12, 13 + 14]


def test_phases_are_proposed_from_common_operations_until_the_user_sets_them(empty):
    usual = [("transplanting", 1), ("weeding", 3), ("feeding", 6), ("harvest", 9)]
    assert crop_calendar(with_cycles(empty, a=usual, b=usual, c=[*usual, ("spraying", 4)]), "kale").operations == (
        "transplanting",
        "weeding",
        "feeding",
    )
    load(empty, phases="crop,phase,operation\nkale,1,transplanting\nkale,2,spraying")
    assert crop_calendar(known_on(empty.records(), LATER), "kale").operations == ("transplanting", "spraying")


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
