"""Stored models: a cache of what each recipe gave, in a format that runs no code when loaded."""

import io
import json
from dataclasses import dataclass
from datetime import datetime
from typing import Any

import numpy as np

from cropyield_desktop.store.connection import Unusable
from cropyield_desktop.store.model_checksum import model_checksum
from cropyield_desktop.store.workspace import Workspace

# For each subject and model. A judgement: an undo or a look at an earlier date then seldom needs training.
KEPT_PER_MODEL = 3


@dataclass(frozen=True)
class StoredModel:
    """A fitted model as it is kept."""

    description: dict[str, Any]
    """Anything that JSON can hold."""
    arrays: dict[str, np.ndarray]


def save_model(workspace: Workspace, subject: str, model: str, recipe_hash: str, stored: StoredModel) -> None:
    """Keep a model under its recipe's hash, and drop the oldest ones of that name and subject, such as a crop."""
    archive = io.BytesIO()
    np.savez_compressed(archive, allow_pickle=False, **stored.arrays)
    arrays = archive.getvalue()
    description = json.dumps(stored.description)
    row = {
        "subject": subject,
        "model": model,
        "recipe_hash": recipe_hash,
        "trained_at": datetime.now().isoformat(timespec="seconds"),
        "description": description,
        "arrays": arrays,
        "checksum": model_checksum(recipe_hash.encode(), description.encode(), arrays),
    }
    placeholders = ", ".join(f":{name}" for name in row)
    with workspace.writing("models") as connection:
        connection.execute(f"INSERT OR REPLACE INTO models ({', '.join(row)}) VALUES ({placeholders})", row)
        connection.execute(
            """DELETE FROM models WHERE subject = :subject AND model = :model AND id NOT IN
               (SELECT id FROM models WHERE subject = :subject AND model = :model ORDER BY id DESC LIMIT :kept)""",
            {"subject": subject, "model": model, "kept": KEPT_PER_MODEL},
        )


def load_model(workspace: Workspace, recipe_hash: str) -> StoredModel | None:
    """The model exactly as it was saved, or None if it is absent or damaged: it can always be trained again."""
    # As bytes, since damaged text may not be UTF-8.
    query = """SELECT CAST(description AS BLOB), CAST(arrays AS BLOB), CAST(checksum AS BLOB)
               FROM models WHERE recipe_hash = ?"""
    try:
        with workspace.connect() as connection:
            row = connection.execute(query, (recipe_hash,)).fetchone()
    except Unusable:
        # The damage has reached SQLite's links between the row's pages. Saving the new model will report it.
        return None
    if row is None or None in row:
        return None
    description, arrays, checksum = row
    if checksum != model_checksum(recipe_hash.encode(), description, arrays).encode():
        return None
    return StoredModel(json.loads(description), dict(np.load(io.BytesIO(arrays), allow_pickle=False)))


def stored_model_names(workspace: Workspace) -> set[str]:
    """The names of the models that are stored in the workspace, or that made one of its issued outlooks."""
    with workspace.connect() as connection:
        return {name for (name,) in connection.execute("SELECT model FROM models UNION SELECT model FROM outlooks")}
