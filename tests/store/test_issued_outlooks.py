from cropyield_desktop.forecasting.issued import issue_outlook

from cropyield_desktop.store.issued_outlooks import ISSUED_FORECAST_COLUMNS, ISSUED_SUPPLY_COLUMNS, issued_outlooks
from tests.helpers import assert_columns, forecast


def test_issued_outlooks_come_back_with_their_declared_columns(demo):
    outlook = forecast(demo)
    issue_outlook(demo, outlook, "auto")
    issued = issued_outlooks(demo)
    assert_columns(issued.forecasts, ISSUED_FORECAST_COLUMNS)
    assert_columns(issued.supply, ISSUED_SUPPLY_COLUMNS)
    assert issued.forecasts["yield_kg_ha"].to_dict() == outlook.cycles["yield_kg_ha"].to_dict()
