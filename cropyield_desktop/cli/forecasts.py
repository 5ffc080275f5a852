"""Commands that train on cycles and forecast them."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from cropyield_desktop.cli.common import (
    AS_OF,
    OUT,
    PATH,
    WORKSPACE,
    date_option,
    model_options,
    note,
    open_workspace,
    progress,
    show,
)
from cropyield_desktop.runtime.messages import Refusal, _

if TYPE_CHECKING:
    from pandas import Timestamp

    from cropyield_desktop.forecasting.outlook import Outlook

ISSUE = click.option("--issue", is_flag=True, help="Keep this outlook in the workspace as it stands, for good.")


@click.command()
@WORKSPACE
@AS_OF
@OUT
def features(path: Path, as_of: "Timestamp", out: Path | None) -> None:
    """Print each cycle's weather by phase, as in the paper."""
    from cropyield_desktop.records.known import known_on
    from cropyield_desktop.samples.cycles import paper_features

    show(paper_features(known_on(open_workspace(path).records(), as_of)), out)


@click.command()
@WORKSPACE
@AS_OF
@model_options
@OUT
def train(path: Path, as_of: "Timestamp", out: Path | None, **options: Any) -> None:
    """Train and store a model, and print its scores beside the baseline's."""
    from cropyield_desktop.app.model_choice import ModelRequest, choose_model
    from cropyield_desktop.forecasting.crop_model import crop_models
    from cropyield_desktop.records.known import known_on
    from cropyield_desktop.training.scores import ranking
    from cropyield_desktop.training.validation import MIN_ROWS

    workspace = open_workspace(path)
    known = known_on(workspace.records(), as_of)
    with progress() as job:
        models = crop_models(
            workspace,
            known,
            choose_model(workspace, ModelRequest(**options)),
            job,
            again=True,
            crops=sorted(known.cycles["crop"].unique()),
        )
    trained = [model.trained for model in models.values() if model.trained]
    if not trained:
        raise Refusal(_("No harvest was known on {date}, so there is nothing to learn from.", date=as_of.date()))
    for each in trained:
        if each.row_count < MIN_ROWS:
            note(_("Only {count} past harvests, so this is their average.", count=each.row_count))
    show(ranking(trained), out)


@click.command()
@WORKSPACE
@AS_OF
@model_options
@ISSUE
@OUT
def forecast(path: Path, as_of: "Timestamp", issue: bool, out: Path | None, **options: Any) -> None:
    """Print the yield and harvest date of every cycle whose yield is not yet known."""
    show(_outlook(path, as_of, issue, options).table(), out)


@click.command()
@WORKSPACE
@AS_OF
@model_options
@ISSUE
@OUT
def supply(path: Path, as_of: "Timestamp", issue: bool, out: Path | None, **options: Any) -> None:
    """Print saleable kilograms for this week and the next seven, against contracts."""
    from cropyield_desktop.forecasting.alerts import left_out_of_supply
    from cropyield_desktop.forecasting.supply import weekly_supply

    outlook = _outlook(path, as_of, issue, options)
    for text in left_out_of_supply(outlook):
        note(text)
    show(weekly_supply(outlook), out)


@click.command()
@WORKSPACE
@date_option("--from", "first", required=True)
@date_option("--to", "last", help="Default: the last recorded operation.")
@click.option("--every", type=click.IntRange(1, 3660), default=7, show_default=True, metavar="DAYS")
@click.option("--supply", "of_supply", is_flag=True, help="Print the weekly supply instead of the cycles.")
@model_options
@OUT
def backtest(
    path: Path,
    first: "Timestamp",
    last: "Timestamp | None",
    every: int,
    of_supply: bool,
    out: Path | None,
    **options: Any,
) -> None:
    """Replay history, retraining as it goes, and print each forecast beside what happened."""
    from cropyield_desktop.app.model_choice import ModelRequest, choose_model
    from cropyield_desktop.forecasting import backtest as replay

    workspace = open_workspace(path)
    with progress() as job:
        result = replay.backtest(
            workspace,
            workspace.records(),
            first,
            last or workspace.records().operations["date"].max(),
            every,
            choose_model(workspace, ModelRequest(**options)),
            job,
        )
    show(result.supply if of_supply else result.forecasts, out)


@click.command()
@WORKSPACE
@click.option("--out", required=True, type=PATH, metavar="FILE.pdf")
@AS_OF
@model_options
def report(path: Path, as_of: "Timestamp", out: Path, **chosen: Any) -> None:
    """Write the weekly outlook as a PDF in the office's units, and issue it."""
    from cropyield_desktop.app.model_choice import ModelRequest, choose_model
    from cropyield_desktop.forecasting.crop_model import crop_models
    from cropyield_desktop.forecasting.issued import issue_outlook
    from cropyield_desktop.forecasting.snapshot import take_snapshot
    from cropyield_desktop.records.known import known_on
    from cropyield_desktop.records.units import choose_units

    if out.suffix.lower() != ".pdf":
        raise click.BadParameter("the file must end in .pdf", param_hint="--out")
    try:
        from cropyield_desktop.ui.documents.outlook import outlook_document
    except ImportError as error:
        raise Refusal(_("No PDF was written, because Qt cannot be loaded: {cause}", cause=error)) from error
    workspace = open_workspace(path)
    options = choose_model(workspace, ModelRequest(**chosen))
    choose_units(**workspace.documents("settings").get("units", {}))
    with progress() as job:
        models = crop_models(workspace, known_on(workspace.records(), as_of), options, job)
        snapshot = take_snapshot(workspace, as_of, options, models, job)
    outlook_document(snapshot, simulated=workspace.simulated).save(out)
    if snapshot.plan:
        issue_outlook(workspace, snapshot.plan.outlook, options.model.name)
    note(_("The outlook of {date} was issued.", date=as_of.date()))


def _outlook(path: Path, as_of: "Timestamp", issue: bool, options: dict[str, Any]) -> "Outlook":
    from cropyield_desktop.app.model_choice import ModelRequest, choose_model
    from cropyield_desktop.forecasting.crop_model import crop_models
    from cropyield_desktop.forecasting.issued import issue_outlook
    from cropyield_desktop.forecasting.outlook import make_outlook
    from cropyield_desktop.records.known import known_on

    workspace = open_workspace(path)
    known = known_on(workspace.records(), as_of)
    with progress() as job:
        outlook = make_outlook(
            known, crop_models(workspace, known, choose_model(workspace, ModelRequest(**options)), job), job
        )
    if issue:
        issue_outlook(workspace, outlook, options["model"])
        note(_("The outlook of {date} was issued.", date=as_of.date()))
    return outlook


COMMANDS = [features, train, forecast, supply, backtest, report]
