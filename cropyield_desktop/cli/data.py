"""Commands that bring records in, take them out and look after them."""

from pathlib import Path
from typing import Any

import click

from cropyield_desktop.cli.common import OUT, PATH, WORKSPACE, note, open_workspace, progress, show
from cropyield_desktop.messages import _


@click.command()
@WORKSPACE
def demo(path: Path) -> None:
    """Create a simulated cooperative whose records run up to today."""
    from cropyield_desktop.demo.cooperative import create_demo

    create_demo(path)
    note(_("Created a simulated cooperative in {path}.", path=path))


@click.command("import")
@WORKSPACE
@click.argument("sources", metavar="PATH...", nargs=-1, required=True, type=PATH)
@click.option("--station", help="The station of files that name none.")
@OUT
def import_(path: Path, sources: tuple[Path, ...], out: Path | None, **answers: Any) -> None:
    """Import files or folders in one transaction. Creates the workspace if need be."""
    from cropyield_desktop.importing.importer import import_files
    from cropyield_desktop.importing.problems import Answers

    with progress() as job:
        counts = import_files(path, sources, Answers(**answers), job)
    show(counts, out)


@click.command()
@WORKSPACE
@click.argument("folder", metavar="DIR", type=PATH)
@click.option("--format", "suffix", type=click.Choice(["csv", "xlsx"]), default="csv", show_default=True)
def export(path: Path, folder: Path, suffix: str) -> None:
    """Write every table of records, in the form that import reads back."""
    from cropyield_desktop.reports.tables import export_records

    written = export_records(open_workspace(path).records(), folder, f".{suffix}")
    note(_("Wrote {count} tables to {folder}.", count=len(written), folder=folder))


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


COMMANDS = [demo, import_, export, undo, redo]
