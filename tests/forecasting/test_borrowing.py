from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from tests.helpers import DAY, forecast
from tests.simulated_farms import date, mixed_farm, records_of


def errors_alone_and_with_others(empty, seed, plot_deviation):
    records, true_kg_ha = mixed_farm(seed, plot_deviation)
    own_cycles = records.cycles[records.cycles["crop"] == "chard"]
    alone = replace(
        records, cycles=own_cycles, operations=records.operations[records.operations["cycle"].isin(own_cycles["cycle"])]
    )
    yields = [
        forecast(empty, date(395), "average", each).cycles.set_index("plot")["yield_kg_ha"] for each in (alone, records)
    ]
    return [np.sqrt(np.mean((each - true_kg_ha) ** 2)) for each in yields]


@pytest.mark.parametrize("seed", range(3))
def test_a_new_crop_learns_from_the_others_which_plots_do_well(empty, seed):
    alone, with_others = errors_alone_and_with_others(empty, seed, plot_deviation=0.25)
    assert with_others < 0.7 * alone


@pytest.mark.parametrize("seed", range(3))
def test_it_is_no_worse_where_plots_do_not_differ(empty, seed):
    alone, with_others = errors_alone_and_with_others(empty, seed, plot_deviation=0)
    assert with_others < alone + 0.002 * 5000


def test_a_new_crop_learns_from_the_others_what_a_storm_does(empty):
    random = np.random.default_rng(0)
    storm_days = [100, 310, 520, 690]
    days = np.arange(700)
    rain_mm = np.where(np.isin(days, storm_days), 250, random.uniform(0, 5, len(days)))
    weather = pd.DataFrame({"station": "S", "date": date(0) + days * DAY, "rainfall_mm": rain_mm})
    sowings = [("kale", day) for day in range(0, 640, 8)] + [("chard", day) for day in (150, 200, 250, 680, 695)]
    cycles, work = [], []
    for crop, sown in sowings:
        was_hit = any(sown <= day < sown + 30 for day in storm_days)
        kg_ha = 10000 * (0.5 if was_hit else 1) * random.lognormal(0, 0.05)
        cycles.append({"cycle": f"{crop}{sown}", "plot": "A", "crop": crop, "yield_kg_ha": kg_ha})
        work += [(f"{crop}{sown}", "sowing", sown, None), (f"{crop}{sown}", "harvest", sown + 30, None)]
    chard = forecast(empty, date(699), "average", records_of(cycles, work, weather)).cycles.set_index("cycle")
    assert chard["yield_kg_ha"]["chard680"] / chard["yield_kg_ha"]["chard695"] == pytest.approx(0.55, abs=0.1)
    assert "Adjusted by" in chard["note"]["chard680"]
