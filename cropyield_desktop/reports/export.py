"""Every table of records as a file that the import reads back."""

from pathlib import Path

from cropyield_desktop.records.cycles import with_weighed_yields
from cropyield_desktop.records.frames import Records
from cropyield_desktop.records.tables import TABLES
from cropyield_desktop.reports.table_files import write_table


def export_records(records: Records, folder: Path, suffix: str = ".csv") -> list[Path]:
    """Write each table in use. An emptied table's file is rewritten too, or it would bring old rows back."""
    written = []
    for name, table in TABLES.items():
        path = folder / f"{name}{suffix}"
        if len(records[name]) or path.exists():
            order = ["cycle", "date", "operation", "known_on"] if name == "operations" else list(table.key)
            rows = with_weighed_yields(records) if name == "cycles" else records[name]
            write_table(rows.sort_values(order, kind="stable"), path)
            written.append(path)
    return written
