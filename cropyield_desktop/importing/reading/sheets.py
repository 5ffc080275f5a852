"""A grid of text from a file, whatever program saved it, and the limits on its size."""

import io
import zipfile
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from cropyield_desktop.runtime.archives import BYTES_PER_MB
from cropyield_desktop.runtime.messages import Refusal, _

# The limits that docs/files.md promises. Each is a judgement of what an office's computer can hold in memory.
MAX_FILE_MB = 300
MAX_UNPACKED_MB = 1000
MAX_ROWS = 5_000_000
MAX_COLUMNS = 500
MAX_CELLS = 60_000_000


@dataclass(frozen=True, eq=False)
class Sheet:
    """A text file, one tab of a workbook, or one of several tables in either."""

    path: Path
    cells: pd.DataFrame
    """Text, indexed by the row numbers that a spreadsheet shows. Columns count from 0."""
    tab: str | None = None
    """None unless the file has several."""
    delimiter: str | None = None
    """None in a workbook."""
    station: str | None = None
    """Where the file names it outside the table."""
    is_hidden: bool = False

    @property
    def name(self) -> str:
        """What messages call it."""
        return f"{self.path.name} [{self.tab}]" if self.tab else self.path.name


def read_bytes(path: Path) -> bytes:
    """The whole file, unless it is too large."""
    try:
        if path.stat().st_size > MAX_FILE_MB * BYTES_PER_MB:
            raise Refusal(_("It is larger than the limit of {limit} MB. Split it.", limit=MAX_FILE_MB))
        return path.read_bytes()
    except OSError as error:
        raise Refusal(_("It cannot be read: {cause}.", cause=error.strerror or error)) from error


def check_unpacked_size(content: bytes) -> None:
    """Refuse an archive that would unpack to too much."""
    if not zipfile.is_zipfile(io.BytesIO(content)):
        return
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        unpacked_bytes = sum(entry.file_size for entry in archive.infolist())
    if unpacked_bytes > MAX_UNPACKED_MB * BYTES_PER_MB:
        raise Refusal(_("It unpacks to more than the limit of {limit} MB.", limit=MAX_UNPACKED_MB))


def is_too_large(rows: int, columns: int) -> bool:
    """Whether such a grid is past a limit."""
    return rows > MAX_ROWS or columns > MAX_COLUMNS or rows * columns > MAX_CELLS


def check_size(rows: int, columns: int) -> None:
    """Refuse a grid that is past a limit."""
    if is_too_large(rows, columns):
        raise Refusal(
            _(
                "It is past the limit of {rows:,} rows, {columns} columns or {cells:,} cells. Split it.",
                rows=MAX_ROWS,
                columns=MAX_COLUMNS,
                cells=MAX_CELLS,
            )
        )
