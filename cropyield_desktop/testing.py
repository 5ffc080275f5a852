"""For plugin authors' own tests."""

from pathlib import Path

from cropyield_desktop.jobs import UNWATCHED
from cropyield_desktop.models import installing


def check_plugin(path: str | Path) -> list[str]:
    """The check that installing runs. Returns the names of the plugin's models, or raises with what is wrong."""
    return [model.name for model in installing.check_plugin(Path(path), UNWATCHED).models]
