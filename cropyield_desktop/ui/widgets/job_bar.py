"""The status bar's view of the running job, with its Cancel button."""

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QProgressBar, QWidget

from cropyield_desktop.runtime.messages import _
from cropyield_desktop.ui.runner import Runner
from cropyield_desktop.ui.widgets.layout import button, row, text


class JobBar(QWidget):
    def __init__(self, runner: Runner, only: str = "") -> None:
        """With `only`, it shows that one job and leaves cancelling to its dialog."""
        super().__init__()
        self._runner, self._only, self._shown = runner, only, ""
        self.title, self.progress = text(), QProgressBar(maximum=1000, textVisible=False)
        self.progress.setFixedSize(180, 10)
        self.cancel_button = button(_("Cancel"), lambda: runner.cancel(self._shown))
        self.cancel_button.setStyleSheet("padding: 1px 12px")
        self.setLayout(row(self.title, self.progress, self.cancel_button))
        self.cancel_button.setVisible(not only)
        self._timer = QTimer(self, interval=100)
        self._timer.timeout.connect(self._update)
        runner.changed.connect(self._update)
        QTimer.singleShot(0, self, self._update)

    def _update(self) -> None:
        titled = [
            (name, entry) for name, entry in self._runner.running.items() if entry.title and self._only in ("", name)
        ]
        self.setVisible(bool(titled))
        if not titled:
            self._timer.stop()
            return
        self._timer.start()
        self._shown, entry = titled[-1]
        self.title.setText(entry.title + (f" (+{len(titled) - 1})" if len(titled) > 1 else ""))
        self.progress.setValue(int(1000 * entry.fraction))
