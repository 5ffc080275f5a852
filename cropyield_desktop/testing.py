"""For plugin authors' own tests."""

from pathlib import Path

from cropyield_desktop.plugin_host import installing
from cropyield_desktop.runtime.jobs import UNWATCHED


def check_plugin(path: str | Path) -> list[str]:
    """The check that installing runs. Returns the names of the plugin's models, or raises with what is wrong."""
    return [model.name for model in installing.check_plugin(Path(path), UNWATCHED).models]
