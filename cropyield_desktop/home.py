"""The user's own folder: settings, installed plugins, logs and automatic backups."""

import json
import os
from pathlib import Path

import platformdirs

SAFE_MODE_VARIABLE = "CROPYIELD_SAFE_MODE"


def home_folder(*parts: str) -> Path:
    """A folder inside it, created on first use. The default is local, so OneDrive never syncs a file in use."""
    root = os.environ.get("CROPYIELD_HOME") or platformdirs.user_data_path("CropYieldDesktop", appauthor=False)
    folder = Path(root, *parts)
    folder.mkdir(parents=True, exist_ok=True)
    return folder


def read_preferences() -> dict[str, str]:
    """What belongs to this user and computer, not to a workspace. They are conveniences: a damaged file is empty."""
    try:
        return dict(json.loads((home_folder() / "preferences.json").read_bytes()))
    except (OSError, ValueError, TypeError):
        return {}


def save_preference(name: str, value: str) -> None:
    (home_folder() / "preferences.json").write_text(json.dumps(read_preferences() | {name: value}))
