"""The import, up to the write: read every file, then compare it all with the records."""

from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from cropyield_desktop.importing.answers import NO_PERMISSIONS, Answers, Permissions
from cropyield_desktop.importing.files import AnswersFor, WeatherReader, no_reader, read_paths
from cropyield_desktop.importing.reconciling.preview import ImportPreview
from cropyield_desktop.importing.reconciling.reconcile import reconcile
from cropyield_desktop.importing.sheet_reader import SheetReading, answers_about_layout
from cropyield_desktop.records.faults import ORIGIN
from cropyield_desktop.records.frames import Records
from cropyield_desktop.runtime.jobs import UNWATCHED, Job
from cropyield_desktop.store.change import NO_CORRECTIONS
from cropyield_desktop.store.workspace import Workspace

# The kind of workspace document that holds remembered answers.
_LAYOUTS = "layouts"
# How much of the progress bar is given to reading, before comparing. A judgement.
_SHARE_FOR_READING = 0.7


def preview_files(
    workspace: Workspace | None,
    paths: Sequence[Path],
    answers_for: AnswersFor,
    job: Job,
    *,
    today: pd.Timestamp,
    permissions: Permissions = NO_PERMISSIONS,
    reader: WeatherReader = no_reader,
) -> ImportPreview:
    """What importing these files and folders would do. None stands for a workspace that has yet to be made."""
    layouts = workspace.documents(_LAYOUTS) if workspace else {}
    reading_job = job.part(0, _SHARE_FOR_READING)
    files = read_paths(paths, answers_for, reading_job, layouts=layouts, reader=reader, this_year=today.year)
    preview = reconcile(
        files.readings,
        workspace.records() if workspace else Records.of(),
        job.part(_SHARE_FOR_READING, 1),
        corrections=workspace.corrections() if workspace else NO_CORRECTIONS,
        permissions=permissions,
        today=today,
    )
    preview.notes = files.notes + preview.notes
    return preview


def remember_layouts(workspace: Workspace, readings: list[SheetReading]) -> None:
    """Keep the answers about each imported sheet's layout, for later files with the same headings."""
    for reading in readings:
        answers = answers_about_layout(reading.answers)
        # Files with no headings have nothing by which to tell one layout from another.
        if answers and reading.tables and reading.header and any(reading.header.headings):
            workspace.save_document(_LAYOUTS, reading.header.layout, answers)


def read_one_table(path: Path, table: str, today: pd.Timestamp) -> pd.DataFrame:
    """A file's rows, with the columns of that table in `TABLES`, checked as for an import but not stored."""
    preview = preview_files(None, [path], lambda _file, _tab: Answers(kind=table), UNWATCHED, today=today)
    preview.refuse_if_blocked()
    return preview.changes[table].new.drop(columns=ORIGIN)
