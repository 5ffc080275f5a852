"""Commands for regional yields over years."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from cropyield_desktop.cli.common import OUT, PATH, WORKSPACE, model_options, note, open_workspace, progress, show
from cropyield_desktop.runtime.messages import _

if TYPE_CHECKING:
    from cropyield_desktop.regional.forecast import Regions

_YEAR = click.IntRange(1800, 2400)


@click.group()
def regional() -> None:
    """Yields by region and year, and climate scenarios."""


def _filters(command: Callable[..., Any]) -> Callable[..., Any]:
    for option in (
        click.option("--min-farms", type=click.IntRange(1), help="Leave out years of a series with fewer farms."),
        click.option("--min-years", type=click.IntRange(1), help="Leave out series with fewer years."),
        click.option("--own-cycles/--no-own-cycles", default=None, help="Roll up the workspace's cycles by station."),
    ):
        command = option(command)
    return command


def _through_month(default: int) -> Callable[[Any], Any]:
    words = "Use the year's weather through this month: 0 for none, over 12 into the next year."
    return click.option("--through-month", type=click.IntRange(0, 24), default=default, show_default=True, help=words)


def _by_month(_context: click.Context, _option: click.Parameter, words: str | None) -> tuple[float, ...] | None:
    try:
        return None if words is None else tuple(float(word) for word in words.split(","))
    except ValueError:
        raise click.BadParameter("give one number, or twelve with commas between them") from None


@regional.command()
@WORKSPACE
@_filters
@OUT
def series(path: Path, out: Path | None, **options: Any) -> None:
    """Print the yearly series, with farms aggregated."""
    regions = _regions(path, options)
    show(regions.series(regions.last_year + 1)[0], out)


@regional.command()
@WORKSPACE
@click.option("--year", type=_YEAR, required=True)
@_through_month(0)
@_filters
@model_options
@OUT
def forecast(path: Path, year: int, through_month: int, out: Path | None, **options: Any) -> None:
    """Print a year's yield for each series, from earlier years."""
    from cropyield_desktop.app.model_choice import ModelRequest, choose_model
    from cropyield_desktop.regional.forecast import regional_forecast

    regions = _regions(path, options, year)
    with progress() as job:
        result = regional_forecast(
            regions, year, through_month, choose_model(regions.workspace, ModelRequest(**options), "regions"), job
        )
    show(result.table, out)


@regional.command()
@WORKSPACE
@click.option("--from-year", type=_YEAR, required=True)
@_through_month(0)
@_filters
@model_options
@OUT
def residuals(path: Path, from_year: int, through_month: int, out: Path | None, **options: Any) -> None:
    """Walk forward from a year, and print the residuals by crop."""
    from cropyield_desktop.app.model_choice import ModelRequest, choose_model
    from cropyield_desktop.regional.forecast import residuals_by_crop, walk_forward

    regions = _regions(path, options)
    with progress() as job:
        rows = walk_forward(
            regions, from_year, through_month, choose_model(regions.workspace, ModelRequest(**options), "regions"), job
        )
    show(residuals_by_crop(rows), out)


@regional.command()
@WORKSPACE
@click.option("--to-year", type=_YEAR, required=True)
@click.option("--warming", metavar="C", callback=_by_month, help="For the year, or twelve values with commas.")
@click.option("--rain-change", metavar="PCT", callback=_by_month, help="For the year, or twelve values with commas.")
@click.option("--weather", type=PATH, metavar="FILE", help="A projection, in the form of monthly_weather.csv.")
@click.option("--irrigation-change", type=click.FloatRange(-100, 100), default=0, metavar="POINTS")
@click.option("--area-change", type=click.FloatRange(-99, 1000), default=0, metavar="PCT")
@click.option("--save", metavar="NAME", help="Keep the result in the workspace, to compare in the window.")
@_through_month(12)
@_filters
@model_options
@OUT
def scenario(path: Path, to_year: int, through_month: int, save: str | None, out: Path | None, **options: Any) -> None:
    """Roll yields forward under a changed climate, against an unchanged one."""
    from cropyield_desktop.app.model_choice import ModelRequest, choose_model
    from cropyield_desktop.importing.importer import read_one_table
    from cropyield_desktop.regional.climate_change import Scenario
    from cropyield_desktop.regional.saved import save_scenario
    from cropyield_desktop.regional.scenarios import run_scenario

    warming, rain, file, *farming = map(
        options.pop, ("warming", "rain_change", "weather", "irrigation_change", "area_change")
    )
    if (file and (warming or rain)) or not (file or warming or rain or any(farming)):
        raise click.UsageError("Give --warming and --rain-change, or else --weather.")
    projection = read_one_table(file, "monthly_weather") if file else None
    wanted = Scenario(to_year, warming or (0.0,), rain or (0.0,), projection, farming[0], farming[1], through_month)
    regions = _regions(path, options)
    with progress() as job:
        table = run_scenario(regions, wanted, choose_model(regions.workspace, ModelRequest(**options), "regions"), job)
    if save:
        save_scenario(regions.workspace, save, wanted, options["model"], table)
    show(table, out)


def _regions(path: Path, options: dict[str, Any], year: int | None = None) -> "Regions":
    """Takes the filters out of `options`, and says what they leave out."""
    import pandas as pd

    from cropyield_desktop.regional.forecast import Regions
    from cropyield_desktop.samples.yearly_series import SeriesFilters

    filters = {name: options.pop(name) for name in ("min_farms", "min_years", "own_cycles")}
    workspace = open_workspace(path)
    chosen = workspace.documents("settings").get("regional_filters", {})
    chosen |= {name: value for name, value in filters.items() if value is not None}
    regions = Regions.of(workspace, workspace.records(), pd.Timestamp.today().normalize(), SeriesFilters(**chosen))
    for row in regions.series(year or regions.last_year + 1)[1].itertuples():
        what = f"{row.region}, {row.crop}" + ("" if pd.isna(row.year) else f", {row.year:g}")
        note(_("Left out: {what}. {reason}", what=what, reason=row.note))
    return regions


COMMANDS = [regional]
