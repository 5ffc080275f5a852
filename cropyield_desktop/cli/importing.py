"""The import command."""

from pathlib import Path
from typing import Any

import click

from cropyield_desktop.cli.common import OUT, PATH, WORKSPACE, note, open_workspace, progress, show
from cropyield_desktop.runtime.messages import _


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
    from cropyield_desktop.app.importing import import_files
    from cropyield_desktop.importing.answers import Answers, Permissions
    from cropyield_desktop.importing.importer import faulty_rows
    from cropyield_desktop.importing.reading.header import KINDS
    from cropyield_desktop.plugin_host.discovery import read_weather
    from cropyield_desktop.reports.table_files import write_numbered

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


COMMANDS = [import_]
