from dataclasses import replace

import pytest

from cropyield_desktop.forecasting.explanation import WhatIf, explain, predict_what_if
from cropyield_desktop.runtime.jobs import UNWATCHED
from cropyield_desktop.weather.draws import WeatherChange
from tests.helpers import DAY, forecast, load, set_settings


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
