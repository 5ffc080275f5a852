"""Importing files, with progress and Cancel."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QWidget

from cropyield_desktop.importing.importer import import_files
from cropyield_desktop.importing.problems import Answers
from cropyield_desktop.messages import _
from cropyield_desktop.ui.session import Session


class ImportDialog(QObject):
    def __init__(self, parent: QWidget, session: Session, paths: Sequence[Path]) -> None:
        super().__init__(parent)
        work = partial(import_files, session.workspace.path, paths, Answers())
        session.runner.start("import", work, lambda _counts: session.refresh(), _("Importing"))
