from dataclasses import replace

import pandas as pd
import pytest

from cropyield_desktop.forecasting.accuracy import settled
from cropyield_desktop.forecasting.backtest import backtest
from cropyield_desktop.forecasting.explanation import WhatIf, explain, predict_what_if
from cropyield_desktop.runtime.jobs import UNWATCHED
from cropyield_desktop.weather.draws import WeatherChange
from tests.helpers import DAY, TODAY, choice, forecast, load, set_settings


def test_in_a_replay_ranges_tighten_toward_harvest_and_mostly_hold(demo):
    rows = settled(backtest(demo, demo.records(), TODAY - 300 * DAY, TODAY - 40 * DAY, 15, choice(demo), UNWATCHED))
    widths = pd.DataFrame(
        {
            "yield": rows["yield_high_kg_ha"] - rows["yield_low_kg_ha"],
            "date": rows["harvest_late"] - rows["harvest_early"],
        }
    )
    assert (widths[rows["days_to_harvest"] <= 7].mean() < widths[rows["days_to_harvest"] > 21].mean()).all()
    assert 0.6 < rows["yield_held"].mean() < 0.97
    assert rows["error_days"].abs().mean() < 2.5
    assert (rows["harvest_early"] > rows["as_of"]).all()


def test_skipped_operations_and_weather_gaps_get_a_forecast_with_a_note(demo):
    records = demo.records()
    cycle = forecast(demo).cycles.query("stage == 'growing'").sort_values("sown").iloc[0]
    work = records.operations
    skipped = work[(work["cycle"] != cycle["cycle"]) | (work["operation"] != "fertilization_1")]
    untidy = replace(records, operations=skipped, weather=records.weather.iloc[:-5])
    row = forecast(demo, model="average", records=untidy).cycles.loc[cycle.name]
    assert row["yield_kg_ha"] > 0
    assert "Date estimated for: Fertilization 1" in row["note"]
    assert "5 from earlier years" in row["note"]


def test_crops_in_one_workspace_keep_their_own_levels_even_with_no_weather(empty):
    starts = pd.date_range("2024-01-01", periods=24, freq="20D")
    cycles = [
        f"{crop}{n},A,{crop},{level + n if n < 23 else ''}"
        for crop, level in (("kale", 20000), ("bean", 3000))
        for n in range(24)
    ]
    work = [
        f"{crop}{n},sowing,{day.date()}\n{crop}{n},harvest,{(day + 30 * DAY).date()}"
        for crop in ("kale", "bean")
        for n, day in enumerate(starts)
    ]
    load(
        empty,
        plots="plot,station\nA,S",
        cycles="\n".join(["cycle,plot,crop,yield_kg_ha", *cycles]),
        work="\n".join(["cycle,operation,date", *work]),
    )
    for as_of in (starts[-1] + 15 * DAY, TODAY):
        yields = forecast(empty, as_of).cycles.set_index("crop")["yield_kg_ha"]
        assert yields.to_dict() == pytest.approx({"kale": 20000, "bean": 3000}, rel=0.02)


@pytest.mark.parametrize("model", ["auto", "xgboost"])
def test_an_explanation_adds_up_to_the_forecast_and_finds_a_planted_storm(demo, model):
    cycle = forecast(demo).cycles.query("stage == 'growing'").sort_values("sown").iloc[0]
    load(demo, weather=f"station,date,rainfall_mm\n{cycle['station']},{(cycle['sown'] + DAY).date()},350")
    set_settings(demo, model, n_estimators=100)
    outlook = forecast(demo, model=model)
    why = explain(outlook.known, outlook.models["bok choy"], cycle.name, UNWATCHED)
    assert why.yield_kg_ha == pytest.approx(outlook.cycles.at[cycle.name, "yield_kg_ha"], rel=0.03)
    if model == "auto":
        assert why.weather_kg_ha.stack().idxmin() == ("sowing", "rainfall_mm")
        assert "rain after sowing" in replace(why, plot_kg_ha=0.0).sentence()


def test_what_if_moves_the_yield_and_the_date(demo):
    outlook = forecast(demo)
    cycle_id = outlook.cycles.query("stage == 'planned'").index[0]

    def answer(**changes):
        return predict_what_if(outlook.known, outlook.models["bok choy"], cycle_id, WhatIf(**changes), UNWATCHED)

    usual, hotter, later = answer(), answer(weather=WeatherChange(4)), answer(moved_days={4: 5})
    assert hotter[0] < usual[0] < later[0]
    assert hotter[1] < usual[1] == later[1] - 5 * DAY
