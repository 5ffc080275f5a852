"""Jobs on background threads. Their results, progress and errors arrive on the window's thread."""

import threading
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

from PySide6.QtCore import QObject, Qt, Signal

from cropyield_desktop.runtime.jobs import Cancelled, Job
from cropyield_desktop.runtime.messages import Refusal


@dataclass(eq=False)
class Running:
    title: str
    """Empty for work too brief or too routine for the status bar."""
    job: Job
    thread: threading.Thread
    fraction: float = 0.0
    doing: str = ""


class Runner(QObject):
    """The one owner of every background thread. A new job cancels an earlier one of its name."""

    changed = Signal()
    losses = Signal(str, int, dict)
    noted = Signal(str)
    refused = Signal(str)
    _posted = Signal(object)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.running: dict[str, Running] = {}
        self._threads: list[threading.Thread] = []
        self._posted.connect(self._call, Qt.ConnectionType.QueuedConnection)

    def start(
        self,
        name: str,
        work: Callable[[Job], Any],
        on_done: Callable[[Any], object] | None = None,
        title: str = "",
        on_refusal: Callable[[Refusal], object] | None = None,
    ) -> None:
        self.cancel(name)

        def on_progress(fraction: float, text: str) -> None:
            # The status bar reads these on a timer, so that a chatty job cannot flood the event queue.
            entry.fraction, entry.doing = fraction, text or entry.doing

        def finish(deliver: Callable[[], object] | None) -> None:
            if self.running.get(name) is entry:
                del self.running[name]
                self.changed.emit()
                if deliver:
                    _deliver(deliver)

        def run() -> None:
            deliver: Callable[[], object] | None = None
            try:
                result = work(entry.job)
                deliver = partial(on_done, result) if on_done else None
            except Cancelled:
                pass
            except Refusal as refusal:
                deliver = partial(on_refusal, refusal) if on_refusal else partial(self.refused.emit, str(refusal))
            except Exception as error:
                deliver = partial(_raise, error)
            self._posted.emit(partial(finish, deliver))

        job = Job(on_progress, partial(self.losses.emit, name), self.noted.emit)
        entry = self.running[name] = Running(title, job, threading.Thread(target=run, name=f"job {name}"))
        self._threads = [thread for thread in self._threads if thread.is_alive()] + [entry.thread]
        entry.thread.start()
        self.changed.emit()

    def cancel(self, name: str) -> None:
        if entry := self.running.pop(name, None):
            entry.job.cancelled.set()
            self.changed.emit()

    def shut_down(self) -> None:
        for name in list(self.running):
            self.cancel(name)
        for thread in self._threads:
            thread.join()

    def _call(self, function: Callable[[], object]) -> None:
        function()


def _deliver(result: Callable[[], object]) -> None:
    try:
        result()
    except RuntimeError as error:
        # A change of language or theme remakes the pages, so the one that asked may be gone.
        if "already deleted" not in str(error):
            raise


def _raise(error: Exception) -> None:
    raise error
