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


def load_model_settings(workspace: Workspace, model: str) -> dict[str, CropSettings]:
    """The model's settings by crop. A crop that has none is absent."""
    query = "SELECT crop, settings, seen_until FROM model_settings JOIN crops ON id = crop_id WHERE model = ?"
    with workspace.connect() as connection:
        rows = connection.execute(query, (model,)).fetchall()
    return {
        crop: CropSettings(values=json.loads(values), seen_until=pd.Timestamp(seen_until))
        for crop, values, seen_until in rows
    }


def save_model_settings(workspace: Workspace, model: str, crop: str, settings: CropSettings) -> None:
    """Replace the model's settings for that crop."""
    statement = "INSERT OR REPLACE INTO model_settings SELECT id, ?, ?, ? FROM crops WHERE crop = ?"
    with workspace.writing("model_settings") as connection:
        connection.execute(statement, (model, json.dumps(settings.values), str(settings.seen_until.date()), crop))
