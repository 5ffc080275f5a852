"""Running calls in worker processes, which use every core and can be ended at any moment."""

import atexit
import os
import queue
import sys
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import FIRST_EXCEPTION, BrokenExecutor, wait
from contextlib import contextmanager, suppress
from typing import Any, Self, TypeVar

from cropyield_desktop.runtime.jobs import Job
from cropyield_desktop.runtime.messages import _, choose_language, language
from cropyield_desktop.runtime.streams import ensure_streams

T = TypeVar("T")
MAX_WORKERS = 6
_POLL_S = 0.05
_IDLE_WORKER_S = 600
# These fits barely gain from a second thread, and crawl when several workers' threads share the cores.
_ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "MKL_NUM_THREADS", "OPENBLAS_NUM_THREADS"), "1")
_reports: Any = None
_resident: list["Workers"] = []
_resident_turn = threading.RLock()


class Workers:
    """A pool for the length of a `with` block. Leaving the block, for whatever reason, leaves no process behind."""

    def __init__(self, most: int = MAX_WORKERS) -> None:
        # Here and not above, to spare the window's start.
        import loky.backend

        # loky flushes this process's streams before it starts another.
        ensure_streams()
        context = loky.backend.get_context("loky")
        self.count = max(1, min(most, MAX_WORKERS, os.cpu_count() or 1))
        self._reports = context.Queue()
        self._pool = loky.ProcessPoolExecutor(
            self.count,
            context=context,
            timeout=_IDLE_WORKER_S,
            initializer=_start,
            initargs=(self._reports, language(), os.getpid()),
            env=_ONE_THREAD,
        )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_details: object) -> None:
        self.close()

    def close(self) -> None:
        self._pool.shutdown(kill_workers=True)
        self._reports.close()

    def run(
        self, calls: Sequence[Callable[[Job], T]], job: Job, limit_s: float | None = None, *, overall: bool = False
    ) -> list[T]:
        """The calls' results in order.

        Raises ChildProcessError if a worker dies, or if none reports for `limit_s`. With `overall`, that limits the
        whole run. After any error, the pool must be closed.
        """
        batch = time.monotonic_ns()
        futures = [self._pool.submit(_call, call, batch, index) for index, call in enumerate(calls)]
        fractions, heard_at, text = [0.0] * len(calls), time.monotonic(), ""
        while True:
            done, pending = wait(futures, _POLL_S, FIRST_EXCEPTION)
            for of_batch, index, kind, values in self._new_reports():
                heard_at = heard_at if overall else time.monotonic()
                if of_batch == batch and kind == "on_progress":
                    fractions[index], text = values[0], values[1] or text
                elif of_batch == batch:
                    getattr(job, kind)(*values)
            for future in done:
                if isinstance(future.exception(), BrokenExecutor):
                    raise ChildProcessError(_("its process ended unexpectedly"))
                future.result()
            if not pending:
                return [future.result() for future in futures]
            job.report(
                sum(1 if future.done() else part for future, part in zip(futures, fractions, strict=True)) / len(calls),
                text,
            )
            if limit_s is not None and time.monotonic() - heard_at > limit_s:
                raise ChildProcessError(_("it gave no answer within {seconds:g} seconds", seconds=limit_s))

    def _new_reports(self) -> Iterator[Any]:
        with suppress(queue.Empty):
            while True:
                yield self._reports.get_nowait()


@contextmanager
def resident_worker(job: Job) -> Iterator[Workers]:
    """One worker that stays between calls, for one thread at a time. An error or a cancel ends it."""
    while not _resident_turn.acquire(timeout=_POLL_S):
        job.check()
    try:
        if not _resident:
            _resident.append(Workers(1))
        yield _resident[0]
    except BaseException:
        dismiss_resident_worker()
        raise
    finally:
        _resident_turn.release()


@atexit.register
def dismiss_resident_worker() -> None:
    with _resident_turn:
        while _resident:
            _resident.pop().close()


def _start(reports: Any, language_code: str, parent_id: int) -> None:
    global _reports
    _reports = reports
    choose_language(language_code)
    # loky next points faulthandler at standard error, and the worker dies if there is none.
    ensure_streams()
    # Standard output carries the command's table, so what a plugin prints goes with the notes.
    sys.stdout = sys.stderr
    threading.Thread(target=_leave_with_parent, args=(parent_id,), daemon=True).start()


def _leave_with_parent(parent_id: int) -> None:
    """A parent that is killed cannot end its workers, so they watch for that themselves."""
    import psutil

    with suppress(psutil.NoSuchProcess):
        psutil.Process(parent_id).wait()
    os._exit(1)


def _call(call: Callable[[Job], T], batch: int, index: int) -> T:
    def relay(kind: str) -> Callable[..., None]:
        return lambda *values: _reports.put((batch, index, kind, values))

    job = Job(relay("on_progress"), relay("on_losses"), relay("on_note"))
    job.report(0)
    return call(job)
