"""Which model to train, and how."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import pandas as pd

from cropyield_desktop.plugin_host.fitting import Recipe
from cropyield_desktop.plugin_host.loading import ModelInfo
from cropyield_desktop.store.model_settings import CropSettings


@dataclass(frozen=True)
class ModelChoice:
    """A model with all that it needs to be trained for any crop. `app.model_choice` makes it."""

    model: ModelInfo
    seed: int = 0
    device: str = "auto"
    settings: Mapping[str, CropSettings] = field(default_factory=dict)
    """By crop. Other crops, and regions, take the model's defaults."""
    as_of: pd.Timestamp = pd.Timestamp.max
    """The settings that were in use on this day count. Comparisons of models leave it, and so try the latest."""

    def recipe(self, crop: str = "") -> Recipe:
        """The recipe for that crop, or with none, for the regions."""
        chosen = self.settings[crop].values_on(self.as_of) if crop in self.settings else {}
        return Recipe(self.model, chosen, self.seed)
