"""Collecting reference cycles on the window's thread, at moments of its choosing.

Left alone, Python collects on whichever thread happens to allocate. On a job's thread that can destroy widgets, which
Qt does not survive, and a full collection stops the window for a tenth of a second.
"""

import gc
import threading
from itertools import count

from PySide6.QtCore import QObject, QTimer

from cropyield_desktop.ui.runner import JOB_THREAD_PREFIX

# Young objects are collected too quickly to notice. A full collection is seen, so it comes every half minute at most.
_YOUNG_EVERY_MS = 250
_FULL_EVERY_ROUNDS = 120
_YOUNG_GENERATIONS = 1
_ALL_GENERATIONS = 2


def collect_on_this_thread(owner: QObject) -> None:
    """Turn automatic collection off, and collect on a timer for as long as the owner lives."""
    rounds = count(1)

    def collect() -> None:
        idle = not any(thread.name.startswith(JOB_THREAD_PREFIX) for thread in threading.enumerate())
        full_is_due = next(rounds) % _FULL_EVERY_ROUNDS == 0
        gc.collect(_ALL_GENERATIONS if full_is_due and idle else _YOUNG_GENERATIONS)

    gc.disable()
    # What the libraries hold by now is never garbage.
    gc.freeze()
    timer = QTimer(owner, interval=_YOUNG_EVERY_MS)
    timer.timeout.connect(collect)
    timer.start()
