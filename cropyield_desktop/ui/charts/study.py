"""The study's charts, and its PDF."""

import numpy as np
import pandas as pd
from PySide6.QtWidgets import QWidget

from cropyield_desktop.records.labels import without_unit
from cropyield_desktop.records.readable import cell_text, heading_of
from cropyield_desktop.runtime.messages import _
from cropyield_desktop.ui.charts.chart import Chart
from cropyield_desktop.ui.theme import BLUE, GREY, ORANGE
from cropyield_desktop.ui.widgets.layout import column, panel, row, text


def study_figure(name: str, table: pd.DataFrame) -> QWidget:
    if name in ("attention", "missing_weather"):
        values = table.columns.drop(["phase", "variable"])
        return panel(
            row(
                *(
                    (column(text(heading_of(each)), (_heat_map(table, each, not place), 1)), 4 if place else 5)
                    for place, each in enumerate(values)
                )
            )
        )
    if name == "predictions":
        fit, residuals = Chart("observed_kg_ha", "predicted_kg_ha"), Chart("predicted_kg_ha", "residual_kg_ha")
        fit.guide(45)
        fit.dots(table["observed_kg_ha"], table["predicted_kg_ha"], BLUE, _("One harvest"), table["cycle"])
        residuals.guide(0)
        residuals.dots(
            table["predicted_kg_ha"],
            table["observed_kg_ha"] - table["predicted_kg_ha"],
            BLUE,
            _("One harvest"),
            table["cycle"],
        )
        return panel(row((fit, 1), (residuals, 1)))
    unit, series = {
        "cases": ("yield_kg_ha", {"observed_kg_ha": GREY, "predicted_kg_ha": BLUE}),
        "planning": ("deviation_kg", {"deviation_kg": BLUE, "low_case_deviation_kg": ORANGE}),
    }.get(name, ("rmse", {"rmse": BLUE, "published_rmse": GREY}))
    keys = table.columns[: 2 if name == "preprocessing" else 1]
    names = [", ".join(map(cell_text, keys, values)) for values in table[keys].itertuples(index=False)]
    chart, places = Chart(" / ".join(map(heading_of, keys)), unit), np.arange(len(table))
    for shift, (values, colour) in zip((-0.19, 0.19), series.items(), strict=True):
        chart.bars(places + shift, table[values], 0.36, colour, without_unit(values), names)
    if "rmse_sd" in table:
        chart.whiskers(
            places - 0.19,
            table["rmse"] - table["rmse_sd"],
            table["rmse"] + table["rmse_sd"],
            0.1,
            _("Deviation over seeds"),
        )
    chart.name_ticks(names)
    return chart


def _heat_map(table: pd.DataFrame, values: str, named: bool) -> Chart:
    grid = table.pivot(index="variable", columns="phase", values=values).loc[table["variable"].unique()]
    chart = Chart("phase")
    chart.heat_map(grid.rename(index=without_unit), values)
    if not named:
        chart.plot.hideAxis("left")
    return chart
