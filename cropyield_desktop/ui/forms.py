"""A dialog of labelled fields that stays open, with the reason, when what was entered is refused."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QCheckBox,
    QDialog,
    QDoubleSpinBox,
    QFormLayout,
    QLineEdit,
    QListWidget,
    QListWidgetItem,
    QWidget,
)

from cropyield_desktop.messages import Refusal, _
from cropyield_desktop.plugin import Setting
from cropyield_desktop.ui.widgets import Choice, button, column, row, text


class Form(QDialog):
    def __init__(
        self,
        parent: QWidget,
        title: str,
        fields: Mapping[str, QWidget],
        submit: Callable[[], object],
        about: str = "",
        action: str = "",
    ) -> None:
        super().__init__(parent)
        self.setWindowTitle(title)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setMinimumWidth(460)
        self.fields, self._submit, self.error = fields, submit, text("", "warning", wrap=True)
        grid = QFormLayout()
        for name, field in fields.items():
            grid.addRow(text(name), field)
        save, cancel = button(action or _("Save"), self.submit, primary=True), button(_("Cancel"), self.reject)
        self.setLayout(
            layout := column(text(about, "muted", wrap=True), (grid, 1), self.error, row(None, cancel, save))
        )
        layout.setContentsMargins(16, 12, 16, 12)
        save.setDefault(True)
        self.error.hide()
        self.open()

    def submit(self) -> None:
        try:
            self._submit()
        except Refusal as refusal:
            self.error.setText(str(refusal))
            self.error.show()
        else:
            self.accept()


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
