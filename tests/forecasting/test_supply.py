import pandas as pd
import pytest

from cropyield_desktop.app import fieldwork
from cropyield_desktop.forecasting.alerts import list_alerts
from cropyield_desktop.forecasting.issued import issue_outlook, issued_record, with_changes
from cropyield_desktop.forecasting.supply import weekly_supply
from cropyield_desktop.records.known import known_on
from tests.helpers import DAY, TODAY, forecast, load


@pytest.fixture
def kale(fixed_day, empty):
    """No history, and one half-hectare cycle that is to be cut next week. TODAY is a Wednesday."""
    load(
        empty,
        crops="crop,expected_yield_kg_ha,expected_days,packout_pct\nkale,20000,40,80",
        plots="plot,station,area_ha\nA,S,0.5\nB,S,",
        cycles="cycle,plot,crop\nc,A,kale",
        work="cycle,operation,date\nc,sowing,2025-09-10\nc,planned_harvest,2025-10-22",
    )
    return empty


def supply_kg(workspace, as_of=TODAY):
    return list(weekly_supply(forecast(workspace, as_of))["supply_kg"])


def test_with_no_history_the_typed_figures_are_used_and_a_planned_harvest_is_followed(kale):
    row = forecast(kale).table().iloc[0]
    assert (row["yield_kg_ha"], row["harvest_date"]) == (20000, pd.Timestamp("2025-10-22"))
    assert "typed for it" in row["note"]
    assert supply_kg(kale) == pytest.approx([0, 8000, 0, 0, 0, 0, 0, 0], rel=0.01)


def test_a_part_picked_crop_adds_only_its_remainder(kale):
    fieldwork.weigh_harvest(kale, "c", TODAY - DAY, 3000, last_cut=False)
    assert supply_kg(kale)[:2] == pytest.approx([2400, 5600], rel=0.01)


def test_a_crop_cut_but_not_weighed_shows_its_estimate_and_then_its_weight(kale):
    fieldwork.record_operation(kale, ["c"], "harvest", TODAY - DAY)
    assert supply_kg(kale)[:2] == pytest.approx([8000, 0], rel=0.01)
    fieldwork.weigh_harvest(kale, "c", TODAY - DAY, 5000, last_cut=True)
    assert supply_kg(kale)[:2] == [4000, 0]


def test_a_reported_loss_lowers_the_supply_and_leaves_the_models_figure(kale):
    fieldwork.record_loss(kale, ["c"], TODAY, 25, "hail")
    assert forecast(kale).table()[["yield_kg_ha", "model_yield_kg_ha"]].to_numpy().tolist() == [[15000, 20000]]
    assert supply_kg(kale)[1] == pytest.approx(6000, rel=0.01)


def test_a_storm_that_the_model_has_seen_is_not_counted_twice(demo):
    calm = forecast(demo).cycles.query("stage == 'growing'").sort_values("sown").iloc[0]
    load(demo, weather=f"station,date,rainfall_mm\n{calm['station']},{(TODAY - DAY).date()},300")
    fieldwork.record_loss(demo, [calm["cycle"]], TODAY, 50, "typhoon")
    struck = forecast(demo).cycles.loc[calm.name]
    assert struck["model_yield_kg_ha"] < 0.9 * calm["yield_kg_ha"]
    assert struck["yield_kg_ha"] == pytest.approx(calm["yield_kg_ha"] / 2, rel=0.07)


def test_standing_orders_give_a_chance_only_where_no_new_sowing_could_help(kale):
    load(
        kale,
        contracts="buyer,crop,week_start,quantity_kg,until\nX,kale,2025-10-21,8000,2025-12-31\nY,kale,2025-10-27,5,",
    )
    supply = weekly_supply(forecast(kale))
    assert list(supply["contracted_kg"]) == [0, 8000, 8005, *[8000] * 5]
    assert list(supply["shortfall_chance"][:3]) == pytest.approx([0, 0.5, 1], abs=0.05)
    assert supply["shortfall_chance"][5:].isna().all()


def test_plots_without_area_and_overdue_crops_are_named_and_left_out(kale):
    fieldwork.record_sowing(kale, "kale", ["B"], "sowing", TODAY + 50 * DAY)
    outlook = forecast(kale, TODAY + 60 * DAY)
    attention = "\n".join(list_alerts(outlook, supply := weekly_supply(outlook)))
    assert "no area, so the supply leaves them out: B" in attention
    assert "expected harvest, so the supply leaves them out: c" in attention
    assert not supply["supply_kg"].any()


def test_a_planned_series_supplies_later_weeks_and_is_carried_out_by_sowing(kale):
    fieldwork.plan_sowings(kale, "kale", ["A"], TODAY + DAY, 7, 2, 1)
    assert sum(supply_kg(kale)[4:]) > 12000
    assert sum(supply_kg(kale, TODAY - DAY)[4:]) == 0
    fieldwork.record_sowing(kale, "kale", ["A"], "sowing", TODAY + 2 * DAY)
    assert list(forecast(kale, TODAY + 2 * DAY).table()["stage"]) == ["growing", "growing", "planned"]


def test_an_issued_outlook_stands_and_is_compared_with_what_came(kale):
    issue_outlook(kale, forecast(kale), "auto")
    fieldwork.record_loss(kale, ["c"], TODAY, 50, "")
    now = forecast(kale)
    assert with_changes(weekly_supply(now), issued_record(kale, now.known).supply)["change_kg"][1] == pytest.approx(
        -4000, rel=0.01
    )
    fieldwork.weigh_harvest(kale, "c", TODAY + 7 * DAY, 6000, last_cut=True)
    row = issued_record(kale, known_on(kale.records(), TODAY + 30 * DAY)).forecasts.iloc[0]
    assert (row["yield_kg_ha"], row["observed_yield_kg_ha"]) == (20000, 12000)
