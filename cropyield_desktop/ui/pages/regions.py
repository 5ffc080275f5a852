"""Yields by region and year: history and forecast, how well the model does, and climate scenarios."""

from functools import partial

from PySide6.QtWidgets import QTabWidget

from cropyield_desktop.app.limits import WHOLE_NUMBERS
from cropyield_desktop.app.model_choice import DEFAULT_MODEL, ModelRequest
from cropyield_desktop.app.models import model_names
from cropyield_desktop.app.regional import RegionalData, YearForecast, forecast_year, read_regions, saved_filters
from cropyield_desktop.records.labels import label
from cropyield_desktop.runtime.messages import Refusal, _, ngettext
from cropyield_desktop.ui.dialogs.regional import filters_form
from cropyield_desktop.ui.pages.page import Page
from cropyield_desktop.ui.pages.regional_tabs import AccuracyTab, HistoryTab
from cropyield_desktop.ui.pages.scenarios import ScenariosTab
from cropyield_desktop.ui.session import Session
from cropyield_desktop.ui.widgets.fields import Choice, count_field, number_field
from cropyield_desktop.ui.widgets.form import Form
from cropyield_desktop.ui.widgets.layout import button, column, row, text


class RegionsPage(Page):
    """Holds the regional records and one year's forecast, which it drops as soon as any of their inputs change."""

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._read_for: object = None
        self._data: RegionalData | None = None
        self._forecast: YearForecast | None = None
        self._why_no_data = ""
        self.crop = Choice(on_change=self._show)
        self.region = Choice(on_change=self._show)
        self.model = Choice(on_change=self._drop_forecast)
        self.year = number_field(session.as_of.year, *WHOLE_NUMBERS["year"])
        self.year.valueChanged.connect(self._drop_forecast)
        self.months = count_field(0, *WHOLE_NUMBERS["through_month"], _months_of_weather)
        self.months.valueChanged.connect(self._drop_forecast)
        self._filters_button = button(_("Filters…"), self.edit_filters)
        forecast_button = button(_("Forecast"), self._start_forecast, primary=True)
        self.history = HistoryTab(
            row(text(label("year")), self.year, text(_("with")), self.months, forecast_button, None)
        )
        self.accuracy = AccuracyTab(self._start_forecast)
        self.scenarios = ScenariosTab(session)
        self.tabs = QTabWidget()
        self.tabs.addTab(self.history, _("History and forecast"))
        self.tabs.addTab(self.accuracy, _("Accuracy"))
        self.tabs.addTab(self.scenarios, _("Climate scenarios"))
        series = (text(_("Regions"), "title"), self.crop, self.region)
        header = row(*series, None, text(label("model")), self.model, self._filters_button)
        self.lay_out(column(header, (self.tabs, 1)))

    def draw(self) -> str | None:
        session = self.session
        self.model.offer(model_names("regions"), self.model.value or DEFAULT_MODEL)
        read_for = (session.as_of, session.state.records, saved_filters(session.workspace))
        if read_for != self._read_for:
            self._read_for = read_for
            self._read_records()
        if self._data is None:
            return self._why_no_data
        if self._forecast and not self._forecast.basis.is_current(session.workspace):
            self._forecast = None
        self._show()
        return None

    def edit_filters(self) -> Form:
        """Open the form for which series and years count."""
        assert self._data
        return filters_form(self, self.session, self._data)

    def _read_records(self) -> None:
        self._data = None
        self._why_no_data = _("Reading the workspace…")
        self._drop_forecast()
        read = partial(read_regions, self.session.workspace, self.session.as_of)
        self.session.runner.start("regions", lambda _job: read(), self._adopt, on_refusal=self._advise)

    def _advise(self, refusal: Refusal) -> None:
        self._why_no_data = f"{refusal}\n" + _("Import yields by region or farm, with monthly weather.")
        self.redraw()

    def _adopt(self, data: RegionalData) -> None:
        self._data = data
        self.year.setValue(min(data.last_year, data.basis.as_of.year) + 1)
        left_out = len(data.left_out)
        self._filters_button.setText(_("Filters ({count} left out)…", count=left_out) if left_out else _("Filters…"))
        self.redraw()
        if len(data.series):
            self._start_forecast()

    def _start_forecast(self) -> None:
        def adopt(forecast: YearForecast) -> None:
            self._forecast = forecast
            self._show()

        assert self._data
        year, months = int(self.year.value()), int(self.months.value())
        work = partial(forecast_year, self._data, year, months, ModelRequest(self.model.value))
        self.session.runner.start("regional forecast", work, adopt, _("Forecasting regions"))

    def _drop_forecast(self) -> None:
        self.session.runner.cancel("regional forecast")
        self._forecast = None
        self._show()

    def _show(self) -> None:
        if self._data is None:
            return
        series = self._data.series
        self.crop.offer(sorted(series["crop"].unique()))
        self.region.offer(series["region"][series["crop"] == self.crop.value].unique())
        self.history.show_series(series, self.region.value, self.crop.value, self._forecast)
        self.accuracy.show_forecast(self._forecast, self.model.value)
        self.scenarios.show_series(self._data, self.model.value, self.region.value, self.crop.value)


def _months_of_weather(count: int) -> str:
    return ngettext("month of its weather", "months of its weather", count)
