"""Does in the real window everything that needs a worker process. sitecustomize.py loads it before the product starts.

It is given a folder that holds one workspace and the plugin `chatty`, and writes what happened to window.log there.
"""

import os
import sys
import time
import traceback
from collections.abc import Callable
from pathlib import Path
from typing import Any
from unittest import mock

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication, QFileDialog, QMessageBox, QPushButton, QWidget

STREAMS_AT_START = (sys.stdin, sys.stdout, sys.stderr)
POLL_S = 0.02
# One job's end starts the next through a timer, so the window must stay idle for a moment to be done.
IDLE_S = 0.5


def drive_once_open(folder: Path) -> None:
    """Have the product's own event loop run the steps, and end the process with a status of 1 if one fails."""
    run_event_loop = QApplication.exec

    def log(line: str) -> None:
        with (folder / "window.log").open("a", encoding="utf-8") as file:
            print(line, file=file)

    def drive_and_quit() -> None:
        try:
            drive(folder, log)
        except Exception:
            log(traceback.format_exc())
            os._exit(1)

    def run_driven_event_loop(*_application: object) -> int:
        QTimer.singleShot(0, drive_and_quit)
        return run_event_loop()

    mock.patch.object(QApplication, "exec", run_driven_event_loop).start()


def drive(folder: Path, log: Callable[[str], None]) -> None:
    """Train XGBoost and a network, run a tiny study, install and train a plugin, and close the window."""
    assert STREAMS_AT_START == (None, None, None), f"It was not started as the Start menu would: {STREAMS_AT_START}"
    started = time.monotonic()
    window = main_window()

    def finish(step: str) -> None:
        wait_until_idle(window)
        complaints = [box.text() for box in window.findChildren(QMessageBox) if box.isVisible()]
        assert not complaints, f"{step}: {complaints}"
        log(f"  [{time.monotonic() - started:.0f}s] {step}")

    def train(model: str) -> None:
        page.tabs.setCurrentWidget(page.training)
        wait_until_idle(window)
        page.training.model.value = model
        page.training.train()
        finish(f"train {model}")

    (workspace,) = folder.glob("*.db")
    window.open_workspace(workspace)
    page = window.view.go_to("models")
    finish("open the workspace")

    train("xgboost")
    train("cnn")

    page.tabs.setCurrentWidget(page.study)
    wait_until_idle(window)
    page.study.seeds.setValue(1)
    page.study.epochs.setValue(1)
    page.study.run()
    finish("run the study")

    page.tabs.setCurrentWidget(page.plugins)
    wait_until_idle(window)
    with mock.patch.object(QFileDialog, "getOpenFileName", return_value=(str(folder / "chatty" / "chatty.py"), "")):
        press(window, "Install or update from a file…")
    press(window, "Check and install")
    finish("install a plugin")
    train("chatty")

    window.close()
    QApplication.quit()


def main_window() -> Any:
    """The product's window."""
    (window,) = (widget for widget in QApplication.topLevelWidgets() if type(widget).__name__ == "Window")
    return window


def wait_until_idle(window: Any) -> None:
    """Let the window work until it has no job left."""
    busy_at = time.monotonic()
    while time.monotonic() - busy_at < IDLE_S:
        QApplication.processEvents()
        time.sleep(POLL_S)
        if window.session.busy:
            busy_at = time.monotonic()


def press(parent: QWidget, words: str) -> None:
    """Click the one visible button that has these words."""
    (button,) = (each for each in parent.findChildren(QPushButton) if each.text() == words and each.isVisible())
    button.click()
