"""One sheet in the import dialog: the answers that it was read with, each column's meaning, and its rows."""

from dataclasses import replace
from functools import partial
from typing import Any

import pandas as pd
from PySide6.QtCore import Signal
from PySide6.QtWidgets import QGridLayout, QLineEdit, QTableWidget, QTableWidgetItem, QTabWidget, QWidget

from cropyield_desktop.importing.answers import Answers, Question
from cropyield_desktop.importing.reading.header import ATTRIBUTE, IGNORE, KINDS, TIME_PARTS, is_attribute
from cropyield_desktop.importing.reading.vocabulary import (
    DATE_OF,
    Meaning,
    quantity_of,
    stored_unit,
    units_for,
    vocabulary,
)
from cropyield_desktop.importing.sheet_reader import SheetReading
from cropyield_desktop.records.labels import label, without_unit
from cropyield_desktop.records.tables import TABLES
from cropyield_desktop.runtime.messages import _
from cropyield_desktop.ui.widgets.fields import Choice
from cropyield_desktop.ui.widgets.frame_table import FrameTable
from cropyield_desktop.ui.widgets.layout import column, text

_MOST_COLUMNS = 80


class SheetPanel(QWidget):
    answered = Signal(Answers)

    def __init__(self) -> None:
        super().__init__()
        self._answers, self.question, self.rows = Answers(), text("", "warning", wrap=True), FrameTable("rows")
        orders = {
            "dmy": _("Day, month, year"),
            "mdy": _("Month, day, year"),
            "ymd": _("Year, month, day"),
            "roc": _("Republic of China years"),
        }
        options: dict[str, tuple[str, dict[str, str]]] = {
            "kind": (_("Kind of table"), {kind: label(kind) for kind in KINDS}),
            "date_order": (_("Dates"), orders),
            "decimal": (_("Decimal mark"), {"point": "1234.5", "comma": "1234,5"}),
            "units": (
                _("Unstated units"),
                {"metric": "°C, mm, m/s", "us": "°F, inch, mph", "tenths": _("Tenths of °C, mm, m/s")},
            ),
            "encoding": (
                _("Encoding"),
                {"utf-8": "UTF-8", "utf-16": "UTF-16", "cp950": "Big5", "cp1252": "Windows-1252"},
            ),
        }
        self.choices = {
            name: Choice([None, *words], partial(self._choose, name), partial(_worded, words))
            for name, (_title, words) in options.items()
        }
        self.texts = {
            name: QLineEdit(placeholderText=_("If the file names none"))
            for name in ("station", "plot", "crop", "month")
        }
        self.texts["month"].setPlaceholderText("2025-03")
        grid, self._titles = QGridLayout(), {}
        for place, (name, field) in enumerate([*self.choices.items(), *self.texts.items()]):
            self._titles[name] = text(options[name][0] if name in options else label(name))
            grid.addWidget(self._titles[name], place // 3, place % 3 * 2)
            grid.addWidget(field, place // 3, place % 3 * 2 + 1)
        for name, line in self.texts.items():
            line.editingFinished.connect(partial(self._type, name))
        self.columns, self.tabs = QTableWidget(0, 4), QTabWidget()
        self.columns.setHorizontalHeaderLabels([_("Header"), _("First values"), _("Meaning"), _("Unit")])
        self.columns.setEditTriggers(QTableWidget.EditTrigger.NoEditTriggers)
        for place, width in enumerate((230, 270, 230, 130)):
            self.columns.setColumnWidth(place, width)
        self.tabs.addTab(self.columns, _("Columns"))
        self.tabs.addTab(self.rows, _("Rows"))
        self.setLayout(column(self.question, grid, (self.tabs, 1)))
        self.question.hide()

    def show_reading(self, reading: SheetReading, states: pd.Series, problem: str) -> None:
        self._answers, header = reading.answers, reading.header
        self.question.setText(problem)
        self.question.setVisible(bool(problem))
        for name, choice in self.choices.items():
            choice.offer(
                choice.options,
                getattr(reading.answers, name) or (header.kind if header and name == "kind" else None),
                keep=False,
            )
        for name, line in self.texts.items():
            line.setText(getattr(reading.answers, name) or "")
        for name, title in self._titles.items():
            title.setStyleSheet(
                "font-weight: bold" if isinstance(reading.problem, Question) and reading.problem.answer == name else ""
            )
        body = reading.sheet.cells[reading.sheet.cells.index > header.last_row] if header else pd.DataFrame()
        self.columns.setRowCount(0)
        shown = [
            place for place in range(body.shape[1]) if header and (header.texts[place] or body[place].head(50).any())
        ][:_MOST_COLUMNS]
        for place in shown if header else ():
            assert header
            self._add_column(place, header.texts[place], body[place].head(200), header.meanings[place], header.kind)
        names = [f"{place + 1} {header.texts[place]}" for place in shown if header]
        rows = body[shown].set_axis(names, axis="columns")
        rows.insert(0, "state", states.reindex(body.index).to_numpy())
        self.rows.show_frame(rows.reset_index(names="row"))

    def _add_column(
        self, place: int, heading: str, values: pd.Series, meaning: Meaning | None, kind: str | None
    ) -> None:
        name = ATTRIBUTE if is_attribute(meaning) else meaning.name if meaning else IGNORE
        dated = [
            DATE_OF + each
            for each in (*vocabulary()["operations"], "fertilization_1", "fertilization_2", *filter(None, [heading]))
        ]
        own = [each for table in TABLES.values() if kind not in TABLES or table.name == kind for each in table.names]
        meanings = Choice(shown=_meaning_words)
        meanings.offer(
            dict.fromkeys([IGNORE, ATTRIBUTE, name, *own, *TIME_PARTS, *(dated if kind not in TABLES else ())]), name
        )
        stated = (
            meaning.unit
            or stored_unit(name) * (meaning.states_unit or quantity_of(name) not in ("area", "weight", "yield"))
            if meaning
            else ""
        )
        units = Choice()
        units.offer(dict.fromkeys([stated, *units_for(name)]))
        units.setEnabled(bool(units_for(name)))
        key = str(place + 1)
        meanings.currentIndexChanged.connect(
            lambda: self._change(columns=self._answers.columns | {key: meanings.value})
        )
        units.currentIndexChanged.connect(
            lambda: self._change(columns=self._answers.columns | {key: f"{name} ({units.value})"})
        )
        self.columns.insertRow(at := self.columns.rowCount())
        self.columns.setItem(at, 0, QTableWidgetItem(heading))
        self.columns.setItem(at, 1, QTableWidgetItem("   ".join(values[values != ""].head(3))))
        for position, choice in ((2, meanings), (3, units)):
            choice.setFixedWidth(self.columns.columnWidth(position) - 10)
            self.columns.setCellWidget(at, position, choice)

    def _choose(self, name: str) -> None:
        self._change(**{name: self.choices[name].value})

    def _type(self, name: str) -> None:
        self._change(**{name: self.texts[name].text().strip() or None})

    def _change(self, **changes: Any) -> None:
        if (answers := replace(self._answers, **changes)) != self._answers:
            self._answers = answers
            self.answered.emit(answers)


def _worded(words: dict[str, str], option: str | None) -> str:
    return words[option] if option else _("Work it out")


def _meaning_words(name: str) -> str:
    return (
        _("Date of {operation}", operation=label(name.removeprefix(DATE_OF)).lower())
        if name.startswith(DATE_OF)
        else without_unit(name)
    )
