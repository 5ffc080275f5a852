"""The tables in which a sheet's columns are given their meanings, and its counted units their weights."""

import math
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QHeaderView, QLineEdit, QTableWidget, QTableWidgetItem

from cropyield_desktop.app.column_meanings import meaning_label
from cropyield_desktop.app.import_preview import ColumnDetails, SheetDetails
from cropyield_desktop.records.labels import label, unit_in_words
from cropyield_desktop.records.readable import cell_text, heading_of
from cropyield_desktop.runtime.messages import _
from cropyield_desktop.ui.widgets.fields import Choice
from cropyield_desktop.ui.widgets.grouped_choice import GroupedChoice, Groups
from cropyield_desktop.ui.widgets.layout import tooltip

_HEADING, _FIRST_VALUES, _MEANING, _UNIT = range(4)
_WEIGHT = 2
# In pixels, chosen by eye. The first values take the rest.
_COLUMN_WIDTHS = {_HEADING: 220, _MEANING: 230, _UNIT: 160}
_UNIT_WEIGHT_WIDTH = 220
_ROOM_AROUND_LIST = 10


class ColumnsTable(QTableWidget):
    """A row for each of the sheet's columns. `answered` gives the column, its meaning, and a unit or the empty text."""

    answered = Signal(ColumnDetails, str, str)

    def __init__(self) -> None:
        super().__init__(0, _UNIT + 1)
        self._groups: Groups | None = None
        self.setHorizontalHeaderLabels([_("Header"), _("First values"), _("Meaning"), _("Unit")])
        self.setEditTriggers(QTableWidget.EditTrigger.NoEditTriggers)
        self.setSelectionMode(QTableWidget.SelectionMode.NoSelection)
        self.horizontalHeader().setSectionResizeMode(_FIRST_VALUES, QHeaderView.ResizeMode.Stretch)
        for table_column, width in _COLUMN_WIDTHS.items():
            self.setColumnWidth(table_column, width)

    def show_sheet(self, sheet: SheetDetails) -> None:
        """It stays scrolled and focused as it was, since it is filled again after each answer."""
        had_focus = self.isAncestorOf(self.window().focusWidget() or self.window())
        focused_cell = (self.currentRow(), self.currentColumn())
        scrolled = self.verticalScrollBar().value()
        self.setRowCount(0)
        if self._groups:
            self._groups.deleteLater()
        offered = {meaning for meanings in sheet.meanings.values() for meaning in meanings}
        in_use = list(dict.fromkeys(column.meaning for column in sheet.columns if column.meaning not in offered))
        self._groups = Groups(sheet.meanings | ({_("In this file"): in_use} if in_use else {}), meaning_label, self)
        self.setRowCount(len(sheet.columns))
        self.setVerticalHeaderLabels([str(column.position) for column in sheet.columns])
        for table_row, column in enumerate(sheet.columns):
            self._show_column(table_row, column, self._groups)
        if had_focus and (field := self.cellWidget(*focused_cell)):
            field.setFocus()
        self.updateGeometries()
        self.verticalScrollBar().setValue(scrolled)
        asked = [table_row for table_row, column in enumerate(sheet.columns) if column.is_asked_about]
        if len(asked) == 1:
            self.scrollTo(self.model().index(asked[0], _HEADING))

    def _show_column(self, table_row: int, column: ColumnDetails, groups: Groups) -> None:
        heading = QTableWidgetItem(f"⚠ {column.heading}" if column.is_asked_about else column.heading)
        heading.setToolTip(tooltip(column.heading))
        self.setItem(table_row, _HEADING, heading)
        self.setItem(table_row, _FIRST_VALUES, QTableWidgetItem("   ".join(column.first_values)))
        meanings = GroupedChoice(groups, column.meaning)
        meanings.chosen.connect(lambda meaning: self.answered.emit(column, meaning, ""))
        meanings.setFixedWidth(self.columnWidth(_MEANING) - _ROOM_AROUND_LIST)
        self.setCellWidget(table_row, _MEANING, meanings)
        if column.possible_units:
            units = Choice(dict.fromkeys([column.unit, *column.possible_units]), shown=unit_in_words)
            units.currentIndexChanged.connect(lambda: self.answered.emit(column, column.meaning, units.value))
            units.setFixedWidth(self.columnWidth(_UNIT) - _ROOM_AROUND_LIST)
            self.setCellWidget(table_row, _UNIT, units)


class UnitWeightsTable(QTableWidget):
    """A row for each crop's counted unit. `answered` gives its key and what was typed."""

    answered = Signal(str, str)

    def __init__(self) -> None:
        super().__init__(0, _WEIGHT + 1)
        self._units: list[str] = []
        self.setHorizontalHeaderLabels([label("crop"), label("unit"), heading_of("unit_kg")])
        self.setEditTriggers(QTableWidget.EditTrigger.NoEditTriggers)
        self.setSelectionMode(QTableWidget.SelectionMode.NoSelection)
        self.setTabKeyNavigation(False)
        self.horizontalHeader().setDefaultSectionSize(_UNIT_WEIGHT_WIDTH)

    def show_sheet(self, sheet: SheetDetails) -> None:
        """While the units are the same the fields stay, since the user is by then typing in the next."""
        units = list(sheet.unit_weights_kg)
        if units == self._units or (not units and sheet.answers.unit_weights.keys() & self._units):
            return
        self._units = units
        self.setRowCount(0)
        self.setRowCount(len(units))
        for table_row, (key, unit_kg) in enumerate(sheet.unit_weights_kg.items()):
            crop, _slash, unit = key.rpartition("/")
            self.setItem(table_row, 0, QTableWidgetItem(crop))
            self.setItem(table_row, 1, QTableWidgetItem(unit_in_words(unit)))
            field = QLineEdit("" if math.isnan(unit_kg) else cell_text("unit_kg", unit_kg, exact=True))
            field.editingFinished.connect(partial(self._take, key, field))
            self.setCellWidget(table_row, _WEIGHT, field)

    def _take(self, key: str, field: QLineEdit) -> None:
        if field.isModified():
            field.setModified(False)
            self.answered.emit(key, field.text())
