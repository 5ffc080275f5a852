"""Commands that look after the data and the installation."""

from pathlib import Path

import click

from cropyield_desktop.cli.common import PATH, WORKSPACE, note, open_workspace, progress
from cropyield_desktop.runtime.messages import _

_FILE = click.argument("file", type=PATH)


@click.command()
@WORKSPACE
@_FILE
def backup(path: Path, file: Path) -> None:
    """Write a checked copy of the workspace."""
    from cropyield_desktop.store.backups import back_up

    with progress() as job:
        back_up(open_workspace(path), file, job)
    note(_("Backed up to {path}, and the copy was checked.", path=file))


@click.command()
@_FILE
@WORKSPACE
def restore(file: Path, path: Path) -> None:
    """Put a backup in the workspace's place. What was there is kept."""
    from cropyield_desktop.app.model_choice import missing_models_note
    from cropyield_desktop.store import backups
    from cropyield_desktop.store.workspace import Workspace

    kept = backups.restore(file, path)
    note(_("The backup was restored."))
    if kept:
        note(_("What was there before is kept in {path}.", path=kept))
    if missing := missing_models_note(Workspace(path)):
        note(missing)


@click.command()
@WORKSPACE
def check(path: Path) -> None:
    """Look for damage in the workspace."""
    from cropyield_desktop.store import backups
    from cropyield_desktop.store.workspace import Workspace

    backups.check(Workspace(path))
    note(_("No damage was found."))


@click.command()
@WORKSPACE
def undo(path: Path) -> None:
    """Take back the last edit or import."""
    note(_("Undone: {change}", change=open_workspace(path).undo()))


@click.command()
@WORKSPACE
def redo(path: Path) -> None:
    """Bring back what was last undone."""
    note(_("Redone: {change}", change=open_workspace(path).undo(redo=True)))


@click.command()
@click.option("--add", "wheel", type=PATH, metavar="WHEEL", help="Add GPU support from the CUDA wheel of torch.")
@click.option("--remove", is_flag=True, help="Go back to the build that was installed.")
def gpu(wheel: Path | None, remove: bool) -> None:
    """Say which device trains and why, or add or remove GPU support."""
    from cropyield_desktop.runtime import gpu_support
    from cropyield_desktop.runtime.devices import device_summary

    if wheel:
        with progress() as job:
            card = gpu_support.add_gpu_support(wheel, job)
        note(
            _("GPU support was added for {card}. Restart to use it.", card=card)
            if card
            else _("It was added and works, but it found no usable card.")
        )
    elif remove:
        gpu_support.remove_gpu_support()
        note(_("GPU support was removed. That takes effect at the next start."))
    else:
        click.echo(device_summary())


COMMANDS = [backup, restore, check, undo, redo, gpu]
