"""Reusing a stored model whose recipe and data are the same."""

from dataclasses import asdict

from cropyield_desktop.plugin_host.fitting import FittedModel, Recipe
from cropyield_desktop.plugin_host.registry import find_model
from cropyield_desktop.runtime.jobs import Job
from cropyield_desktop.runtime.messages import Refusal, _
from cropyield_desktop.samples.encoding import Encoding
from cropyield_desktop.samples.samples import Examples
from cropyield_desktop.store.model_cache import StoredModel, load_model, save_model
from cropyield_desktop.store.workspace import Workspace
from cropyield_desktop.training.validation import ValidatedModel, recipe_hash, train, validation_table


def trained_model(
    workspace: Workspace, subject: str, recipe: Recipe, rows: Examples, device: str, job: Job, *, again: bool = False
) -> ValidatedModel:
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


def stored_model(workspace: Workspace, recipe: Recipe, rows: Examples) -> ValidatedModel | None:
    stored = load_model(workspace, wanted := recipe_hash(recipe, rows))
    if stored is None:
        return None
    about, arrays = stored.description, stored.arrays
    state = {name.removeprefix("state."): values for name, values in arrays.items() if name.startswith("state.")}
    used = Recipe(find_model(about["model"], rows[0].kind), about["settings"], about["seed"])
    fitted = FittedModel(
        used,
        Encoding(**about["encoding"]),
        state if about["saved"] else None,
        None if about["saved"] else rows,
        losses=about["losses"],
        device=about["device"],
    )
    return ValidatedModel(fitted, validation_table(rows, arrays["predicted"], arrays["baseline"]), len(rows[1]), wanted)
