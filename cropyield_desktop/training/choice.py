"""Which model to train, and how."""

from dataclasses import dataclass, field
from typing import Any

from cropyield_desktop.plugin_host.fitting import Recipe
from cropyield_desktop.plugin_host.registry import DEFAULT_MODEL, find_model
from cropyield_desktop.samples.samples import Kind
from cropyield_desktop.store.workspace import Workspace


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
