"""A season's total by site or variety, for the Outlook page."""

import numpy as np

from cropyield_desktop.app.overview import Overview
from cropyield_desktop.runtime.messages import _
from cropyield_desktop.ui.charts.chart import Chart
from cropyield_desktop.ui.theme import BLUE

# More names than this do not fit under the bars. The table has them all.
_MOST_BARS = 8
_BAR_WIDTH = 0.6
_WHISKER_BEAM = 0.2


def draw_season(chart: Chart, overview: Overview, crop: str, by: str) -> None:
    """Draw a bar for each of the largest groups."""
    shown = overview.season_of(crop, by).head(_MOST_BARS)
    middle, low, high = overview.season_figures(crop)
    places = np.arange(len(shown))
    chart.clear()
    chart.name_axes("", middle)
    chart.bars(places, shown[middle], _BAR_WIDTH, BLUE, _("Expected"), shown[by])
    chart.whiskers(places, shown[low], shown[high], _WHISKER_BEAM, _("80% range"))
    chart.name_ticks(list(shown[by]))
    chart.view.setXRange(-1, len(shown), padding=0)
