"""Running calls in worker processes, which use every core and can be ended at any moment."""

import os
import queue
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import FIRST_EXCEPTION, wait
from contextlib import suppress
from typing import Any, Self, TypeVar

import loky
import loky.backend

from cropyield_desktop.jobs import Job

T = TypeVar("T")
MAX_WORKERS = 6
_POLL_S = 0.05
_IDLE_WORKER_S = 60
# These fits barely gain from a second thread, and crawl when several workers' threads share the cores.
_ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "MKL_NUM_THREADS", "OPENBLAS_NUM_THREADS"), "1")
_reports: Any = None


class Workers:
    """A pool for the length of a `with` block. Leaving the block, for whatever reason, leaves no process behind."""

    def __init__(self, most: int = MAX_WORKERS) -> None:
        context = loky.backend.get_context("loky")
        self.count = max(1, min(most, MAX_WORKERS, os.cpu_count() or 1))
        self._reports = context.Queue()
        self._pool = loky.ProcessPoolExecutor(
            self.count,
            context=context,
            timeout=_IDLE_WORKER_S,
            initializer=_start,
            initargs=(self._reports,),
            env=_ONE_THREAD,
        )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_details: object) -> None:
        self._pool.shutdown(kill_workers=True)
        self._reports.close()

    def run(self, calls: Sequence[Callable[[Job], T]], job: Job, silence_s: float | None = None) -> list[T]:
        """The calls' results in order. Raises TimeoutError if none reports or finishes for `silence_s`."""
        batch = time.monotonic_ns()
        futures = [self._pool.submit(_call, call, batch, index) for index, call in enumerate(calls)]
        fractions, heard_at, text = [0.0] * len(calls), time.monotonic(), ""
        while True:
            done, pending = wait(futures, _POLL_S, FIRST_EXCEPTION)
            for of_batch, index, kind, values in self._new_reports():
                heard_at = time.monotonic()
                if of_batch == batch and kind == "on_progress":
                    fractions[index], text = values[0], values[1] or text
                elif of_batch == batch:
                    getattr(job, kind)(*values)
            for future in done:
                future.result()
            if not pending:
                return [future.result() for future in futures]
            job.report(
                sum(1 if future.done() else part for future, part in zip(futures, fractions, strict=True)) / len(calls),
                text,
            )
            if silence_s is not None and time.monotonic() - heard_at > silence_s:
                raise TimeoutError

    def _new_reports(self) -> Iterator[Any]:
        with suppress(queue.Empty):
            while True:
                yield self._reports.get_nowait()


def _start(reports: Any) -> None:
    global _reports
    _reports = reports
    # Standard output carries the command's table, so what a plugin prints goes with the notes.
    sys.stdout = sys.stderr


def _call(call: Callable[[Job], T], batch: int, index: int) -> T:
    def relay(kind: str) -> Callable[..., None]:
        return lambda *values: _reports.put((batch, index, kind, values))

    job = Job(relay("on_progress"), relay("on_losses"), relay("on_note"))
    job.report(0)
    return call(job)
