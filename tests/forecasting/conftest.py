import pytest

from tests.helpers import load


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
