"""Weekly supply against contracts, for the Outlook page and its PDF."""

from cropyield_desktop.forecasting.overview import Overview
from cropyield_desktop.runtime.messages import _
from cropyield_desktop.ui.charts.chart import Chart
from cropyield_desktop.ui.theme import BLUE, GREY, ORANGE, SKY


def draw_supply(chart: Chart, overview: Overview, crop: str) -> None:
    supply, weeks = (table[table["crop"] == crop] for table in (overview.supply, overview.weeks))
    complete = supply["shortfall_chance"].notna()
    chart.clear()
    chart.bars(supply["week_start"][complete], supply["supply_kg"][complete], 5, BLUE, _("Expected"))
    if not complete.all():
        chart.bars(supply["week_start"][~complete], supply["supply_kg"][~complete], 5, SKY, _("More can still be sown"))
    chart.bars(weeks["week_start"], weeks["observed_kg"], 5, GREY, _("Delivered"))
    chart.whiskers(supply["week_start"], supply["supply_low_kg"], supply["supply_high_kg"], 1.6, _("80% range"))
    if weeks["contracted_kg"].any():
        chart.line(weeks["week_start"], weeks["contracted_kg"], ORANGE, _("Contracted"), steps=True, width=3)
