"""Files that leave the product: tables, all records, blank templates and documents."""

from pathlib import Path

from cropyield_desktop.app.outputs import NotOwnOutput
from cropyield_desktop.reports import export, templates
from cropyield_desktop.reports.own_files import write_output
from cropyield_desktop.reports.table_files import csv_text, write_table
from cropyield_desktop.runtime.messages import ngettext
from cropyield_desktop.store.workspace import Workspace

__all__ = ["csv_text", "export_records", "write_output", "write_table", "write_templates"]


def export_records(workspace: Workspace, folder: Path, suffix: str, *, replace: bool = False) -> str:
    """Write every table of records as `.csv` or `.xlsx`, for the import to read back. Returns what to tell the user.

    Without `replace`, raises `NotOwnOutput` where one would take the place of a user's file.
    """
    records = workspace.records()
    users_own = export.users_files(workspace, folder, suffix)
    in_the_way = [path for path in users_own if len(records[path.stem])]
    if in_the_way and not replace:
        raise NotOwnOutput(in_the_way)
    return _wrote(export.export_records(records, folder, suffix, users_own), folder)


def write_templates(folder: Path) -> str:
    """Write blank Excel sheets to fill in. Returns what to tell the user."""
    return _wrote(templates.write_templates(folder), folder)


def _wrote(files: list[Path], folder: Path) -> str:
    return ngettext("Wrote {count} table to {folder}.", "Wrote {count} tables to {folder}.", len(files), folder=folder)
