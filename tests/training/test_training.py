import numpy as np
import pytest
import xgboost
from cropyield_plugins._shared import trees as _trees

from cropyield_desktop.plugin import Training
from cropyield_desktop.plugin_host.fitting import Recipe
from cropyield_desktop.plugin_host.registry import find_model
from cropyield_desktop.runtime.jobs import UNWATCHED
from cropyield_desktop.samples.samples import Examples
from cropyield_desktop.training import validation
from cropyield_desktop.training.scores import ranking, scores
from tests.helpers import forecast


def recipe(name, **chosen):
    return Recipe(find_model(name, "cycles"), chosen)


def test_auto_beats_the_average_and_its_ranges_are_in_order(demo):
    outlook = forecast(demo)
    errors = ranking([outlook.models["bok choy"].trained]).set_index("model")["rmse"]
    assert errors["auto"] < 0.7 * errors["average"]
    assert outlook.cycles.eval("yield_low_kg_ha < yield_kg_ha < yield_high_kg_ha").all()


@pytest.mark.parametrize("count", [1, 10, 30])
def test_auto_copes_with_few_cycles_zero_yields_and_new_plots(rows, count):
    samples = rows.samples
    yields = rows.yield_kg_ha
    few = np.where(np.arange(count) % 5 == 4, 0, yields[:count])
    trained = validation.train(recipe("auto"), Examples(samples.take(np.arange(count)), few), "cpu", UNWATCHED)
    predicted = trained.fitted.predict(samples)
    assert 0.4 * few.mean() < predicted.mean() < 1.6 * few.mean()


def test_scores_match_values_worked_by_hand():
    assert scores(np.array([0.0, 100, 200]), np.array([10.0, 110, 190])) == pytest.approx(
        {"rmse": 10, "mape": 7.5, "r2": 0.985}
    )


def test_trees_kept_as_an_array_predict_what_xgboost_does(rows):
    inputs = rows.samples.table.to_numpy()
    parameters = {"max_depth": 6, "subsample": 0.8}
    reference = xgboost.train(
        parameters | {"base_score": rows.yield_kg_ha.mean()}, xgboost.DMatrix(inputs, rows.yield_kg_ha), 30
    )
    trees = _trees.grow(inputs, rows.yield_kg_ha, parameters, 30, Training())
    np.testing.assert_allclose(
        _trees.predict(trees, inputs * 1.01), reference.inplace_predict(inputs * 1.01), rtol=1e-5
    )
