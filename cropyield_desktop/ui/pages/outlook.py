"""The planner's page: weekly kilograms against contracts, the next harvests, and what needs attention."""

from collections.abc import Callable

from PySide6.QtWidgets import QListWidget

from cropyield_desktop.forecasting.issued import issue_outlook
from cropyield_desktop.records.units import amount
from cropyield_desktop.runtime.messages import _
from cropyield_desktop.ui.charts.chart import Chart
from cropyield_desktop.ui.charts.supply import draw_supply
from cropyield_desktop.ui.documents.document import Document
from cropyield_desktop.ui.documents.outlook import outlook_document
from cropyield_desktop.ui.pages.page import Page
from cropyield_desktop.ui.session import Session
from cropyield_desktop.ui.widgets.fields import Choice
from cropyield_desktop.ui.widgets.frame_table import FrameTable
from cropyield_desktop.ui.widgets.layout import button, card, column, panel, row, text
from cropyield_desktop.ui.widgets.prompts import ask_to_save


class OutlookPage(Page):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.crop, self.headline = Choice(on_change=self.redraw), text("", "muted", wrap=True)
        self.chart, self.alerts = Chart(y="saleable_kg", dated=True), QListWidget()
        self.weeks, self.harvests = FrameTable("supply"), FrameTable("harvests")
        self.alerts.setWordWrap(True)
        self.alerts.setSpacing(3)
        self.issue_button = button(_("Issue this outlook"), self.issue)
        self.issue_button.setToolTip(_("Keep it as it stands, to compare later with what happened."))
        self._actions = panel(
            row(self.issue_button, button(_("Save PDF…"), self.save_pdf), button(_("Print…"), self.print_out))
        )
        self.header = row(text(_("Outlook"), "title"), self.crop, (self.headline, 1), self._actions)
        left = column((card(_("Weekly supply"), (self.chart, 1)), 5), (card("", self.weeks), 4))
        right = column((card(_("Needs attention"), self.alerts), 1), (card(_("Next harvests"), self.harvests), 2))
        self.lay_out(column(self.header, (row((left, 5), (right, 4)), 1)))

    def draw(self) -> str | None:
        plan = self.session.overview
        if plan is None or plan.supply.empty:
            return self.why_no_forecast()
        self._actions.setEnabled(self.session.snapshot is not None)
        self.crop.offer(
            plan.supply.groupby("crop")["supply_kg"].sum().sort_values(ascending=False, kind="stable").index
        )
        weeks = plan.supply[plan.supply["crop"] == self.crop.value].drop(columns="crop")
        draw_supply(self.chart, plan, self.crop.value)
        self.weeks.show_frame(weeks if weeks["change_kg"].notna().any() else weeks.drop(columns="change_kg"))
        self.harvests.show_frame(plan.harvests)
        self.alerts.clear()
        self.alerts.addItems(plan.alerts or [_("Nothing needs attention.")])
        middle, low, high = (
            amount("supply_kg", weeks[name].iloc[1]) for name in ("supply_kg", "supply_low_kg", "supply_high_kg")
        )
        self.headline.setText(
            _("Next week: about {middle}, likely {low} to {high}.", middle=middle, low=low, high=high)
        )
        return None

    def save_pdf(self) -> None:
        if path := ask_to_save(self, f"{_('Outlook')} {self.session.as_of.date()}.pdf", "PDF (*.pdf)"):
            self._put_on_paper(lambda document: document.save(path))

    def print_out(self) -> None:
        from PySide6.QtPrintSupport import QPrintDialog, QPrinter

        printer = QPrinter(QPrinter.PrinterMode.HighResolution)
        if QPrintDialog(printer, self).exec():
            self._put_on_paper(lambda document: document.print_on(printer))

    def _put_on_paper(self, output: Callable[[Document], None]) -> None:
        """What was printed has been said, so it is issued too."""
        if snapshot := self.session.snapshot:
            output(outlook_document(snapshot, simulated=self.session.simulated))
            self.issue()

    def issue(self) -> None:
        session = self.session
        if session.snapshot and (plan := session.snapshot.plan):
            session.write(lambda workspace: issue_outlook(workspace, plan.outlook, session.options.model.name))
            session.runner.noted.emit(_("The outlook of {date} was issued.", date=plan.outlook.known.as_of.date()))
