"""The first two tabs of the Regions page: one series with its forecast, and the model's accuracy."""

from collections.abc import Callable

import numpy as np
import pandas as pd
from PySide6.QtWidgets import QLayout, QStackedLayout, QWidget

from cropyield_desktop.app.regional import YearForecast
from cropyield_desktop.runtime.messages import _
from cropyield_desktop.ui.charts.chart import Chart
from cropyield_desktop.ui.charts.model_errors import draw_against_observed, draw_losses
from cropyield_desktop.ui.theme import BLUE, GREEN, GREY, ORANGE
from cropyield_desktop.ui.widgets.frame_table import FrameTable
from cropyield_desktop.ui.widgets.layout import button, card, column, panel, row, text


class HistoryTab(QWidget):
    """One series' yields and forecast, above the forecasts of all its crop's regions."""

    def __init__(self, controls: QLayout) -> None:
        super().__init__()
        self.chart = Chart("year", "yield_kg_ha")
        self.table = FrameTable("forecasts")
        self.setLayout(column(controls, (card("", self.chart), 3), (card("", self.table), 2)))

    def show_series(self, series: pd.DataFrame, region: str, crop: str, forecast: YearForecast | None) -> None:
        """Draw that region's crop, with the forecast if there is one."""
        self.chart.clear()
        observed = series[(series["region"] == region) & (series["crop"] == crop)]
        self._draw_observed(observed.set_index("year")["yield_kg_ha"].dropna())
        if forecast is None:
            self.table.show_frame(pd.DataFrame())
            return
        of_crop = forecast.table[forecast.table["crop"] == crop]
        self.table.show_frame(of_crop[[*of_crop.columns.drop(["crop", "note"]), "note"]])
        validation = forecast.validation
        validated = validation[(validation["site"] == region) & (validation["crop"] == crop)]
        self._draw_predictions(validated, of_crop[of_crop["region"] == region], forecast.model)

    def _draw_observed(self, yields_kg_ha: pd.Series) -> None:
        if len(yields_kg_ha):
            # With every year, so that the line breaks at a gap.
            years = np.arange(yields_kg_ha.index.min(), yields_kg_ha.index.max() + 1)
            self.chart.line(years, yields_kg_ha.reindex(years), GREY, _("Observed"))
            self.chart.dots(yields_kg_ha.index, yields_kg_ha, GREY)

    def _draw_predictions(self, validated: pd.DataFrame, coming: pd.DataFrame, model: str) -> None:
        """The model and the two plain rules, over the validation years and on to the coming one."""
        years = np.append(validated["end"].dt.year, coming["year"])
        average = np.append(validated["baseline"], coming["recent_mean_kg_ha"])
        trend = np.append(validated["trend"], coming["trend_kg_ha"])
        predicted = np.append(validated["predicted"], coming["yield_kg_ha"])
        self.chart.line(years, average, ORANGE, _("Five-year average"), dashed=True)
        self.chart.line(years, trend, GREEN, _("Trend"), dashed=True)
        self.chart.whiskers(coming["year"], coming["yield_low_kg_ha"], coming["yield_high_kg_ha"], 0.4, _("80% range"))
        self.chart.dots(years, predicted, BLUE, model, size=9)


class AccuracyTab(QWidget):
    """The scores of the forecast's model, under its name. With no forecast, the button that makes one."""

    def __init__(self, start_forecast: Callable[[], None]) -> None:
        super().__init__()
        self.made_by = text("", "heading")
        self.residuals = FrameTable("residuals")
        self.fit = Chart("observed_kg_ha", "predicted_kg_ha")
        self.curves = {measure: Chart(_("Epoch or round"), measure.upper()) for measure in ("mse", "mae")}
        self._curve_cards = panel(row(*((card("", chart), 1) for chart in self.curves.values())))
        self._advice = text("", "muted")
        residuals = card(
            _("Observed minus predicted on the latest years, beside the average and the trend"), self.residuals
        )
        scores = row((residuals, 4), (card("", self.fit), 2))
        forecast_button = button(_("Forecast"), start_forecast, primary=True)
        self._stack = QStackedLayout(self)
        self._stack.addWidget(
            panel(column(None, row(None, self._advice, None), row(None, forecast_button, None), None))
        )
        self._stack.addWidget(panel(column(self.made_by, (scores, 1), (self._curve_cards, 1))))

    def show_forecast(self, forecast: YearForecast | None, chosen_model: str) -> None:
        """Show how that forecast's model did on earlier years."""
        self._stack.setCurrentIndex(1 if forecast else 0)
        if forecast is None:
            self._advice.setText(_("Forecast with {model} to see how it does on earlier years.", model=chosen_model))
            self.residuals.show_frame(pd.DataFrame())
            return
        self.made_by.setText(_("Model: {model}.", model=forecast.model))
        self.residuals.show_frame(forecast.residuals)
        draw_against_observed(self.fit, forecast.validation)
        self._draw_autoencoder_curves(forecast.losses)

    def _draw_autoencoder_curves(self, losses: list[dict[str, float]]) -> None:
        self._curve_cards.setVisible(bool(losses) and "regressor_mse_training" in losses[0])
        parts = {"autoencoder": _("Autoencoder"), "regressor": _("Regressor")}
        row_sets = {"training": _("Training"), "validation": _("Validation")}
        for measure, chart in self.curves.items():
            names = {
                f"{part}_{measure}_{rows}": f"{parts[part]}, {row_sets[rows].lower()}"
                for part in parts
                for rows in row_sets
            }
            draw_losses(chart, losses, names)
