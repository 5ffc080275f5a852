"""A figure for each of the study's tables."""

import numpy as np
import pandas as pd
import pyqtgraph as pg
from PySide6.QtWidgets import QWidget

from cropyield_desktop.records.labels import without_unit
from cropyield_desktop.records.readable import cell_text, heading_of, size_of_unit
from cropyield_desktop.runtime.messages import _
from cropyield_desktop.ui.charts.chart import Chart
from cropyield_desktop.ui.theme import BLUE, GREY, ORANGE, colours, faded
from cropyield_desktop.ui.widgets.layout import column, panel, row, text

# For each table that is drawn as pairs of bars: the column that gives the axis its unit, and the two bars.
_RMSE_BARS = ("rmse", {"rmse": BLUE, "published_rmse": GREY})
_OTHER_BARS = {
    "cases": ("yield_kg_ha", {"observed_kg_ha": GREY, "predicted_kg_ha": BLUE}),
    "planning": ("deviation_kg", {"deviation_kg": BLUE, "low_case_deviation_kg": ORANGE}),
}
# Of the room for one row of the table.
_BAR_WIDTH = 0.36
_BAR_OFFSET = 0.19
# In a heat map whose values run higher, decimals would not fit the cells.
_WHOLE_NUMBERS_FROM = 30
_WHITE_TEXT_FROM_STRENGTH = 0.6


def study_figure(name: str, table: pd.DataFrame) -> QWidget:
    """The figure of the study's table of that name."""
    if name in ("attention", "missing_weather"):
        return _heat_maps(table)
    if name == "predictions":
        return _predictions(table)
    return _paired_bars(name, table)


def _predictions(table: pd.DataFrame) -> QWidget:
    observed, predicted = table["observed_kg_ha"], table["predicted_kg_ha"]
    fit = Chart("observed_kg_ha", "predicted_kg_ha")
    fit.guide(45)
    fit.dots(observed, predicted, BLUE, _("One harvest"), table["cycle"])
    residuals = Chart("predicted_kg_ha", "residual_kg_ha")
    residuals.guide(0)
    residuals.dots(predicted, observed - predicted, BLUE, _("One harvest"), table["cycle"])
    return panel(row((fit, 1), (residuals, 1)))


def _paired_bars(name: str, table: pd.DataFrame) -> Chart:
    unit_column, colour_of_column = _OTHER_BARS.get(name, _RMSE_BARS)
    keys = table.columns[: 2 if name == "preprocessing" else 1]
    row_names = [", ".join(map(cell_text, keys, values)) for values in table[keys].itertuples(index=False)]
    chart = Chart(" / ".join(map(heading_of, keys)), unit_column)
    places = np.arange(len(table))
    for offset, (drawn, colour) in zip((-_BAR_OFFSET, _BAR_OFFSET), colour_of_column.items(), strict=True):
        chart.bars(places + offset, table[drawn], _BAR_WIDTH, colour, without_unit(drawn), row_names)
    if "rmse_sd" in table:
        low, high = table["rmse"] - table["rmse_sd"], table["rmse"] + table["rmse_sd"]
        chart.whiskers(places - _BAR_OFFSET, low, high, 0.1, _("Deviation over seeds"))
    chart.name_ticks(row_names)
    return chart


def _heat_maps(table: pd.DataFrame) -> QWidget:
    """One for each column of values, side by side. The first names the variables for them all, and so is wider."""
    parts = []
    for place, name in enumerate(table.columns.drop(["phase", "variable"])):
        grid = table.pivot(index="variable", columns="phase", values=name).loc[table["variable"].unique()]
        chart = _heat_map(grid.rename(index=without_unit) / size_of_unit(name))
        if place > 0:
            chart.plot.hideAxis("left")
        parts.append((column(text(heading_of(name)), (chart, 1)), 4 if place > 0 else 5))
    return panel(row(*parts))


def _heat_map(grid: pd.DataFrame) -> Chart:
    """Cells that darken with their value and also state it."""
    chart = Chart("phase")
    highest = grid.max(axis=None)
    for (down, across), value in np.ndenumerate(grid.to_numpy(float)):
        strength = float(np.clip(np.nan_to_num(value / highest), 0, 1)) if highest > 0 else 0.0
        brush = faded(BLUE, 0.04 + 0.9 * strength)
        chart.plot.addItem(
            pg.BarGraphItem(x=[across], y=[down], width=0.96, height=0.94, brush=brush, pen=pg.mkPen(None))
        )
        colour = "white" if strength > _WHITE_TEXT_FROM_STRENGTH else colours["text"]
        figure = pg.TextItem(_cell_figure(value, highest), colour, anchor=(0.5, 0.5))
        figure.setPos(across, down)
        chart.plot.addItem(figure, ignoreBounds=True)
    chart.view.invertY()
    names_axis = chart.plot.getAxis("left")
    names_axis.setGrid(False)
    names_axis.setWidth(max(map(chart.fontMetrics().horizontalAdvance, grid.index)) + 10)
    chart.name_ticks(list(grid.index), "left")
    chart.name_ticks([str(phase) for phase in grid.columns])
    return chart


def _cell_figure(value: float, highest: float) -> str:
    if np.isnan(value):
        return ""
    return f"{round(value):,}" if highest > _WHOLE_NUMBERS_FROM else f"{value:.2f}"
