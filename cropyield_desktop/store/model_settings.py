"""The settings that were typed or tuned for a model, crop by crop."""

import json
from dataclasses import dataclass
from typing import Any

import pandas as pd

from cropyield_desktop.store.workspace import Workspace


@dataclass(frozen=True)
class CropSettings:
    """One model's settings for one crop."""

    values: dict[str, Any]
    seen_until: pd.Timestamp
    """Whoever chose them could see the harvests up to this day, so a replay of earlier days is not blind."""
    used_from: pd.Timestamp
    """Forecasts for earlier days keep the settings that they had."""
    earlier: "CropSettings | None" = None

    def values_on(self, day: pd.Timestamp) -> dict[str, Any]:
        """Those that were in use on that day."""
        if self.used_from <= day:
            return self.values
        return self.earlier.values_on(day) if self.earlier else {}


def load_model_settings(workspace: Workspace, model: str) -> dict[str, CropSettings]:
    """The model's latest settings by crop. A crop that has none is absent."""
    query = """SELECT crop, settings, seen_until, used_from FROM model_settings JOIN crops ON id = crop_id
               WHERE model = ? ORDER BY used_from"""
    by_crop: dict[str, CropSettings] = {}
    with workspace.connect() as connection:
        for crop, values, seen_until, used_from in connection.execute(query, (model,)):
            days = pd.Timestamp(seen_until), pd.Timestamp(used_from)
            by_crop[crop] = CropSettings(json.loads(values), *days, earlier=by_crop.get(crop))
    return by_crop


def save_model_settings(workspace: Workspace, model: str, crop: str, settings: CropSettings) -> None:
    """Make these the model's settings for that crop, from their day on."""
    values = {
        "model": model,
        "crop": crop,
        "settings": json.dumps(settings.values),
        "seen_until": str(settings.seen_until.date()),
        "used_from": str(settings.used_from.date()),
    }
    superseded = """DELETE FROM model_settings WHERE model = :model AND used_from >= :used_from
                    AND crop_id = (SELECT id FROM crops WHERE crop = :crop)"""
    new = (
        "INSERT INTO model_settings SELECT id, :model, :settings, :seen_until, :used_from FROM crops WHERE crop = :crop"
    )
    with workspace.writing("model_settings") as connection:
        connection.execute(superseded, values)
        connection.execute(new, values)
