"""Commands that manage plugins and GPU support."""

from pathlib import Path

import click

from cropyield_desktop.cli.console import note, progress, show
from cropyield_desktop.cli.options import OUT, PATH


@click.group()
def plugins() -> None:
    """Manage model and weather-reader plugins."""


@plugins.command("list")
@OUT
def list_(out: Path | None) -> None:
    """Print every model, and any plugin that is disabled or set aside."""
    from cropyield_desktop.app.plugins import plugin_table

    with progress() as job:
        table = plugin_table(job)
    show(table, out)


@plugins.command()
@click.argument("folder", metavar="DIR", type=PATH)
def new(folder: Path) -> None:
    """Write a working plugin with its test."""
    from cropyield_desktop.app.plugins import new_plugin

    note(new_plugin(folder))


@plugins.command()
@click.argument("path", type=PATH)
def check(path: Path) -> None:
    """Run the contract check on a .py file, a folder or a .zip."""
    from cropyield_desktop.app.plugins import check_plugin, trust_warning

    note(trust_warning())
    with progress() as job:
        job.on_note(check_plugin(path, job))


@plugins.command()
@click.argument("path", type=PATH)
def install(path: Path) -> None:
    """Check and install a .py file, a folder or a .zip, or update the plugin of that name."""
    from cropyield_desktop.app.plugins import install_plugin, trust_warning

    note(trust_warning())
    with progress() as job:
        job.on_note(install_plugin(path, job))


@plugins.command()
@click.argument("name")
def remove(name: str) -> None:
    """Remove a plugin, by its name or that of its model."""
    from cropyield_desktop.app.plugins import remove_plugin

    note(remove_plugin(name))


@plugins.command()
@click.argument("name")
def disable(name: str) -> None:
    """Keep a plugin, but do not use it."""
    from cropyield_desktop.app.plugins import set_disabled

    set_disabled(name, True)


@plugins.command()
@click.argument("name")
def enable(name: str) -> None:
    """Use a disabled plugin again, or retry one that was set aside."""
    from cropyield_desktop.app.plugins import set_disabled

    set_disabled(name, False)


@click.command()
@click.option("--add", "wheel", type=PATH, metavar="WHEEL", help="Add GPU support from the CUDA wheel of torch.")
@click.option("--remove", is_flag=True, help="Go back to the build that was installed.")
def gpu(wheel: Path | None, remove: bool) -> None:
    """Say which device trains and why, or add or remove GPU support."""
    from cropyield_desktop.app.plugins import add_gpu_support, device_summary, remove_gpu_support

    if wheel:
        with progress() as job:
            job.on_note(add_gpu_support(wheel, job))
    elif remove:
        note(remove_gpu_support())
    else:
        click.echo(device_summary())


COMMANDS = [plugins, gpu]
