"""Training with validation forward in time, and reuse of a stored model whose recipe and data are the same."""

import hashlib
import json
from dataclasses import dataclass

import numpy as np
import pandas as pd

from cropyield_desktop.plugin_host.fitting import FitTask, FittedModel, Recipe
from cropyield_desktop.plugin_host.registry import BASELINE_MODEL, find_model
from cropyield_desktop.runtime.jobs import Job
from cropyield_desktop.runtime.messages import _
from cropyield_desktop.samples.samples import Examples, Samples
from cropyield_desktop.training.scheduling import fit_all

MIN_ROWS = 8
_MIN_FOLD_ROWS = 3


@dataclass(frozen=True, eq=False)
class ValidatedModel:
    fitted: FittedModel
    validation: pd.DataFrame
    """The keys of the rows that were predicted from earlier ones, with `observed`, `predicted` and `baseline` kg/ha."""
    row_count: int
    recipe_hash: str


def train(recipe: Recipe, rows: Examples, device: str, job: Job) -> ValidatedModel:
    samples = rows.samples
    baseline = Recipe(find_model(BASELINE_MODEL, samples.kind))
    asked, recipe = recipe, baseline if len(samples) < MIN_ROWS else recipe
    # Newest first: that fold is the longest fit, and the one whose curves are drawn.
    folds = [fold for fold in samples.forward_folds()[::-1] if len(fold[0]) >= _MIN_FOLD_ROWS]
    splits = [[rows.take(part) for part in fold] for fold in folds]

    def validated(fits: list[FittedModel]) -> np.ndarray:
        predicted = np.full(len(samples), np.nan)
        for (_earlier, later), fit in zip(folds, fits, strict=True):
            predicted[later] = fit.predicted_kg_ha
        return predicted

    plain = validated(
        fit_all([FitTask(baseline, earlier, later) for earlier, later in splits], "cpu", job.part(0, 0.02))
    )
    checks = [FitTask(recipe, earlier, later, drawn=not index) for index, (earlier, later) in enumerate(splits)]
    job.report(0.02, _("Training {model}", model=recipe.model.name))
    if recipe.model.validates_itself:
        (final,) = fit_all([FitTask(recipe, rows, drawn=True)], device, job.part(0.02, 1))
        predicted = np.where(np.isnan(plain), np.nan, final.predicted_kg_ha)
    else:
        final, *others = fit_all([FitTask(recipe, rows, drawn=not checks), *checks], device, job.part(0.02, 1))
        final.losses = (others or [final])[0].losses
        predicted = validated(others)
    return ValidatedModel(final, validation_table(rows, predicted, plain), len(samples), recipe_hash(asked, rows))


def validation_table(rows: Examples, predicted: np.ndarray, baseline: np.ndarray) -> pd.DataFrame:
    return rows[0].keys.assign(observed=rows[1], predicted=predicted, baseline=baseline).dropna(subset="predicted")


def recipe_hash(recipe: Recipe, rows: Examples) -> str:
    words = json.dumps([recipe.model.name, recipe.model.version, recipe.settings, recipe.seed], sort_keys=True)
    return hashlib.sha256(words.encode() + rows[0].digest() + rows[1].tobytes()).hexdigest()


def split_in_time(samples: Samples) -> list[np.ndarray]:
    """The first 70% of the rows for training, the next 15% for validation and the last 15% for testing."""
    order = np.argsort(samples.keys["end"].to_numpy(), kind="stable")
    return np.split(order, [round(0.70 * len(order)), round(0.85 * len(order))])
