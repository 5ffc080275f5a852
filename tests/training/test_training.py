import numpy as np
import pandas as pd
import pytest
import xgboost
from cropyield_plugins._shared import trees as _trees

from cropyield_desktop.plugin import Training
from cropyield_desktop.plugin_host import fitting
from cropyield_desktop.plugin_host.fitting import FitTask, Recipe
from cropyield_desktop.plugin_host.registry import find_model
from cropyield_desktop.runtime.jobs import UNWATCHED, Job
from cropyield_desktop.samples.samples import Examples
from cropyield_desktop.store.workspace import Workspace
from cropyield_desktop.training import scheduling, stored, validation
from cropyield_desktop.training.scheduling import fit_all
from cropyield_desktop.training.scores import ranking, scores
from tests.helpers import forecast, set_settings


def recipe(name, **chosen):
    return Recipe(find_model(name, "cycles"), chosen)


@pytest.mark.parametrize("model", ["auto", "average", "xgboost", "cnn-lstm-am"])
def test_a_stored_model_gives_the_same_forecasts_after_reopening(demo, monkeypatch, model):
    set_settings(demo, model, epochs=3, n_estimators=100)
    first = forecast(demo, model=model).table()
    monkeypatch.setattr(stored, "train", None)
    pd.testing.assert_frame_equal(forecast(Workspace(demo.path), model=model).table(), first)


def test_a_changed_yield_seed_or_setting_is_a_different_recipe(rows):
    samples, yields = rows
    plain = recipe("xgboost")
    variants = [
        (plain, rows),
        (plain, Examples(samples, yields + 1)),
        (Recipe(plain.model, {}, 1), rows),
        (recipe("xgboost", gamma=1), rows),
    ]
    assert len({validation.recipe_hash(*variant) for variant in variants}) == 4


def test_validation_rows_always_end_after_the_training_rows(rows):
    ends, folds = rows[0].keys["end"], rows[0].forward_folds()
    assert len(folds) == 3
    assert all(ends[earlier].max() < ends[later].min() for earlier, later in folds)


def test_auto_beats_the_average_and_its_ranges_are_in_order(demo):
    outlook = forecast(demo)
    errors = ranking([outlook.models["bok choy"].trained]).set_index("model")["rmse"]
    assert errors["auto"] < 0.7 * errors["average"]
    assert outlook.cycles.eval("yield_low_kg_ha < yield_kg_ha < yield_high_kg_ha").all()


@pytest.mark.parametrize("count", [1, 10, 30])
def test_auto_copes_with_few_cycles_zero_yields_and_new_plots(rows, count):
    samples, yields = rows
    few = np.where(np.arange(count) % 5 == 4, 0, yields[:count])
    trained = validation.train(recipe("auto"), Examples(samples.take(np.arange(count)), few), "cpu", UNWATCHED)
    predicted = trained.fitted.predict(samples)
    assert 0.4 * few.mean() < predicted.mean() < 1.6 * few.mean()


def test_scores_match_values_worked_by_hand():
    assert scores(np.array([0.0, 100, 200]), np.array([10.0, 110, 190])) == pytest.approx(
        {"rmse": 10, "mape": 7.5, "r2": 0.985}
    )


def test_a_gpu_that_fails_falls_back_to_the_cpu_with_a_note(rows, monkeypatch):
    def out_of_memory(tasks, device, job):
        if device == "cuda":
            raise fitting.ModelFailed("CUDA out of memory")
        return fit(tasks, device, job)

    fit, notes = fitting.fit_here, []
    monkeypatch.setattr(scheduling, "gpu_problem", lambda: None)
    monkeypatch.setattr(scheduling, "fit_here", out_of_memory)
    (fitted,) = fit_all([FitTask(recipe("cnn", epochs=1), rows)], "auto", Job(on_note=notes.append))
    assert fitted.device == "cpu"
    assert "out of memory" in notes[0]


def test_trees_kept_as_an_array_predict_what_xgboost_does(rows):
    inputs, parameters = rows[0].table.to_numpy(), {"max_depth": 6, "subsample": 0.8}
    reference = xgboost.train(parameters | {"base_score": rows[1].mean()}, xgboost.DMatrix(inputs, rows[1]), 30)
    trees = _trees.grow(inputs, rows[1], parameters, 30, Training())
    np.testing.assert_allclose(
        _trees.predict(trees, inputs * 1.01), reference.inplace_predict(inputs * 1.01), rtol=1e-5
    )
