"""Every open cycle's yield and harvest date, as a chart and a table."""

import pandas as pd
from PySide6.QtWidgets import QLineEdit

from cropyield_desktop.runtime.messages import _
from cropyield_desktop.ui.charts.chart import Chart
from cropyield_desktop.ui.pages.cycle_panel import CyclePanel
from cropyield_desktop.ui.pages.page import Page
from cropyield_desktop.ui.session import Session
from cropyield_desktop.ui.theme import GREY, series_colour
from cropyield_desktop.ui.widgets.frame_table import FrameTable
from cropyield_desktop.ui.widgets.layout import button, card, column, row, text

# What a planner looks for first comes first, so that it is in view without scrolling.
_LEADING = ["plot", "crop", "stage", "harvest_date", "yield_kg_ha", "yield_low_kg_ha", "yield_high_kg_ha"]
# Where some cycles are cut more than once, the next cut matters more than the last.
_LEADING_WITH_CUTS = ["plot", "crop", "stage", "next_cut_date", "remaining_kg", *_LEADING[3:], "first_cut_date"]
_OF_LOSSES = ["loss_pct", "model_yield_kg_ha"]
_TRAILING = ["harvest_early", "harvest_late", "cycle", "note"]
_SEARCH_WIDTH_PX = 260


class ForecastsPage(Page):
    """The selected row's cycle is explained beside the table."""

    shows = "forecasts"

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.chart = Chart("harvest_date", "yield_kg_ha", dated=True)
        self.table = FrameTable("forecasts")
        self.table.selectionModel().currentRowChanged.connect(self._show_details)
        self.details = CyclePanel(session, "forecasts")
        self.made_by = text("", "muted", wrap=True)
        search = QLineEdit(placeholderText=_("Search"))
        search.setMaximumWidth(_SEARCH_WIDTH_PX)
        search.textChanged.connect(self.table.frame_model.search)
        save_button = button(_("Save table…"), self.table.save)
        header = row(text(_("Forecasts"), "title"), (self.made_by, 1), search, save_button)
        left = column((card("", self.chart), 2), (card("", self.table), 3))
        self.lay_out(column(header, (row((left, 2), (card("", self.details), 1)), 1)))

    def draw(self) -> str | None:
        snapshot = self.session.snapshot
        if snapshot is None or snapshot.cycles is None or snapshot.cycles.empty:
            return self.why_no_forecast()
        cycles = snapshot.cycles
        self.made_by.setText(snapshot.forecast.made_by())
        of_losses = _OF_LOSSES if cycles["loss_pct"].notna().any() else []
        leading = _LEADING_WITH_CUTS if (cycles["first_cut_date"] < cycles["harvest_date"]).any() else _LEADING
        self.table.show_frame(cycles[leading + of_losses + _TRAILING])
        self._draw_chart(cycles.dropna(subset=["harvest_date", "yield_kg_ha"]))
        if not self.table.currentIndex().isValid():
            self.table.selectRow(0)
        return None

    def _draw_chart(self, cycles: pd.DataFrame) -> None:
        self.chart.clear()
        low, high = cycles["yield_low_kg_ha"], cycles["yield_high_kg_ha"]
        self.chart.whiskers(cycles["harvest_date"], low, high, 0, _("80% range"), GREY)
        for index, (crop, rows) in enumerate(cycles.groupby("crop")):
            self.chart.dots(rows["harvest_date"], rows["yield_kg_ha"], series_colour(index), crop, rows["cycle"], 8)

    def _show_details(self) -> None:
        self.details.show_cycle(self.table.frame_model.id_at(self.table.currentIndex().row()))
