"""The plots' cycles over time, above the weather on the same axis."""

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QLineEdit, QScrollBar

from cropyield_desktop.records.days import dates_of, day_number
from cropyield_desktop.records.readable import heading_of
from cropyield_desktop.runtime.messages import _
from cropyield_desktop.ui.charts.chart import Chart
from cropyield_desktop.ui.charts.timeline import TimelineChart
from cropyield_desktop.ui.dialogs.fieldwork import FieldworkForms
from cropyield_desktop.ui.pages.cycle_panel import CyclePanel
from cropyield_desktop.ui.pages.page import Page
from cropyield_desktop.ui.session import Session
from cropyield_desktop.ui.theme import BLUE, RED
from cropyield_desktop.ui.widgets.fields import Choice
from cropyield_desktop.ui.widgets.layout import button, card, column, row, text
from cropyield_desktop.weather.daily import WeatherSource, daily_weather


class TimelinePage(Page):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.chart, self.weather, self.details = TimelineChart(), Chart(dated=True), CyclePanel(session, "timeline")
        self.scroll_bar, self.search = QScrollBar(Qt.Orientation.Vertical), QLineEdit(placeholderText=_("Search plots"))
        self.variable = Choice(on_change=self._draw_weather, shown=heading_of)
        self._centred_on: object = None
        self.weather.view.setXLink(self.chart.view)
        self.weather.view.setAutoVisible(y=True)
        self.weather.plot.hideButtons()
        self.weather.setFixedHeight(130)
        self.scroll_bar.valueChanged.connect(self._scroll)
        self.search.textChanged.connect(self.redraw)
        self.chart.selection_changed.connect(self._select)
        forms = FieldworkForms(session, self)
        record = button(_("Record an operation…"), lambda: forms.operation(self._selected_names()))
        record.setToolTip(_("For the selected cycles. Hold Ctrl to select several."))
        header = row(text(_("Timeline"), "title"), None, self.search, self.variable, record)
        charts = card("", (row((column((self.chart, 1), self.weather), 1), self.scroll_bar), 1))
        self.lay_out(column(header, (row((charts, 2), (card("", self.details), 1)), 1)))

    def draw(self) -> str | None:
        snapshot = self.session.snapshot
        if snapshot is None or snapshot.phases.empty:
            return self.why_no_forecast()
        words = self.search.text().casefold()
        self.chart.show_snapshot(
            snapshot, sorted(name for name in snapshot.phases["plot"].unique() if words in name.casefold())
        )
        if self._centred_on != snapshot.known.as_of:
            self._centred_on = snapshot.known.as_of
            season_days = np.nanmax([40, *(model.history.calendar.usual_days for model in snapshot.models.values())])
            centre = min(day_number(snapshot.known.as_of), snapshot.phases["after_last"].max())
            self.chart.view.setXRange(centre - 3 * season_days, centre + 2 * season_days, padding=0)
        self.variable.offer(sorted(daily_weather(snapshot.known).variables, key=lambda name: name != "rainfall_mm"))
        self._scroll()
        self._select()
        return None

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._scroll()

    def _scroll(self) -> None:
        count = max(1, min(len(self.chart.plots), (self.height() - 250) // (self.fontMetrics().height() + 1)))
        self.scroll_bar.setMaximum(max(0, len(self.chart.plots) - count))
        self.scroll_bar.setPageStep(count)
        self.chart.show_rows(self.scroll_bar.value(), count)
        self.weather.plot.getAxis("left").setWidth(self.chart.plot.getAxis("left").fixedWidth)

    def _select(self) -> None:
        self.details.show_cycle(self.chart.selected[-1] if self.chart.selected else -1)
        self._draw_weather()

    def _selected_names(self) -> list[str]:
        snapshot = self.session.snapshot
        return snapshot.known.cycles["cycle"].loc[self.chart.selected].tolist() if snapshot else []

    def _draw_weather(self) -> None:
        snapshot, name = self.session.snapshot, self.variable.value
        self.weather.clear(refit=False)
        if snapshot is None or name is None:
            return
        weather, stations = daily_weather(snapshot.known), snapshot.known.cycles["station"]
        station = stations[self.chart.selected[-1]] if self.chart.selected else stations.mode()[0]
        place = (weather.stations.get_loc(station), slice(None), weather.variables.index(name))
        values = np.where(weather.sources[place] == WeatherSource.NORMAL, np.nan, weather.values[place])
        dates, words = dates_of(weather.first_day + np.arange(len(values))), f"{heading_of(name)} · {station}"
        self.weather.view.disableAutoRange(axis="x")
        self.weather.line(
            dates, values, BLUE if name == "rainfall_mm" else RED, words, width=1, steps=name == "rainfall_mm"
        )
