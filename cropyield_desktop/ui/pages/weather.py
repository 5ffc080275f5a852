"""Each station's weather, with its gaps, filled days and suspect values."""

import numpy as np
import pandas as pd

from cropyield_desktop.app.weather import accept_weather
from cropyield_desktop.records.days import dates_of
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
from cropyield_desktop.weather.daily import WeatherSource, daily_weather
from cropyield_desktop.weather.health import fetching_advice, gap_table, suspect_table

_MOST_STATIONS_NAMED = 3


class WeatherPage(Page):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.station, self.variable = Choice(on_change=self.redraw), Choice(on_change=self.redraw, shown=heading_of)
        self.fetch, self.chart = text("", "warning", wrap=True), Chart(dated=True)
        self.gaps, self.suspects = FrameTable("gaps"), FrameTable("suspects")
        self.chart.view.setAutoVisible(y=True)
        self.fetch.hide()
        accept = button(_("Accept selected"), self.accept)
        accept.setToolTip(_("Use these values in forecasts after all."))
        suspects = card(
            "", row(text(_("Suspect values, left out of forecasts"), "heading"), None, accept), self.suspects
        )
        header = row(text(_("Weather"), "title"), self.station, self.variable, None)
        self.lay_out(
            column(
                header,
                self.fetch,
                (card("", self.chart), 3),
                (row((card(_("Gaps in this series"), self.gaps), 4), (suspects, 5)), 2),
            )
        )

    def draw(self) -> str | None:
        snapshot = self.session.snapshot
        if snapshot is None:
            return self.why_no_forecast()
        known, weather = snapshot.known, daily_weather(snapshot.known)
        if not weather.variables:
            return "\n".join(
                [
                    _("There is no weather by this date. Import the downloads of your nearest station."),
                    *fetching_advice(known)[:_MOST_STATIONS_NAMED],
                ]
            )
        self.station.offer(name for name in weather.stations if name)
        self.variable.offer(weather.variables)
        station, variable = self.station.value, self.variable.value

        def work(_job: Job) -> tuple[list[str], pd.DataFrame, pd.DataFrame]:
            gaps, suspects = (
                table[table["station"] == station][::-1] for table in (gap_table(known, variable), suspect_table(known))
            )
            return fetching_advice(known), gaps, suspects

        def show(found: tuple[list[str], pd.DataFrame, pd.DataFrame]) -> None:
            advice, gaps, suspects = found
            self.fetch.setText(" ".join(advice[:_MOST_STATIONS_NAMED]))
            self.fetch.setVisible(bool(advice))
            self.gaps.show_frame(gaps.drop(columns="station"))
            self.suspects.show_frame(suspects.drop(columns="station"))
            place = (weather.stations.get_loc(station), slice(None), weather.variables.index(variable))
            self._draw_series(
                weather.first_day,
                weather.values[place],
                weather.sources[place],
                suspects[suspects["variable"] == variable],
            )

        self.session.runner.start("weather", work, show)
        return None

    def accept(self) -> None:
        rows = self.suspects.frame_model.frame.loc[self.suspects.selected_ids()].assign(station=self.station.value)
        self.session.write(lambda workspace: accept_weather(workspace, rows))

    def _draw_series(self, first_day: int, values: np.ndarray, sources: np.ndarray, suspects: pd.DataFrame) -> None:
        dates = dates_of(first_day + np.arange(len(values)))
        self.chart.name_axes("", self.variable.value)
        self.chart.clear()
        self.chart.line(
            dates, np.where(sources == WeatherSource.OBSERVED, values, np.nan), BLUE, _("Observed"), width=1
        )
        if (sources == WeatherSource.NORMAL).any():
            self.chart.line(
                dates,
                np.where(sources == WeatherSource.NORMAL, values, np.nan),
                GREY,
                _("Gap, filled with normals"),
                width=1,
            )
        for kinds, colour, words in (
            ((WeatherSource.INTERPOLATED, WeatherSource.NEARBY), ORANGE, _("Filled from nearby days or stations")),
            ((WeatherSource.FORECAST,), GREEN, _("Weather forecast")),
        ):
            if (chosen := np.isin(sources, kinds)).any():
                self.chart.dots(dates[chosen], values[chosen], colour, words, size=5)
        if len(suspects):
            # A code such as −9999 would flatten the rest of the chart.
            reach = np.ptp(values) + 1
            shown = suspects["value"].clip(values.min() - reach, values.max() + reach)
            self.chart.dots(suspects["date"], shown, RED, _("Suspect"), suspects["value"].map("{:g}".format), 8)
