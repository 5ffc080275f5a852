from PySide6.QtCore import QPointF, Qt
from PySide6.QtTest import QTest

from cropyield_desktop.ui.theme import BLUE, GREEN, ORANGE, PURPLE
from tests.ui.driving import pixels_of, settle, visit


def test_the_timeline_draws_phases_and_explains_a_clicked_cycle(opened):
    page = visit(opened, "timeline")
    assert min(pixels_of(page.chart, colour) for colour in (BLUE, ORANGE, GREEN, PURPLE)) > 500
    snapshot = opened.session.snapshot
    bars = snapshot.timeline.bars
    bar = bars[bars["cycle_id"] == snapshot.forecast.known.finished("bok choy").index[-1]].iloc[-1]
    point = page.chart.view.mapViewToScene(QPointF(bar["first"] + 1, page.chart.plots.index(bar["plot"])))
    QTest.mouseClick(page.chart.plot.viewport(), Qt.MouseButton.LeftButton, pos=page.chart.plot.mapFromScene(point))
    settle(opened)
    assert page.details.title.text().startswith(bar["plot"])
    assert "normal" in page.details.sentence.text()
    page.details.warming.setValue(3)
    settle(opened)
    assert "+0.0%" not in page.details.answer.text()
