"""Commands for regional yields over years."""

from pathlib import Path
from typing import Any

import click

from cropyield_desktop.cli.console import cooperative_at, show
from cropyield_desktop.cli.options import OUT, PATH, WORKSPACE, Decorator, model_options, number_option, together

_MODEL = model_options("auto")
_FILTERS = together(
    number_option("--min-farms", help="Leave out years of a series with fewer farms."),
    number_option("--min-years", help="Leave out series with fewer years."),
    click.option("--own-cycles/--no-own-cycles", default=None, help="Roll up the workspace's cycles by station."),
)


def _through_month(default: int) -> Decorator:
    words = "Use the year's weather through this month: 0 for none, over 12 into the next year."
    return number_option("--through-month", default=default, help=words)


def _by_month(_context: click.Context, _option: click.Parameter, text: str | None) -> list[float] | None:
    try:
        return None if text is None else [float(number) for number in text.split(",")]
    except ValueError:
        raise click.BadParameter("give one number, or twelve with commas between them") from None


@click.group()
def regional() -> None:
    """Yields by region and year, and climate scenarios."""


@regional.command()
@WORKSPACE
@_FILTERS
@OUT
def series(path: Path, out: Path | None, **options: Any) -> None:
    """Print the yearly series, with farms aggregated."""
    with cooperative_at(path) as cooperative:
        table = cooperative.regional.series(**options)
    show(table, out)


@regional.command()
@WORKSPACE
@number_option("--year", required=True)
@_through_month(0)
@_FILTERS
@_MODEL
@OUT
def forecast(path: Path, out: Path | None, **options: Any) -> None:
    """Print a year's yield for each series, from earlier years."""
    with cooperative_at(path) as cooperative:
        table = cooperative.regional.forecast(**options)
    show(table, out)


@regional.command()
@WORKSPACE
@number_option("--from-year", required=True)
@_through_month(0)
@_FILTERS
@_MODEL
@OUT
def residuals(path: Path, out: Path | None, **options: Any) -> None:
    """Walk forward from a year, and print the residuals by crop."""
    with cooperative_at(path) as cooperative:
        table = cooperative.regional.residuals(**options)
    show(table, out)


@regional.command()
@WORKSPACE
@number_option("--to-year", required=True)
@click.option("--warming", metavar="C", callback=_by_month, help="For the year, or twelve values with commas.")
@click.option("--rain-change", metavar="PCT", callback=_by_month, help="For the year, or twelve values with commas.")
@click.option("--weather", type=PATH, metavar="FILE", help="A projection, in the form of monthly_weather.csv.")
@number_option("--irrigation-change", default=0, metavar="POINTS")
@number_option("--area-change", default=0, metavar="PCT")
@click.option("--save", metavar="NAME", help="Keep the result in the workspace, to compare in the window.")
@_through_month(12)
@_FILTERS
@_MODEL
@OUT
def scenario(path: Path, out: Path | None, **options: Any) -> None:
    """Roll yields forward under a changed climate, against an unchanged one.

    Give --warming and --rain-change, or else --weather.
    """
    with cooperative_at(path) as cooperative:
        table = cooperative.regional.scenario(**options)
    show(table, out)


COMMANDS = [regional]
