"""Each station's weather, with its gaps, filled days and suspect values."""

import pandas as pd

from cropyield_desktop.app.weather import (
    StationHealth,
    accept_weather,
    daily_series,
    station_health,
    stations_and_variables,
    what_to_fetch,
)
from cropyield_desktop.records.readable import heading_of
from cropyield_desktop.runtime.jobs import Job
from cropyield_desktop.runtime.messages import _
from cropyield_desktop.ui.charts.chart import Chart
from cropyield_desktop.ui.pages.page import Page
from cropyield_desktop.ui.session import Session
from cropyield_desktop.ui.theme import BLUE, GREEN, GREY, ORANGE, RED
from cropyield_desktop.ui.widgets.fields import Choice
from cropyield_desktop.ui.widgets.frame_table import FrameTable
from cropyield_desktop.ui.widgets.layout import button, card, column, row, text

# More would push the chart off the page.
_MOST_STATIONS_TO_FETCH = 3


class WeatherPage(Page):
    """One station and variable at a time."""

    shows = "records"

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.station = Choice(on_change=self.redraw)
        self.variable = Choice(on_change=self.redraw, shown=heading_of)
        self.to_fetch = text("", "warning", wrap=True)
        self.to_fetch.hide()
        self.chart = Chart(dated=True)
        self.chart.view.setAutoVisible(y=True)
        self.gaps = FrameTable("gaps")
        self.suspects = FrameTable("suspects")
        self._suspect_rows = pd.DataFrame()
        accept_button = button(_("Accept selected"), self._accept)
        accept_button.setToolTip(_("Use these values in forecasts after all."))
        suspects_header = row(text(_("Suspect values, left out of forecasts"), "heading"), None, accept_button)
        tables = row((card(_("Gaps in this series"), self.gaps), 4), (card("", suspects_header, self.suspects), 5))
        header = row(text(_("Weather"), "title"), self.station, self.variable, None)
        self.lay_out(column(header, self.to_fetch, (card("", self.chart), 3), (tables, 2)))

    def draw(self) -> str | None:
        if self.session.snapshot is None:
            return self.why_no_forecast()
        forecast = self.session.snapshot.forecast
        stations, variables = stations_and_variables(forecast)
        if not variables:
            advice = _("There is no weather by this date. Import the downloads of your nearest station.")
            return "\n".join([advice, *what_to_fetch(forecast)[:_MOST_STATIONS_TO_FETCH]])
        self.station.offer(stations)
        self.variable.offer(variables)
        station, variable = self.station.value, self.variable.value

        def work(_job: Job) -> tuple[list[str], StationHealth]:
            return what_to_fetch(forecast), station_health(forecast, station, variable)

        def show(found: tuple[list[str], StationHealth]) -> None:
            to_fetch, health = found
            self.to_fetch.setText(" ".join(to_fetch[:_MOST_STATIONS_TO_FETCH]))
            self.to_fetch.setVisible(bool(to_fetch))
            self._suspect_rows = health.suspects
            self.gaps.show_frame(health.gaps.drop(columns="station"))
            self.suspects.show_frame(health.suspects.drop(columns="station"))
            self._draw_series(variable, daily_series(forecast, station, variable))

        self.session.runner.start("weather", work, show)
        return None

    def _accept(self) -> None:
        ids = self.suspects.selected_ids()
        if len(ids):
            self.session.write(lambda workspace: accept_weather(workspace, self._suspect_rows.loc[ids]))

    def _draw_series(self, variable: str, days: pd.DataFrame) -> None:
        dates, values, sources = days["date"], days["value"], days["source"]
        self.chart.name_axes("", variable)
        self.chart.clear()
        self.chart.line(dates, values.where(sources == "observed"), BLUE, _("Observed"), width=1)
        if (sources == "normal").any():
            self.chart.line(dates, values.where(sources == "normal"), GREY, _("Gap, filled with normals"), width=1)
        dotted = {
            "nearby": (ORANGE, _("Filled from nearby days or stations")),
            "forecast": (GREEN, _("Weather forecast")),
        }
        for source, (colour, name) in dotted.items():
            if (sources == source).any():
                self.chart.dots(dates[sources == source], values[sources == source], colour, name, size=5)
        suspects = self._suspect_rows[self._suspect_rows["variable"] == variable]
        if len(suspects):
            # A code such as −9999 would flatten the rest of the chart.
            reach = values.max() - values.min() + 1
            drawn = suspects["value"].clip(values.min() - reach, values.max() + reach)
            self.chart.dots(suspects["date"], drawn, RED, _("Suspect"), suspects["value"].map("{:g}".format), size=8)
