"""Every open cycle's yield and harvest date, as a chart and a table."""

from PySide6.QtWidgets import QLineEdit

from cropyield_desktop.forecasting.outlook import DATE_COLUMNS, YIELD_COLUMNS
from cropyield_desktop.runtime.messages import _
from cropyield_desktop.ui.charts.chart import Chart
from cropyield_desktop.ui.pages.cycle_panel import CyclePanel
from cropyield_desktop.ui.pages.page import Page
from cropyield_desktop.ui.session import Session
from cropyield_desktop.ui.theme import GREY, series_colour
from cropyield_desktop.ui.widgets.frame_table import FrameTable
from cropyield_desktop.ui.widgets.layout import button, card, column, row, text


class ForecastsPage(Page):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.chart, self.table = Chart("harvest_date", "yield_kg_ha", dated=True), FrameTable("forecasts")
        self.details, search = CyclePanel(session, "forecasts"), QLineEdit(placeholderText=_("Search"))
        search.textChanged.connect(self.table.frame_model.search)
        self.table.selectionModel().currentRowChanged.connect(self._select)
        header = row(text(_("Forecasts"), "title"), None, search, button(_("Save table…"), self.table.save))
        left = column((card("", self.chart), 2), (card("", self.table), 3))
        self.lay_out(column(header, (row((left, 2), (card("", self.details), 1)), 1)))

    def draw(self) -> str | None:
        snapshot = self.session.snapshot
        if snapshot is None or snapshot.plan is None or snapshot.plan.outlook.cycles.empty:
            return self.why_no_forecast()
        cycles = snapshot.plan.outlook.table()
        losses = ["loss_pct", "model_yield_kg_ha"] if cycles["loss_pct"].notna().any() else []
        self.table.show_frame(
            cycles[
                ["plot", "crop", "stage", DATE_COLUMNS[0], *YIELD_COLUMNS, *losses, *DATE_COLUMNS[1:], "cycle", "note"]
            ]
        )
        self.chart.clear()
        dated = cycles.dropna(subset=["harvest_date", "yield_kg_ha"])
        self.chart.whiskers(
            dated["harvest_date"], dated["yield_low_kg_ha"], dated["yield_high_kg_ha"], 0, _("80% range"), GREY
        )
        for index, (crop, rows) in enumerate(dated.groupby("crop")):
            self.chart.dots(rows["harvest_date"], rows["yield_kg_ha"], series_colour(index), crop, rows["cycle"], 8)
        if not self.table.currentIndex().isValid():
            self.table.selectRow(0)
        return None

    def _select(self) -> None:
        model, place = self.table.frame_model, self.table.currentIndex().row()
        self.details.show_cycle(int(model.frame.index[model.rows[place]]) if place >= 0 else -1)
