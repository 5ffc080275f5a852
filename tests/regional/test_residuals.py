from cropyield_desktop.regional.residuals import (
    REGIONAL_VALIDATION_COLUMNS,
    RESIDUAL_COLUMNS,
    residuals_by_crop,
    walk_forward,
)
from cropyield_desktop.runtime.jobs import UNWATCHED
from tests.helpers import assert_columns, load
from tests.regional.helpers import regional_model, regions_of


def test_each_year_is_compared_with_what_the_years_before_it_gave(empty):
    load(
        empty,
        yields="""
        region,crop,year,yield_kg_ha
        A,soy,2001,1000
        A,soy,2002,1200
        A,soy,2003,1400
        A,soy,2004,1100
        """,
    )
    compared = walk_forward(regions_of(empty), 2003, 0, regional_model(), UNWATCHED)
    assert_columns(compared, REGIONAL_VALIDATION_COLUMNS)
    # So few years get their average, which leaves residuals of 300 and −100.
    assert list(compared["predicted"]) == [1100, 1200]
    residuals = residuals_by_crop(compared)
    assert_columns(residuals, RESIDUAL_COLUMNS)
    assert list(residuals.loc[0, "count":"rmse"]) == [2, 100, 200**2, 223.6]
