"""Writing a file so that a failure leaves the earlier one."""

import os
import platform
import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from cropyield_desktop.runtime.messages import Refusal, _

# It marks a draft as this product's, in folders that are the user's. SQLite adds "-journal" for its own file.
_DRAFT_ENDING = ".cropyield-draft"
# A draft has a code and not its file's name, which may be as long as a name can be.
_DRAFT_CODE_LENGTH = 8
# A draft that is in use is written to far more often. Only its age can tell of one from another computer.
_DRAFT_ABANDONED_AFTER_S = 600


def new_draft(path: Path) -> Path:
    """A name beside the file for writing its successor. The folder's abandoned drafts are removed first."""
    for earlier in path.parent.glob(f".*{_DRAFT_ENDING}*"):
        # One that is locked, or has just gone, must not stop the work in hand.
        with suppress(OSError):
            if _is_abandoned(earlier):
                earlier.unlink()
    return path.with_name(f".{os.getpid()}@{platform.node()} {uuid.uuid4().hex[:_DRAFT_CODE_LENGTH]}{_DRAFT_ENDING}")


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """The path of a draft to write, which takes the file's place when the block ends well. Refuses on a disk error."""
    try:
        draft = new_draft(path)
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            yield draft
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise Refusal(_("{path} cannot be written: {cause}.", path=path, cause=error.strerror or error)) from error


def _is_abandoned(draft: Path) -> bool:
    # Here and not above, to spare every start that finds no draft.
    import psutil

    process_id, _at, rest = draft.name.removeprefix(".").partition("@")
    is_from_here = process_id.isdecimal() and rest.startswith(f"{platform.node()} ")
    if is_from_here and not psutil.pid_exists(int(process_id)):
        return True
    return time.time() - draft.stat().st_mtime > _DRAFT_ABANDONED_AFTER_S
