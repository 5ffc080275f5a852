"""Fields for choosing and typing values."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any

import pandas as pd
from PySide6.QtCore import QDate, QSignalBlocker, Qt
from PySide6.QtGui import QWheelEvent
from PySide6.QtWidgets import (
    QCheckBox,
    QComboBox,
    QDateEdit,
    QDoubleSpinBox,
    QLineEdit,
    QListWidget,
    QListWidgetItem,
    QWidget,
)

from cropyield_desktop.plugin import Setting
from cropyield_desktop.runtime.messages import _
from cropyield_desktop.ui.widgets.layout import column


class Choice(QComboBox):
    """A drop-down list of values, which keeps its choice when the list is renewed."""

    def __init__(
        self,
        options: Iterable[Any] = (),
        on_change: Callable[[], object] | None = None,
        shown: Callable[[Any], str] = str,
    ) -> None:
        super().__init__()
        self._shown = shown
        self.options: list[Any] = []
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
        self.setMaximumWidth(320)
        self.offer(options)
        if on_change:
            self.currentIndexChanged.connect(lambda: on_change())

    def wheelEvent(self, event: QWheelEvent) -> None:
        # Scrolling past a list must not change what was chosen in it.
        event.ignore()

    def offer(self, options: Iterable[Any], chosen: Any = None, *, keep: bool = True) -> None:
        options, chosen = list(options), self.value if chosen is None and keep else chosen
        with QSignalBlocker(self):
            if options != self.options:
                self.options = options
                self.clear()
                self.addItems([self._shown(option) for option in options])
            self.setCurrentIndex(options.index(chosen) if chosen in options else 0)

    @property
    def value(self) -> Any:
        if self.isEditable() and self.findText(self.currentText()) < 0:
            return self.currentText().strip()
        index = self.findText(self.currentText()) if self.isEditable() else self.currentIndex()
        return self.options[index] if self.options else None

    @value.setter
    def value(self, chosen: Any) -> None:
        self.setCurrentIndex(self.options.index(chosen))


class DateField(QDateEdit):
    def __init__(self, date: pd.Timestamp) -> None:
        super().__init__()
        self.setCalendarPopup(True)
        self.setDisplayFormat("yyyy-MM-dd")
        self.setDateRange(QDate(1900, 1, 1), QDate(2200, 12, 31))
        self.setKeyboardTracking(False)
        self.value = date

    @property
    def value(self) -> pd.Timestamp:
        return pd.Timestamp(self.date().toPython())

    @value.setter
    def value(self, date: pd.Timestamp) -> None:
        self.setDate(QDate(date.year, date.month, date.day))


class Ticks(QWidget):
    """A list from which several values are ticked."""

    def __init__(self, options: Mapping[Any, str], ticked: Iterable[Any] = ()) -> None:
        super().__init__()
        self._values, self.list, ticked = list(options), QListWidget(), set(ticked)
        for value, words in options.items():
            QListWidgetItem(words, self.list).setCheckState(
                Qt.CheckState.Checked if value in ticked else Qt.CheckState.Unchecked
            )
        everything = QCheckBox(_("All"))
        everything.toggled.connect(self.tick_all)
        self.setLayout(column(everything, self.list))

    def tick_all(self, on: bool) -> None:
        for place in range(self.list.count()):
            self.list.item(place).setCheckState(Qt.CheckState.Checked if on else Qt.CheckState.Unchecked)

    @property
    def value(self) -> list[Any]:
        return [
            value
            for place, value in enumerate(self._values)
            if self.list.item(place).checkState() == Qt.CheckState.Checked
        ]


def number_field(value: float, low: float, high: float, suffix: str = "", decimals: int = 0) -> QDoubleSpinBox:
    field = QDoubleSpinBox()
    field.setDecimals(decimals)
    field.setRange(low, high)
    field.setValue(value)
    field.setSuffix(f" {suffix}" if suffix else "")
    field.setKeyboardTracking(False)
    return field


def open_choice(options: Iterable[str], shown: Callable[[Any], str] = str) -> Choice:
    """A list that also takes a name of the user's own."""
    field = Choice(options, shown=shown)
    field.setEditable(True)
    field.setInsertPolicy(Choice.InsertPolicy.NoInsert)
    field.setMinimumWidth(200)
    return field


def setting_field(setting: Setting, value: Any) -> tuple[QWidget, Callable[[], Any]]:
    """The field for one of a model's declared settings, and a function that reads it."""
    kind = type(setting.default)
    if setting.choices or kind is bool:
        choice = Choice(shown=lambda option: (_("Yes") if option else _("No")) if kind is bool else str(option))
        choice.offer(setting.choices or (True, False), value)
        return choice, lambda: choice.value
    if kind is str:
        line = QLineEdit(value)
        return line, line.text
    low, high = (default if limit is None else limit for limit, default in ((setting.low, -1e9), (setting.high, 1e9)))
    number = number_field(value, low, high, decimals=0 if kind is int else 6)
    number.setStepType(QDoubleSpinBox.StepType.AdaptiveDecimalStepType)
    return number, lambda: kind(number.value())
