"""The user's language and the office's units."""

from cropyield_desktop.records.units import choose_units
from cropyield_desktop.runtime.messages import choose_language
from cropyield_desktop.runtime.user_folder import save_preference
from cropyield_desktop.store.workspace import Workspace


def save_language(code: str) -> None:
    """Speak this language, now and at later starts. It belongs to the user, and not to a workspace."""
    save_preference("language", code)
    choose_language(code)


def save_units(workspace: Workspace, area: str, weight: str) -> None:
    """Make these the office's units, and use them from now on."""
    workspace.save_document("settings", "units", {"area": area, "weight": weight})
    use_office_units(workspace)


def use_office_units(workspace: Workspace) -> None:
    """Show and read figures in this workspace's units. Commands and scripts keep to kilograms and hectares."""
    choose_units(**workspace.documents("settings").get("units", {}))
