"""Stored models: a recipe, with fitted weights beside it in a format that runs no code when loaded."""

import io
import json
import zipfile
from dataclasses import dataclass
from datetime import datetime
from typing import Any

import numpy as np

from cropyield_desktop.store.connection import connect
from cropyield_desktop.store.workspace import Workspace

KEPT_PER_MODEL = 3


@dataclass(frozen=True)
class StoredModel:
    description: dict[str, Any]
    arrays: dict[str, np.ndarray]


def save_model(workspace: Workspace, subject: str, model: str, recipe_hash: str, stored: StoredModel) -> None:
    packed = io.BytesIO()
    np.savez_compressed(packed, allow_pickle=False, **stored.arrays)
    row = (subject, model, recipe_hash, datetime.now().isoformat(timespec="seconds"), json.dumps(stored.description))
    with workspace.writing("models") as connection:
        connection.execute("INSERT OR REPLACE INTO models VALUES (NULL, ?, ?, ?, ?, ?, ?)", (*row, packed.getvalue()))
        connection.execute(
            """DELETE FROM models WHERE subject = ?1 AND model = ?2 AND id NOT IN
               (SELECT id FROM models WHERE subject = ?1 AND model = ?2 ORDER BY id DESC LIMIT ?3)""",
            (subject, model, KEPT_PER_MODEL),
        )


def load_model(workspace: Workspace, recipe_hash: str) -> StoredModel | None:
    """The stored model, or None if it is absent or unreadable: it can always be trained again."""
    with connect(workspace.path) as connection:
        row = connection.execute(
            "SELECT description, arrays FROM models WHERE recipe_hash = ?", (recipe_hash,)
        ).fetchone()
    if row is None:
        return None
    try:
        return StoredModel(json.loads(row[0]), dict(np.load(io.BytesIO(row[1]), allow_pickle=False)))
    except (ValueError, OSError, EOFError, zipfile.BadZipFile):
        return None


def stored_model_names(workspace: Workspace) -> set[str]:
    with connect(workspace.path) as connection:
        return {name for (name,) in connection.execute("SELECT model FROM models UNION SELECT model FROM outlooks")}
