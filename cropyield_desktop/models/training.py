"""Training with validation forward in time, and reuse of a stored model whose recipe and data are the same."""

import hashlib
import json
from dataclasses import asdict, dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from cropyield_desktop.jobs import Job
from cropyield_desktop.messages import Refusal, _
from cropyield_desktop.models.fitting import Fitted, Recipe, Rows, Task, fit_all
from cropyield_desktop.models.registry import BASELINE_MODEL, DEFAULT_MODEL, find_model
from cropyield_desktop.samples.encoding import Encoding
from cropyield_desktop.samples.samples import Kind
from cropyield_desktop.store.model_cache import StoredModel, load_model, save_model
from cropyield_desktop.store.workspace import Workspace

MIN_ROWS = 8
_MIN_FOLD_ROWS = 3


@dataclass(frozen=True)
class Options:
    model: str = DEFAULT_MODEL
    seed: int = 0
    device: str = "auto"
    settings: dict[str, Any] = field(default_factory=dict)
    """On top of those that the workspace keeps for the model."""

    def recipe(self, workspace: Workspace, kind: Kind) -> Recipe:
        kept = workspace.documents("model_settings").get(self.model, {})
        return Recipe(find_model(self.model, kind), kept | self.settings, self.seed)


@dataclass(frozen=True, eq=False)
class Trained:
    fitted: Fitted
    validation: pd.DataFrame
    """The keys of the rows that were predicted from earlier ones, with `observed`, `predicted` and `baseline` kg/ha."""
    row_count: int
    recipe_hash: str


def train(recipe: Recipe, rows: Rows, device: str, job: Job) -> Trained:
    samples, yield_kg_ha = rows
    baseline = Recipe(find_model(BASELINE_MODEL, samples.kind))
    asked, recipe = recipe, baseline if len(samples) < MIN_ROWS else recipe
    # Newest first: that fold is the longest fit, and the one whose curves are drawn.
    folds = [fold for fold in samples.forward_folds()[::-1] if len(fold[0]) >= _MIN_FOLD_ROWS]
    splits = [[(samples.take(part), yield_kg_ha[part]) for part in fold] for fold in folds]

    def validated(fits: list[Fitted]) -> np.ndarray:
        predicted = np.full(len(samples), np.nan)
        for (_earlier, later), fit in zip(folds, fits, strict=True):
            predicted[later] = fit.predicted_kg_ha
        return predicted

    plain = validated(fit_all([Task(baseline, earlier, later) for earlier, later in splits], "cpu", job.part(0, 0.02)))
    checks = [Task(recipe, earlier, later, drawn=not index) for index, (earlier, later) in enumerate(splits)]
    job.report(0.02, _("Training {model}", model=recipe.model.name))
    if recipe.model.validates_itself:
        (final,) = fit_all([Task(recipe, rows, drawn=True)], device, job.part(0.02, 1))
        predicted = np.where(np.isnan(plain), np.nan, final.predicted_kg_ha)
    else:
        final, *others = fit_all([Task(recipe, rows, drawn=not checks), *checks], device, job.part(0.02, 1))
        final.losses = (others or [final])[0].losses
        predicted = validated(others)
    return Trained(final, _validation(rows, predicted, plain), len(samples), recipe_hash(asked, rows))


def trained_model(
    workspace: Workspace, subject: str, recipe: Recipe, rows: Rows, device: str, job: Job, *, again: bool = False
) -> Trained:
    """The stored model for exactly this recipe and data, or else a new one, which is stored."""
    if not again and (stored := stored_model(workspace, recipe, rows)):
        return stored
    trained = train(recipe, rows, device, job)
    fitted, (samples, _yields) = trained.fitted, rows
    description = {
        "model": fitted.recipe.model.name,
        "version": fitted.recipe.model.version,
        "settings": fitted.recipe.settings,
        "seed": fitted.recipe.seed,
        "encoding": asdict(fitted.encoding),
        "losses": fitted.losses,
        "device": fitted.device,
        "saved": fitted.state is not None,
    }
    arrays = {f"state.{name}": values for name, values in (fitted.state or {}).items()}
    arrays |= {
        name: trained.validation[name].reindex(range(len(samples))).to_numpy() for name in ("predicted", "baseline")
    }
    job.check()
    try:
        save_model(workspace, subject, recipe.model.name, trained.recipe_hash, StoredModel(description, arrays))
    except Refusal as refusal:
        # Storing only saves time later, so a read-only workspace still gets its forecast.
        if again:
            raise
        job.on_note(_("The model was not stored. {cause}", cause=refusal))
    return trained


def stored_model(workspace: Workspace, recipe: Recipe, rows: Rows) -> Trained | None:
    stored = load_model(workspace, wanted := recipe_hash(recipe, rows))
    if stored is None:
        return None
    about, arrays = stored.description, stored.arrays
    state = {name.removeprefix("state."): values for name, values in arrays.items() if name.startswith("state.")}
    used = Recipe(find_model(about["model"], rows[0].kind), about["settings"], about["seed"])
    fitted = Fitted(
        used,
        Encoding(**about["encoding"]),
        state if about["saved"] else None,
        None if about["saved"] else rows,
        losses=about["losses"],
        device=about["device"],
    )
    return Trained(fitted, _validation(rows, arrays["predicted"], arrays["baseline"]), len(rows[1]), wanted)


def _validation(rows: Rows, predicted: np.ndarray, baseline: np.ndarray) -> pd.DataFrame:
    return rows[0].keys.assign(observed=rows[1], predicted=predicted, baseline=baseline).dropna(subset="predicted")


def recipe_hash(recipe: Recipe, rows: Rows) -> str:
    words = json.dumps([recipe.model.name, recipe.model.version, recipe.settings, recipe.seed], sort_keys=True)
    return hashlib.sha256(words.encode() + rows[0].digest() + rows[1].tobytes()).hexdigest()
