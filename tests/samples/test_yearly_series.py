import pandas as pd
import pytest

from cropyield_desktop.records.frames import Records
from cropyield_desktop.samples.yearly_series import (
    LEFT_OUT_SERIES_COLUMNS,
    YEARLY_SERIES_COLUMNS,
    SeriesFilters,
    yearly_series,
)
from tests.helpers import assert_columns


def yields_of(farm, years):
    rows = pd.DataFrame({"region": "R", "crop": "maize", "year": years, "yield_kg_ha": 5000.0, "farm": farm})
    return Records.of(yields=rows).yields


def test_the_series_and_what_is_left_out_have_their_declared_columns():
    regional = yields_of(None, [2001, 2002])
    assert_columns(yearly_series(regional, SeriesFilters()).series, YEARLY_SERIES_COLUMNS)
    assert_columns(yearly_series(regional, SeriesFilters(min_years=3)).left_out, LEFT_OUT_SERIES_COLUMNS)
    from_farms = yields_of("a", [2001, 2002])
    assert set(yearly_series(from_farms, SeriesFilters()).series) == set(YEARLY_SERIES_COLUMNS)
    assert_columns(yearly_series(from_farms, SeriesFilters(min_farms=2)).left_out, LEFT_OUT_SERIES_COLUMNS)


@pytest.mark.parametrize(("farm_years", "used"), [([2003, 2004], [2001, 2002]), ([2003, 2004, 2005],) * 2])
def test_the_longer_record_is_used_alone_and_the_regions_own_wins_a_tie(farm_years, used):
    rows = pd.concat([yields_of(None, [2001, 2002]), yields_of("a", farm_years)], ignore_index=True)
    series, left_out = yearly_series(rows, SeriesFilters())
    assert list(series["year"]) == used
    assert set(left_out["year"]) == {2001, 2002, *farm_years} - set(used)
