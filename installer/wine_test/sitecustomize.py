"""Copied into the installed Python by test_under_wine.sh, so that it runs first in each of the product's processes."""

import _winapi
import os
import shlex
import subprocess
import sys
from pathlib import Path
from typing import Any

from PySide6.QtGui import QGuiApplication

assert sys.platform == "win32"


def log_console_windows(log: Path) -> None:
    """Write a line for each program that this process starts: whether Windows would open a console for it."""
    create_process = _winapi.CreateProcess

    def create_logged_process(*arguments: Any) -> Any:
        program, command, _process_security, _thread_security, _inherit, flags, _variables, _folder, startup = arguments
        windowless_program = Path(program or shlex.split(command, posix=False)[0].strip('"')).name == "pythonw.exe"
        no_console = flags & (subprocess.CREATE_NO_WINDOW | subprocess.DETACHED_PROCESS)
        hidden = startup and startup.dwFlags & subprocess.STARTF_USESHOWWINDOW and not startup.wShowWindow
        verdict = "quiet" if windowless_program or no_console or hidden else "console"
        with log.open("a", encoding="utf-8") as file:
            print(verdict, repr(command), file=file)
        return create_process(*arguments)

    _winapi.CreateProcess = create_logged_process


# Qt aborts under Wine when it asks for the desktop's settings.
QGuiApplication.setDesktopSettingsAware(False)

# start_shortcut.py sets these. The second is removed here, or each worker would load the driver too.
if "WINE_TEST_FOLDER" in os.environ:
    log_console_windows(Path(os.environ["WINE_TEST_FOLDER"], "processes.log"))
if os.environ.pop("WINE_TEST_DRIVE_WINDOW", ""):
    import drive_window

    drive_window.drive_once_open(Path(os.environ["WINE_TEST_FOLDER"]))
