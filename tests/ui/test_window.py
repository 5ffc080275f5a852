import multiprocessing
import time

import pandas as pd
from PySide6.QtCore import QPointF, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QFileDialog

from cropyield_desktop.reports.export import export_records
from cropyield_desktop.store.workspace import Workspace
from cropyield_desktop.training.stored import stored_model
from cropyield_desktop.ui.theme import BLUE, GREEN, GREY, ORANGE, PURPLE
from tests.helpers import DAY, TODAY, choice, forecast, set_settings
from tests.ui.driving import pixels_of, press, settle, visit, wait_until


def test_from_the_welcome_page_through_import_and_training_to_charts(window, demo, tmp_path, monkeypatch):
    files = [str(path) for path in export_records(demo.records(), tmp_path / "files")]
    monkeypatch.setattr(QFileDialog, "getOpenFileNames", lambda *_: (files, ""))
    monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_, **__: (str(tmp_path / "new.db"), ""))
    press(window, "Import files…")
    settle(window)
    press(window, "Import")
    settle(window)
    outlook = visit(window, "outlook")
    assert min(pixels_of(outlook.chart, colour) for colour in (BLUE, GREY, ORANGE)) > 500
    forecasts = visit(window, "forecasts")
    expected = forecast(demo).table()
    assert list(forecasts.table.frame_model.frame["yield_kg_ha"]) == list(expected["yield_kg_ha"])
    assert pixels_of(forecasts.chart, BLUE) > 20 * len(expected)
    assert "normal" in forecasts.details.sentence.text()
    training = visit(window, "models").training
    training.model.value = "cnn"
    form = training.edit_settings()
    form.fields["epochs"].setValue(20)
    form.submit()
    press(training, "Train")
    settle(window)
    assert set(training.ranking.frame_model.frame["model"]) == {"auto", "average", "cnn"}
    assert (
        min(
            pixels_of(training.losses, BLUE),
            pixels_of(training.losses, ORANGE),
            pixels_of(training.fit, BLUE),
            pixels_of(training.residuals, BLUE),
        )
        > 100
    )
    press(training, "Use for forecasts")
    settle(window)
    assert window.session.snapshot.models["bok choy"].trained.fitted.recipe.model.name == "cnn"


def test_the_timeline_draws_phases_and_explains_a_clicked_cycle(opened):
    page = visit(opened, "timeline")
    assert min(pixels_of(page.chart, colour) for colour in (BLUE, ORANGE, GREEN, PURPLE)) > 500
    snapshot = opened.session.snapshot
    bar = snapshot.phases[snapshot.phases["cycle_id"] == snapshot.known.finished("bok choy").index[-1]].iloc[-1]
    point = page.chart.view.mapViewToScene(QPointF(bar["first"] + 1, page.chart.plots.index(bar["plot"])))
    QTest.mouseClick(page.chart.plot.viewport(), Qt.MouseButton.LeftButton, pos=page.chart.plot.mapFromScene(point))
    settle(opened)
    assert page.details.title.text().startswith(bar["plot"])
    assert "normal" in page.details.sentence.text()
    page.details.warming.setValue(3)
    settle(opened)
    assert "+0.0%" not in page.details.answer.text()


def test_the_demo_is_marked_as_simulated_and_every_page_follows_the_date(opened):
    assert opened.view.simulated.isVisible()
    opened.view.as_of.value = TODAY - 400 * DAY
    settle(opened)
    assert visit(opened, "outlook").weeks.frame_model.frame["week_start"].iloc[0] == pd.Timestamp("2024-09-09")
    assert visit(opened, "forecasts").table.frame_model.frame["harvest_date"].max() < TODAY - 300 * DAY


def test_every_empty_page_says_what_to_do(window, empty):
    window.open_workspace(empty.path)
    for name in ("outlook", "forecasts", "timeline"):
        assert "Import your records" in visit(window, name).advice.text()
    assert "Import your records" in visit(window, "models").training.advice.text()


def test_closing_mid_training_is_quick_and_keeps_the_earlier_model(opened, demo):
    rows = opened.session.snapshot.models["bok choy"].history.examples
    set_settings(demo, "lstm", epochs=10_000)
    training = visit(opened, "models").training
    training.model.value = "lstm"
    press(training, "Train")
    wait_until(lambda: pixels_of(training.losses, ORANGE) > 50)
    assert opened.jobs.cancel_button.isVisible()
    start = time.monotonic()
    opened.close()
    assert time.monotonic() - start < 5
    assert not multiprocessing.active_children()
    reopened = Workspace(demo.path)
    assert stored_model(reopened, choice(reopened).recipe("bok choy"), rows)
    assert not stored_model(reopened, choice(reopened, "lstm").recipe("bok choy"), rows)


def test_a_loss_and_a_contract_typed_in_forms_reach_the_outlook(opened):
    page = visit(opened, "outlook")
    press(page, "Issue this outlook")
    settle(opened)
    before = page.weeks.frame_model.frame
    loss = opened.view.forms.loss()
    loss.submit()
    assert "at least one plot" in loss.error.text()
    loss.fields["Plots"].tick_all(True)
    loss.submit()
    contract = opened.view.forms.contract()
    contract.fields["Buyer"].setCurrentText("Market")
    contract.fields["Weight each week"].setValue(500)
    contract.submit()
    settle(opened)
    after = page.weeks.frame_model.frame
    assert after["change_kg"].sum() == (after["supply_kg"] - before["supply_kg"]).sum() < 0
    assert list(after["contracted_kg"] - before["contracted_kg"]) == [500, *[0] * 7]


def test_the_track_record_replays_history(opened):
    models = visit(opened, "models")
    models.tabs.setCurrentWidget(page := models.backtest)
    page.first.value, page.model.value = TODAY - 60 * DAY, "average"
    press(page, "Replay history")
    settle(opened)
    assert "ranges held" in page.summary.text()
    assert pixels_of(page.weeks, ORANGE) > 500


def test_the_study_runs_at_one_press_and_exports(opened, tmp_path, monkeypatch):
    models = visit(opened, "models")
    models.tabs.setCurrentWidget(page := models.study)
    page.seeds.setValue(1)
    page.epochs.setValue(1)
    press(page, "Run the study")
    settle(opened)
    assert pixels_of(page.figure, BLUE) > 1000
    for place in range(page.part.count()):
        page.part.setCurrentIndex(place)
        assert page.table.frame_model.rowCount() > 0
    monkeypatch.setattr(QFileDialog, "getExistingDirectory", lambda *_: str(tmp_path / "out"))
    press(page, "Export…")
    assert {"study.pdf", "models.csv"} < {path.name for path in (tmp_path / "out").iterdir()}


def test_regions_are_forecast_and_scenarios_saved_and_compared(opened):
    page = visit(opened, "regions")
    assert min(pixels_of(page.history, colour) for colour in (BLUE, ORANGE, GREEN)) > 100
    page.model.value = "lstm-autoencoder"
    press(page, "Forecast")
    settle(opened)
    page.tabs.setCurrentIndex(1)
    assert min(pixels_of(page.curves["mae"], colour) for colour in (BLUE, ORANGE, GREEN, PURPLE)) > 100
    assert len(page.residuals.frame_model.frame) == 6
    page.tabs.setCurrentIndex(2)
    page.model.value = "auto"
    for name in ("1", "3"):
        form = page.scenarios.new()
        form.fields["Name"].setText(name)
        form.fields["Warming (°C)"].setText(name)
        form.fields["Up to year"].setValue(2030)
        form.submit()
        settle(opened)
    assert min(pixels_of(page.scenarios.chart, colour) for colour in (BLUE, ORANGE)) > 200
    assert list(Workspace(opened.session.workspace.path).documents("scenarios")) == ["1", "3"]
