"""Every table of records as a file that the import reads back."""

from pathlib import Path
from statistics import median_low

import pandas as pd

from cropyield_desktop.records.cycles import with_weighed_yields
from cropyield_desktop.records.frames import Records
from cropyield_desktop.records.tables import TABLES
from cropyield_desktop.reports.own_files import headings_of, is_as_written
from cropyield_desktop.reports.table_files import write_table

# The last columns of these tables, which an export of version 0.1.0 lacks.
_NEWER_COLUMNS = {"crops": 2, "attributes": 1}
# A judgement: the files of one export are written within this time of each other.
_ONE_EXPORT_S = 120


def export_records(records: Records, folder: Path, suffix: str = ".csv") -> list[Path]:
    """Write each table in use to a file of its name, and return the files."""
    users_own = users_files(folder, suffix)
    written = []
    for name in TABLES:
        path = folder / f"{name}{suffix}"
        # An emptied table's file is rewritten too, or importing the folder would bring old rows back.
        if len(records[name]) or (path.exists() and path not in users_own):
            write_table(_exported_rows(records, name), path)
            written.append(path)
    return written


def users_files(folder: Path, suffix: str) -> list[Path]:
    """Those that have a table's name, and are not as an export left them.

    An export from another computer or version is known by its whole headers, and by its files' being of one moment.
    """
    paths = [path for name in TABLES if (path := folder / f"{name}{suffix}").is_file()]
    as_written = {path: is_as_written(path) for path in paths}
    look_exported = [path for path in paths if as_written[path] is None and _has_whole_header(path)]
    moment_s = median_low([path.stat().st_mtime for path in look_exported] or [0])
    together = [path for path in look_exported if abs(path.stat().st_mtime - moment_s) <= _ONE_EXPORT_S]
    return [path for path in paths if not as_written[path] and (path not in together or len(together) == 1)]


def _has_whole_header(path: Path) -> bool:
    names = TABLES[path.stem].names
    count = len(names) - _NEWER_COLUMNS.get(path.stem, 0)
    return headings_of(path)[:count] == names[:count]


def _exported_rows(records: Records, name: str) -> pd.DataFrame:
    """The table in the order of its key, but a cycle's operations in the order in which they came."""
    rows = with_weighed_yields(records) if name == "cycles" else records[name]
    order = ["cycle", "date", "operation", "known_on"] if name == "operations" else list(TABLES[name].key)
    return rows.sort_values(order, kind="stable")
