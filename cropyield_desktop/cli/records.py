"""Commands that make records, take them out, and take changes back."""

from pathlib import Path
from typing import Any

import click

from cropyield_desktop.cli.console import cooperative_at, note, show
from cropyield_desktop.cli.options import AS_OF, OUT, PATH, WORKSPACE
from cropyield_desktop.runtime.messages import _

_FOLDER = click.argument("folder", metavar="DIR", type=PATH)


@click.command()
@WORKSPACE
def demo(path: Path) -> None:
    """Create a simulated cooperative whose records run up to today."""
    from cropyield_desktop.app.workspaces import create_demo

    create_demo(path)
    note(_("Created a simulated cooperative in {path}.", path=path))


@click.command()
@WORKSPACE
@_FOLDER
@click.option("--format", type=click.Choice(["csv", "xlsx"]), default="csv", show_default=True)
def export(path: Path, folder: Path, **options: Any) -> None:
    """Write every table of records, in the form that import reads back."""
    with cooperative_at(path) as cooperative:
        cooperative.export(folder, **options)


@click.command()
@_FOLDER
def templates(folder: Path) -> None:
    """Write blank Excel sheets to fill in and import."""
    from cropyield_desktop.app.exporting import write_templates

    note(write_templates(folder))


@click.command()
@WORKSPACE
@click.option("--gaps", is_flag=True, help="Print the days without weather instead.")
@AS_OF
@OUT
def weather(path: Path, out: Path | None, **options: Any) -> None:
    """Print the suspect weather values, which forecasts leave out, and say what to fetch next."""
    with cooperative_at(path) as cooperative:
        table = cooperative.weather(**options)
    show(table, out)


@click.command()
@WORKSPACE
def undo(path: Path) -> None:
    """Take back the last edit or import."""
    with cooperative_at(path) as cooperative:
        cooperative.undo()


@click.command()
@WORKSPACE
def redo(path: Path) -> None:
    """Bring back what was last undone."""
    with cooperative_at(path) as cooperative:
        cooperative.redo()


COMMANDS = [demo, export, templates, weather, undo, redo]
