"""Small pieces that every page is made of. Text shown through them is never read as markup."""

import html
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

import pandas as pd
from PySide6.QtCore import QDate, QSignalBlocker, QStandardPaths, Qt
from PySide6.QtGui import QWheelEvent
from PySide6.QtWidgets import (
    QBoxLayout,
    QComboBox,
    QDateEdit,
    QFileDialog,
    QFrame,
    QHBoxLayout,
    QLabel,
    QLayout,
    QMessageBox,
    QPushButton,
    QVBoxLayout,
    QWidget,
)

from cropyield_desktop.messages import _

Part = QWidget | QLayout | tuple[QWidget | QLayout, int] | None


def text(words: str = "", style: str = "", *, wrap: bool = False) -> QLabel:
    widget = QLabel(words)
    widget.setTextFormat(Qt.TextFormat.PlainText)
    widget.setObjectName(style)
    widget.setWordWrap(wrap)
    return widget


def tooltip(words: str) -> str:
    return f"<p style='white-space:pre-wrap'>{html.escape(words)}</p>"


def button(words: str, on_click: Callable[[], object], *, primary: bool = False) -> QPushButton:
    widget = QPushButton(words)
    widget.setObjectName("primary" if primary else "")
    widget.clicked.connect(lambda: on_click())
    return widget


def row(*parts: Part) -> QBoxLayout:
    """Parts side by side. None is a spring, and a pair gives a part its share of the spare room."""
    return _filled(QHBoxLayout(), parts)


def column(*parts: Part) -> QBoxLayout:
    return _filled(QVBoxLayout(), parts)


def panel(layout: QLayout) -> QWidget:
    widget = QWidget()
    widget.setLayout(layout)
    return widget


def card(title: str, *parts: Part) -> QFrame:
    frame = QFrame()
    frame.setObjectName("card")
    frame.setLayout(layout := column(*([text(title, "heading")] if title else []), *parts))
    layout.setContentsMargins(10, 8, 10, 8)
    return frame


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


def message_box(parent: QWidget | None, words: str, icon: QMessageBox.Icon = QMessageBox.Icon.Warning) -> QMessageBox:
    """A box that is shown without blocking. A long message moves into its details."""
    lines = words.splitlines()
    box = QMessageBox(icon, _("Crop Yield Desktop"), "\n".join(lines[:12]), QMessageBox.StandardButton.Ok, parent)
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    if len(lines) > 12:
        box.setDetailedText(words)
    box.open()
    return box


def confirm(parent: QWidget, words: str, action: str, on_yes: Callable[[], object]) -> None:
    box = message_box(parent, words, QMessageBox.Icon.Question)
    box.setStandardButtons(QMessageBox.StandardButton.Cancel)
    box.addButton(action, QMessageBox.ButtonRole.AcceptRole).clicked.connect(lambda: on_yes())
    box.setDefaultButton(QMessageBox.StandardButton.Cancel)


def ask_to_save(parent: QWidget, name: str | Path, kinds: str, *, overwrite: bool = True) -> Path | None:
    """`kinds` is a Qt file filter. A name typed without a suffix gets that of the chosen kind."""
    documents = QStandardPaths.writableLocation(QStandardPaths.StandardLocation.DocumentsLocation)
    options = QFileDialog.Option(0) if overwrite else QFileDialog.Option.DontConfirmOverwrite
    chosen, kind = QFileDialog.getSaveFileName(parent, "", str(Path(documents, name)), kinds, options=options)
    if not chosen:
        return None
    return Path(chosen if Path(chosen).suffix else chosen + kind.partition("*")[2].rstrip(")"))


def _filled(layout: QBoxLayout, parts: tuple[Part, ...]) -> QBoxLayout:
    layout.setContentsMargins(0, 0, 0, 0)
    layout.setSpacing(8)
    for part in parts:
        item, share = part if isinstance(part, tuple) else (part, 0)
        if item is None:
            layout.addStretch(1)
        elif isinstance(item, QLayout):
            layout.addLayout(item, share)
        else:
            layout.addWidget(item, share)
    return layout
