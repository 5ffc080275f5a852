"""The import, for the window and the command line alike: read every file, check it all, then write once."""

from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from cropyield_desktop.importing.checks import faults_between_rows
from cropyield_desktop.importing.merge import Merge, distinct_rows, merge
from cropyield_desktop.importing.problems import ORIGIN, ROWS_PER_SHEET, Answers, Fault, FaultyRows
from cropyield_desktop.importing.reading import Reading, read_sheet
from cropyield_desktop.importing.sheets import TEXT_SUFFIXES, WORKBOOK_SUFFIXES, read_sheets
from cropyield_desktop.jobs import UNWATCHED, Job
from cropyield_desktop.messages import Refusal, _, listed
from cropyield_desktop.store.frames import conform
from cropyield_desktop.store.records import Records
from cropyield_desktop.store.tables import TABLES
from cropyield_desktop.store.workspace import Workspace


def import_files(path: Path, sources: Sequence[Path], answers: Answers, job: Job = UNWATCHED) -> pd.DataFrame:
    """Returns, for each table, how many rows were new, changed and unchanged."""
    files = [
        f
        for s in sources
        for f in (
            sorted(x for x in s.rglob("*") if x.suffix in TEXT_SUFFIXES + WORKBOOK_SUFFIXES) if s.is_dir() else [s]
        )
    ]
    readings: list[Reading] = []
    for file in files:
        try:
            for sheet in read_sheets(file, answers.encoding):
                readings.append(read_sheet(sheet, len(readings), answers))
        except Refusal as refusal:
            raise Refusal(f"{file.name}: {refusal}") from refusal
    stored = Workspace(path).records() if path.exists() else Records.of()
    faults = [fault for reading in readings for fault in reading.faults]
    merges: dict[str, Merge] = {}
    for name, table in TABLES.items():
        if parts := [reading.tables[name] for reading in readings if name in reading.tables]:
            rows = pd.concat(parts, ignore_index=True)
            rows = conform(rows, table).assign(**{ORIGIN: rows[ORIGIN]})
            rows, found, _overruled = distinct_rows(rows, table)
            merges[name] = merge(rows, stored[name], table)
            faults += found
    faults += faults_between_rows(
        {name: merges[name].result(stored[name]) if name in merges else stored[name] for name in TABLES}
    )
    if faults:
        raise FaultyRows([_describe(fault, readings) for fault in sorted(faults, key=lambda fault: fault.origin)])
    with Workspace(path, create=True).change(
        _("Import {files}", files=listed((file.name for file in files), 3))
    ) as change:
        for index, (name, merged) in enumerate(merges.items()):
            change.update(name, merged.changed.drop(columns=ORIGIN), job.step(index, len(merges)))
            change.insert(name, merged.new.drop(columns=ORIGIN), job.step(index, len(merges)))
    counts = [(name, len(m.new), len(m.changed), len(m.unchanged_origins)) for name, m in merges.items()]
    return pd.DataFrame(counts, columns=["table", "new", "changed", "unchanged"])


def _describe(fault: Fault, readings: list[Reading]) -> str:
    sheet, row = divmod(fault.origin, ROWS_PER_SHEET)
    return _(
        '{file}, row {row}, column {column}: "{value}" {reason}.',
        file=readings[sheet].sheet.name,
        row=row,
        column=fault.column,
        value=fault.value,
        reason=fault.reason,
    )


def read_one_table(path: Path, table: str) -> pd.DataFrame:
    """A file's rows, checked as for an import but not stored."""
    reading = read_sheet(read_sheets(path)[0], 0, Answers())
    return reading.tables[table].drop(columns=ORIGIN)
