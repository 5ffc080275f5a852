import pytest

from cropyield_desktop.app import fieldwork
from cropyield_desktop.forecasting.supply import weekly_supply
from tests.helpers import DAY, TODAY, forecast, load


def test_a_reported_loss_lowers_the_supply_and_leaves_the_models_figure(kale):
    fieldwork.record_loss(kale, ["c"], TODAY, 25, "hail")
    assert forecast(kale).table()[["yield_kg_ha", "model_yield_kg_ha"]].to_numpy().tolist() == [[15000, 20000]]
    assert weekly_supply(forecast(kale))["supply_kg"][1] == pytest.approx(6000, rel=0.01)


def test_a_second_loss_takes_its_share_of_what_the_first_left(kale):
    fieldwork.record_loss(kale, ["c"], TODAY - 5 * DAY, 50, "hail")
    fieldwork.record_loss(kale, ["c"], TODAY, 50, "wind")
    assert forecast(kale).table()[["loss_pct", "yield_kg_ha"]].to_numpy().tolist() == [[75, 5000]]


def test_a_storm_that_the_model_has_seen_is_not_counted_twice(demo):
    calm = forecast(demo).cycles.query("stage == 'growing'").sort_values("sown").iloc[0]
    load(demo, weather=f"station,date,rainfall_mm\n{calm['station']},{(TODAY - DAY).date()},300")
    fieldwork.record_loss(demo, [calm["cycle"]], TODAY, 50, "typhoon")
    struck = forecast(demo).cycles.loc[calm.name]
    assert struck["model_yield_kg_ha"] < 0.9 * calm["yield_kg_ha"]
    assert struck["yield_kg_ha"] == pytest.approx(calm["yield_kg_ha"] / 2, rel=0.07)
