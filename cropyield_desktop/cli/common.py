"""The arguments, progress bar and output that the commands share."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from cropyield_desktop.runtime.jobs import Job
from cropyield_desktop.runtime.messages import _

if TYPE_CHECKING:
    import pandas as pd

    from cropyield_desktop.store.workspace import Workspace

PATH = click.Path(path_type=Path)
WORKSPACE = click.argument("path", metavar="WORKSPACE", type=PATH)
OPTIONAL_WORKSPACE = click.argument("workspace", type=PATH, required=False)


def _table_file(_context: click.Context, _option: click.Parameter, path: Path | None) -> Path | None:
    if path and path.suffix.lower() not in (".csv", ".xlsx"):
        raise click.BadParameter("the file must end in .csv or .xlsx")
    return path


def _date(_context: click.Context, _option: click.Parameter, moment: datetime | None) -> "pd.Timestamp | None":
    import pandas as pd

    if moment and not 1900 <= moment.year <= 2200:
        raise click.BadParameter("the year must be from 1900 to 2200")
    return moment and pd.Timestamp(moment)


def date_option(*names: str, **details: Any) -> Callable[[Any], Any]:
    return click.option(*names, type=click.DateTime(["%Y-%m-%d"]), metavar="DATE", callback=_date, **details)


OUT = click.option("--out", type=PATH, callback=_table_file, help="Write the table to this .csv or .xlsx file.")
AS_OF = date_option(
    "--as-of",
    default=lambda: datetime.now().strftime("%Y-%m-%d"),
    help="Use only what was known on this day. Default: today.",
)
SEED = click.option("--seed", type=click.IntRange(0, 2**31 - 1), default=0, show_default=True)
DEVICE = click.option("--device", type=click.Choice(["auto", "cpu", "cuda"]), default="auto", show_default=True)


def model_options(command: Callable[..., Any]) -> Callable[..., Any]:
    """The options that `training.Options` takes."""
    return click.option("--model", default="auto", show_default=True)(SEED(DEVICE(command)))


def open_workspace(path: Path) -> "Workspace":
    from cropyield_desktop.store.backups import back_up_if_due
    from cropyield_desktop.store.workspace import Workspace

    workspace = Workspace(path)
    if workspace.simulated:
        note(_("This workspace is simulated."))
    back_up_if_due(workspace, Job(on_note=note))
    return workspace


def note(text: str) -> None:
    click.echo(text, err=True)


@contextmanager
def progress() -> Iterator[Job]:
    """A job under a progress bar, which shows on a terminal only."""
    from tqdm import tqdm

    said: set[str] = set()
    with tqdm(total=1, disable=None, leave=False, delay=0.5, bar_format="{l_bar}{bar}| {elapsed}") as bar:

        def on_progress(fraction: float, text: str) -> None:
            if text:
                bar.set_description(text, refresh=False)
            bar.update(min(fraction, 1) - bar.n)

        def on_note(text: str) -> None:
            if text not in said:
                said.add(text)
                bar.write(text, sys.stderr)

        yield Job(on_progress, on_note=on_note)


def show(table: "pd.DataFrame", out: Path | None) -> None:
    from cropyield_desktop.reports.table_files import csv_text, write_table

    if out:
        write_table(table, out)
    else:
        click.echo(csv_text(table), nl=False)
