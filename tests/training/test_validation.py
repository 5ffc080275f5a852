import numpy as np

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
