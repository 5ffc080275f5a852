"""Offline harvest forecasts for a farm cooperative. Scripts start with `open_workspace`: see docs/python.md."""

from os import PathLike
from typing import TYPE_CHECKING

from cropyield_desktop.runtime.messages import Refusal

if TYPE_CHECKING:
    from cropyield_desktop.app.cooperative import Cooperative

__all__ = ["Refusal", "open_workspace"]


def open_workspace(path: str | PathLike[str], *, create: bool = False) -> "Cooperative":
    """The workspace in that file, with a method for each command. With `create`, a missing file is made empty."""
    # Not at the top: every start of the product imports this file, and `--help` must not wait for pandas.
    from cropyield_desktop.app.cooperative import open_for_script

    return open_for_script(path, create=create)
