from cropyield_desktop.app.forecaster import Forecaster
from cropyield_desktop.app.outlook import issue
from cropyield_desktop.runtime.jobs import UNWATCHED
from cropyield_desktop.store.issued_outlooks import ISSUED_FORECAST_COLUMNS, ISSUED_SUPPLY_COLUMNS, issued_outlooks
from tests.helpers import TODAY, assert_columns


def test_issued_outlooks_come_back_with_their_declared_columns(demo):
    forecast = Forecaster(demo).forecast(TODAY, UNWATCHED)
    issue(demo, forecast)
    issued = issued_outlooks(demo)
    assert_columns(issued.forecasts, ISSUED_FORECAST_COLUMNS)
    assert_columns(issued.supply, ISSUED_SUPPLY_COLUMNS)
    assert issued.forecasts["yield_kg_ha"].to_dict() == forecast.outlook.cycles["yield_kg_ha"].to_dict()
