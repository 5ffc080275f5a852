"""Writing a file so that a failure leaves the earlier one."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from cropyield_desktop.runtime.messages import Refusal, _


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """The path of a draft to write, which takes the file's place when the block ends well. Refuses on a disk error."""
    draft = path.with_name(f".{os.getpid()}-{path.name}")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            yield draft
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise Refusal(_("{path} cannot be written: {cause}.", path=path, cause=error.strerror or error)) from error
