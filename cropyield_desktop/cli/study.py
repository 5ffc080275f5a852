"""Commands for the agronomist: the paper's study, and tuning."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from cropyield_desktop.cli.common import (
    AS_OF,
    DEVICE,
    OUT,
    PATH,
    WORKSPACE,
    model_options,
    note,
    open_workspace,
    progress,
    show,
)
from cropyield_desktop.runtime.messages import Refusal, _

if TYPE_CHECKING:
    from pandas import Timestamp

_PARTS = ("models", "phases_vs_season", "phases_known", "preprocessing", "attention")
_CROP = click.option("--crop", help="Default: the crop with the most finished cycles.")


@click.command()
@WORKSPACE
@click.option("--out", "folder", required=True, type=PATH, metavar="DIR", help="For a CSV of each table, and the PDF.")
@click.option("--only", multiple=True, type=click.Choice(_PARTS), help="Run this part alone, with no PDF. Repeatable.")
@click.option("--seeds", type=click.IntRange(1, 100), default=5, show_default=True)
@click.option("--epochs", type=click.IntRange(1, 10_000), default=100, show_default=True)
@click.option("--cross-validate", is_flag=True, help="Test on up to three folds forward in time, not on one split.")
@_CROP
@AS_OF
@DEVICE
def study(path: Path, folder: Path, only: tuple[str, ...], as_of: "Timestamp", **design: Any) -> None:
    """Run the experiments of the CNN-LSTM attention paper on this workspace."""
    from cropyield_desktop.records.known import known_on
    from cropyield_desktop.reports.table_files import write_tables
    from cropyield_desktop.study.experiments import StudyDesign, run_study
    from cropyield_desktop.study.results import save_study

    workspace = open_workspace(path)
    with progress() as job:
        results = run_study(known_on(workspace.records(), as_of), StudyDesign(only or _PARTS, **design), job)
    save_study(workspace, results)
    write_tables(results.tables, folder)
    note(results.summary())
    if not only:
        try:
            from cropyield_desktop.ui.documents.study import study_document
        except ImportError as error:
            note(_("No PDF was written, because Qt cannot be loaded: {cause}", cause=error))
        else:
            study_document(results, simulated=workspace.simulated).save(folder / "study.pdf")


@click.command()
@WORKSPACE
@click.option("--budget", type=click.FloatRange(0, min_open=True), default=300, show_default=True, metavar="SECONDS")
@_CROP
@AS_OF
@model_options
@OUT
def tune(path: Path, budget: float, crop: str | None, as_of: "Timestamp", out: Path | None, **chosen: Any) -> None:
    """Search a model's settings on validation rows, and keep the best. Ctrl+C keeps the best so far."""
    from cropyield_desktop.app.model_choice import ModelRequest, choose_model
    from cropyield_desktop.forecasting.crop_model import CropHistory
    from cropyield_desktop.records.known import known_on
    from cropyield_desktop.store.model_settings import CropSettings, save_model_settings
    from cropyield_desktop.training import tuning

    workspace = open_workspace(path)
    options = choose_model(workspace, ModelRequest(**chosen))
    known = known_on(workspace.records(), as_of)
    crop = crop or known.main_crop()
    rows = CropHistory.of(known, crop).examples
    if rows is None:
        raise Refusal(_("{crop} has no finished cycles.", crop=crop))

    def keep(values: dict[str, Any]) -> None:
        save_model_settings(workspace, options.model.name, crop, CropSettings(values, as_of))

    with progress() as job:
        show(tuning.tune(options.recipe(crop), rows, budget, options.device, keep, job), out)


COMMANDS = [study, tune]
