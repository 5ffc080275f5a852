"""Which model forecasts use, and with which settings."""

from dataclasses import dataclass

from cropyield_desktop.app.limits import DEVICES, check_choice, check_numbers
from cropyield_desktop.plugin import Kind
from cropyield_desktop.plugin_host.discovery import built_in_models
from cropyield_desktop.plugin_host.registry import DEFAULT_MODEL, available_models, find_model
from cropyield_desktop.runtime.jobs import UNWATCHED, Job
from cropyield_desktop.runtime.messages import _, listed
from cropyield_desktop.store.model_cache import stored_model_names
from cropyield_desktop.store.model_settings import load_model_settings
from cropyield_desktop.store.workspace import Workspace
from cropyield_desktop.training.choice import ModelChoice


@dataclass(frozen=True)
class ModelRequest:
    """What a user has said about the model, which may be nothing."""

    model: str | None = None
    """By default the workspace's model for cycles, and `auto` for regions."""
    seed: int = 0
    device: str = "auto"


WORKSPACES_MODEL = ModelRequest()


def workspace_model(workspace: Workspace, wait_s: float | None = None) -> str:
    """The name of the model that was chosen for this workspace's forecasts. It may not be installed here."""
    return workspace.documents("settings", wait_s).get("model", DEFAULT_MODEL)


def use_model(workspace: Workspace, name: str) -> None:
    """Make it the workspace's model, for the window, the command line and Python alike."""
    workspace.save_document("settings", "model", find_model(name, "cycles").name)


def choose_model(
    workspace: Workspace, request: ModelRequest = WORKSPACES_MODEL, kind: Kind = "cycles", job: Job = UNWATCHED
) -> ModelChoice:
    """The model to use, with each crop's settings.

    A model that was asked for by name must be there. If the workspace's own is not, `auto` serves, with a note.
    """
    check_choice("device", request.device, DEVICES)
    check_numbers(seed=request.seed)
    name = request.model or (_usable_workspace_model(workspace, job) if kind == "cycles" else DEFAULT_MODEL)
    settings = load_model_settings(workspace, name) if kind == "cycles" else {}
    return ModelChoice(find_model(name, kind, job), int(request.seed), request.device, settings)


def model_version(name: str, kind: Kind) -> str | None:
    """The version of the model as it is installed now, or None if it is missing or has changed since it was loaded.

    It starts no process, so the window can ask at any time.
    """
    model = built_in_models().get(name) or available_models(kind).get(name)
    return model.version if model else None


def missing_models_note(workspace: Workspace) -> str:
    """A sentence that names the models that the workspace has used and this computer lacks. Empty if there are none."""
    used = {*stored_model_names(workspace), workspace_model(workspace)}
    missing = sorted(used - {*available_models("cycles", examine_new=True), *available_models("regions")})
    if not missing:
        return ""
    return _("This workspace has used models that are not installed here: {names}.", names=listed(missing))


def unavailable_note(name: str) -> str:
    """The sentence that says why forecasts do not use the workspace's model."""
    return _(
        "The workspace's model, {name}, cannot be used here. Forecasts use {model}.", name=name, model=DEFAULT_MODEL
    )


def _usable_workspace_model(workspace: Workspace, job: Job) -> str:
    name = workspace_model(workspace)
    if name in built_in_models() or name in available_models("cycles", examine_new=True, job=job):
        return name
    job.on_note(unavailable_note(name))
    return DEFAULT_MODEL
