"""Storing a trained model in the workspace, and reusing it while its recipe and training data are the same."""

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

# Sets the model's own arrays apart from the validation's, which are stored beside them.
_STATE_PREFIX = "state."


def trained_model(
    workspace: Workspace,
    subject: str,
    recipe: Recipe,
    examples: Examples,
    device: str,
    job: Job,
    *,
    again: bool = False,
) -> ValidatedModel:
    """The stored model for exactly this recipe and these examples, or else a new one, which is stored.

    `subject` is what the model is for, such as a crop: the workspace keeps the latest few for each. `again` trains
    whatever is stored.
    """
    if not again:
        stored = stored_model(workspace, recipe, examples)
        if stored is not None:
            return stored
    trained = train(recipe, examples, device, job)
    job.check()
    try:
        save_model(workspace, subject, recipe.model.name, trained.recipe_hash, _packed(trained))
    except Refusal as refusal:
        if again:
            raise
        # Storing only saves time later, so a read-only workspace still gets its forecast.
        job.on_note(_("The model was not stored. {cause}", cause=refusal))
    return trained


def stored_model(workspace: Workspace, recipe: Recipe, examples: Examples) -> ValidatedModel | None:
    """The stored model for exactly this recipe and these examples, or None."""
    wanted_hash = recipe_hash(recipe, examples)
    stored = load_model(workspace, wanted_hash)
    if stored is None:
        return None
    return ValidatedModel(
        fitted=_unpacked_fit(stored, examples),
        validation=validation_table(examples, stored.arrays["predicted"], stored.arrays["baseline"]),
        example_count=len(examples.samples),
        recipe_hash=wanted_hash,
    )


def _packed(trained: ValidatedModel) -> StoredModel:
    fitted = trained.fitted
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
    arrays = {_STATE_PREFIX + name: values for name, values in (fitted.state or {}).items()}
    for column in ("predicted", "baseline"):
        # A value for every example, with NaN for those that were not validated.
        arrays[column] = trained.validation[column].reindex(range(trained.example_count)).to_numpy()
    return StoredModel(description, arrays)


def _unpacked_fit(stored: StoredModel, examples: Examples) -> FittedModel:
    description = stored.description
    # The model that was used, which with few examples is not the one that was asked for.
    model = find_model(description["model"], examples.samples.kind)
    state = {
        name.removeprefix(_STATE_PREFIX): values
        for name, values in stored.arrays.items()
        if name.startswith(_STATE_PREFIX)
    }
    return FittedModel(
        recipe=Recipe(model, description["settings"], description["seed"]),
        encoding=Encoding(**description["encoding"]),
        state=state if description["saved"] else None,
        refit_on=None if description["saved"] else examples,
        losses=description["losses"],
        device=description["device"],
    )
