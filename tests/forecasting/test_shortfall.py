import pytest

from cropyield_desktop.forecasting.supply import weekly_supply
from tests.helpers import forecast, load


def test_standing_orders_give_a_chance_only_where_no_new_sowing_could_help(kale):
    load(
        kale,
        contracts="buyer,crop,week_start,quantity_kg,until\nX,kale,2025-10-21,8000,2025-12-31\nY,kale,2025-10-27,5,",
    )
    supply = weekly_supply(forecast(kale))
    assert list(supply["contracted_kg"]) == [0, 8000, 8005, *[8000] * 5]
    assert list(supply["shortfall_chance"][:3]) == pytest.approx([0, 0.5, 1], abs=0.05)
    assert supply["shortfall_chance"][5:].isna().all()
