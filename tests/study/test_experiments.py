from dataclasses import replace

import pandas as pd
import pytest

from cropyield_desktop.forecasting.crop_model import CropHistory
from cropyield_desktop.records.known import known_on
from cropyield_desktop.runtime.jobs import UNWATCHED
from cropyield_desktop.store.workspace import Workspace
from cropyield_desktop.study import experiments
from cropyield_desktop.study.experiments import StudyDesign, run_study
from cropyield_desktop.study.protocol import study_rows
from cropyield_desktop.study.results import saved_studies
from tests.helpers import DAY, TODAY, cropyield


def rows_of(records):
    known = known_on(records, TODAY)
    return study_rows(known, CropHistory.of(known, "bok choy"))


def test_one_missing_day_is_interpolated_and_two_leave_a_cycle_out(demo):
    records, single, double = demo.records(), pd.Timestamp("2023-03-10"), pd.Timestamp("2024-03-10")
    whole = rows_of(records)
    gappy = rows_of(
        replace(records, weather=records.weather[~records.weather["date"].isin([single, double, double + DAY])])
    )
    keys = whole.by_phase.keys
    missing = sum((keys["start"] <= day) & (day < keys["end"]) for day in (single, double, double + DAY))
    assert (gappy.left_out, gappy.interpolated) == ((missing > 1).sum(), (missing == 1).sum()) > (0, 0)
    name = keys["name"][(keys["start"] <= single) & (single < keys["end"])].iloc[0]
    before, after = (
        rows.by_season.table["radiation_mj_m2_p1"][rows.by_season.keys["name"] == name].item()
        for rows in (whole, gappy)
    )
    light = records.weather.set_index("date")["radiation_mj_m2"]
    assert after - before == pytest.approx((light[single - DAY] + light[single + DAY]) / 2 - light[single])


def test_the_command_writes_every_table_and_a_pdf_and_keeps_the_results(demo, tmp_path):
    cropyield("study", demo.path, "--out", tmp_path / "out", "--seeds", 2, "--epochs", 2)
    tables = {path.stem: pd.read_csv(path) for path in (tmp_path / "out").glob("*.csv")}
    models = tables["models"]
    assert list(models)[:7] == ["model", "rmse", "rmse_sd", "mape", "mape_sd", "r2", "r2_sd"]
    assert models["rmse"].is_monotonic_increasing
    assert len(models) == 8
    proposed = models.set_index("model").loc["cnn-lstm-am"]
    assert proposed["rmse_sd"] > 0
    assert [tables[part]["rmse"][0] for part in ("phases_vs_season", "phases_known", "preprocessing")] == [
        proposed["rmse"]
    ] * 3
    assert tables["phases_known"]["rmse"].nunique() == 4
    assert tables["preprocessing"]["rmse"].nunique() == 6
    assert len(tables["attention"]) == 24
    assert tables["attention"]["attention"].sum() == pytest.approx(1, abs=0.01)
    assert (tmp_path / "out" / "study.pdf").read_bytes().startswith(b"%PDF")
    assert set(next(iter(saved_studies(Workspace(demo.path)).values())).tables) == set(tables)


def test_a_shared_fit_runs_once_and_cross_validation_only_looks_forward(demo, monkeypatch):
    def fit_here(tasks, device, job):
        asked.extend(tasks)
        return [fit_all([task], device, job)[0] for task in tasks]

    fit_all, asked = experiments.fit_all, []
    monkeypatch.setattr(experiments, "fit_all", fit_here)
    run_study(
        known_on(demo.records(), TODAY),
        StudyDesign(["phases_vs_season", "attention"], 1, 1, cross_validate=True),
        UNWATCHED,
    )
    assert len(asked) == 2 * 3
    assert all(task.rows[0].keys["end"].max() < task.held_out[0].keys["end"].min() for task in asked)
