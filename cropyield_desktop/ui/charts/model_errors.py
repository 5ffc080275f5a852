"""The charts that several pages, or a page and a report, have in common."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from cropyield_desktop.runtime.messages import _
from cropyield_desktop.ui.charts.chart import Chart
from cropyield_desktop.ui.theme import BLUE, RED, series_colour

_MAX_DOTS = 4000


def draw_losses(chart: Chart, losses: list[dict[str, float]], names: dict[str, str] | None = None) -> None:
    """`names` picks and words the curves. By default all are drawn."""
    table = pd.DataFrame(losses)
    usual = {"training_loss": _("Training"), "validation_loss": _("Validation")}
    names = names or {name: usual.get(name, name) for name in table if name != "step"}
    chart.clear()
    for index, name in enumerate(name for name in names if name in table):
        curve = table.dropna(subset=name)
        chart.line(curve["step"], curve[name], series_colour(index), names[name])


def draw_against_observed(chart: Chart, validation: pd.DataFrame) -> None:
    chart.clear()
    chart.guide(45)
    for index, (crop, rows) in enumerate(_thinned(validation).groupby("crop")):
        chart.dots(rows["observed"], rows["predicted"], series_colour(index), crop, rows["name"])


def draw_residuals(chart: Chart, validation: pd.DataFrame, by: str) -> None:
    """`by` is `date`, `month`, `plot` or `crop`. Groups also get their mean."""
    rows = validation.assign(residual=validation["observed"] - validation["predicted"])
    chart.clear()
    chart.guide(0)
    axis = chart.plot.getAxis("bottom")
    axis.dated = by == "date"
    axis.setTicks(None)
    if by == "date":
        rows = _thinned(rows)
        chart.dots(rows["end"], rows["residual"], BLUE, _("One harvest"), rows["name"])
        return
    places, groups = pd.factorize(
        rows["end"].dt.month if by == "month" else rows["site" if by == "plot" else by], sort=True
    )
    rows = rows.assign(place=places)
    shown = _thinned(rows)
    chart.dots(
        shown["place"] + np.random.default_rng(0).uniform(-0.25, 0.25, len(shown)),
        shown["residual"],
        BLUE,
        _("One harvest"),
        shown["name"],
        5,
    )
    chart.dots(np.arange(len(groups)), rows.groupby("place")["residual"].mean(), RED, _("Mean"), groups, 9)
    chart.name_ticks(sparse_names(groups, 12))


def sparse_names(names: Iterable[object], most: int) -> list[str]:
    """Tick labels, left blank in between where they would run into each other."""
    texts = [str(name) for name in names]
    every = -(-len(texts) // most)
    return [words if place % every == 0 else "" for place, words in enumerate(texts)]


def _thinned(rows: pd.DataFrame) -> pd.DataFrame:
    return rows if len(rows) <= _MAX_DOTS else rows.sample(_MAX_DOTS, random_state=0)
