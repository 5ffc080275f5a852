"""The user's own folder: settings, installed plugins, logs and automatic backups."""

import json
import locale
import os
import re
import sys
from pathlib import Path

import platformdirs

SAFE_MODE_VARIABLE = "CROPYIELD_SAFE_MODE"
TORCH_VERSION = "2.13.0"
# Named for what it fits, so that an upgrade to another torch or Python passes over it.
GPU_PREFERENCE = f"gpu {TORCH_VERSION} {sys.version_info.major}.{sys.version_info.minor}"


def user_folder(*parts: str) -> Path:
    """A folder inside it, created on first use. The default is local, so OneDrive never syncs a file in use."""
    root = os.environ.get("CROPYIELD_HOME") or platformdirs.user_data_path("CropYieldDesktop", appauthor=False)
    folder = Path(root, *parts)
    folder.mkdir(parents=True, exist_ok=True)
    return folder


def read_preferences() -> dict[str, str]:
    """What belongs to this user and computer, not to a workspace. They are conveniences: a damaged file is empty."""
    try:
        return dict(json.loads((user_folder() / "preferences.json").read_bytes()))
    except (OSError, ValueError, TypeError):
        return {}


def save_preference(name: str, value: str) -> None:
    draft = user_folder() / f"preferences-{os.getpid()}.part"
    draft.write_text(json.dumps(read_preferences() | {name: value}))
    draft.replace(user_folder() / "preferences.json")


def gpu_folder() -> Path | None:
    """Where the torch that was added for a GPU lies. Safe mode goes without it."""
    name = not os.environ.get(SAFE_MODE_VARIABLE) and read_preferences().get(GPU_PREFERENCE)
    return user_folder("gpu") / name if name else None


def preferred_language() -> str:
    """The user's choice, else the system's language."""
    system = f"{locale.getlocale()[0]} {os.environ.get('LANG')}"
    traditional = re.search(r"zh_(TW|HK|MO)|Chinese.*(Traditional|Taiwan|Hong Kong)", system)
    return (
        os.environ.get("CROPYIELD_LANGUAGE") or read_preferences().get("language") or ("zh_TW" if traditional else "en")
    )
