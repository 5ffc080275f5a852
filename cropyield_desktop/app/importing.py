"""Importing files: a preview to correct, and then one write."""

from collections.abc import Sequence
from pathlib import Path

from cropyield_desktop.app.writing import Edits, write
from cropyield_desktop.importing.answers import Answers, Permissions
from cropyield_desktop.importing.files import WeatherReader, no_reader
from cropyield_desktop.importing.importer import (
    _CAUTIOUS,
    _refuse_unless_clear,
    preview,
)
from cropyield_desktop.importing.reconciling.preview import ImportPreview, reconcile
from cropyield_desktop.importing.sheet_reader import REMEMBERED
from cropyield_desktop.records.faults import ORIGIN
from cropyield_desktop.records.frames import Records
from cropyield_desktop.runtime.jobs import UNWATCHED, Job
from cropyield_desktop.runtime.messages import _, listed
from cropyield_desktop.store.workspace import Workspace


def apply_import(
    workspace: Workspace, plan: ImportPreview, stored: Records, permissions: Permissions, job: Job
) -> None:
    names = listed(dict.fromkeys(each.sheet.path.name for each in plan.readings), 3)

    def edits_for(now: Records) -> Edits:
        current = plan
        # Someone may have written since the preview.
        if not now.same_as(stored):
            current = reconcile(plan.readings, now, workspace.corrections(), permissions, job)
        _refuse_unless_clear(current, permissions)
        return Edits(
            new={name: each.new.drop(columns=ORIGIN) for name, each in current.merges.items()},
            changed={name: each.changed.drop(columns=ORIGIN) for name, each in current.merges.items()},
            source="files",
        )

    write(workspace, _("Import {files}", files=names), edits_for, job)
    for each in plan.readings:
        given = {name: getattr(each.answers, name) for name in REMEMBERED if getattr(each.answers, name)}
        if each.header and each.tables and given and any(each.header.texts):
            workspace.save_document("layouts", each.header.layout, given)


def import_files(
    path: Path,
    sources: Sequence[Path],
    answers: Answers,
    job: Job = UNWATCHED,
    permissions: Permissions = _CAUTIOUS,
    reader: WeatherReader = no_reader,
) -> ImportPreview:
    """Import in one go. The workspace is created only once the files are known to be good."""
    workspace = Workspace(path, create=True) if path.exists() else None
    plan, stored = preview(workspace, sources, lambda _file, _tab: answers, permissions, job.part(0, 0.5), reader)
    _refuse_unless_clear(plan, permissions)
    apply_import(workspace or Workspace(path, create=True), plan, stored, permissions, job.part(0.5, 1))
    return plan
