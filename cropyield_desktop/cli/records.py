"""Commands that bring records in, take them out and look after them."""

from pathlib import Path
from typing import Any

import click

from cropyield_desktop.cli.common import AS_OF, OUT, PATH, WORKSPACE, note, open_workspace, show
from cropyield_desktop.runtime.messages import _


@click.command()
@WORKSPACE
def demo(path: Path) -> None:
    """Create a simulated cooperative whose records run up to today."""
    from cropyield_desktop.demo.cooperative import create_demo

    create_demo(path)
    note(_("Created a simulated cooperative in {path}.", path=path))


@click.command()
@WORKSPACE
@click.argument("folder", metavar="DIR", type=PATH)
@click.option("--format", "suffix", type=click.Choice(["csv", "xlsx"]), default="csv", show_default=True)
def export(path: Path, folder: Path, suffix: str) -> None:
    """Write every table of records, in the form that import reads back."""
    from cropyield_desktop.reports.export import export_records

    written = export_records(open_workspace(path).records(), folder, f".{suffix}")
    note(_("Wrote {count} tables to {folder}.", count=len(written), folder=folder))


@click.command()
@click.argument("folder", metavar="DIR", type=PATH)
def templates(folder: Path) -> None:
    """Write blank Excel sheets to fill in and import."""
    from cropyield_desktop.reports.templates import write_templates

    note(_("Wrote {count} tables to {folder}.", count=len(write_templates(folder)), folder=folder))


@click.command()
@WORKSPACE
@click.option("--gaps", is_flag=True, help="Print the days without weather instead.")
@AS_OF
@OUT
def weather(path: Path, gaps: bool, as_of: Any, out: Path | None) -> None:
    """Print the suspect weather values, which forecasts leave out, and say what to fetch next."""
    from cropyield_desktop.records.known import known_on
    from cropyield_desktop.weather.health import fetching_advice, gap_table, suspect_table

    known = known_on(open_workspace(path).records(), as_of)
    for line in fetching_advice(known):
        note(line)
    show(gap_table(known) if gaps else suspect_table(known), out)


COMMANDS = [demo, export, templates, weather]
