"""The import, for the window and the command line alike: read every file, check it all, then write once."""

from collections.abc import Callable, Sequence
from pathlib import Path

import pandas as pd

from cropyield_desktop.importing.answers import Answers, Permissions
from cropyield_desktop.importing.files import WeatherReader, no_reader, read_paths
from cropyield_desktop.importing.reconciling.preview import ImportPreview, reconcile
from cropyield_desktop.records.faults import ORIGIN, ROWS_PER_SHEET
from cropyield_desktop.records.frames import Records
from cropyield_desktop.runtime.jobs import UNWATCHED, Job
from cropyield_desktop.runtime.messages import Refusal, _
from cropyield_desktop.store.change import NO_CORRECTIONS
from cropyield_desktop.store.workspace import Workspace

PROBLEM_COLUMN = "# problem"
_CAUTIOUS = Permissions()


def preview(
    workspace: Workspace | None,
    paths: Sequence[Path],
    answers: Callable[[Path, str | None], Answers],
    permissions: Permissions,
    job: Job,
    reader: WeatherReader = no_reader,
) -> tuple[ImportPreview, Records]:
    """The plan, and the records that it was made against. `answers` is asked for each file and sheet."""
    readings, notes = read_paths(
        paths, answers, workspace.documents("layouts") if workspace else {}, reader, job.part(0, 0.7)
    )
    stored = workspace.records() if workspace else Records.of()
    plan = reconcile(
        readings, stored, workspace.corrections() if workspace else NO_CORRECTIONS, permissions, job.part(0.7, 1)
    )
    plan.notes = [*notes, *(f"{each.sheet.name}: {note}" for each in readings for note in each.notes), *plan.notes]
    return plan, stored


def obstacles(plan: ImportPreview, permissions: Permissions) -> list[str]:
    """All that stands in the way of the import."""
    lines = [f"{each.sheet.name}: {each.problem}" for each in plan.readings if each.problem]
    if plan.faults and not permissions.skip_faulty:
        lines += [*plan.describe(plan.faults), _("Mend these rows, or leave them out with --skip-faulty.")]
    if plan.queries and not permissions.accept_yields:
        lines += [*plan.describe(plan.queries), _("If these yields are right, say so with --accept-yields.")]
    return lines


def faulty_rows(plan: ImportPreview) -> list[pd.DataFrame]:
    """For each sheet that has some, its faulty rows as they were, with a last column that the import ignores."""
    tables = []
    for each in plan.readings:
        faults = [fault for fault in plan.faults if fault.origin // ROWS_PER_SHEET == each.number]
        if faults and each.header:
            reasons = pd.Series(
                [f'{fault.column}: "{fault.value}" {fault.reason}' for fault in faults],
                [fault.origin % ROWS_PER_SHEET for fault in faults],
            )
            reasons = reasons.groupby(level=0).agg("; ".join)
            rows = each.sheet.cells.loc[reasons.index].set_axis(each.header.texts, axis="columns")
            tables.append(rows.assign(**{PROBLEM_COLUMN: reasons[rows.index].to_numpy()}))
    return tables


def read_one_table(path: Path, table: str) -> pd.DataFrame:
    """A file's rows, checked as for an import but not stored."""
    plan, _nothing = preview(None, [path], lambda _file, _tab: Answers(kind=table), _CAUTIOUS, UNWATCHED)
    _refuse_unless_clear(plan, _CAUTIOUS)
    return plan.merges[table].new.drop(columns=ORIGIN)


def _refuse_unless_clear(plan: ImportPreview, permissions: Permissions) -> None:
    if lines := obstacles(plan, permissions):
        raise Refusal("\n".join([_("Nothing was imported."), *lines]))
