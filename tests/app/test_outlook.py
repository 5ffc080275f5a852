import pytest

from cropyield_desktop import open_workspace
from cropyield_desktop.app import fieldwork
from cropyield_desktop.app.forecaster import Forecaster
from cropyield_desktop.app.model_choice import ModelRequest
from cropyield_desktop.app.outlook import issue, issued_once_printed
from cropyield_desktop.app.snapshot import take_snapshot
from cropyield_desktop.runtime.jobs import UNWATCHED
from cropyield_desktop.store.issued_outlooks import OutOfDate, issued_outlooks
from tests.helpers import DAY, TODAY, confirming, load, set_settings


@pytest.fixture
def kale(empty, fixed_day):
    """Half a hectare that is to give 5,000 kg next week."""
    load(
        empty,
        crops="crop,expected_yield_kg_ha,expected_days\nkale,10000,40",
        plots="plot,area_ha\nA,0.5",
        cycles="cycle,plot,crop\nc,A,kale",
        operations="cycle,operation,date\nc,sowing,2025-09-12\nc,planned_harvest,2025-10-22",
    )
    return empty


def snapshot_of(workspace, as_of=TODAY):
    return take_snapshot(Forecaster(workspace), as_of, UNWATCHED, train=True)


def test_an_issued_outlook_stands_and_is_compared_with_what_came(kale):
    issue(kale, snapshot_of(kale).forecast)
    fieldwork.record_loss(kale, ["c"], TODAY, 50, "")
    assert snapshot_of(kale).overview.supply["change_kg"][1] == pytest.approx(-2500, abs=5)
    confirming(fieldwork.weigh_harvest, kale, "c", TODAY + 7 * DAY, 6000, last_cut=True)
    row = snapshot_of(kale, TODAY + 30 * DAY).issued.forecasts.iloc[0]
    assert (row["yield_kg_ha"], row["observed_yield_kg_ha"]) == (10_000, 12_000)


def test_a_forecast_of_earlier_records_is_neither_issued_nor_printed(kale):
    forecast, printed = snapshot_of(kale).forecast, []
    fieldwork.record_loss(kale, ["c"], TODAY, 90, "hail")
    with pytest.raises(OutOfDate):
        issue(kale, forecast)
    with pytest.raises(OutOfDate), issued_once_printed(kale, forecast):
        printed.append(forecast)
    assert not printed
    assert issued_outlooks(kale).forecasts.empty


def test_a_forecast_with_earlier_settings_is_not_issued(kale):
    forecast = Forecaster(kale, ModelRequest("xgboost")).forecast(TODAY, UNWATCHED)
    set_settings(kale, "xgboost", "kale", max_depth=2)
    with pytest.raises(OutOfDate):
        issue(kale, forecast)


def test_a_failure_to_print_issues_nothing(kale):
    with pytest.raises(OSError, match="no paper"), issued_once_printed(kale, snapshot_of(kale).forecast):
        raise OSError("no paper")
    assert issued_outlooks(kale).forecasts.empty


def test_each_issued_row_names_the_model_that_made_it(ours, demo):
    load(
        demo,
        plots="plot,area_ha\nK,0.5",
        cycles="cycle,plot,crop,yield_kg_ha\npast,K,kale,9000\nnow,K,kale,",
        operations="cycle,operation,date\npast,sowing,2025-07-01\npast,harvest,2025-08-10\nnow,sowing,2025-09-20",
    )
    by_crop = {"bok choy": "auto", "kale": "average"}
    assert ours.forecast(issue=True).attrs["model_of_crop"] == by_crop
    for rows in issued_outlooks(demo):
        assert dict(zip(rows["crop"], rows["model"], strict=True)) == by_crop
    assert snapshot_of(demo).forecast.made_by() == "Model: auto. With too few harvests, the average serves for kale."


def test_a_forecast_that_the_average_made_alone_goes_by_its_name(kale):
    load(
        kale,
        cycles="cycle,plot,crop,yield_kg_ha\npast,A,kale,9000",
        operations="cycle,operation,date\npast,sowing,2025-07-01\npast,harvest,2025-08-10",
    )
    assert open_workspace(kale.path).supply(model="xgboost").attrs["model"] == "average"
