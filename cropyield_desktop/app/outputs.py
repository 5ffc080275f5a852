"""No output takes the place of a user's file, unless the user says so."""

from collections.abc import Iterable
from pathlib import Path

from cropyield_desktop.reports.own_files import is_own_output
from cropyield_desktop.runtime.messages import Refusal, listed, ngettext


class NotOwnOutput(Refusal):
    """Each front end adds how to write over the files all the same."""

    def __init__(self, paths: list[Path]) -> None:
        super().__init__(
            ngettext(
                "{files} is not this program's own output, or was changed since, so nothing was written.",
                "{files} are not this program's own output, or were changed since, so nothing was written.",
                len(paths),
                files=listed(paths),
            )
        )


def refuse_to_replace(paths: Iterable[Path]) -> None:
    """Raise `NotOwnOutput` if any of these is a user's file."""
    if users_own := [path for path in paths if not is_own_output(path)]:
        raise NotOwnOutput(users_own)
