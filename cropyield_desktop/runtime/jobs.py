"""A job is a plain function that takes a `Job`, through which it reports and is cancelled."""

import threading
from collections.abc import Callable
from dataclasses import dataclass, field, replace


class Cancelled(BaseException):
    """Not an `Exception`, so that a plugin's own `except Exception` cannot swallow it."""


def _ignore(*_arguments: object) -> None:
    pass


@dataclass(frozen=True)
class Job:
    """What long work uses to tell its caller how it is going, and to learn that it should stop."""

    on_progress: Callable[[float, str], None] = _ignore
    """Given the fraction of the whole that is done, and what is being done. An empty text means no change."""
    on_losses: Callable[[int, dict[str, float]], None] = _ignore
    """Given a step of a model's training, and its losses by name."""
    on_note: Callable[[str], None] = _ignore
    """Given a sentence for the user that is no reason to stop."""
    cancelled: threading.Event = field(default_factory=threading.Event)
    span: tuple[float, float] = (0.0, 1.0)
    """The stretch of the whole that this part of the work takes up."""

    def check(self) -> None:
        """Raise `Cancelled` if the job was cancelled."""
        if self.cancelled.is_set():
            raise Cancelled

    def report(self, fraction: float, text: str = "") -> None:
        """Say how much is done, from 0 to 1. Each report is also a chance to cancel."""
        self.check()
        self.on_progress(self._fraction_of_whole(fraction), text)

    def part(self, start: float, end: float) -> "Job":
        """The job as seen by a step that takes up this stretch of it."""
        return replace(self, span=(self._fraction_of_whole(start), self._fraction_of_whole(end)))

    def step(self, index: int, count: int) -> "Job":
        """The job as seen by one of `count` equal steps, counted from 0."""
        return self.part(index / count, (index + 1) / count)

    def _fraction_of_whole(self, fraction: float) -> float:
        start, end = self.span
        return start + fraction * (end - start)


UNWATCHED = Job()
"""For work that nobody follows or cancels."""
