"""Which model forecasts use, and with which settings."""

from cropyield_desktop.plugin_host.registry import DEFAULT_MODEL, available_models
from cropyield_desktop.runtime.messages import _, listed
from cropyield_desktop.store.model_cache import stored_model_names
from cropyield_desktop.store.workspace import Workspace


def missing_models_note(workspace: Workspace) -> str:
    """Names the models that the workspace has used and this computer lacks. Empty if there are none."""
    used = {*stored_model_names(workspace), workspace.documents("settings").get("model", DEFAULT_MODEL)}
    missing = sorted(used - {*available_models("cycles", look=True), *available_models("regions")})
    return (
        _("This workspace has used models that are not installed here: {names}.", names=listed(missing))
        if missing
        else ""
    )
