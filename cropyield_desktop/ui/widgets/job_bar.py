"""The status bar's view of the running job, with its Cancel button."""

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QProgressBar, QWidget

from cropyield_desktop.runtime.messages import _
from cropyield_desktop.ui.runner import Runner
from cropyield_desktop.ui.widgets.layout import button, row, text

# Finer than the bar's pixels, and often enough to look smooth.
_STEPS = 1000
_UPDATE_EVERY_MS = 100


class JobBar(QWidget):
    """Shows the newest job that has a title. With `only`, it shows that one job and leaves cancelling to its dialog."""

    def __init__(self, runner: Runner, only: str = "") -> None:
        super().__init__()
        self._runner = runner
        self._only = only
        self._shown_job = ""
        self.title = text()
        self.progress = QProgressBar(maximum=_STEPS, textVisible=False)
        self.progress.setFixedSize(180, 10)
        self.cancel_button = button(_("Cancel"), lambda: runner.cancel(self._shown_job))
        self.cancel_button.setStyleSheet("padding: 1px 12px")
        self.setLayout(row(self.title, self.progress, self.cancel_button))
        self.cancel_button.setVisible(not only)
        self._timer = QTimer(self, interval=_UPDATE_EVERY_MS)
        self._timer.timeout.connect(self._update)
        runner.changed.connect(self._update)
        QTimer.singleShot(0, self, self._update)

    def _update(self) -> None:
        running = self._runner.running
        names = [name for name, entry in running.items() if entry.title and self._only in ("", name)]
        self.setVisible(bool(names))
        if not names:
            self._timer.stop()
            return
        self._timer.start()
        *others, self._shown_job = names
        entry = running[self._shown_job]
        self.title.setText(f"{entry.title} (+{len(others)})" if others else entry.title)
        self.progress.setValue(int(_STEPS * entry.fraction))
