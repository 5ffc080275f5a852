import numpy as np
import pandas as pd

from cropyield_desktop.regional.forecast import REGIONAL_FORECAST_COLUMNS, regional_forecast
from cropyield_desktop.regional.regions import Regions
from cropyield_desktop.regional.residuals import REGIONAL_VALIDATION_COLUMNS
from cropyield_desktop.runtime.jobs import UNWATCHED
from cropyield_desktop.samples.yearly_series import SeriesFilters
from tests.helpers import TODAY, assert_columns, load
from tests.regional.helpers import regional_model, regions_of


def test_a_forecast_sees_only_earlier_years_and_the_months_asked_for(demo, empty):
    records = demo.records()
    yields = records.yields.copy()
    yields.loc[yields["year"] >= 2020, "yield_kg_ha"] *= 3
    yields.loc[yields["year"] > 2020, "area_ha"] *= 2
    weather = records.monthly_weather.copy()
    weather.loc[12 * weather["year"] + weather["month"] > 12 * 2020 + 6, "temperature_c"] += 9
    load(empty, yields=yields.to_csv(index=False), weather=weather.to_csv(index=False))
    first = regional_forecast(regions_of(demo), 2020, 6, regional_model(), UNWATCHED)
    second = regional_forecast(regions_of(empty), 2020, 6, regional_model(), UNWATCHED)
    pd.testing.assert_frame_equal(first.table, second.table)
    assert len(first.table) == 4 * 6
    assert_columns(first.table, REGIONAL_FORECAST_COLUMNS)
    assert_columns(first.validation, REGIONAL_VALIDATION_COLUMNS)


def test_short_and_new_series_without_weather_still_get_a_forecast(empty):
    load(empty, yields="region,crop,year,yield_kg_ha\nA,soy,2001,1000\nA,soy,2003,1200\nB,soy,2004,\nB,rye,2004,")
    forecast = regional_forecast(regions_of(empty), 2004, 12, regional_model(), UNWATCHED)
    table = forecast.table.set_index(["region", "crop"])
    assert table.at[("A", "soy"), "yield_kg_ha"] == 1100
    assert "Only 1 past harvest," in table.at[("A", "soy"), "note"]
    assert "other regions" in table.at[("B", "soy"), "note"]
    assert np.isnan(table.at[("B", "rye"), "yield_kg_ha"])


def test_months_that_are_asked_for_and_have_no_weather_are_counted(demo):
    # The demo's weather ends with 2024, and a season through month 14 runs to February 2025.
    forecast = regional_forecast(regions_of(demo), 2024, 14, regional_model("average"), UNWATCHED)
    assert set(forecast.table["note"]) == {"Months with no weather, taken as usual: 2."}


def test_xgboost_forecasts_a_rolled_up_crop_whose_yields_dwarf_the_other_crops(demo):
    regions = Regions.of(demo, demo.records(), TODAY, SeriesFilters(own_cycles=True))
    table = regional_forecast(regions, 2025, 0, regional_model("xgboost", n_estimators=100), UNWATCHED).table
    assert 20_000 < table["yield_kg_ha"][table["crop"] == "bok choy"].item() < 40_000
