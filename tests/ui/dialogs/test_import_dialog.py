import pandas as pd
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QLabel

from cropyield_desktop.app.editing import save_cells
from cropyield_desktop.store.workspace import Workspace
from cropyield_desktop.ui.theme import BLUE, RED
from tests.helpers import load, write_files
from tests.ui.driving import pixels_of, press, settle, visit


def test_questions_are_answered_in_the_dialog_before_anything_is_written(window, empty, tmp_path):
    window.open_workspace(empty.path)
    QApplication.clipboard().setText("Field\tCrop\tSize\tSown\nA\tkale\t5000\t01/03/2024\nB\tkale\tbig\t02/03/2024")
    dialog = window.import_clipboard()
    settle(window)
    assert "Size states no unit" in dialog.panel.question.text()
    dialog.panel.columns.cellWidget(2, 3).value = "m²"
    settle(window)
    assert "could be 2024-03-01 or 2024-01-03" in dialog.panel.question.text()
    dialog.panel.choices["date_order"].value = "dmy"
    settle(window)
    assert list(dialog.panel.rows.frame_model.frame["state"]) == ["header", "new", "faulty"]
    assert not dialog.import_button.isEnabled()
    assert empty.records().plots.empty
    dialog.skip_faulty.click()
    settle(window)
    press(dialog, "Import")
    settle(window)
    records = Workspace(empty.path).records()
    assert (list(records.plots["area_ha"]), list(records.operations["date"].dt.month)) == ([0.5], [3])


def test_one_station_serves_a_folder_of_files_that_name_none(window, empty, tmp_path):
    write_files(tmp_path / "folder", a="date,rainfall_mm\n2024-01-01,1", b="date,rainfall_mm\n2024-01-02,2")
    window.open_workspace(empty.path)
    dialog = window.import_paths([tmp_path / "folder"])
    settle(window)
    dialog.panel.texts["station"].setText("Here")
    dialog.panel.texts["station"].editingFinished.emit()
    settle(window)
    press(dialog, "Import")
    settle(window)
    assert list(empty.records().weather["station"]) == ["Here", "Here"]


def test_the_dialog_names_its_own_fields_and_boxes_and_never_a_flag(window, empty, tmp_path):
    head = "Field,Crop,Area (ha),Sown,Harvest,Weight (kg)\n"
    usual = head + "".join(f"{plot},kale,1,2024-03-01,2024-04-14,6000\n" for plot in "ABC")
    load(empty, ledger=usual)
    save_cells(empty, "operations", pd.DataFrame({"quantity_kg": "6500"}, empty.records().operations.index[-1:]))
    files = write_files(
        tmp_path / "new",
        stale=usual + "D,kale,1,2024-03-01,2024-04-14,90000\nE,kale,big,2024-03-01,,",
        unclear=head + "F,kale,1,01/03/2024,04/04/2024,6000",
    )
    window.open_workspace(empty.path)
    dialog = window.import_paths(files)
    settle(window)

    def shown():
        return "\n".join([dialog.messages.toPlainText(), *(each.text() for each in dialog.findChildren(QLabel))])

    assert "Settle it under “Dates”" in shown()
    for box in (dialog.skip_faulty, dialog.accept_unusual, dialog.overwrite):
        assert box.isVisible()
        assert f"tick “{box.text()}”" in shown()
    assert "--" not in shown()
    dialog.reject()


def test_an_import_that_the_records_have_overtaken_is_refused_without_a_flag(window, empty, tmp_path):
    load(empty, plots="plot,station\nA,S")
    window.open_workspace(empty.path)
    dialog = window.import_paths(write_files(tmp_path, cycles="cycle,plot,crop\nc1,A,kale"))
    settle(window)
    empty.undo()
    press(dialog, "Import")
    settle(window)
    assert '"A" is not in the workspace' in dialog.messages.toPlainText()
    assert "--" not in dialog.messages.toPlainText()
    dialog.reject()


def test_the_weather_page_shows_a_suspect_value_until_it_is_accepted(opened, demo):
    load(demo, weather="station,date,temperature_c\nYunlin (simulated),2025-10-01,-20")
    opened.session.refresh()
    page = visit(opened, "weather")
    assert pixels_of(page.chart, BLUE) > 1000
    assert pixels_of(page.chart, RED) > 20
    assert "P0" in page.suspects.frame_model.frame["cycles_touched"].item()
    page.suspects.selectRow(0)
    press(page, "Accept selected")
    settle(opened)
    assert pixels_of(page.chart, RED) == 0


def choose(window, dialog, row, typed):
    """Type into a column's list of meanings, and take the first that fits."""
    field = dialog.panel.columns.cellWidget(row, 2)
    field.setFocus()
    field.lineEdit().selectAll()
    QTest.keyClicks(field, typed)
    QTest.keyClick(field.completer().popup(), Qt.Key.Key_Return)
    settle(window)


def test_a_log_that_nobody_has_met_is_mapped_by_hand_once_for_all_like_files(window, empty, tmp_path):
    text = "Picked so far,on,the,farm\nWhere,What,When,Got\n{},kale,2024-04-20,3"
    files = write_files(tmp_path, a=text.format("A"), b=text.format("B"), letter="Dear all,\nsee you soon")
    window.open_workspace(empty.path)
    dialog = window.import_paths(files)
    settle(window)
    panel = dialog.panel
    dialog.sheets.setCurrentRow(0)
    panel.tabs.setCurrentIndex(1)
    panel.rows.selectRow(1)
    press(dialog, "Use the selected rows as the header")
    settle(window)
    for row, typed in enumerate(["plot", "crop", "of harv", "weigh"]):
        choose(window, dialog, row, typed)
    assert "Got states no unit" in panel.question.text()
    panel.columns.cellWidget(3, 3).value = "crate"
    settle(window)
    assert panel.tabs.currentWidget() is panel.unit_weights
    QTest.keyClicks(panel.unit_weights.cellWidget(0, 2), "12")
    QTest.keyClick(panel.unit_weights.cellWidget(0, 2), Qt.Key.Key_Return)
    settle(window)

    assert dialog.sheets.currentItem().text() == "⚠ letter.csv"
    assert not dialog.import_button.isEnabled()
    panel.leave_out.click()
    settle(window)
    press(dialog, "Import")
    settle(window)
    records = Workspace(empty.path).records()
    assert (list(records.cycles["plot"]), list(records.operations["quantity_kg"])) == (["A", "B"], [36, 36])
