"""Standard streams for a process that was started without any."""

import os
import sys
from pathlib import Path


def ensure_streams() -> None:
    """Open each standard stream that is None on the null device, and leave the others alone.

    The Start menu runs `pythonw.exe`, where all three are None, in the program and in each of its workers. Libraries
    such as loky and tqdm then fail. They ask for a file descriptor, so a buffer in memory would not do.
    """
    for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
        if getattr(sys, name) is None:
            # Open for the life of the process. No text can fail to encode, whatever the local code page.
            stream = Path(os.devnull).open(mode, encoding="utf-8", errors="backslashreplace")  # noqa: SIM115
            setattr(sys, name, stream)
            setattr(sys, f"__{name}__", stream)
