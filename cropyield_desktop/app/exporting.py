"""Files that leave the product: tables, all records, blank templates and documents."""

from pathlib import Path

from cropyield_desktop.reports import export, templates
from cropyield_desktop.reports.table_files import csv_text, write_table
from cropyield_desktop.runtime.files import replacing
from cropyield_desktop.runtime.messages import ngettext
from cropyield_desktop.store.workspace import Workspace

__all__ = ["csv_text", "export_records", "write_document", "write_table", "write_templates"]


def export_records(workspace: Workspace, folder: Path, suffix: str) -> str:
    """Write every table of records as `.csv` or `.xlsx`, for the import to read back. Returns what to tell the user."""
    return _wrote(export.export_records(workspace.records(), folder, suffix), folder)


def write_templates(folder: Path) -> str:
    """Write blank Excel sheets to fill in. Returns what to tell the user."""
    return _wrote(templates.write_templates(folder), folder)


def write_document(content: bytes, path: Path) -> None:
    """Write a PDF or a picture, so that a failure leaves the earlier file."""
    with replacing(path) as draft:
        draft.write_bytes(content)


def _wrote(files: list[Path], folder: Path) -> str:
    return ngettext("Wrote {count} table to {folder}.", "Wrote {count} tables to {folder}.", len(files), folder=folder)
