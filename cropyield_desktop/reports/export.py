"""Every table of records as a file that the import reads back."""

from pathlib import Path

import pandas as pd

from cropyield_desktop.records.cycles import with_weighed_yields
from cropyield_desktop.records.frames import Records
from cropyield_desktop.records.tables import TABLES
from cropyield_desktop.reports.table_files import write_table


def export_records(records: Records, folder: Path, suffix: str = ".csv") -> list[Path]:
    """Write each table in use to a file of its name, and return the files."""
    written = []
    for name in TABLES:
        path = folder / f"{name}{suffix}"
        # An emptied table's file is rewritten too, or importing the folder would bring old rows back.
        if len(records[name]) or path.exists():
            write_table(_exported_rows(records, name), path)
            written.append(path)
    return written


def _exported_rows(records: Records, name: str) -> pd.DataFrame:
    """The table in the order of its key, but a cycle's operations in the order in which they came."""
    rows = with_weighed_yields(records) if name == "cycles" else records[name]
    order = ["cycle", "date", "operation", "known_on"] if name == "operations" else list(TABLES[name].key)
    return rows.sort_values(order, kind="stable")
