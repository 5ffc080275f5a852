import pandas as pd
import pytest

from cropyield_desktop.app import fieldwork
from cropyield_desktop.forecasting.accuracy import (
    ERROR_BY_DAYS_COLUMNS,
    FORECAST_ERROR_COLUMNS,
    accuracy_summary,
    error_by_days_to_harvest,
    scored_forecasts,
)
from cropyield_desktop.forecasting.backtest import (
    BACKTEST_FORECAST_COLUMNS,
    BACKTEST_SUPPLY_COLUMNS,
    backtest,
)
from cropyield_desktop.runtime.jobs import UNWATCHED
from tests.helpers import DAY, TODAY, assert_columns, choice, confirming


def test_in_a_replay_ranges_tighten_toward_harvest_and_mostly_hold(demo):
    record = backtest(demo, demo.records(), TODAY - 300 * DAY, TODAY - 40 * DAY, 15, choice(demo), UNWATCHED)
    rows = scored_forecasts(record)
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


@pytest.fixture
def one_forecast(kale):
    """The kale's forecast of 20,000 kg/ha for a week on, beside the 12,000 that came a day later than that."""
    confirming(fieldwork.weigh_harvest, kale, "c", TODAY + 8 * DAY, 6000, last_cut=True)
    return backtest(kale, kale.records(), TODAY, TODAY, 7, choice(kale), UNWATCHED)


def test_a_backtest_and_its_errors_have_the_declared_columns(one_forecast):
    assert_columns(one_forecast.forecasts, BACKTEST_FORECAST_COLUMNS)
    assert_columns(one_forecast.supply, BACKTEST_SUPPLY_COLUMNS)
    assert_columns(scored_forecasts(one_forecast), BACKTEST_FORECAST_COLUMNS | FORECAST_ERROR_COLUMNS)
    assert_columns(error_by_days_to_harvest(one_forecast), ERROR_BY_DAYS_COLUMNS)


def test_errors_match_values_worked_by_hand(one_forecast):
    assert error_by_days_to_harvest(one_forecast).to_numpy().tolist() == [[8, 1, 8000]]
    assert (
        accuracy_summary(one_forecast)[0] == "1 forecast missed the yield by 8,000 kg/ha and the harvest by 1.0 days."
    )
