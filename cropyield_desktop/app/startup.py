"""What every start of the product does first. It imports nothing heavy, since `--help` comes this way too."""

import io
import logging
import logging.handlers
import os
import sys
from pathlib import Path

from cropyield_desktop.runtime.messages import choose_language
from cropyield_desktop.runtime.streams import ensure_streams
from cropyield_desktop.runtime.user_folder import SAFE_MODE_VARIABLE, gpu_folder, preferred_language, user_folder

# Three files of a megabyte hold months of errors.
_LOG_BYTES = 1_000_000
_OLDER_LOGS = 2


def prepare_streams() -> None:
    """Give a program that was started with no console somewhere to write, and write UTF-8 wherever it goes."""
    ensure_streams()
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            # Windows would otherwise write tables and notes in the local code page.
            stream.reconfigure(encoding="utf-8", newline="\n")


def start_up(*, safe_mode: bool = False) -> None:
    """Take the user's language and GPU support. Safe mode goes without added plugins and added GPU support."""
    if safe_mode:
        # In the environment, so that worker processes know it too.
        os.environ[SAFE_MODE_VARIABLE] = "1"
    choose_language(preferred_language())
    folder = gpu_folder()
    if folder and str(folder) not in sys.path:
        sys.path.insert(0, str(folder))


def log_error(details: str) -> Path:
    """Add an unexpected error to the log. Returns the log's path."""
    path = user_folder("logs") / "errors.log"
    handler = logging.handlers.RotatingFileHandler(
        path, maxBytes=_LOG_BYTES, backupCount=_OLDER_LOGS, encoding="utf-8", delay=True
    )
    handler.setFormatter(logging.Formatter("%(asctime)s %(message)s"))
    handler.handle(logging.makeLogRecord({"msg": details}))
    handler.close()
    return path
