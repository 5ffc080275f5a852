"""Charts of how a model trained and where it errs, for cycles and regions alike."""

import math

import numpy as np
import pandas as pd

from cropyield_desktop.runtime.messages import _
from cropyield_desktop.ui.charts.chart import Chart
from cropyield_desktop.ui.theme import BLUE, RED, series_colour

# More are slow to draw, and show nothing more.
_MAX_DOTS = 4000
_MAX_TICK_LABELS = 12
# How far a group's dots are scattered to either side, so that they do not hide each other.
_SCATTER = 0.25


def draw_losses(chart: Chart, losses: list[dict[str, float]], names: dict[str, str] | None = None) -> None:
    """Draw a curve for each loss. `names` picks the losses and words them; by default all are drawn."""
    table = pd.DataFrame(losses)
    if names is None:
        usual = {"training_loss": _("Training"), "validation_loss": _("Validation")}
        names = {name: usual.get(name, name) for name in table if name != "step"}
    chart.clear()
    for index, name in enumerate(name for name in names if name in table):
        curve = table.dropna(subset=name)
        chart.line(curve["step"], curve[name], series_colour(index), names[name])


def draw_against_observed(chart: Chart, validation: pd.DataFrame) -> None:
    """Draw each validation row's prediction against its yield, coloured by crop."""
    chart.clear()
    chart.guide(45)
    for index, (crop, rows) in enumerate(_thinned(validation).groupby("crop")):
        chart.dots(rows["observed"], rows["predicted"], series_colour(index), crop, rows["name"])


def draw_residuals(chart: Chart, validation: pd.DataFrame, by: str) -> None:
    """Draw observed minus predicted by `date`, `month` or `plot`."""
    rows = validation.assign(residual=validation["observed"] - validation["predicted"])
    chart.clear()
    chart.guide(0)
    axis = chart.plot.getAxis("bottom")
    axis.dated = by == "date"
    axis.setTicks(None)
    if by == "date":
        shown = _thinned(rows)
        chart.dots(shown["end"], shown["residual"], BLUE, _("One harvest"), shown["name"])
    else:
        _draw_in_groups(chart, rows, rows["end"].dt.month if by == "month" else rows["site"])


def _draw_in_groups(chart: Chart, rows: pd.DataFrame, group_of_row: pd.Series) -> None:
    places, groups = pd.factorize(group_of_row, sort=True)
    rows = rows.assign(place=places)
    shown = _thinned(rows)
    scatter = np.random.default_rng(0).uniform(-_SCATTER, _SCATTER, len(shown))
    chart.dots(shown["place"] + scatter, shown["residual"], BLUE, _("One harvest"), shown["name"], size=5)
    chart.dots(np.arange(len(groups)), rows.groupby("place")["residual"].mean(), RED, _("Mean"), groups, size=9)
    label_every = math.ceil(len(groups) / _MAX_TICK_LABELS)
    chart.name_ticks([str(group) if place % label_every == 0 else "" for place, group in enumerate(groups)])


def _thinned(rows: pd.DataFrame) -> pd.DataFrame:
    return rows if len(rows) <= _MAX_DOTS else rows.sample(_MAX_DOTS, random_state=0)
