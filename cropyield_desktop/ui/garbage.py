"""Collecting reference cycles on the window's thread, at moments of its choosing.

Left alone, Python collects on whichever thread happens to allocate. On a job's thread that can destroy widgets, which
Qt does not survive, and a full collection stops the window for a tenth of a second.
"""

import gc
import threading
from itertools import count

from PySide6.QtCore import QObject, QTimer

_YOUNG_EVERY_MS = 250
_FULL_EVERY_ROUNDS = 120


def collect_on_this_thread(owner: QObject) -> None:
    rounds = count(1)

    def collect() -> None:
        idle = not any(thread.name.startswith("job ") for thread in threading.enumerate())
        gc.collect(2 if next(rounds) % _FULL_EVERY_ROUNDS == 0 and idle else 1)

    gc.disable()
    # What the libraries hold by now is never garbage.
    gc.freeze()
    timer = QTimer(owner, interval=_YOUNG_EVERY_MS)
    timer.timeout.connect(collect)
    timer.start()
