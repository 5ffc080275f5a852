import pandas as pd
import pytest

from cropyield_desktop.records.known import known_on
from cropyield_desktop.runtime.jobs import UNWATCHED
from cropyield_desktop.store.workspace import Workspace
from cropyield_desktop.study import variants
from cropyield_desktop.study.attention import ATTENTION_COLUMNS
from cropyield_desktop.study.comparisons import (
    MODEL_COMPARISON_COLUMNS,
    PHASES_KNOWN_COLUMNS,
    PHASES_VS_SEASON_COLUMNS,
    PREPROCESSING_COLUMNS,
)
from cropyield_desktop.study.experiments import StudyDesign, run_study
from cropyield_desktop.study.illustrations import PLANNING_FIGURE_COLUMNS, STUDY_PREDICTION_COLUMNS, THREE_CASES_COLUMNS
from cropyield_desktop.study.protocol import MISSING_WEATHER_COLUMNS
from cropyield_desktop.study.results import saved_studies
from cropyield_desktop.training.scheduling import fit_all
from tests.helpers import TODAY, assert_columns, cropyield

DECLARED = {
    "models": MODEL_COMPARISON_COLUMNS,
    "phases_vs_season": PHASES_VS_SEASON_COLUMNS,
    "phases_known": PHASES_KNOWN_COLUMNS,
    "preprocessing": PREPROCESSING_COLUMNS,
    "attention": ATTENTION_COLUMNS,
    "predictions": STUDY_PREDICTION_COLUMNS,
    "cases": THREE_CASES_COLUMNS,
    "planning": PLANNING_FIGURE_COLUMNS,
    "missing_weather": MISSING_WEATHER_COLUMNS,
}


def test_the_command_writes_every_table_and_a_pdf_and_keeps_the_results(demo, tmp_path):
    cropyield("study", demo.path, "--out", tmp_path / "out", "--seeds", 2, "--epochs", 2)
    tables = {path.stem: pd.read_csv(path) for path in (tmp_path / "out").glob("*.csv")}
    assert set(tables) == set(DECLARED)
    for name, table in tables.items():
        assert_columns(table, DECLARED[name])
    models = tables["models"]
    assert list(models)[:7] == ["model", "rmse", "rmse_sd", "mape", "mape_sd", "r2", "r2_sd"]
    assert models["rmse"].is_monotonic_increasing
    assert len(models) == 8
    proposed = models.set_index("model").loc["cnn-lstm-am"]
    assert proposed["rmse_sd"] > 0
    for part in ("phases_vs_season", "phases_known", "preprocessing"):
        assert tables[part]["rmse"][0] == proposed["rmse"]
    assert tables["phases_known"]["rmse"].nunique() == 4
    assert tables["preprocessing"]["rmse"].nunique() == 6
    assert len(tables["attention"]) == 24
    assert tables["attention"]["attention"].sum() == pytest.approx(1, abs=0.01)
    assert (tmp_path / "out" / "study.pdf").read_bytes().startswith(b"%PDF")
    (saved,) = saved_studies(Workspace(demo.path)).values()
    assert set(saved.tables) == set(tables)


def test_a_shared_fit_runs_once_and_cross_validation_only_looks_forward(demo, monkeypatch):
    asked = []

    def fit_without_workers(tasks, device, job):
        asked.extend(tasks)
        return [fit_all([task], device, job)[0] for task in tasks]

    monkeypatch.setattr(variants, "fit_all", fit_without_workers)
    design = StudyDesign(parts=["phases_vs_season", "attention"], seeds=1, epochs=1, cross_validate=True)
    run_study(known_on(demo.records(), TODAY), design, UNWATCHED)
    assert len(asked) == 2 * 3
    assert all(task.training.samples.keys["end"].max() < task.held_out.samples.keys["end"].min() for task in asked)
