import pytest

from tests.helpers import cropyield, load, printed_table


@pytest.fixture
def two_crops(demo, empty):
    """The demo's regions with two of their six crops, since `auto` is fitted for each."""
    records = demo.records()
    yields = records.yields[records.yields["crop"].isin(["hybrid corn", "soy"])]
    load(empty, yields=yields.to_csv(index=False), weather=records.monthly_weather.to_csv(index=False))
    return empty


def test_the_forecast_gives_its_columns_and_own_cycles_roll_up(demo):
    table = printed_table("regional", "forecast", demo.path, "--year", 2025, "--own-cycles", "--model", "average")
    assert " ".join(table).startswith("region crop year yield_kg_ha yield_low_kg_ha yield_high_kg_ha note")
    assert 20_000 < table["yield_kg_ha"][table["crop"] == "bok choy"].item() < 40_000


def test_the_residuals_give_their_columns_and_beat_the_average(two_crops):
    table = printed_table("regional", "residuals", two_crops.path, "--from-year", 2023, "--through-month", 12)
    assert " ".join(table).startswith("crop count residual_mean residual_variance rmse baseline_rmse")
    assert (table["rmse"] / table["baseline_rmse"]).mean() < 1


def test_a_scenario_gives_its_columns_and_warming_harms_corn(two_crops):
    table = printed_table(
        "regional", "scenario", two_crops.path, "--to-year", 2027, "--warming", 2, "--rain-change", -10
    )
    assert (
        " ".join(table) == "region crop year yield_kg_ha baseline_kg_ha change_pct change_low_pct change_high_pct note"
    )
    assert table["change_pct"][table["crop"] == "hybrid corn"].max() < 0


def test_the_series_say_what_a_filter_leaves_out(demo):
    assert "Left out" in cropyield("regional", "series", demo.path, "--min-farms", 6).stderr
