"""Starting the window, and keeping it alive through errors."""

import logging
import logging.handlers
import sys
import traceback
from functools import partial
from importlib import resources
from pathlib import Path
from types import TracebackType

from PySide6.QtCore import QTimer
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QApplication, QMessageBox

from cropyield_desktop.runtime.messages import Refusal, _, language
from cropyield_desktop.runtime.user_folder import read_preferences, user_folder
from cropyield_desktop.ui.garbage import collect_on_this_thread
from cropyield_desktop.ui.language import apply_language
from cropyield_desktop.ui.theme import apply_theme
from cropyield_desktop.ui.widgets.prompts import message_box
from cropyield_desktop.ui.window import Window


def run(path: Path | None) -> int:
    application = QApplication(sys.argv[:1])
    prepare(application)
    window = Window()
    sys.excepthook = partial(show_error, window)

    def follow_system_theme() -> None:
        apply_theme(application)
        window.rebuild()

    application.styleHints().colorSchemeChanged.connect(follow_system_theme)
    try:
        if path := path or last_workspace():
            window.open_workspace(path)
    except Refusal as refusal:
        QTimer.singleShot(0, partial(message_box, window, str(refusal)))
    window.show()
    return application.exec()


def last_workspace() -> Path | None:
    last = read_preferences().get("workspace")
    return Path(last) if last and Path(last).is_file() else None


def prepare(application: QApplication) -> None:
    application.setWindowIcon(QIcon(str(resources.files("cropyield_resources") / "icon.svg")))
    apply_language(language())
    apply_theme(application)
    # Every call from Qt into Python waits this long for a busy job's thread, and a repaint makes hundreds.
    sys.setswitchinterval(0.0002)
    collect_on_this_thread(application)


def show_error(window: Window, _kind: type[BaseException], error: BaseException, _trace: TracebackType | None) -> None:
    if isinstance(error, Refusal):
        message_box(window, str(error))
        return
    details, log = "".join(traceback.format_exception(error)), user_folder("logs") / "errors.log"
    handler = logging.handlers.RotatingFileHandler(log, maxBytes=1_000_000, backupCount=2, encoding="utf-8", delay=True)
    handler.setFormatter(logging.Formatter("%(asctime)s %(message)s"))
    handler.handle(logging.makeLogRecord({"msg": details}))
    handler.close()
    # An error in drawing comes back with every repaint, and one box is enough.
    if not window.findChild(QMessageBox, "error"):
        words = _("Something unexpected went wrong. What you had saved is safe.\nThe details are in {path}.", path=log)
        box = message_box(window, words, QMessageBox.Icon.Critical)
        box.setObjectName("error")
        box.setDetailedText(details)
        copy = box.addButton(_("Copy details"), QMessageBox.ButtonRole.ActionRole)
        copy.clicked.connect(lambda: QApplication.clipboard().setText(details))
