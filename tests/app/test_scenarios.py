import pytest

from cropyield_desktop import Refusal, open_workspace
from cropyield_desktop.app.scenarios import saved_scenarios, scenario_summary
from tests.helpers import load


def test_a_saved_scenario_says_what_was_changed_by_which_model_and_on_which_records(ours, demo):
    table = ours.regional.scenario(to_year=2025, warming=2, irrigation_change=-1, model="average", save="warm")
    saved = saved_scenarios(demo)["warm"]
    assert saved.about == "Warming +2 °C, rain +0%. Irrigated share, in points: -1. Model: average."
    assert saved.revision == table.attrs["revision"] == demo.records().revision


def test_a_scenario_whose_filters_leave_only_series_that_have_ended_is_refused(empty):
    rows = [f"Old,wheat,{year},3000,50" for year in range(2000, 2010)] + ["New,wheat,2020,3000,50"]
    load(empty, yields="\n".join(["region,crop,year,yield_kg_ha,area_ha", *rows]))
    with pytest.raises(Refusal, match="no series with a yield since 2018"):
        open_workspace(empty.path).regional.scenario(to_year=2022, area_change=5, min_years=5, model="average")


def test_a_scenario_with_too_few_yields_for_a_model_names_the_average(empty):
    rows = [f"Old,wheat,{year},3000,50" for year in range(2014, 2021)]
    load(empty, yields="\n".join(["region,crop,year,yield_kg_ha,area_ha", *rows]))
    table = open_workspace(empty.path).regional.scenario(to_year=2022, area_change=5, min_years=5, model="xgboost")
    assert table.attrs["model"] == "average"


def test_a_scenario_of_an_earlier_version_is_not_said_to_be_out_of_date(empty):
    empty.save_document("scenarios", "old", {"about": "Warmer.", "table": {}})
    summary = scenario_summary(empty, saved_scenarios(empty)["old"])
    assert summary == "Warmer. An earlier version ran this, and the records may have changed since."
