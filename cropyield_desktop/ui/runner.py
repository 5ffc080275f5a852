"""Jobs on background threads. Their results, progress and errors arrive on the window's thread."""

import threading
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

from PySide6.QtCore import QObject, Qt, Signal

from cropyield_desktop.runtime.jobs import Cancelled, Job
from cropyield_desktop.runtime.messages import Refusal, _

JOB_THREAD_PREFIX = "job "
_Delivery = Callable[[], object]


@dataclass(eq=False)
class RunningJob:
    """A job that has been started, and has neither been cancelled nor delivered its result."""

    title: str
    """Empty for work too brief or too routine for the status bar."""
    job: Job
    thread: threading.Thread
    fraction: float = 0.0


class Runner(QObject):
    """The one owner of every background thread. A new job cancels an earlier one of its name."""

    changed = Signal()
    """A job has started or ended."""
    losses = Signal(str, int, dict)
    """The job's name, the step of training, and the losses at that step."""
    noted = Signal(str)
    """Words for the status bar."""
    refused = Signal(str)
    """Words for a message box."""
    _posted = Signal(object)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.running: dict[str, RunningJob] = {}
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
        """Run `work` on a thread, and give its result to `on_done`. A refusal goes by default to a message box."""
        self.cancel(name)

        def on_progress(fraction: float, _text: str) -> None:
            # The status bar reads this on a timer, so that a chatty job cannot flood the event queue.
            entry.fraction = fraction

        def run() -> None:
            delivery = _outcome(partial(work, entry.job), on_done, on_refusal or self._tell_refusal)
            self._posted.emit(partial(self._finish, name, entry, delivery))

        job = Job(on_progress, partial(self.losses.emit, name), self.noted.emit)
        entry = RunningJob(title, job, threading.Thread(target=run, name=JOB_THREAD_PREFIX + name))
        self.running[name] = entry
        self._threads = [thread for thread in self._threads if thread.is_alive()] + [entry.thread]
        entry.thread.start()
        self.changed.emit()

    def cancel(self, name: str) -> None:
        """Ask the job to stop. Whatever it still returns is dropped."""
        if entry := self.running.pop(name, None):
            entry.job.cancelled.set()
            self.changed.emit()

    def shut_down(self) -> None:
        """Cancel every job, and wait for their threads."""
        for name in list(self.running):
            self.cancel(name)
        for thread in self._threads:
            thread.join()

    def _finish(self, name: str, entry: RunningJob, delivery: _Delivery | None) -> None:
        if self.running.get(name) is not entry:
            return
        del self.running[name]
        self.changed.emit()
        try:
            if delivery:
                delivery()
        except RuntimeError as error:
            # A change of language or theme remakes the pages, so the one that asked may be gone.
            if "already deleted" not in str(error):
                raise
            if entry.title:
                self.noted.emit(_("“{job}” has finished. If its result is not shown, start it again.", job=entry.title))

    def _tell_refusal(self, refusal: Refusal) -> None:
        self.refused.emit(str(refusal))

    def _call(self, function: _Delivery) -> None:
        function()


def _outcome(
    work: Callable[[], Any], on_done: Callable[[Any], object] | None, on_refusal: Callable[[Refusal], object]
) -> _Delivery | None:
    """Do the work. Returns what the window's thread is to call about it, if anything."""
    try:
        result = work()
    except Cancelled:
        return None
    except Refusal as refusal:
        return partial(on_refusal, refusal)
    except Exception as error:
        return partial(_raise, error)
    return partial(on_done, result) if on_done else None


def _raise(error: Exception) -> None:
    raise error
