import numpy as np
import pandas as pd
from hypothesis import given
from hypothesis import strategies as st

from cropyield_desktop.records.frames import Records
from cropyield_desktop.samples.yearly_series import SeriesFilters, yearly_series


def farm_rows(rows):
    table = pd.DataFrame(rows, columns=["farm", "year", "yield_kg_ha", "area_ha"])
    return Records.of(yields=table.assign(region="R", crop="soy")).yields


@given(
    st.lists(
        st.tuples(st.integers(500, 9000), st.integers(1, 90), st.sets(st.integers(2000, 2010), min_size=1)),
        min_size=1,
        max_size=6,
    )
)
def test_farms_of_constant_yield_coming_and_going_leave_the_series_flat(farms):
    rows = [(f"F{n}", year, level, area) for n, (level, area, years) in enumerate(farms) for year in years]
    assert np.ptp(yearly_series(farm_rows(rows), SeriesFilters())[0]["yield_kg_ha"]) < 0.01


def test_a_change_within_farms_is_weighed_by_area_and_filters_say_what_they_leave_out():
    rows = farm_rows(
        [("a", 2000, 1000, 3), ("b", 2000, 1000, 1), ("a", 2001, 1400, 3), ("b", 2001, 1000, 1), ("a", 2002, 1400, 3)]
    )
    series, left_out = yearly_series(rows, SeriesFilters(min_farms=2))
    assert series[["yield_kg_ha", "area_ha"]].to_numpy().tolist() == [[1000, 4], [1300, 4]]
    assert list(left_out["year"]) == [2002]
    mixed = pd.concat([rows, farm_rows([(None, 2001, 9000, 50)])], ignore_index=True)
    assert [len(table) for table in yearly_series(mixed, SeriesFilters())] == [3, 1]
    assert yearly_series(rows, SeriesFilters(min_years=4))[1]["note"].item() == "Fewer than 4 years."
