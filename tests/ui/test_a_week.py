import sys
from functools import partial

import pandas as pd
import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QAction
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QFileDialog, QLabel, QLineEdit, QMessageBox

from cropyield_desktop.reports.export import export_records
from cropyield_desktop.runtime.user_folder import user_folder
from cropyield_desktop.store.issued_outlooks import issued_outlooks
from cropyield_desktop.store.workspace import Workspace
from cropyield_desktop.ui.application import show_error
from cropyield_desktop.ui.dialogs import settings
from cropyield_desktop.ui.dialogs.guide import Guide
from cropyield_desktop.ui.language import apply_language
from tests.helpers import TODAY, contents, cropyield, write_files
from tests.plugin_host.test_plugins import FIT, plugin_file
from tests.ui.driving import press, settle, visit, wait_until


@pytest.fixture
def choose_file(monkeypatch):
    def choose(path):
        for dialog in ("getSaveFileName", "getOpenFileName"):
            monkeypatch.setattr(QFileDialog, dialog, lambda *_, **__: (str(path), ""))

    return choose


def menu(window, words):
    (action,) = [each for each in window.menuBar().findChildren(QAction) if each.text() == words][-1:]
    action.trigger()
    settle(window)


def records_tab(window, name):
    page = visit(window, "records")
    page.tabs.setCurrentIndex(page.names.index(name))
    return page


def type_into(window, table, row, column, words):
    index = table.records.index(row, list(table.records.frame).index(column))
    table.setCurrentIndex(index)
    table.edit(index)
    editor = table.indexWidget(index)
    editor.selectAll()
    QTest.keyClicks(editor, words)
    QTest.keyClick(editor, Qt.Key.Key_Return)
    settle(window)


def test_a_new_users_week(window, demo, tmp_path, choose_file):
    choose_file(path := tmp_path / "ours.db")
    press(window, "New workspace…")
    export_records(demo.records(), tmp_path / "files")
    dialog = window.import_paths([tmp_path / "files"])
    settle(window)
    press(dialog, "Import")
    settle(window)
    growing = window.session.snapshot.plan.outlook.cycles.query("stage == 'growing'").sort_values("harvest_date")

    form = window.view.forms.operation(list(growing["cycle"][:2]))
    form.fields["Operation"].value = "weeding"
    form.submit()
    form = window.view.forms.harvest([growing["cycle"].iloc[0]])
    form.fields["Weight"].setValue(7000)
    form.submit()
    settle(window)
    snapshot = window.session.snapshot
    assert (snapshot.known.records.operations["operation"] == "weeding").sum() == 2
    assert snapshot.known.cycles.at[growing.index[0], "yield_kg_ha"] == pytest.approx(7000 / growing["area_ha"].iloc[0])
    # Nobody asked for it, but the model has learnt from the new harvest.
    assert snapshot.models["bok choy"].trained.row_count == len(snapshot.known.finished("bok choy"))

    before, page = contents(window.session.workspace), records_tab(window, "operations")
    page.search.setText("harvest 2025-10-15")
    type_into(window, page.table, 0, "date", "2015-10-15")
    assert "harvest before the cycle was sown" in page.problem.text()
    type_into(window, page.table, 0, "quantity_kg", "70000")
    assert contents(window.session.workspace) != before
    menu(window, "Undo")
    assert contents(window.session.workspace) == before

    page = records_tab(window, "contracts")
    for column, words in {
        "buyer": "Market",
        "crop": "bok choy",
        "week_start": "2025-10-20",
        "quantity_kg": "90,000",
    }.items():
        type_into(window, page.table, 2, column, words)
    outlook = visit(window, "outlook")
    assert outlook.weeks.frame_model.frame["shortfall_chance"].iloc[1] == 1
    choose_file(tmp_path / "week.pdf")
    press(outlook, "Save PDF…")
    assert (tmp_path / "week.pdf").read_bytes().startswith(b"%PDF")

    choose_file(tmp_path / "stick.db")
    menu(window, "Back up now…")
    backed_up, page = contents(window.session.workspace), records_tab(window, "plots")
    page.table.selectAll()
    press(page, "Delete…")
    assert "Cycles: " in page.findChild(QMessageBox).text()
    press(page.findChild(QMessageBox), "Delete")
    settle(window)
    assert window.session.snapshot.known.cycles.empty
    menu(window, "Restore a backup…")
    press(window, "Restore")
    settle(window)
    window.close()
    assert contents(Workspace(path)) == backed_up
    assert set(issued_outlooks(Workspace(path))[0]["as_of"]) == {TODAY}


def test_cells_are_pasted_copied_and_sorted_in_the_offices_units_and_text_stays_text(opened, demo):
    form = settings.edit_settings(opened)
    form.fields["Area"].value = "分"
    form.submit()
    page = records_tab(opened, "plots")
    table = page.table
    table.setCurrentIndex(table.records.index(8, 0))
    QApplication.clipboard().setText("=1+1\tS\t10\n<b>A</b>\tS\t5")
    table.paste()
    settle(opened)
    assert list(Workspace(demo.path).records().plots["area_ha"][-2:]) == [0.96992, 0.48496]
    table.sortByColumn(2, Qt.SortOrder.DescendingOrder)
    table.selectRow(0)
    table.copy()
    assert QApplication.clipboard().text().split() == ["=1+1", "S", "10"]
    form = opened.view.forms.sowing()
    form.fields["Plots"].tick_all(True)
    form.submit()
    page = visit(opened, "forecasts")
    page.findChild(QLineEdit).setText("<b>")
    page.table.selectRow(0)
    assert page.details.title.text().startswith("<b>A</b>")
    assert page.details.title.textFormat() == Qt.TextFormat.PlainText


def test_the_window_notices_what_the_command_line_writes(opened, demo, tmp_path):
    page = records_tab(opened, "plots")
    cropyield("import", demo.path, *write_files(tmp_path, plots="plot,station\nNew,S"))
    wait_until(lambda: "New" in set(page.table.records.frame["plot"]), 20)
    settle(opened)


def test_every_page_and_the_guide_speak_chinese(opened):
    form = settings.edit_settings(opened)
    form.fields["Language / 語言"].value = "zh_TW"
    form.submit()
    try:
        for name in ("outlook", "forecasts", "timeline", "records", "weather", "models", "regions"):
            title = visit(opened, name).findChild(QLabel, "title").text()
            assert not title.isascii()
        assert "指南" in Guide(opened).toPlainText()
    finally:
        apply_language("en")


@pytest.mark.qt_no_exception_capture
def test_an_unexpected_error_is_logged_and_shown_and_the_window_lives_on(opened, monkeypatch):
    monkeypatch.setattr(sys, "excepthook", partial(show_error, opened))
    opened.session.runner.start("faulty", lambda _job: pd.Series([1])["nothing"])
    settle(opened)
    press(opened.findChild(QMessageBox), "Copy details")
    assert "KeyError" in QApplication.clipboard().text()
    assert "KeyError" in (user_folder("logs") / "errors.log").read_text()
    assert len(visit(opened, "forecasts").table.frame_model.frame)


def test_a_plugin_from_a_stick_appears_at_once_and_one_that_fails_gives_way(opened, demo, tmp_path, choose_file):
    models = visit(opened, "models")
    models.tabs.setCurrentWidget(models.plugins)
    choose_file(plugin_file(tmp_path, "fussy", FIT, f"        assert 'easy' in set(samples.keys.crop)\n{FIT}"))
    press(models.plugins, "Install or update from a file…")
    assert "someone you trust" in models.findChild(QMessageBox).text()
    press(models, "Check and install")
    settle(opened)
    assert "CPU" in models.plugins.device.text() or "train on" in models.plugins.device.text()
    models.tabs.setCurrentWidget(models.training)
    models.training.model.value = "fussy"
    form = models.training.edit_settings()
    assert form.fields["penalty"].value() == 10
    form.reject()
    opened.session.choose("model", "fussy")
    settle(opened)
    assert any("fussy failed" in box.text() for box in opened.findChildren(QMessageBox))
    assert opened.session.snapshot.models["bok choy"].trained.fitted.recipe.model.name == "auto"
