"""Commands that bring records in, take them out and look after them."""

from pathlib import Path
from typing import Any

import click

from cropyield_desktop.cli.common import AS_OF, OUT, PATH, WORKSPACE, note, open_workspace, progress, show
from cropyield_desktop.messages import _


@click.command()
@WORKSPACE
def demo(path: Path) -> None:
    """Create a simulated cooperative whose records run up to today."""
    from cropyield_desktop.demo.cooperative import create_demo

    create_demo(path)
    note(_("Created a simulated cooperative in {path}.", path=path))


def _pairs(_context: click.Context, _option: click.Parameter, pairs: tuple[str, ...]) -> dict[str, str]:
    if not all("=" in pair for pair in pairs):
        raise click.BadParameter("write it as HEADER=MEANING")
    return {header.strip(): meaning.strip() for header, _sign, meaning in (pair.rpartition("=") for pair in pairs)}


@click.command("import")
@WORKSPACE
@click.argument("sources", metavar="PATH...", nargs=-1, required=True, type=PATH)
@click.option("--station", help="The station of files that name none.")
@click.option("--plot", help="The plot of files that name none.")
@click.option("--crop", help="The crop of files that name none.")
@click.option("--kind", help="The kind of table: ledger, diary, or one of the product's own, such as weather.")
@click.option(
    "--column",
    "columns",
    multiple=True,
    metavar="HEADER=MEANING",
    callback=_pairs,
    help="Such as '5=rain (inch)' or Remarks=ignore. Repeatable.",
)
@click.option("--date-order", type=click.Choice(["dmy", "mdy", "ymd", "roc"]), help="roc is Republic of China years.")
@click.option("--decimal", type=click.Choice(["point", "comma"]), help="The decimal mark.")
@click.option("--units", type=click.Choice(["metric", "us", "tenths"]), help="Of weather columns that state none.")
@click.option("--month", metavar="YYYY-MM", help="Of a report that gives only days.")
@click.option("--encoding", type=click.Choice(["utf-8", "utf-16", "cp950", "cp1252"]))
@click.option("--skip-faulty", is_flag=True, help="Leave out faulty rows and import the rest.")
@click.option("--faulty-out", type=PATH, metavar="FILE", help="Save the rows that were left out, to mend.")
@click.option("--accept-yields", is_flag=True, help="Take yields that are far from the crop's usual.")
@click.option("--overwrite", is_flag=True, help="Let the files replace what was corrected in the app.")
@OUT
def import_(path: Path, sources: tuple[Path, ...], faulty_out: Path | None, out: Path | None, **answers: Any) -> None:
    """Import files or folders in one transaction. Creates the workspace if need be."""
    from cropyield_desktop.importing.header import KINDS
    from cropyield_desktop.importing.importer import faulty_rows, import_files
    from cropyield_desktop.importing.problems import Answers, Permissions
    from cropyield_desktop.models.added import read_weather
    from cropyield_desktop.reports.tables import write_numbered

    if answers["kind"] not in (None, *KINDS):
        raise click.BadParameter(f"choose from {', '.join(KINDS)}", param_hint="--kind")
    if faulty_out and faulty_out.suffix.lower() not in (".csv", ".xlsx"):
        raise click.BadParameter("the file must end in .csv or .xlsx", param_hint="--faulty-out")
    permissions = Permissions(*map(answers.pop, ("skip_faulty", "accept_yields", "overwrite")))
    if path.is_file() and path.stat().st_size:
        open_workspace(path)
    with progress() as job:
        plan = import_files(path, sources, Answers(**answers), job, permissions, read_weather)
    for line in (*plan.notes, *(_("Left out: {fault}", fault=line) for line in plan.describe(plan.faults))):
        note(line)
    if faulty_out:
        write_numbered(faulty_rows(plan), faulty_out)
    show(plan.counts(), out)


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
    from cropyield_desktop.forecasting.weather_health import gap_table, suspect_table, to_fetch
    from cropyield_desktop.samples.known import known_on

    known = known_on(open_workspace(path).records(), as_of)
    for line in to_fetch(known):
        note(line)
    show(gap_table(known) if gaps else suspect_table(known), out)


COMMANDS = [demo, import_, export, templates, weather]
