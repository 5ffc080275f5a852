"""Commands that back a workspace up, restore it and check it."""

from pathlib import Path

import click

from cropyield_desktop.cli.console import cooperative_at, note, progress
from cropyield_desktop.cli.options import PATH, WORKSPACE

_FILE = click.argument("file", type=PATH)


@click.command()
@WORKSPACE
@_FILE
def backup(path: Path, file: Path) -> None:
    """Write a checked copy of the workspace."""
    with cooperative_at(path) as cooperative:
        cooperative.backup(file)


@click.command()
@_FILE
@WORKSPACE
def restore(file: Path, path: Path) -> None:
    """Put a backup in the workspace's place. What was there is kept."""
    from cropyield_desktop.app import backups

    note(backups.restore(file, path))


@click.command()
@WORKSPACE
def check(path: Path) -> None:
    """Look for damage in the workspace."""
    from cropyield_desktop.app import backups

    with progress() as job:
        job.on_note(backups.check(path, job))


COMMANDS = [backup, restore, check]
