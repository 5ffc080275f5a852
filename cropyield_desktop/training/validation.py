"""Training a model, with validation forward in time beside the baseline's."""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from cropyield_desktop.plugin_host.fitting import FitTask, FittedModel, Recipe
from cropyield_desktop.plugin_host.registry import BASELINE_MODEL, find_model
from cropyield_desktop.records.columns import Columns
from cropyield_desktop.runtime.jobs import Job
from cropyield_desktop.runtime.messages import _, ngettext
from cropyield_desktop.samples.samples import SAMPLE_KEY_COLUMNS, Examples, Samples
from cropyield_desktop.training.scheduling import fit_all

MIN_EXAMPLES = 8
"""Below this many examples, any model is replaced by `average`. A judgement: fewer show nothing but their mean."""
# A judgement: the errors of a model that learnt from one or two yields say nothing about the real one's.
_MIN_FOLD_TRAINING_ROWS = 3
# Of the progress bar, roughly: the baseline is nearly instant.
_BASELINE_SHARE = 0.02
# The first paper's split, in order of time: 70% to train, 15% to validate and 15% to test.
_TRAINING_ENDS_AT = 0.70
_VALIDATION_ENDS_AT = 0.85

VALIDATION_COLUMNS: Columns = SAMPLE_KEY_COLUMNS | {
    "observed": "the recorded yield, in kg/ha",
    "predicted": "the model's yield in kg/ha, from a fit on earlier examples alone",
    "baseline": "the same from `average`",
}
"""Regions have one more column, `spread`, which follows `end`."""


@dataclass(frozen=True, eq=False)
class ValidatedModel:
    """A model that was fitted on all the examples, with how well it predicted the later ones from the earlier."""

    fitted: FittedModel
    validation: pd.DataFrame
    """`VALIDATION_COLUMNS`, for each example that was predicted from earlier ones. Its position is the index."""
    example_count: int
    """The number of examples that it was fitted on."""
    recipe_hash: str
    """Of the recipe that was asked for, also where `average` replaced it."""


@dataclass(frozen=True, eq=False)
class _Fold:
    training: Examples
    held_out: Examples
    held_out_positions: np.ndarray
    """Where the held-out examples are among all of them."""


def train(recipe: Recipe, examples: Examples, device: str, job: Job) -> ValidatedModel:
    """Fit the recipe on all the examples, and validate it and the baseline on the same forward folds."""
    example_count = len(examples.samples)
    baseline = Recipe(find_model(BASELINE_MODEL, examples.samples.kind))
    used = recipe if example_count >= MIN_EXAMPLES else baseline
    folds = _folds_newest_first(examples)

    baseline_tasks = [FitTask(baseline, fold.training, fold.held_out) for fold in folds]
    baseline_fits = fit_all(baseline_tasks, "cpu", job.part(0, _BASELINE_SHARE))
    baseline_kg_ha = _held_out_predictions(folds, baseline_fits, example_count)

    job.report(_BASELINE_SHARE, _("Training {model}", model=used.model.name))
    rest_of_job = job.part(_BASELINE_SHARE, 1)
    if used.model.validates_itself:
        (fitted,) = fit_all([FitTask(used, examples, reports_losses=True)], device, rest_of_job)
        # Only where the baseline has a prediction too, so that the two are scored on the same examples.
        predicted_kg_ha = np.where(np.isnan(baseline_kg_ha), np.nan, fitted.predicted_kg_ha)
    else:
        fitted, fold_fits = _fit_on_all_and_on_folds(used, examples, folds, device, rest_of_job)
        predicted_kg_ha = _held_out_predictions(folds, fold_fits, example_count)

    return ValidatedModel(
        fitted=fitted,
        validation=validation_table(examples, predicted_kg_ha, baseline_kg_ha),
        example_count=example_count,
        recipe_hash=recipe_hash(recipe, examples),
    )


def validation_table(examples: Examples, predicted_kg_ha: np.ndarray, baseline_kg_ha: np.ndarray) -> pd.DataFrame:
    """`VALIDATION_COLUMNS` for the examples whose prediction is not NaN. The arrays have a value for every example."""
    table = examples.samples.keys.assign(
        observed=examples.yield_kg_ha, predicted=predicted_kg_ha, baseline=baseline_kg_ha
    )
    return table.dropna(subset="predicted")


def recipe_hash(recipe: Recipe, examples: Examples) -> str:
    """A text that is the same only for the same plugin, version, settings, seed and training data.

    The device is no part of it.
    """
    description = json.dumps([recipe.model.name, recipe.model.version, recipe.settings, recipe.seed], sort_keys=True)
    digest = hashlib.sha256(description.encode())
    digest.update(examples.samples.digest())
    digest.update(examples.yield_kg_ha.tobytes())
    return digest.hexdigest()


def split_in_time(samples: Samples) -> list[np.ndarray]:
    """Three arrays of positions: the first 70% of the samples for training, then validation, then the test."""
    oldest_first = np.argsort(samples.keys["end"].to_numpy(), kind="stable")
    return np.split(oldest_first, [round(_TRAINING_ENDS_AT * len(samples)), round(_VALIDATION_ENDS_AT * len(samples))])


def _folds_newest_first(examples: Examples) -> list[_Fold]:
    """The newest has the most to learn from, so it is the longest fit and should start first."""
    return [
        _Fold(training=examples.take(earlier), held_out=examples.take(later), held_out_positions=later)
        for earlier, later in reversed(examples.samples.forward_folds())
        if len(earlier) >= _MIN_FOLD_TRAINING_ROWS
    ]


def _fit_on_all_and_on_folds(
    recipe: Recipe, examples: Examples, folds: Sequence[_Fold], device: str, job: Job
) -> tuple[FittedModel, list[FittedModel]]:
    """The fit on all the examples, and one for each fold.

    The first is given the newest fold's losses, since only a fold has held-out examples for a validation curve.
    """
    final_task = FitTask(recipe, examples, reports_losses=not folds)
    fold_tasks = [FitTask(recipe, fold.training, fold.held_out, reports_losses=fold is folds[0]) for fold in folds]
    final_fit, *fold_fits = fit_all([final_task, *fold_tasks], device, job)
    if fold_fits:
        final_fit.losses = fold_fits[0].losses
    return final_fit, fold_fits


def _held_out_predictions(folds: Sequence[_Fold], fits: Sequence[FittedModel], example_count: int) -> np.ndarray:
    """For each example, its yield in kg/ha from the fold that held it out. NaN for the earliest, which none did."""
    predicted_kg_ha = np.full(example_count, np.nan)
    for fold, fit in zip(folds, fits, strict=True):
        predicted_kg_ha[fold.held_out_positions] = fit.predicted_kg_ha
    return predicted_kg_ha


def few_harvests_note(count: int) -> str:
    """The sentence for a model that had fewer than `MIN_EXAMPLES` examples, and so is the baseline."""
    return ngettext(
        "Only {count} past harvest, so this is its yield.",
        "Only {count} past harvests, so this is their average.",
        count,
    )
