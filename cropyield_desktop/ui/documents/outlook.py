"""The weekly outlook on paper."""

from functools import partial

import pandas as pd

from cropyield_desktop.app.overview import Overview
from cropyield_desktop.app.snapshot import Snapshot
from cropyield_desktop.app.timeline import Timeline
from cropyield_desktop.app.track_record import recent_accuracy
from cropyield_desktop.records.days import day_number
from cropyield_desktop.records.units import amount
from cropyield_desktop.runtime.messages import Refusal, _, listed
from cropyield_desktop.ui.charts.chart import Chart
from cropyield_desktop.ui.charts.supply import draw_supply
from cropyield_desktop.ui.charts.timeline import TimelineChart
from cropyield_desktop.ui.documents.document import Document

_SUPPLY_CHART_PX = 230
# About three lines for one day. The table below it has every plot.
_MOST_PLOTS_NAMED = 40
# The timeline's rows, and the room for its legend and axis, are sized so that this many plots fill a page.
_PLOTS_PER_PAGE = 45
_ROW_PX = 17
_TIMELINE_FRAME_PX = 70
# As many rows of harvests and of the timeline as share a page.
_ROWS_ON_ONE_PAGE = 20
# The same weeks as the supply chart.
_DAYS_BEHIND = 42
_DAYS_AHEAD = 63


def outlook_document(snapshot: Snapshot, *, simulated: bool) -> Document:
    """The alerts, each crop's supply, the recent accuracy, the next harvests and the timeline."""
    overview = snapshot.overview
    if overview is None or snapshot.cycles is None or overview.supply.empty:
        raise Refusal(_("Nothing is growing, planned or contracted on {date}.", date=snapshot.as_of.date()))
    document = Document(_("Weekly outlook, {date}", date=snapshot.as_of.date()), simulated=simulated)
    if overview.alerts:
        document.heading(_("Alerts"))
        for alert in overview.alerts:
            document.paragraph(f"• {alert}")
    _add_supply(document, overview)
    document.heading(_("Recent accuracy"))
    for sentence in recent_accuracy(snapshot.forecast, snapshot.issued):
        document.paragraph(sentence)
    _add_harvests(document, overview.harvests)
    plots = sorted(snapshot.cycles["plot"].unique())
    for first in range(0, len(plots), _PLOTS_PER_PAGE):
        on_page = plots[first : first + _PLOTS_PER_PAGE]
        document.heading(_("Timeline"), new_page=len(on_page) + len(overview.harvests) > _ROWS_ON_ONE_PAGE)
        height_px = _TIMELINE_FRAME_PX + _ROW_PX * len(on_page)
        document.picture(partial(_timeline_chart, snapshot.timeline, on_page), height_px)
    return document


def _add_supply(document: Document, overview: Overview) -> None:
    for place, crop in enumerate(sorted(overview.supply["crop"].unique())):
        # The first crop shares its page with the alerts, and the others come two to a page.
        new_page = place % 2 == 1
        if groupings := overview.season_groupings(crop):
            document.heading(_("The season: {crop}", crop=crop), new_page=new_page)
            document.paragraph(f"{overview.season_sentence(crop)} {overview.made_by(crop)}")
            document.table(overview.season_of(crop, "station" if "station" in groupings else "crop"))
        if overview.has_weeks_to_show(crop):
            document.heading(_("Supply against contracts: {crop}", crop=crop), new_page=new_page and not groupings)
            document.paragraph(overview.made_by(crop))
            document.picture(partial(_supply_chart, overview, crop), _SUPPLY_CHART_PX)
            document.table(overview.supply_of(crop))
    document.paragraph(
        _(
            "Four times in five, the weight falls between low and high. "
            "No chance is given for weeks that new sowings could still supply."
        )
    )


def _add_harvests(document: Document, harvests: pd.DataFrame) -> None:
    document.heading(_("Harvests day by day, in field weight"), new_page=True)
    if harvests.empty:
        document.paragraph(_("No harvest is expected in the next two weeks."))
        return
    for date, of_day in harvests.groupby("harvest_date"):
        crops = [_crop_total(crop, cuts) for crop, cuts in of_day.groupby("crop")]
        document.paragraph(f"{date.date()}: {'; '.join(crops)}")
    document.table(harvests)


def _crop_total(crop: str, cuts: pd.DataFrame) -> str:
    weights_kg = cuts["expected_kg"].dropna()
    weight = amount("expected_kg", weights_kg.sum()) if len(weights_kg) else _("weight unknown")
    return f"{crop} {weight} ({listed(cuts['plot'].drop_duplicates(), _MOST_PLOTS_NAMED)})"


def _supply_chart(overview: Overview, crop: str) -> Chart:
    chart = Chart(y="saleable_kg", dated=True)
    draw_supply(chart, overview, crop)
    return chart


def _timeline_chart(timeline: Timeline, plots: list[str]) -> TimelineChart:
    chart = TimelineChart()
    chart.show_timeline(timeline, plots)
    chart.show_rows(0, len(plots))
    today = day_number(timeline.as_of)
    chart.view.setXRange(today - _DAYS_BEHIND, today + _DAYS_AHEAD, padding=0)
    return chart
