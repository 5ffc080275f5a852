"""Commands that make records, take them out, and take changes back."""

from pathlib import Path
from typing import Any

import click

from cropyield_desktop.cli.console import cooperative_at, note, progress, show, workspace_at
from cropyield_desktop.cli.import_hints import as_option
from cropyield_desktop.cli.options import (
    ACCEPT_UNUSUAL,
    AS_OF,
    OUT,
    PATH,
    REPLACE,
    WORKSPACE,
    decision_option,
    hinting_at_replace,
    may_replace,
)
from cropyield_desktop.records.decisions import Decisions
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
@REPLACE
def export(path: Path, folder: Path, **options: Any) -> None:
    """Write every table of records, in the form that import reads back."""
    with cooperative_at(path) as cooperative, hinting_at_replace():
        cooperative.export(folder, replace=may_replace(), **options)


@click.command()
@WORKSPACE
@click.argument("other", type=PATH)
@decision_option("conflicts", "Which stands where both have changed one thing: WORKSPACE's is mine.")
@ACCEPT_UNUSUAL
@OUT
def merge(path: Path, other: Path, conflicts: tuple[str, ...], accept_unusual: bool, out: Path | None) -> None:
    """Take in another workspace's records. OTHER is left as it is."""
    from cropyield_desktop.app.merging import merge_with_hints

    workspace = workspace_at(path)
    with progress() as job:
        counts = merge_with_hints(workspace, other, Decisions(conflicts), as_option, job, accept_unusual=accept_unusual)
    show(counts, out)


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


COMMANDS = [demo, export, merge, templates, weather, undo, redo]
