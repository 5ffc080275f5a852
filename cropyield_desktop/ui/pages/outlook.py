"""The planner's page: weekly kilograms against contracts, the next harvests, and the alerts."""

from collections.abc import Callable

import pandas as pd
from PySide6.QtWidgets import QListWidget

from cropyield_desktop.app.outlook import issue, issued_once_printed, issued_sentence
from cropyield_desktop.app.overview import Overview
from cropyield_desktop.app.snapshot import Snapshot
from cropyield_desktop.records.units import amount
from cropyield_desktop.runtime.messages import _
from cropyield_desktop.ui.charts.chart import Chart
from cropyield_desktop.ui.charts.season import draw_season
from cropyield_desktop.ui.charts.supply import draw_supply
from cropyield_desktop.ui.documents.document import Document
from cropyield_desktop.ui.documents.outlook import outlook_document
from cropyield_desktop.ui.pages.page import Page
from cropyield_desktop.ui.session import Session
from cropyield_desktop.ui.widgets.fields import Choice
from cropyield_desktop.ui.widgets.frame_table import FrameTable
from cropyield_desktop.ui.widgets.layout import button, card, column, row, text
from cropyield_desktop.ui.widgets.prompts import ask_to_save

# The other periods are the season's groupings.
_WEEKS = "weeks"


class OutlookPage(Page):
    """One crop's supply at a time. What it issues or prints is worked out afresh, whatever is on the screen."""

    shows = "forecasts"

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.crop = Choice(on_change=self.redraw)
        self.period = Choice(on_change=self.redraw, shown=_period_in_words)
        self.period_title = text(_period_in_words(_WEEKS), "heading")
        self.headline = text("", "muted", wrap=True)
        self.made_by = text("", "muted")
        self.chart = Chart(y="saleable_kg", dated=True)
        self.season_chart = Chart()
        self.weeks = FrameTable("supply")
        self.harvests = FrameTable("harvests")
        self.alerts = QListWidget()
        self.alerts.setWordWrap(True)
        self.alerts.setSpacing(3)
        issue_button = button(_("Issue this outlook"), lambda: session.with_final_snapshot("issue", self._issue))
        issue_button.setToolTip(_("Keep it as it stands, to compare later with what happened."))
        actions = (issue_button, button(_("Save PDF…"), self._save_pdf), button(_("Print…"), self._print))
        header = row(text(_("Outlook"), "title"), self.crop, (self.headline, 1), *actions)
        supply = card(
            "", row(self.period_title, self.period, None, self.made_by), (self.chart, 1), (self.season_chart, 1)
        )
        left = column((supply, 5), (card("", self.weeks), 4))
        right = column((card(_("Alerts"), self.alerts), 1), (card(_("Next harvests"), self.harvests), 2))
        self.lay_out(column(header, (row((left, 8), (right, 7)), 1)))

    def draw(self) -> str | None:
        overview = self.session.overview
        if overview is None or overview.supply.empty:
            return self.why_no_forecast()
        total_kg = overview.supply.groupby("crop")["supply_kg"].sum()
        self.crop.offer(total_kg.sort_values(ascending=False, kind="stable").index)
        self.made_by.setText(overview.made_by(self.crop.value))
        self._offer_periods(overview, self.crop.value)
        self._draw_period(overview, self.crop.value, self.period.value)
        self.harvests.show_frame(overview.harvests)
        self.alerts.clear()
        self.alerts.addItems(overview.alerts or [_("There are no alerts.")])
        return None

    def _offer_periods(self, overview: Overview, crop: str) -> None:
        """The weeks, and for a yearly crop its season, which comes first until the harvest is near."""
        seasons = sorted(overview.season_groupings(crop), key=lambda by: by != "station")
        periods = [_WEEKS, *seasons] if overview.has_weeks_to_show(crop) else [*seasons, _WEEKS]
        self.period.offer(periods, keep=periods == self.period.options)
        self.period.setVisible(len(periods) > 1)
        self.period_title.setVisible(len(periods) == 1)

    def _draw_period(self, overview: Overview, crop: str, period: str) -> None:
        self.chart.setVisible(period == _WEEKS)
        self.season_chart.setVisible(period != _WEEKS)
        if period == _WEEKS:
            table = overview.supply_of(crop)
            self.headline.setText(_headline(next_week=table.iloc[1]))
            draw_supply(self.chart, overview, crop)
        else:
            table = overview.season_of(crop, period)
            self.headline.setText(overview.season_sentence(crop))
            draw_season(self.season_chart, overview, crop, period)
        self.weeks.show_frame(table)

    def _issue(self, snapshot: Snapshot) -> None:
        self.session.runner.noted.emit(issue(self.session.workspace, snapshot.forecast))
        self.session.refresh()

    def _save_pdf(self) -> None:
        if path := ask_to_save(self, _("Outlook") + f" {self.session.as_of.date()}.pdf", "PDF (*.pdf)"):
            self._put_on_paper(f"save {path}", lambda document: document.save(path))

    def _print(self) -> None:
        # Not at the top: loading it looks for printers, which can take seconds.
        from PySide6.QtPrintSupport import QPrintDialog, QPrinter

        printer = QPrinter(QPrinter.PrinterMode.HighResolution)
        if QPrintDialog(printer, self).exec():
            self._put_on_paper("print", lambda document: document.print_on(printer))

    def _put_on_paper(self, purpose: str, output: Callable[[Document], None]) -> None:
        """Others will act on a printed outlook, so it is also issued, and enters the track record."""
        session = self.session

        def print_and_issue(snapshot: Snapshot) -> None:
            document = outlook_document(snapshot, simulated=session.simulated)
            with issued_once_printed(session.workspace, snapshot.forecast):
                output(document)
            session.runner.noted.emit(issued_sentence(snapshot.forecast))
            session.refresh()

        session.with_final_snapshot(purpose, print_and_issue)


def _period_in_words(period: str) -> str:
    return {
        _WEEKS: _("Weekly supply"),
        "crop": _("The whole season"),
        "station": _("The season by station"),
        "variety": _("The season by variety"),
    }[period]


def _headline(next_week: pd.Series) -> str:
    return _(
        "Next week: about {middle}, likely {low} to {high}.",
        middle=amount("supply_kg", next_week["supply_kg"]),
        low=amount("supply_kg", next_week["supply_low_kg"]),
        high=amount("supply_kg", next_week["supply_high_kg"]),
    )
