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
from cropyield_desktop.training.doubts import believed, is_believed
from cropyield_desktop.training.scheduling import fit_all

MIN_EXAMPLES = 8
"""Below this many examples, any model is replaced by `average`. A judgement: fewer show nothing but their mean."""
# A judgement: the errors of a model that learnt from one or two yields say nothing about the real one's.
_MIN_FOLD_TRAINING_ROWS = 3
# Raised whenever models come to be fitted or validated in another way, so that stored ones are trained again.
_PROTOCOL = 2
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
    """`VALIDATION_COLUMNS`, for each believed example that was predicted from earlier ones, by its position."""
    example_count: int
    """The number of examples that it was given, with the doubted ones."""
    recipe_hash: str
    """Of the recipe that was asked for, also where `average` replaced it."""


@dataclass(frozen=True, eq=False)
class _Fold:
    training: Examples
    held_out: Examples
    held_out_positions: np.ndarray
    """Where the held-out examples are among all of them."""


FoldFits = dict[str, FittedModel]
"""Fits on folds by their `recipe_hash`, for a caller that trains again and again on a growing history."""


def train(
    recipe: Recipe, examples: Examples, device: str, job: Job, fold_fits: FoldFits | None = None
) -> ValidatedModel:
    """Fit the recipe on all the believed examples, and validate it and the baseline on the same forward folds.

    Each fold is a whole fit that sees none of the examples on which it is scored. Those in `fold_fits` are not done
    again, and it is left with the present ones.
    """
    example_count = len(examples.samples)
    baseline = Recipe(find_model(BASELINE_MODEL, examples.samples.kind))
    used = recipe if example_count >= MIN_EXAMPLES else baseline
    folds = _folds_newest_first(examples)

    baseline_tasks = [FitTask(baseline, fold.training, fold.held_out) for fold in folds]
    baseline_fits = fit_all(baseline_tasks, "cpu", job.part(0, _BASELINE_SHARE))
    baseline_kg_ha = _by_example(folds, [fit.predicted_kg_ha for fit in baseline_fits], example_count)

    job.report(_BASELINE_SHARE, _("Training {model}", model=used.model.name))
    kept_fits = {} if fold_fits is None else fold_fits
    fitted, by_fold = _fit_on_all_and_on_folds(used, examples, folds, kept_fits, device, job.part(_BASELINE_SHARE, 1))
    predicted_kg_ha = np.where(is_believed(examples), _by_example(folds, by_fold, example_count), np.nan)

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
    parts = [_PROTOCOL, recipe.model.name, recipe.model.version, recipe.settings, recipe.seed]
    description = json.dumps(parts, sort_keys=True)
    digest = hashlib.sha256(description.encode())
    digest.update(examples.samples.digest())
    digest.update(examples.yield_kg_ha.tobytes())
    return digest.hexdigest()


def split_in_time(samples: Samples) -> list[np.ndarray]:
    """Three arrays of positions: the first 70% of the samples for training, then validation, then the test."""
    oldest_first = np.argsort(samples.keys["end"].to_numpy(), kind="stable")
    return np.split(oldest_first, [round(_TRAINING_ENDS_AT * len(samples)), round(_VALIDATION_ENDS_AT * len(samples))])


def _folds_newest_first(examples: Examples) -> list[_Fold]:
    """The newest has the most to learn from, so it is the longest fit and should start first.

    Each doubts its training examples by themselves, or later yields would have a say in what it learns.
    """
    return [
        _Fold(training=believed(examples.take(earlier)), held_out=examples.take(later), held_out_positions=later)
        for earlier, later in reversed(examples.samples.forward_folds())
        if len(earlier) >= _MIN_FOLD_TRAINING_ROWS
    ]


def _fit_on_all_and_on_folds(
    recipe: Recipe, examples: Examples, folds: Sequence[_Fold], fold_fits: FoldFits, device: str, job: Job
) -> tuple[FittedModel, list[np.ndarray]]:
    """The fit on all the believed examples, and for each fold the kg/ha of its held-out ones.

    The first is given the newest fold's losses, since only a fold has held-out examples for a validation curve.
    """
    hashes = [recipe_hash(recipe, fold.training) for fold in folds]
    folds_by_hash = dict(zip(hashes, folds, strict=True))
    for outgrown in fold_fits.keys() - folds_by_hash.keys():
        del fold_fits[outgrown]
    new_tasks = {
        name: FitTask(recipe, fold.training, fold.held_out, reports_losses=fold is folds[0])
        for name, fold in folds_by_hash.items()
        if name not in fold_fits
    }
    final_task = FitTask(recipe, believed(examples), reports_losses=not folds)
    final_fit, *new_fits = fit_all([final_task, *new_tasks.values()], device, job)
    fold_fits.update(zip(new_tasks, new_fits, strict=True))
    if new_fits:
        final_fit.losses = new_fits[0].losses

    def held_out_kg_ha(name: str, fold: _Fold) -> np.ndarray:
        if name in new_tasks and new_tasks[name].held_out is fold.held_out:
            return fold_fits[name].predicted_kg_ha
        return fold_fits[name].predict(fold.held_out.samples, job)

    return final_fit, [held_out_kg_ha(name, fold) for name, fold in zip(hashes, folds, strict=True)]


def _by_example(folds: Sequence[_Fold], by_fold_kg_ha: Sequence[np.ndarray], example_count: int) -> np.ndarray:
    """For each example, its yield in kg/ha from the fold that held it out. NaN for the earliest, which none did."""
    predicted_kg_ha = np.full(example_count, np.nan)
    for fold, held_out_kg_ha in zip(folds, by_fold_kg_ha, strict=True):
        predicted_kg_ha[fold.held_out_positions] = held_out_kg_ha
    return predicted_kg_ha


def few_harvests_note(count: int) -> str:
    """The sentence for a model that had fewer than `MIN_EXAMPLES` examples, and so is the baseline."""
    return ngettext(
        "Only {count} past harvest, so this is its yield.",
        "Only {count} past harvests, so this is their average.",
        count,
    )
