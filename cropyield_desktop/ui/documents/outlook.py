"""The weekly outlook on paper."""

import pandas as pd

from cropyield_desktop.forecasting.accuracy import accuracy_summary
from cropyield_desktop.forecasting.snapshot import Snapshot
from cropyield_desktop.records.days import day_number
from cropyield_desktop.records.units import amount
from cropyield_desktop.runtime.messages import Refusal, _, listed
from cropyield_desktop.training.scores import scores
from cropyield_desktop.ui.charts.chart import Chart
from cropyield_desktop.ui.charts.supply import draw_supply
from cropyield_desktop.ui.charts.timeline import TimelineChart
from cropyield_desktop.ui.documents.document import Document

_PLOTS_PER_PAGE = 45
_ROW_PX = 17
_DAYS_BEHIND, _DAYS_AHEAD = 42, 63


def outlook_document(snapshot: Snapshot, *, simulated: bool) -> Document:
    plan, as_of = snapshot.plan, snapshot.known.as_of
    if plan is None or plan.overview.supply.empty:
        raise Refusal(_("Nothing is growing, planned or contracted on {date}.", date=as_of.date()))
    document = Document(_("Weekly outlook, {date}", date=as_of.date()), simulated=simulated)
    if plan.overview.alerts:
        document.heading(_("Needs attention"))
        for item in plan.overview.alerts:
            document.paragraph(f"• {item}")
    for place, (crop, weeks) in enumerate(plan.overview.supply.groupby("crop")):
        document.heading(_("Supply against contracts: {crop}", crop=crop), new_page=place % 2 == 1)
        with document.picture(lambda: Chart(y="saleable_kg", dated=True), 230) as chart:
            draw_supply(chart, plan.overview, crop)
        document.table(weeks.drop(columns=["crop", *(["change_kg"] if weeks["change_kg"].isna().all() else [])]))
    document.paragraph(
        _(
            "Four times in five, the weight falls between low and high. "
            "No chance is given for weeks that new sowings could still supply."
        )
    )
    document.heading(_("Recent accuracy"))
    for line in accuracy_summary(snapshot.issued) or _validation_lines(snapshot):
        document.paragraph(line)
    document.heading(_("Harvests day by day, in field weight"), new_page=True)
    harvests = plan.overview.harvests
    for date, rows in harvests.groupby("harvest_date"):
        document.paragraph(
            f"{date.date()}: {amount('expected_kg', rows['expected_kg'].sum())} ({listed(rows['plot'], 40)})"
        )
    if harvests.empty:
        document.paragraph(_("No harvest is expected in the next two weeks."))
    else:
        document.table(harvests)
    plots, today = sorted(plan.outlook.cycles["plot"].unique()), day_number(as_of)
    for first in range(0, len(plots), _PLOTS_PER_PAGE):
        shown = plots[first : first + _PLOTS_PER_PAGE]
        document.heading(_("Timeline"), new_page=len(shown) + len(harvests) > 20)
        with document.picture(TimelineChart, 70 + _ROW_PX * len(shown)) as timeline:
            timeline.show_snapshot(snapshot, shown)
            timeline.show_rows(0, len(shown))
            timeline.view.setXRange(today - _DAYS_BEHIND, today + _DAYS_AHEAD, padding=0)
    return document


def _validation_lines(snapshot: Snapshot) -> list[str]:
    """Until issued outlooks have been harvested, the model's own check has to speak."""
    lines = []
    for crop, model in snapshot.models.items():
        rows = model.trained.validation if model.trained else pd.DataFrame()
        if len(rows):
            rows = rows[rows["end"] > rows["end"].max() - pd.Timedelta(days=365)]
            own, plain = (scores(rows["observed"], rows[name])["mape"] for name in ("predicted", "baseline"))
            words = _(
                "{crop}: with the season's weather known, the last {count} yields were missed "
                "by {own:.0f}% on average. The plain average missed by {plain:.0f}%.",
                crop=crop,
                count=len(rows),
                own=own,
                plain=plain,
            )
            lines.append(words)
    return lines or [_("There are too few harvests to tell yet.")]
