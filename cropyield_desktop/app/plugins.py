"""Managing plugins and GPU support. Each action returns the words that tell a user what was done."""

from pathlib import Path

from cropyield_desktop.app.model_choice import missing_models_note
from cropyield_desktop.plugin_host import installing
from cropyield_desktop.plugin_host.discovery import added_plugins
from cropyield_desktop.plugin_host.installing import set_disabled, trust_warning
from cropyield_desktop.plugin_host.registry import plugin_table
from cropyield_desktop.plugin_host.sources import installed_code
from cropyield_desktop.runtime import gpu_support
from cropyield_desktop.runtime.devices import device_summary
from cropyield_desktop.runtime.gpu_support import wanted_wheel
from cropyield_desktop.runtime.jobs import Job
from cropyield_desktop.runtime.messages import _
from cropyield_desktop.store.workspace import Workspace

__all__ = [
    "add_gpu_support",
    "added_plugin_names",
    "check_plugin",
    "device_summary",
    "install_plugin",
    "new_plugin",
    "plugin_fingerprints",
    "plugin_table",
    "plugin_troubles",
    "remove_gpu_support",
    "remove_plugin",
    "set_disabled",
    "toggle_plugin",
    "trust_warning",
    "wanted_wheel",
]


def new_plugin(folder: Path) -> str:
    """Write a working plugin with its test."""
    return _("Wrote {path} and its test.", path=installing.new_plugin(folder))


def check_plugin(path: Path, job: Job) -> str:
    """Run the contract check on a .py file, a folder or a .zip."""
    return _("{name} passed the check.", name=installing.check_plugin(path, job).name)


def install_plugin(path: Path, job: Job) -> str:
    """Check and install it, or update the plugin of that name."""
    return _("{name} was installed.", name=installing.install_plugin(path, job).name)


def remove_plugin(name: str) -> str:
    """Remove a plugin, by its name or that of one of its models."""
    return _("{name} was removed.", name=installing.remove_plugin(name))


def added_plugin_names() -> list[str]:
    """The plugins that are not built in, whatever their state."""
    return [plugin.name for plugin in added_plugins()]


def plugin_fingerprints() -> list[str]:
    """Tokens that differ once any plugin is added, edited or removed."""
    return [code.fingerprint for code in installed_code()]


def toggle_plugin(name: str, job: Job) -> str:
    """Disable a plugin that is in use. Enable one that is disabled, or try one again that was set aside."""
    in_use = any(plugin.name == name and plugin.usable for plugin in added_plugins())
    set_disabled(name, in_use)
    # Loaded now, so that its models can be chosen at once.
    plugin = next(plugin for plugin in added_plugins(examine_new=True, job=job) if plugin.name == name)
    return f"{name}: {plugin.state}"


def plugin_troubles(workspace: Workspace, job: Job) -> str:
    """Load the plugins that are new or changed. Names those that failed, and the models that the workspace misses."""
    set_aside = [
        _("The plugin {name} was set aside: {cause}", name=plugin.name, cause=plugin.problem)
        for plugin in added_plugins(examine_new=True, job=job)
        if plugin.problem
    ]
    return " ".join([*set_aside, missing_models_note(workspace)]).strip()


def add_gpu_support(wheel: Path, job: Job) -> str:
    """Try the CUDA wheel of torch, and use it from the next start if it works."""
    if card := gpu_support.add_gpu_support(wheel, job):
        return _("GPU support was added for {card}. Restart to use it.", card=card)
    return _("It was added and works, but it found no usable card.")


def remove_gpu_support() -> str:
    """Go back to the torch that was installed with the product."""
    gpu_support.remove_gpu_support()
    return _("GPU support was removed. That takes effect at the next start.")
