"""Boxes that tell the user something, or ask."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QStandardPaths, Qt
from PySide6.QtWidgets import (
    QFileDialog,
    QMessageBox,
    QWidget,
)

from cropyield_desktop.runtime.messages import _

TABLE_FILES = "Excel (*.xlsx);;CSV (*.csv)"
# A box with more would not fit a small screen.
_MOST_LINES = 12


def message_box(parent: QWidget | None, words: str, icon: QMessageBox.Icon = QMessageBox.Icon.Warning) -> QMessageBox:
    """A box that is shown without blocking. A long message moves into its details."""
    lines = words.splitlines()
    shown = "\n".join(lines[:_MOST_LINES])
    box = QMessageBox(icon, _("Crop Yield Desktop"), shown, QMessageBox.StandardButton.Ok, parent)
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    if len(lines) > _MOST_LINES:
        box.setDetailedText(words)
    box.open()
    return box


def confirm(parent: QWidget, words: str, action: str, on_yes: Callable[[], object]) -> None:
    """Ask, without blocking, and call `on_yes` if the button named `action` is pressed. Enter cancels."""
    box = message_box(parent, words, QMessageBox.Icon.Question)
    box.setStandardButtons(QMessageBox.StandardButton.Cancel)
    box.addButton(action, QMessageBox.ButtonRole.AcceptRole).clicked.connect(lambda: on_yes())
    box.setDefaultButton(QMessageBox.StandardButton.Cancel)


def ask_to_save(parent: QWidget, name: str | Path, kinds: str, *, overwrite: bool = True) -> Path | None:
    """The file that the user chose, or None. `kinds` is a Qt file filter, which supplies a missing suffix."""
    documents = QStandardPaths.writableLocation(QStandardPaths.StandardLocation.DocumentsLocation)
    options = QFileDialog.Option(0) if overwrite else QFileDialog.Option.DontConfirmOverwrite
    chosen, kind = QFileDialog.getSaveFileName(parent, "", str(Path(documents, name)), kinds, options=options)
    if not chosen:
        return None
    if Path(chosen).suffix:
        return Path(chosen)
    _description, _star, suffix = kind.rstrip(")").partition("*")
    return Path(chosen + suffix)
