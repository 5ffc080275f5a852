import numpy as np
import pandas as pd
import pytest

from tests.helpers import DAY, forecast
from tests.simulated_farms import cut_to_order, date, records_of, yearly_trial


def test_a_dressing_that_a_plot_never_gets_does_not_hold_it_back(empty):
    wheat = forecast(empty, date(365 * 5 + 530), "average", yearly_trial(seed=0, years=6)).cycles
    spread = wheat.groupby("station")["harvest_date"].agg(np.ptp)
    assert len(spread) == 4
    assert (spread <= 2 * DAY).all()


def test_a_crop_that_stands_through_the_winter_keeps_the_calendar_however_late_it_was_sown(empty):
    sowings = {"first": 280, "second": 365 + 275, "late": 730 + 320}
    cycles = [{"cycle": name, "plot": "A", "crop": "wheat", "yield_kg_ha": 6000} for name in sowings]
    work = [(name, "sowing", day, None) for name, day in sowings.items()]
    work += [("first", "harvest", 575, None), ("second", "harvest", 365 + 577, None)]
    cycles[-1]["yield_kg_ha"] = None
    row = forecast(empty, date(730 + 400), "average", records_of(cycles, work)).cycles.iloc[0]
    assert abs(row["harvest_date"] - date(730 + 576)) <= 7 * DAY


def test_a_cold_site_is_harvested_within_the_crops_season_although_it_never_gets_the_warmth(empty):
    days = np.arange(4 * 365)
    mean_c = {"warm": 16, "mild": 14, "cold": 4}
    weather = pd.concat(
        pd.DataFrame(
            {
                "station": name,
                "date": date(0) + days * DAY,
                "temperature_c": mean - 14 * np.cos(days / 58.1) + np.sin(days),
            }
        )
        for name, mean in mean_c.items()
    ).reset_index(drop=True)
    cycles = [{"cycle": "new", "plot": "cold", "station": "cold", "crop": "maize"}]
    work = [("new", "sowing", 3 * 365 + 125, None)]
    for year in range(3):
        for name, harvest_day in (("warm", 255), ("mild", 275)):
            cycles.append(
                {"cycle": f"{name}{year}", "plot": name, "station": name, "crop": "maize", "yield_kg_ha": 9000}
            )
            work += [
                (f"{name}{year}", "sowing", 365 * year + 120, None),
                (f"{name}{year}", "harvest", 365 * year + harvest_day + year, None),
            ]
    row = forecast(empty, date(3 * 365 + 240), "average", records_of(cycles, work, weather)).cycles.iloc[0]
    assert date(3 * 365 + 266) < row["harvest_date"] < date(3 * 365 + 292)


def test_seedlings_are_timed_from_their_transplanting(empty):
    nursery_days = np.random.default_rng(0).integers(10, 40, 30)
    cycles = [
        {"cycle": f"c{n}", "plot": f"p{n}", "crop": "leek", "yield_kg_ha": 9000 if n < 29 else None} for n in range(30)
    ]
    work = []
    for n, days in enumerate([*nursery_days[:-1], 45]):
        work += [(f"c{n}", "sowing", 20 * n, None), (f"c{n}", "transplanting", 20 * n + days, None)]
        work += [(f"c{n}", "harvest", 20 * n + days + 50, None)] if n < 29 else []
    row = forecast(empty, date(580 + 60), "average", records_of(cycles, work)).cycles.set_index("cycle").loc["c29"]
    assert abs(row["harvest_date"] - date(580 + 45 + 50)) <= DAY


def test_a_crew_that_has_fallen_behind_is_expected_to_stay_so_for_a_while(empty):
    def next_harvest_days(lag_phase):
        sown = np.arange(0, 700, 2)
        cut = sown + 50 + np.round(6 * np.sin(2 * np.pi * (sown - 640) / 130 + lag_phase))
        cycles = [{"cycle": f"c{day}", "plot": f"p{day % 80}", "crop": "kale", "yield_kg_ha": 9000} for day in sown]
        work = [
            (f"c{day}", name, on, None)
            for day, last in zip(sown, cut, strict=True)
            for name, on in (("sowing", day), ("harvest", last))
        ]
        row = forecast(empty, date(700), "average", records_of(cycles, work)).cycles.set_index("cycle").loc["c666"]
        return (row["harvest_date"] - row["sown"]).days

    assert next_harvest_days(np.pi / 2) > 50 > next_harvest_days(-np.pi / 2)


def test_the_range_of_a_date_is_wide_while_history_is_thin(empty):
    records = cut_to_order(seed=0, day_count=90)
    cycles = forecast(empty, date(30), "average", records).cycles
    assert cycles["harvest_date"].isna().all()
    cycles = forecast(empty, date(75), "average", records).cycles.sort_values("sown")
    assert (cycles["harvest_late"] - cycles["harvest_early"]).iloc[-1].days == pytest.approx(17, abs=6)
