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
