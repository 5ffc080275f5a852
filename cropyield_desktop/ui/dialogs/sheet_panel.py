"""One sheet in the import dialog: the answers that it was read with, each column's meaning, and its rows."""

from dataclasses import replace
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QGridLayout, QLineEdit, QTableWidget, QTableWidgetItem, QTabWidget, QWidget

from cropyield_desktop.app.import_preview import ColumnDetails, SheetDetails, meaning_label, with_column_answered
from cropyield_desktop.app.importing import ANSWER_CHOICES
from cropyield_desktop.importing.answers import Answers, Question
from cropyield_desktop.records.labels import label
from cropyield_desktop.runtime.messages import _
from cropyield_desktop.ui.widgets.fields import Choice
from cropyield_desktop.ui.widgets.frame_table import FrameTable
from cropyield_desktop.ui.widgets.layout import column, text

_TYPED_ANSWERS = ("station", "plot", "crop", "month")
_FIELDS_IN_A_ROW = 3
# The columns of the table that lists the sheet's columns.
_HEADING, _FIRST_VALUES, _MEANING, _UNIT = range(4)
# In pixels, chosen by eye.
_COLUMN_WIDTHS = {_HEADING: 230, _FIRST_VALUES: 270, _MEANING: 230, _UNIT: 130}
_ROOM_AROUND_LIST = 10


class SheetPanel(QWidget):
    """Shows one sheet, and emits all of its answers whenever the user changes one."""

    answered = Signal(Answers)

    def __init__(self) -> None:
        super().__init__()
        self._answers = Answers()
        self.question = text("", "warning", wrap=True)
        self.choices = {name: self._choice_field(name) for name in ANSWER_CHOICES}
        self.texts = {name: self._text_field(name) for name in _TYPED_ANSWERS}
        self._titles = {name: text(_field_title(name)) for name in (*self.choices, *self.texts)}
        self.columns = _table_of_columns()
        self.rows = FrameTable("rows")
        self.tabs = QTabWidget()
        self.tabs.addTab(self.columns, _("Columns"))
        self.tabs.addTab(self.rows, _("Rows"))
        self.setLayout(column(self.question, self._grid_of_fields(), (self.tabs, 1)))
        self.question.hide()

    def show_sheet(self, sheet: SheetDetails) -> None:
        """Fill every field and table from this sheet, and point at the one that settles its question."""
        self._answers = sheet.answers
        self.question.setText(_problem_in_words(sheet))
        self.question.setVisible(sheet.problem is not None)
        asked = sheet.problem.answer if isinstance(sheet.problem, Question) else None
        for name, title in self._titles.items():
            title.setStyleSheet("font-weight: bold" if name == asked else "")

        # The kind that was worked out is shown too, because it decides what the columns can mean.
        shown = replace(sheet.answers, kind=sheet.answers.kind or sheet.kind)
        for name, choice in self.choices.items():
            choice.offer(choice.options, getattr(shown, name), keep=False)
        for name, line in self.texts.items():
            line.setText(getattr(shown, name) or "")
        self.columns.setRowCount(0)
        for details in sheet.columns:
            self._add_column(details)
        self.rows.show_frame(sheet.rows)

    def _choice_field(self, name: str) -> Choice:
        return Choice([None, *ANSWER_CHOICES[name]], partial(self._take_choice, name), partial(_choice_label, name))

    def _text_field(self, name: str) -> QLineEdit:
        line = QLineEdit(placeholderText="2025-03" if name == "month" else _("If the file names none"))
        line.editingFinished.connect(partial(self._take_text, name))
        return line

    def _grid_of_fields(self) -> QGridLayout:
        grid = QGridLayout()
        fields: dict[str, QWidget] = {**self.choices, **self.texts}
        for place, (name, field) in enumerate(fields.items()):
            grid_row, place_in_row = divmod(place, _FIELDS_IN_A_ROW)
            grid.addWidget(self._titles[name], grid_row, 2 * place_in_row)
            grid.addWidget(field, grid_row, 2 * place_in_row + 1)
        return grid

    def _add_column(self, details: ColumnDetails) -> None:
        meanings = Choice(shown=meaning_label)
        meanings.offer(details.possible_meanings, details.meaning)
        meanings.currentIndexChanged.connect(lambda: self._take_column(details, meanings.value))
        units = Choice(dict.fromkeys([details.unit, *details.possible_units]))
        units.setEnabled(bool(details.possible_units))
        units.currentIndexChanged.connect(lambda: self._take_column(details, details.meaning, units.value))

        table_row = self.columns.rowCount()
        self.columns.insertRow(table_row)
        self.columns.setItem(table_row, _HEADING, QTableWidgetItem(details.heading))
        self.columns.setItem(table_row, _FIRST_VALUES, QTableWidgetItem("   ".join(details.first_values)))
        for table_column, choice in ((_MEANING, meanings), (_UNIT, units)):
            choice.setFixedWidth(self.columns.columnWidth(table_column) - _ROOM_AROUND_LIST)
            self.columns.setCellWidget(table_row, table_column, choice)

    def _take_choice(self, name: str) -> None:
        self._take(replace(self._answers, **{name: self.choices[name].value}))

    def _take_text(self, name: str) -> None:
        typed: dict = {name: self.texts[name].text().strip() or None}
        self._take(replace(self._answers, **typed))

    def _take_column(self, details: ColumnDetails, meaning: str, unit: str | None = None) -> None:
        self._take(with_column_answered(self._answers, details, meaning, unit))

    def _take(self, answers: Answers) -> None:
        # Leaving a text field reports it, changed or not.
        if answers != self._answers:
            self._answers = answers
            self.answered.emit(answers)


def _table_of_columns() -> QTableWidget:
    table = QTableWidget(0, len(_COLUMN_WIDTHS))
    table.setHorizontalHeaderLabels([_("Header"), _("First values"), _("Meaning"), _("Unit")])
    table.setEditTriggers(QTableWidget.EditTrigger.NoEditTriggers)
    for table_column, width in _COLUMN_WIDTHS.items():
        table.setColumnWidth(table_column, width)
    return table


def _problem_in_words(sheet: SheetDetails) -> str:
    """A question comes with the field, or the tab, in which it is answered."""
    problem = sheet.problem
    if not isinstance(problem, Question):
        return str(problem or "")
    if problem.answer == "columns" and not sheet.columns:
        return problem.text
    return _("{question} Settle it under “{field}”.", question=problem.text, field=_field_title(problem.answer))


def _field_title(name: str) -> str:
    """What the panel calls a field of `Answers`."""
    titles = {
        "kind": _("Kind of table"),
        "date_order": _("Dates"),
        "decimal": _("Decimal mark"),
        "units": _("Unstated units"),
        "encoding": _("Encoding"),
        "columns": _("Columns"),
    }
    return titles.get(name) or label(name)


def _choice_label(name: str, choice: str | None) -> str:
    """What the panel calls one of a field's `ANSWER_CHOICES`."""
    if choice is None:
        return _("Work it out")
    if name == "kind":
        return label(choice)
    labels = {
        "date_order": {
            "dmy": _("Day, month, year"),
            "mdy": _("Month, day, year"),
            "ymd": _("Year, month, day"),
            "roc": _("Republic of China years"),
        },
        "decimal": {"point": "1234.5", "comma": "1234,5"},
        "units": {"metric": "°C, mm, m/s", "us": "°F, inch, mph", "tenths": _("Tenths of °C, mm, m/s")},
        "encoding": {"utf-8": "UTF-8", "utf-16": "UTF-16", "cp950": "Big5", "cp1252": "Windows-1252"},
    }
    return labels[name][choice]
