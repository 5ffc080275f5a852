"""The import command."""

from pathlib import Path
from typing import Any

import click

from cropyield_desktop.cli.console import progress, show, workspace_at
from cropyield_desktop.cli.import_hints import as_option
from cropyield_desktop.cli.options import ACCEPT_UNUSUAL, OUT, PATH, WORKSPACE, decision_option, output_file
from cropyield_desktop.importing.answers import (
    DATE_ORDERS,
    DECIMAL_MARKS,
    ENCODINGS,
    LOGGED_OPERATIONS,
    UNIT_SYSTEMS,
    Answers,
    Permissions,
)
from cropyield_desktop.records.decisions import CHOICES, Decisions


def _as_mapping(_context: click.Context, option: click.Parameter, pairs: tuple[str, ...]) -> dict[str, str]:
    mapping = {}
    for pair in pairs:
        # At the last sign, because a header may have one of its own.
        key, sign, value = pair.rpartition("=")
        if not sign:
            raise click.BadParameter(f"write it as {option.metavar}")
        mapping[key.strip()] = value.strip()
    return mapping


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
    callback=_as_mapping,
    help='Such as "5=rain (inch)" or Remarks=ignore. Repeatable.',
)
@click.option("--header-rows", metavar="ROWS", help="Such as 3 or 3-4, or 0 for a file with no header.")
@click.option(
    "--operation", type=click.Choice(LOGGED_OPERATIONS), help="What the rows of a log are, if it does not say."
)
@click.option(
    "--unit-weight",
    "unit_weights",
    multiple=True,
    metavar="CROP/UNIT=KG",
    callback=_as_mapping,
    help="What a crate, bunch or head weighs, such as lettuce/head=0.4. It is remembered. Repeatable.",
)
@click.option("--date-order", type=click.Choice(DATE_ORDERS), help="roc is Republic of China years.")
@click.option("--decimal", type=click.Choice(DECIMAL_MARKS), help="The decimal mark.")
@click.option("--units", type=click.Choice(UNIT_SYSTEMS), help="Of weather columns that state none.")
@click.option(
    "--month", metavar="YYYY-MM", help="Of a report that gives only days. YYYY alone, for dates with no year."
)
@click.option("--utc-offset", metavar="HOURS", help="The local time of stamps in UTC, such as +8.")
@click.option("--encoding", metavar="NAME", help=f"Of text files. Any, such as {', '.join(ENCODINGS)}.")
@click.option("--skip-unreadable", is_flag=True, help="Leave out files that cannot be read, and import the rest.")
@click.option("--skip-faulty", is_flag=True, help="Leave out faulty rows and import the rest.")
@click.option(
    "--faulty-out",
    type=PATH,
    callback=output_file(".csv", ".xlsx"),
    metavar="FILE",
    help="Save the rows that were left out, to mend.",
)
@click.option("--accept-yields", is_flag=True, help="Take yields that are far from the crop's usual.")
@ACCEPT_UNUSUAL
@click.option("--overwrite", is_flag=True, help="Let the files replace what was typed or deleted in the app.")
@decision_option("conflicts", "Which stands where a file contradicts another source: the workspace's is mine.")
@decision_option("gone", "What becomes of rows that an earlier version of a file had.")
@decision_option("past_cycles", "Whether past cycles follow their plot's corrected area or station.")
@OUT
def import_(
    path: Path,
    sources: tuple[Path, ...],
    skip_unreadable: bool,
    skip_faulty: bool,
    faulty_out: Path | None,
    accept_yields: bool,
    accept_unusual: bool,
    overwrite: bool,
    out: Path | None,
    **answered: Any,
) -> None:
    """Import files or folders in one transaction. Creates the workspace if need be."""
    from cropyield_desktop.app.importing import ANSWER_CHOICES, import_with_hints

    decisions = Decisions(**{matter: answered.pop(matter) for matter in CHOICES})
    answers = Answers(**answered)
    permissions = Permissions(skip_faulty, accept_yields, accept_unusual, overwrite, decisions, skip_unreadable)
    if answers.kind not in (None, *ANSWER_CHOICES["kind"]):
        raise click.BadParameter(f"choose from {', '.join(ANSWER_CHOICES['kind'])}", param_hint="--kind")
    if path.is_file() and path.stat().st_size:
        # For what every command does on opening one, such as a backup that is due.
        workspace_at(path)

    with progress() as job:
        counts = import_with_hints(path, sources, answers, permissions, faulty_out, as_option, job)
    show(counts, out)


COMMANDS = [import_]
