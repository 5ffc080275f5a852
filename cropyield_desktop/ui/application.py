"""Starting the window, and keeping it alive through errors."""

import sys
import traceback
from functools import partial
from importlib import resources
from pathlib import Path
from types import TracebackType

from PySide6.QtCore import QTimer
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QApplication, QMessageBox

from cropyield_desktop.app.startup import log_error
from cropyield_desktop.app.workspaces import last_opened
from cropyield_desktop.runtime.messages import Refusal, _, language
from cropyield_desktop.ui.garbage import collect_on_this_thread
from cropyield_desktop.ui.language import apply_language
from cropyield_desktop.ui.theme import apply_theme
from cropyield_desktop.ui.widgets.prompts import message_box
from cropyield_desktop.ui.window import Window

# Every call from Qt into Python waits this long for a busy job's thread, and a repaint makes hundreds. It can be no
# shorter: on Windows, Python waits in whole milliseconds, so less is zero, and waiting threads would spin.
_THREAD_SWITCH_S = 0.001


def run(path: Path | None) -> int:
    """Show the window on that workspace, or on the last one, until it is closed. Returns the exit status."""
    application = QApplication(sys.argv[:1])
    prepare(application)
    window = Window()
    sys.excepthook = partial(show_error, window)

    def follow_system_theme() -> None:
        apply_theme(application)
        window.rebuild()

    application.styleHints().colorSchemeChanged.connect(follow_system_theme)
    path = path or last_opened()
    try:
        if path:
            window.open_workspace(path)
    except Refusal as refusal:
        QTimer.singleShot(0, partial(message_box, window, str(refusal)))
    window.show()
    return application.exec()


def prepare(application: QApplication) -> None:
    """Give the application its icon, language and theme, and keep background jobs from stalling it."""
    application.setWindowIcon(QIcon(str(resources.files("cropyield_resources") / "icon.svg")))
    apply_language(language())
    apply_theme(application)
    sys.setswitchinterval(_THREAD_SWITCH_S)
    collect_on_this_thread(application)


def show_error(window: Window, _kind: type[BaseException], error: BaseException, _trace: TracebackType | None) -> None:
    """The hook for whatever a slot raises. A refusal is shown as it is, and anything else is logged too."""
    if isinstance(error, Refusal):
        message_box(window, str(error))
        return
    details = "".join(traceback.format_exception(error))
    log = log_error(details)
    # An error in drawing comes back with every repaint, and one box is enough.
    if window.findChild(QMessageBox, "error"):
        return
    words = _("Something unexpected went wrong. What you had saved is safe.\nThe details are in {path}.", path=log)
    box = message_box(window, words, QMessageBox.Icon.Critical)
    box.setObjectName("error")
    box.setDetailedText(details)
    copy = box.addButton(_("Copy details"), QMessageBox.ButtonRole.ActionRole)
    copy.clicked.connect(lambda: QApplication.clipboard().setText(details))
