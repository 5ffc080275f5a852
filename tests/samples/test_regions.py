import numpy as np
import pandas as pd
import pytest

from cropyield_desktop.records.frames import Records
from cropyield_desktop.samples.panel import PANEL_SERIES_COLUMNS, make_panel
from cropyield_desktop.samples.regions import region_samples
from cropyield_desktop.samples.samples import REGION_SAMPLE_KEY_COLUMNS
from cropyield_desktop.samples.yearly_series import SeriesFilters, yearly_series
from tests.helpers import assert_columns

YEARS = range(2000, 2020)


def steady_panel(july_c):
    """One series that always gives 5,000 kg/ha, for a forecast of 2020. Every month but July has 10 °C."""
    yields = pd.DataFrame({"region": "R", "crop": "maize", "year": YEARS, "yield_kg_ha": 5000.0})
    months = [(year, month, july_c(year) if month == 7 else 10.0) for year in [*YEARS, 2020] for month in range(1, 13)]
    weather = pd.DataFrame(months, columns=["year", "month", "temperature_c"]).assign(region="R")
    records = Records.of(yields=yields, monthly_weather=weather)
    series = yearly_series(records.yields, SeriesFilters()).series
    return make_panel(series, records.monthly_weather, 2020, 8, 2020)


def sample_of_2020(panel):
    return region_samples(panel, np.array([0]), 2020, 8)


def test_the_panel_and_its_samples_have_their_declared_columns():
    panel = steady_panel(lambda _year: 20.0)
    assert_columns(panel.series, PANEL_SERIES_COLUMNS)
    assert_columns(sample_of_2020(panel).keys, REGION_SAMPLE_KEY_COLUMNS)


@pytest.mark.parametrize(("warm_from", "departure_c"), [(2020, 3), (2008, 0)])
def test_weather_departs_from_that_of_the_years_behind_the_level(warm_from, departure_c):
    table = sample_of_2020(steady_panel(lambda year: 23.0 if year >= warm_from else 20.0)).table
    assert table["level_kg_ha"].item() == pytest.approx(5000)
    assert table["weather_temperature_c_m7"].item() == pytest.approx(departure_c, abs=1e-5)
    assert table["spell_temperature_c_m8_2"].item() == pytest.approx(departure_c / 2, abs=1e-5)
