from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication, QLineEdit

from cropyield_desktop.store.workspace import Workspace
from tests.ui.driving import records_tab, settle, visit


def test_cells_are_pasted_copied_and_sorted_in_the_offices_units_and_text_stays_text(opened, demo):
    form = opened.edit_settings()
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
