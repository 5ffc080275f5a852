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
    on_progress: Callable[[float, str], None] = _ignore
    on_losses: Callable[[int, dict[str, float]], None] = _ignore
    on_note: Callable[[str], None] = _ignore
    cancelled: threading.Event = field(default_factory=threading.Event)
    span: tuple[float, float] = (0.0, 1.0)

    def check(self) -> None:
        if self.cancelled.is_set():
            raise Cancelled

    def report(self, fraction: float, text: str = "") -> None:
        """Say how much is done, from 0 to 1. Each report is also a chance to cancel."""
        self.check()
        self.on_progress(self._overall(fraction), text)

    def part(self, start: float, end: float) -> "Job":
        """The job as seen by a step that takes up this stretch of it."""
        return replace(self, span=(self._overall(start), self._overall(end)))

    def step(self, index: int, count: int) -> "Job":
        return self.part(index / count, (index + 1) / count)

    def _overall(self, fraction: float) -> float:
        return self.span[0] + fraction * (self.span[1] - self.span[0])


UNWATCHED = Job()
