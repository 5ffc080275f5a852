from dataclasses import replace

import pytest
from PySide6.QtCore import QPointF, Qt
from PySide6.QtTest import QTest

from cropyield_desktop.app.timeline import CUT_MARK_COLUMNS
from cropyield_desktop.ui.theme import BLUE, GREEN, ORANGE, PURPLE, colours
from tests.helpers import assert_columns
from tests.simulated_farms import picked_weekly, save
from tests.ui.driving import pixels_of, settle, visit


def test_the_reasons_for_a_forecast_are_drawn(opened):
    panel = visit(opened, "forecasts").details
    assert panel.why.isVisible()
    assert pixels_of(panel.why, BLUE) > 20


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


def test_each_cut_of_a_picked_crop_is_marked_and_listed(window, empty):
    records, today = picked_weekly([30] * 4)
    save(records, empty)
    window.open_workspace(empty.path)
    window.session.set_as_of(today)
    page = visit(window, "timeline")
    snapshot = window.session.snapshot
    assert_columns(snapshot.timeline.cuts, CUT_MARK_COLUMNS)
    assert snapshot.timeline.cuts["ahead"].sum() == 2 * 6
    assert snapshot.overview.harvests["expected_kg"].tolist() == pytest.approx([30] * 4, abs=2)
    with_marks = pixels_of(page.chart, colours["text"])
    page.chart.show_timeline(replace(snapshot.timeline, cuts=snapshot.timeline.cuts.head(0)), page.chart.plots)
    assert with_marks > pixels_of(page.chart, colours["text"]) + 100
