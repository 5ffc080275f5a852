"""A season's total by site or variety, for the Outlook page."""

import numpy as np
import pandas as pd

from cropyield_desktop.runtime.messages import _
from cropyield_desktop.ui.charts.chart import Chart
from cropyield_desktop.ui.theme import BLUE

# More names than this do not fit under the bars. The table has them all.
_MOST_BARS = 8
_BAR_WIDTH = 0.6
_WHISKER_BEAM = 0.2


def draw_season(chart: Chart, totals: pd.DataFrame) -> None:
    """Draw a bar for each of the first rows of `Overview.season_of`."""
    shown = totals.head(_MOST_BARS)
    names, middle, low, high = (shown.iloc[:, place] for place in range(4))
    places = np.arange(len(shown))
    chart.clear()
    chart.name_axes("", middle.name)
    chart.bars(places, middle, _BAR_WIDTH, BLUE, _("Expected"), names)
    chart.whiskers(places, low, high, _WHISKER_BEAM, _("80% range"))
    chart.name_ticks(list(names))
    chart.view.setXRange(-1, len(shown), padding=0)
