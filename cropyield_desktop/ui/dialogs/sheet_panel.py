"""One sheet in the import dialog: the answers that it was read with, each column's meaning, and its rows."""

from dataclasses import replace
from functools import partial

from PySide6.QtCore import QSignalBlocker, Signal
from PySide6.QtWidgets import QCheckBox, QGridLayout, QLineEdit, QTabWidget, QWidget

from cropyield_desktop.app.import_preview import ColumnDetails, SheetDetails, with_column_answered, with_unit_weighed
from cropyield_desktop.app.importing import ANSWER_CHOICES
from cropyield_desktop.importing.answers import ENCODINGS, Answers, Question
from cropyield_desktop.records.labels import label
from cropyield_desktop.runtime.messages import _
from cropyield_desktop.ui.dialogs.sheet_tables import ColumnsTable, UnitWeightsTable
from cropyield_desktop.ui.widgets.fields import Choice, open_choice
from cropyield_desktop.ui.widgets.frame_table import FrameTable
from cropyield_desktop.ui.widgets.layout import button, column, panel, row, text

_TYPED_ANSWERS = ("header_rows", "station", "plot", "crop", "month", "utc_offset")
# The fields in their order. The later ones show only for these kinds of table, or once they are asked for or answered.
_FOR_ANY_KIND = ("kind", "header_rows", "encoding", "date_order", "decimal")
_FOR_KINDS = {
    "station": ("weather", "ledger", "diary"),
    "units": ("weather",),
    "plot": (),
    "crop": (),
    "operation": (),
    "month": (),
    "utc_offset": ("weather",),
}
_FIELDS_IN_A_ROW = 3


class SheetPanel(QWidget):
    """Shows one sheet, and emits all of its answers whenever the user changes one."""

    answered = Signal(Answers)

    def __init__(self) -> None:
        super().__init__()
        self._answers = Answers()
        self.question = text("", "warning", wrap=True)
        self.leave_out = QCheckBox(_("Leave this one out"))
        self.leave_out.toggled.connect(lambda is_on: self._take(replace(self._answers, is_left_out=is_on)))
        self.choices = {name: self._choice_field(name) for name in ANSWER_CHOICES} | {"encoding": self._encodings()}
        self.texts = {name: self._text_field(name) for name in _TYPED_ANSWERS}
        self._titles = {name: text(_field_title(name)) for name in (*_FOR_ANY_KIND, *_FOR_KINDS)}
        self._grid = QGridLayout()

        self.columns = ColumnsTable()
        self.columns.answered.connect(self._take_column)
        self.rows = FrameTable("rows")
        self.unit_weights = UnitWeightsTable()
        self.unit_weights.answered.connect(lambda key, typed: self._take(with_unit_weighed(self._answers, key, typed)))
        as_header = button(_("Use the selected rows as the header"), self._take_header_rows)
        as_header.setAutoDefault(False)
        self.tabs = QTabWidget()
        self.tabs.addTab(self.columns, _("Columns"))
        self.tabs.addTab(panel(column((self.rows, 1), row(None, as_header))), _("Rows"))
        self.tabs.addTab(self.unit_weights, _field_title("unit_weights"))
        self.tabs.setTabVisible(self.tabs.indexOf(self.unit_weights), False)
        self.setLayout(column(self.question, self._grid, (self.tabs, 1)))
        self.question.hide()
        self._show_fields(list(_FOR_ANY_KIND), asked=None)

    def show_sheet(self, sheet: SheetDetails) -> None:
        """Fill every field and table from this sheet, and point at the one that settles its question."""
        answers = self._answers = sheet.answers
        self.question.setText(_problem_in_words(sheet))
        self.question.setVisible(sheet.problem is not None)
        with QSignalBlocker(self.leave_out):
            self.leave_out.setChecked(answers.is_left_out)
        asked = sheet.problem.answer if isinstance(sheet.problem, Question) else None
        names = [name for name in _FOR_ANY_KIND if name != "encoding" or sheet.is_text]
        names += [
            name for name, kinds in _FOR_KINDS.items() if sheet.kind in kinds or name == asked or getattr(answers, name)
        ]
        self._show_fields(names, asked)

        # The kind that was worked out is shown too, because it decides what the columns can mean.
        shown = replace(answers, kind=answers.kind or sheet.kind)
        for name, choice in self.choices.items():
            choice.offer(dict.fromkeys([*choice.options, getattr(shown, name)]), getattr(shown, name), keep=False)
        for name, line in self.texts.items():
            if not (line.hasFocus() and line.isModified()):
                line.setText(getattr(shown, name) or "")
        self.texts["header_rows"].setPlaceholderText(sheet.header_rows)
        self.columns.show_sheet(sheet)
        self.rows.show_frame(sheet.rows)
        self.unit_weights.show_sheet(sheet)
        self.tabs.setTabVisible(self.tabs.indexOf(self.unit_weights), self.unit_weights.rowCount() > 0)
        if asked in ("columns", "unit_weights"):
            self.tabs.setCurrentWidget(self.columns if asked == "columns" else self.unit_weights)

    def _choice_field(self, name: str) -> Choice:
        return Choice([None, *ANSWER_CHOICES[name]], partial(self._take_choice, name), partial(_choice_label, name))

    def _encodings(self) -> Choice:
        """Any other can be typed."""
        field = open_choice([None, *ENCODINGS], partial(_choice_label, "encoding"))
        field.currentIndexChanged.connect(lambda: self._take_choice("encoding"))
        if line := field.lineEdit():
            line.editingFinished.connect(partial(self._take_choice, "encoding"))
        return field

    def _text_field(self, name: str) -> QLineEdit:
        examples = {"month": "2025-03", "utc_offset": "+8", "header_rows": ""}
        line = QLineEdit(placeholderText=examples.get(name, _("If the file names none")))
        line.editingFinished.connect(partial(self._take_text, name))
        return line

    def _show_fields(self, names: list[str], asked: str | None) -> None:
        fields: dict[str, QWidget] = {**self.choices, **self.texts}
        for name, title in self._titles.items():
            title.setStyleSheet("font-weight: bold" if name == asked else "")
            grid_row, place_in_row = divmod(names.index(name) if name in names else 0, _FIELDS_IN_A_ROW)
            for side, widget in enumerate((title, fields[name])):
                self._grid.addWidget(widget, grid_row, 2 * place_in_row + side)
                widget.setVisible(name in names)

    def _take_choice(self, name: str) -> None:
        chosen: dict = {name: self.choices[name].value or None}
        self._take(replace(self._answers, **chosen))

    def _take_text(self, name: str) -> None:
        self.texts[name].setModified(False)
        typed: dict = {name: self.texts[name].text().strip() or None}
        self._take(replace(self._answers, **typed))

    def _take_column(self, details: ColumnDetails, meaning: str, unit: str) -> None:
        self._take(with_column_answered(self._answers, details, meaning, unit))

    def _take_header_rows(self) -> None:
        numbers = self.rows.frame_model.frame["row"][self.rows.selected_ids()]
        if len(numbers):
            self._take(replace(self._answers, header_rows=f"{numbers.min()}-{numbers.max()}"))

    def _take(self, answers: Answers) -> None:
        # Leaving a text field reports it, changed or not.
        if answers != self._answers:
            self._answers = answers
            self.answered.emit(answers)


def _problem_in_words(sheet: SheetDetails) -> str:
    """A question comes with the field, or the tab, in which it is answered."""
    problem = sheet.problem
    if not isinstance(problem, Question):
        return str(problem or "")
    if problem.answer == "columns" and not sheet.columns:
        return problem.text
    if sheet.kind is None and problem.answer == "columns":
        return _("{question} Say what its columns mean, or choose its header under “Rows”.", question=problem.text)
    field = _field_title(problem.answer)
    if problem.or_columns:
        return _(
            "{question} Say which column holds it, or type it under “{field}”.", question=problem.text, field=field
        )
    return _("{question} Settle it under “{field}”.", question=problem.text, field=field)


def _field_title(name: str) -> str:
    """What the panel calls a field of `Answers`."""
    titles = {
        "kind": _("Kind of table"),
        "date_order": _("Dates"),
        "decimal": _("Decimal mark"),
        "units": _("Unstated units"),
        "encoding": _("Encoding"),
        "columns": _("Columns"),
        "header_rows": _("Header rows"),
        "operation": _("Each row is a"),
        "month": _("Year or month"),
        "utc_offset": _("Hours from UTC"),
        "unit_weights": _("Counted units"),
    }
    return titles.get(name) or label(name)


def _choice_label(name: str, choice: str | None) -> str:
    """What the panel calls one of a field's `ANSWER_CHOICES`."""
    if choice is None:
        return _("Work it out")
    if choice == "diary":
        return _("Diary or log")
    if name in ("kind", "operation"):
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
        "encoding": {
            "utf-8": "UTF-8",
            "utf-16": "UTF-16",
            "cp950": "Big5",
            "cp1252": "Windows-1252",
            "cp932": "Shift-JIS",
            "gb18030": "GB 18030",
        },
    }
    return labels[name].get(choice, choice)
