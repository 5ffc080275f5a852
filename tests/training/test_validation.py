import numpy as np
import pandas as pd
import pytest

from cropyield_desktop.plugin_host.fitting import Recipe
from cropyield_desktop.plugin_host.registry import find_model
from cropyield_desktop.runtime.jobs import UNWATCHED
from cropyield_desktop.samples.samples import Examples
from cropyield_desktop.training import validation
from tests.helpers import assert_columns


def recipe(name, **chosen):
    return Recipe(find_model(name, "cycles"), chosen)


def test_a_changed_yield_seed_or_setting_is_a_different_recipe(examples):
    samples = examples.samples
    yields = examples.yield_kg_ha
    plain = recipe("xgboost")
    variants = [
        (plain, examples),
        (plain, Examples(samples, yields + 1)),
        (Recipe(plain.model, {}, 1), examples),
        (recipe("xgboost", gamma=1), examples),
    ]
    assert len({validation.recipe_hash(*variant) for variant in variants}) == 4


def test_validation_rows_always_end_after_the_training_rows(examples):
    ends = examples.samples.keys["end"]
    folds = examples.samples.forward_folds()
    assert len(folds) == 3
    assert all(ends[earlier].max() < ends[later].min() for earlier, later in folds)


def test_the_validation_has_its_declared_columns_and_is_indexed_by_position(examples):
    table = validation.train(recipe("average"), examples, "cpu", UNWATCHED).validation
    assert_columns(table, validation.VALIDATION_COLUMNS)
    np.testing.assert_array_equal(table["observed"], examples.yield_kg_ha[table.index])


@pytest.mark.parametrize("model", ["auto", "average"])
def test_changing_a_later_folds_yields_moves_no_earlier_prediction_and_none_of_its_own(examples, model):
    examples = examples.take(np.arange(90))
    _earlier, last_fold = examples.samples.forward_folds()[-1]
    # The last yield before the fold is doubted, unless the fold's own low yields may bear it out.
    examples.yield_kg_ha[last_fold[0] - 1] *= 0.1
    changed_kg_ha = examples.yield_kg_ha.copy()
    changed_kg_ha[last_fold] *= np.random.default_rng(0).uniform(0.1, 0.14, len(last_fold))
    before, after = (
        validation.train(recipe(model), each, "cpu", UNWATCHED).validation
        for each in (examples, examples._replace(yield_kg_ha=changed_kg_ha))
    )
    assert len(before) > len(last_fold) > 0
    pd.testing.assert_series_equal(before["predicted"], after["predicted"][before.index], check_exact=True)


def test_fits_kept_from_a_shorter_history_give_the_same_validation(examples):
    fold_fits = {}
    validation.train(recipe("auto"), examples.take(np.arange(70)), "cpu", UNWATCHED, fold_fits)
    kept = list(fold_fits.values())
    longer = examples.take(np.arange(75))
    with_kept = validation.train(recipe("auto"), longer, "cpu", UNWATCHED, fold_fits)
    assert any(fit in kept for fit in fold_fits.values())
    pd.testing.assert_frame_equal(
        with_kept.validation, validation.train(recipe("auto"), longer, "cpu", UNWATCHED).validation
    )
