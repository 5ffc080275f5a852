"""Commands that manage plugins."""

from pathlib import Path

import click

from cropyield_desktop.cli.common import OUT, PATH, note, progress, show
from cropyield_desktop.runtime.messages import _


@click.group()
def plugins() -> None:
    """Manage model and weather-reader plugins."""


@plugins.command("list")
@OUT
def list_(out: Path | None) -> None:
    """Print every model, and any plugin that is disabled or set aside."""
    from cropyield_desktop.plugin_host.registry import plugin_table

    with progress() as job:
        table = plugin_table(job)
    show(table, out)


@plugins.command()
@click.argument("folder", metavar="DIR", type=PATH)
def new(folder: Path) -> None:
    """Write a working plugin with its test."""
    from cropyield_desktop.plugin_host.installing import new_plugin

    note(_("Wrote {path} and its test.", path=new_plugin(folder)))


@plugins.command()
@click.argument("path", type=PATH)
def check(path: Path) -> None:
    """Run the contract check on a .py file, a folder or a .zip."""
    from cropyield_desktop.plugin_host.installing import check_plugin, trust_warning

    note(trust_warning())
    with progress() as job:
        note(_("{name} passed the check.", name=check_plugin(path, job).name))


@plugins.command()
@click.argument("path", type=PATH)
def install(path: Path) -> None:
    """Check and install a .py file, a folder or a .zip, or update the plugin of that name."""
    from cropyield_desktop.plugin_host.installing import install_plugin, trust_warning

    note(trust_warning())
    with progress() as job:
        note(_("{name} was installed.", name=install_plugin(path, job).name))


@plugins.command()
@click.argument("name")
def remove(name: str) -> None:
    """Remove a plugin, by its name or that of its model."""
    from cropyield_desktop.plugin_host.installing import remove_plugin

    note(_("{name} was removed.", name=remove_plugin(name)))


@plugins.command()
@click.argument("name")
def disable(name: str) -> None:
    """Keep a plugin, but do not use it."""
    from cropyield_desktop.plugin_host.installing import set_disabled

    set_disabled(name, True)


@plugins.command()
@click.argument("name")
def enable(name: str) -> None:
    """Use a disabled plugin again, or retry one that was set aside."""
    from cropyield_desktop.plugin_host.installing import set_disabled

    set_disabled(name, False)


COMMANDS = [plugins]
