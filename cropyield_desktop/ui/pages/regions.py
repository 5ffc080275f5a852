"""Yields by region and year: history and forecast, how well the model does, and climate scenarios."""

from dataclasses import asdict

import numpy as np
import pandas as pd
from PySide6.QtWidgets import QCheckBox, QTabWidget

from cropyield_desktop.app.model_choice import ModelRequest, choose_model
from cropyield_desktop.plugin_host.registry import DEFAULT_MODEL, available_models
from cropyield_desktop.records.labels import label
from cropyield_desktop.regional.forecast import RegionalForecast, Regions, regional_forecast, residuals_by_crop
from cropyield_desktop.runtime.jobs import Job
from cropyield_desktop.runtime.messages import Refusal, _
from cropyield_desktop.samples.yearly_series import SeriesFilters
from cropyield_desktop.training.choice import ModelChoice
from cropyield_desktop.ui.charts.chart import Chart
from cropyield_desktop.ui.charts.model_errors import draw_against_observed, draw_losses
from cropyield_desktop.ui.pages.page import Page
from cropyield_desktop.ui.pages.scenarios import ScenariosPage
from cropyield_desktop.ui.session import Session
from cropyield_desktop.ui.theme import BLUE, GREEN, GREY, ORANGE
from cropyield_desktop.ui.widgets.fields import Choice, number_field
from cropyield_desktop.ui.widgets.form import Form
from cropyield_desktop.ui.widgets.frame_table import FrameTable
from cropyield_desktop.ui.widgets.layout import button, card, column, panel, row, text


class RegionsPage(Page):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.regions: Regions | None = None
        self._series, self._left_out, self._read_from = pd.DataFrame(), pd.DataFrame(), object()
        self._result: RegionalForecast | None = None
        self._advice: str | None = _("Reading the workspace…")
        self.crop, self.region, self.model = Choice(on_change=self._show), Choice(on_change=self._show), Choice()
        self.year, self.months = number_field(2000, 1800, 2400), number_field(0, 0, 24, _("months of its weather"))
        self.history, self.table = Chart("year", "yield_kg_ha"), FrameTable("forecasts")
        self.fit, self.residuals = Chart("observed_kg_ha", "predicted_kg_ha"), FrameTable("residuals")
        self.curves = {measure: Chart(_("Epoch or round"), measure.upper()) for measure in ("mse", "mae")}
        self.scenarios, self.tabs = ScenariosPage(session, self._inputs, self._chosen_series), QTabWidget()
        self.filters_button = button(_("Filters…"), self.edit_filters)
        self._curve_cards = panel(row(*((card("", chart), 1) for chart in self.curves.values())))
        controls = row(
            text(label("year")),
            self.year,
            text(_("with")),
            self.months,
            button(_("Forecast"), self.forecast, primary=True),
            None,
        )
        self.tabs.addTab(
            panel(column(controls, (card("", self.history), 3), (card("", self.table), 2))), _("History and forecast")
        )
        residuals = card(
            _("Observed minus predicted on the latest years, beside the average and the trend"), self.residuals
        )
        self.tabs.addTab(
            panel(column((row((residuals, 4), (card("", self.fit), 2)), 1), (self._curve_cards, 1))), _("Accuracy")
        )
        self.tabs.addTab(self.scenarios, _("Climate scenarios"))
        header = row(
            text(_("Regions"), "title"),
            self.crop,
            self.region,
            None,
            text(label("model")),
            self.model,
            self.filters_button,
        )
        self.lay_out(column(header, (self.tabs, 1)))

    def draw(self) -> str | None:
        session = self.session
        self.model.offer(available_models("regions"), self.model.value or DEFAULT_MODEL)
        source = [session.as_of, session.settings.get("regional_filters"), session.record_revisions]
        if source != self._read_from:
            self._read_from = source

            def read(_job: Job) -> tuple[Regions, pd.DataFrame, pd.DataFrame]:
                filters = SeriesFilters(**session.settings.get("regional_filters", {}))
                regions = Regions.of(session.workspace, session.workspace.records(), session.as_of, filters)
                return regions, *regions.series(min(regions.last_year + 1, session.as_of.year + 1))

            session.runner.start("regions", read, self._adopt, on_refusal=self._advise)
        return self._advice

    def forecast(self) -> None:
        (regions, options), year, months = self._inputs(), int(self.year.value()), int(self.months.value())

        def show(result: RegionalForecast) -> None:
            self._result = result
            self._show()

        self.session.runner.start(
            "regional forecast",
            lambda job: regional_forecast(regions, year, months, options, job),
            show,
            _("Forecasting regions"),
        )

    def edit_filters(self) -> Form:
        filters = self._inputs()[0].filters
        farms, years, own = (
            number_field(filters.min_farms, 1, 1000),
            number_field(filters.min_years, 1, 200),
            QCheckBox(_("Include our own cycles, by station")),
        )
        own.setChecked(
            self.session.workspace.records().yields.empty if filters.own_cycles is None else filters.own_cycles
        )
        left_out = FrameTable("yields")
        left_out.show_frame(self._left_out)
        fields = {
            _("Fewest farms in a year"): farms,
            _("Fewest years in a series"): years,
            "": own,
            _("Left out now"): left_out,
        }

        def save() -> None:
            self.session.choose(
                "regional_filters", asdict(SeriesFilters(int(farms.value()), int(years.value()), own.isChecked()))
            )

        return Form(self, _("Filters"), fields, save)

    def _inputs(self) -> tuple[Regions, ModelChoice]:
        assert self.regions
        return self.regions, choose_model(self.session.workspace, ModelRequest(self.model.value), "regions")

    def _chosen_series(self) -> tuple[str, str]:
        return self.region.value, self.crop.value

    def _advise(self, refusal: Refusal) -> None:
        self._advice = f"{refusal}\n{_('Import yields by region or farm, with monthly weather.')}"
        self.redraw()

    def _adopt(self, found: tuple[Regions, pd.DataFrame, pd.DataFrame]) -> None:
        (self.regions, self._series, self._left_out), self._advice, self._result = found, None, None
        self.year.setValue(min(self.regions.last_year, self.session.as_of.year) + 1)
        self.filters_button.setText(
            _("Filters ({count} left out)…", count=len(self._left_out)) if len(self._left_out) else _("Filters…")
        )
        self.redraw()
        self._show()
        if len(self._series):
            self.forecast()

    def _show(self) -> None:
        self.crop.offer(sorted(self._series["crop"].unique()))
        of_crop = self._series[self._series["crop"] == self.crop.value]
        self.region.offer(of_crop["region"].unique())
        past = of_crop[of_crop["region"] == self.region.value].set_index("year")["yield_kg_ha"].dropna()
        self.history.clear()
        self.scenarios.redraw()
        if len(past):
            years = np.arange(past.index.min(), past.index.max() + 1)
            self.history.line(years, past.reindex(years), GREY, _("Observed"))
            self.history.dots(past.index, past, GREY)
        self.tabs.setTabEnabled(1, self._result is not None)
        if self._result is None:
            self.table.show_frame(pd.DataFrame())
            return
        table, checked = self._result.table, self._result.validation
        table = table[table["crop"] == self.crop.value]
        self.table.show_frame(table[[*table.columns.drop(["crop", "note"]), "note"]])
        own, now = (
            checked[(checked["site"] == self.region.value) & (checked["crop"] == self.crop.value)],
            table[table["region"] == self.region.value],
        )
        years = np.append(own["end"].dt.year, now["year"])
        self.history.line(
            years, np.append(own["baseline"], now["recent_mean_kg_ha"]), ORANGE, _("Five-year average"), dashed=True
        )
        self.history.line(years, np.append(own["trend"], now["trend_kg_ha"]), GREEN, _("Trend"), dashed=True)
        self.history.whiskers(now["year"], now["yield_low_kg_ha"], now["yield_high_kg_ha"], 0.4, _("80% range"))
        self.history.dots(
            years,
            np.append(own["predicted"], now["yield_kg_ha"]),
            BLUE,
            self._result.trained.fitted.recipe.model.name,
            size=9,
        )
        self.residuals.show_frame(residuals_by_crop(checked))
        draw_against_observed(self.fit, checked)
        self._draw_curves(self._result.trained.fitted.losses)

    def _draw_curves(self, losses: list[dict[str, float]]) -> None:
        self._curve_cards.setVisible(bool(losses) and "regressor_mse_training" in losses[0])
        parts = {"autoencoder": _("Autoencoder"), "regressor": _("Regressor")}
        sets = {"training": _("Training"), "validation": _("Validation")}
        for measure, chart in self.curves.items():
            draw_losses(
                chart,
                losses,
                {f"{part}_{measure}_{of}": f"{parts[part]}, {sets[of].lower()}" for part in parts for of in sets},
            )
