import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from cropyield_desktop.plugin_host.registry import find_model
from cropyield_desktop.records.frames import Records
from cropyield_desktop.regional.climate_change import Scenario
from cropyield_desktop.regional.forecast import Regions, regional_forecast
from cropyield_desktop.regional.scenarios import run_scenario
from cropyield_desktop.runtime.jobs import UNWATCHED
from cropyield_desktop.samples.yearly_series import SeriesFilters, yearly_series
from cropyield_desktop.store.workspace import Workspace
from cropyield_desktop.training.choice import ModelChoice
from tests.helpers import TODAY, cropyield, load, printed_table

YEARS = range(1981, 2021)


def regional_model(name="auto"):
    return ModelChoice(find_model(name, "regions"))


def regions_of(workspace):
    return Regions.of(workspace, workspace.records(), TODAY, SeriesFilters())


def farm_rows(rows):
    table = pd.DataFrame(rows, columns=["farm", "year", "yield_kg_ha", "area_ha"])
    return Records.of(yields=table.assign(region="R", crop="soy")).yields


@pytest.fixture(scope="module")
def hot_julys(tmp_path_factory):
    """Simulated regions whose yields rise by 40 kg/ha a year, and fall by 5% for each degree in July."""
    random = np.random.default_rng(0)
    weather = pd.MultiIndex.from_product(
        [list("ABCDEFGHIJ"), YEARS, range(1, 13)], names=["region", "year", "month"]
    ).to_frame(index=False)
    weather = weather.assign(
        temperature_c=20 + random.normal(0, 1.2, len(weather)), rainfall_mm=random.gamma(4, 20, len(weather))
    )
    july = weather[weather["month"] == 7]
    grown = (5000 + 40 * (july["year"] - 2000)) * (1 - 0.05 * (july["temperature_c"] - 20)) + random.normal(
        0, 80, len(july)
    )
    workspace = Workspace(tmp_path_factory.mktemp("regions") / "regions.db", create=True)
    load(
        workspace,
        weather=weather.to_csv(index=False),
        yields=july[["region", "year"]].assign(crop="maize", yield_kg_ha=grown).to_csv(index=False),
    )
    return regions_of(workspace)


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


@pytest.mark.parametrize("model", ["auto", "lstm-autoencoder"])
def test_a_planted_heat_response_is_recovered_and_no_change_gives_zero(hot_julys, model):
    def last_year(**changes):
        return run_scenario(hot_julys, Scenario(2035, **changes), regional_model(model), UNWATCHED).query(
            "year == 2035"
        )

    same, hot = last_year(), last_year(warming_c=(0,) * 6 + (3,) + (0,) * 5)
    assert not same[["change_pct", "change_low_pct", "change_high_pct"]].any(axis=None)
    assert not same["note"].any()
    assert -22 < hot["change_pct"].mean() < -7
    assert hot.eval("change_low_pct < change_pct < change_high_pct < 0").all()
    assert list(hot["baseline_kg_ha"]) == list(same["yield_kg_ha"])


def test_the_default_still_responds_beyond_the_record_and_says_that_it_is_there(hot_julys):
    far, further = (
        run_scenario(hot_julys, Scenario(2022, (degrees,)), regional_model(), UNWATCHED) for degrees in (6, 9)
    )
    assert further["change_pct"].mean() < far["change_pct"].mean() - 3
    assert further["note"].str.contains("outside").all()


def test_a_projections_bias_is_not_read_as_impact(hot_julys):
    cells = pd.MultiIndex.from_product(
        [list("ABCDEFGHIJ"), range(2000, 2026), range(1, 13)], names=["region", "year", "month"]
    ).to_frame(index=False)
    biased = cells.assign(temperature_c=26.0 + 2 * (cells["year"] > 2020), rainfall_mm=300.0)
    from_file, typed = (
        run_scenario(hot_julys, each, regional_model(), UNWATCHED)
        for each in (Scenario(2024, projection=biased), Scenario(2024, (2,)))
    )
    pd.testing.assert_frame_equal(from_file, typed)


def test_a_forecast_sees_only_earlier_years_and_the_months_asked_for(demo, empty):
    records = demo.records()
    yields, weather = records.yields.copy(), records.monthly_weather.copy()
    yields.loc[yields["year"] >= 2020, "yield_kg_ha"] *= 3
    yields.loc[yields["year"] > 2020, "area_ha"] *= 2
    weather.loc[12 * weather["year"] + weather["month"] > 12 * 2020 + 6, "temperature_c"] += 9
    load(empty, yields=yields.to_csv(index=False), weather=weather.to_csv(index=False))
    first, second = (
        regional_forecast(regions_of(each), 2020, 6, regional_model(), UNWATCHED).table for each in (demo, empty)
    )
    pd.testing.assert_frame_equal(first, second)
    assert len(first) == 4 * 6


def test_short_and_new_series_without_weather_still_get_a_forecast(empty):
    load(empty, yields="region,crop,year,yield_kg_ha\nA,soy,2001,1000\nA,soy,2003,1200\nB,soy,2004,\nB,rye,2004,")
    table = regional_forecast(regions_of(empty), 2004, 12, regional_model(), UNWATCHED).table.set_index(
        ["region", "crop"]
    )
    assert table.at[("A", "soy"), "yield_kg_ha"] == 1100
    assert "other regions" in table.at[("B", "soy"), "note"]
    assert np.isnan(table.at[("B", "rye"), "yield_kg_ha"])


def test_the_commands_give_their_columns_and_own_cycles_roll_up(demo):
    table = printed_table("regional", "forecast", demo.path, "--year", 2025, "--own-cycles", "--model", "xgboost")
    assert " ".join(table).startswith("region crop year yield_kg_ha yield_low_kg_ha yield_high_kg_ha note")
    assert 20_000 < table["yield_kg_ha"][table["crop"] == "bok choy"].item() < 40_000
    residuals = printed_table("regional", "residuals", demo.path, "--from-year", 2023, "--through-month", 12)
    assert " ".join(residuals).startswith("crop count residual_mean residual_variance rmse baseline_rmse")
    assert (residuals["rmse"] / residuals["baseline_rmse"]).mean() < 1
    scenario = printed_table("regional", "scenario", demo.path, "--to-year", 2027, "--warming", 2, "--rain-change", -10)
    assert (
        " ".join(scenario)
        == "region crop year yield_kg_ha baseline_kg_ha change_pct change_low_pct change_high_pct note"
    )
    assert (scenario["change_pct"][scenario["crop"] == "hybrid corn"] < 0).all()
    assert "Left out" in cropyield("regional", "series", demo.path, "--min-farms", 6).stderr
