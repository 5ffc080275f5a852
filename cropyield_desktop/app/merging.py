"""Merging another workspace into this one: as a preview that is settled and then written, or in one go."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd

from cropyield_desktop.app.circumstances import circumstances_of
from cropyield_desktop.app.differences import differences, differences_in_words
from cropyield_desktop.app.import_hints import AsTyped, conflicts_with_hints, unusual_with_hint
from cropyield_desktop.app.writing import one_step
from cropyield_desktop.merging.meeting import BY_PERSON, BY_PRODUCT
from cropyield_desktop.merging.plan import CONFIRMED, MergePlan, plan_merge
from cropyield_desktop.records.contradictions import repeated_keys
from cropyield_desktop.records.decisions import Conflict, Decisions
from cropyield_desktop.records.edits import Edits
from cropyield_desktop.records.faults import ORIGIN, ROWS_PER_SHEET
from cropyield_desktop.records.frames import Records
from cropyield_desktop.records.labels import label
from cropyield_desktop.records.provenance import Provenance
from cropyield_desktop.records.review import review
from cropyield_desktop.records.row_words import row_in_words
from cropyield_desktop.records.tables import NAMED_TABLES, TABLES
from cropyield_desktop.runtime.jobs import Job
from cropyield_desktop.runtime.messages import Refusal, _
from cropyield_desktop.store.change import Change
from cropyield_desktop.store.copies import safety_copy
from cropyield_desktop.store.provenance import records_with_provenance, remember_file_rows, take_in
from cropyield_desktop.store.workspace import Workspace


@dataclass(frozen=True, eq=False)
class MergePreview:
    """What a merge would do, and what stands in its way."""

    other: Path
    revision: str
    """Of this workspace's records."""
    plan: MergePlan
    differences: pd.DataFrame
    """With `DIFFERENCE_COLUMNS`."""
    unusual_values: list[str]
    """A line for each that nobody has confirmed."""
    unsettled: list[Conflict]

    @property
    def counts(self) -> pd.DataFrame:
        """With `MERGE_COUNT_COLUMNS`."""
        return self.plan.counts

    @property
    def conflicts(self) -> list[Conflict]:
        """Settled or not."""
        return self.plan.conflicts

    @property
    def notes(self) -> list[str]:
        """On what the merge puts right by itself."""
        return self.plan.notes


def preview_merge(workspace: Workspace, other_path: Path, decisions: Decisions, job: Job) -> MergePreview:
    """Nothing is written, to either workspace."""
    other = Workspace(other_path, upgrade=False)
    if other.path.samefile(workspace.path):
        raise Refusal(_("{path} is this workspace. Choose the other office's copy.", path=other_path))
    if other.simulated != workspace.simulated:
        raise Refusal(_("One of the two workspaces is simulated, so they cannot be merged."))
    mine = _everything_in(workspace)
    plan = plan_merge(mine, _everything_in(other), decisions, job)
    records, _provenance = mine
    return MergePreview(
        other=other.path,
        revision=records.revision,
        plan=plan,
        differences=differences(records, plan.edits),
        unusual_values=_unusual_values(workspace, records, plan.edits),
        unsettled=decisions.unsettled(plan.conflicts),
    )


def apply_merge(workspace: Workspace, preview: MergePreview, job: Job) -> str:
    """Back up, and write what was previewed as one undo step. Returns a sentence that says so."""
    assert not preview.unsettled, "the front ends have every conflict settled first"
    plan = preview.plan
    if not plan.edits.tables and plan.bookkeeping.is_empty:
        return _("{file} has nothing that this workspace lacks.", file=preview.other.name)
    backup = safety_copy(workspace.path, "merge")
    with one_step(workspace, _("Merge {file}", file=preview.other.name)) as change:
        if workspace.records_revision() != preview.revision:
            raise Refusal(_("Someone has just changed the records. Look at them, and try again."))
        _write(change, workspace.records(), plan, job)
    return _("Merged {file}. The workspace as it was is kept in {path}.", file=preview.other.name, path=backup)


def merge_with_hints(
    workspace: Workspace, other: Path, decisions: Decisions, as_typed: AsTyped, job: Job, *, accept_unusual: bool
) -> pd.DataFrame:
    """Merge in one go, and return the counts. A refusal says what to type, in the words of `as_typed`."""
    preview = preview_merge(workspace, other, decisions, job.part(0, 0.5))
    obstacles = conflicts_with_hints(preview.unsettled, as_typed)
    obstacles += [] if accept_unusual else unusual_with_hint(preview.unusual_values, as_typed)
    if obstacles:
        raise Refusal("\n".join([_("Nothing was merged."), *obstacles]))
    outcome = apply_merge(workspace, preview, job.part(0.5, 1))
    for note in [*differences_in_words(preview.differences), *preview.notes, outcome]:
        job.on_note(note)
    return preview.counts


def _everything_in(workspace: Workspace) -> tuple[Records, Provenance]:
    return records_with_provenance(workspace, TABLES, file_kinds=None)


def _unusual_values(workspace: Workspace, records: Records, edits: Edits) -> list[str]:
    """What the checks of every change doubt. Refuses rows that cannot stand together."""
    numbered = _NumberedRows(edits)
    result = review(records, numbered.edits, circumstances_of(workspace), Decisions())
    impossible = repeated_keys(result.proposal.after)
    unusual: list[str] = []
    for fault in result.faults:
        table, row = numbered.row_of(fault.origin)
        values = {"column": label(fault.column), "value": fault.value, "reason": fault.reason}
        line = _('{row}: {column} "{value}" {reason}.', row=row_in_words(table, row), **values)
        # A cycle whose outcome one office has typed may still have been weighed by the other.
        (unusual if table == "cycles" else impossible).append(line)
    if impossible:
        advice = _("Nothing was merged, because these contradict each other. Mend them in either workspace first.")
        raise Refusal("\n".join([advice, *impossible]))
    return unusual + [doubt.words for doubt in result.doubts if not numbered.row_of(doubt.origin)[1][CONFIRMED]]


class _NumberedRows:
    """Gives each edited row an `ORIGIN`, as if each table's new rows, and its changed ones, were a sheet."""

    def __init__(self, edits: Edits) -> None:
        self._sheets: list[tuple[str, pd.DataFrame]] = []
        self.edits = replace(edits, new=self._numbered(edits.new), changed=self._numbered(edits.changed))

    def row_of(self, origin: int) -> tuple[str, pd.Series]:
        sheet_number, place = divmod(origin, ROWS_PER_SHEET)
        table, rows = self._sheets[sheet_number]
        return table, rows.iloc[place]

    def _numbered(self, by_table: dict[str, pd.DataFrame]) -> dict[str, pd.DataFrame]:
        numbered = {}
        for table, rows in by_table.items():
            numbered[table] = rows.assign(**{ORIGIN: len(self._sheets) * ROWS_PER_SHEET + np.arange(len(rows))})
            self._sheets.append((table, rows))
        return numbered


def _write(change: Change, records: Records, plan: MergePlan, job: Job) -> None:
    own_arrivals = {BY_PERSON: change.arrive("typed", confirmed=True), BY_PRODUCT: change.arrive("product")}
    news = plan.bookkeeping.news
    history = news.history.assign(arrival=[own_arrivals.get(each, each) for each in news.history["arrival"]])
    take_in(change, replace(news, history=history), plan.bookkeeping.dropped_entries)
    remember_file_rows(change, news.file_rows, plan.bookkeeping.forgotten_file_rows)
    for column, table in NAMED_TABLES.items():
        if table not in plan.edits.tables:
            continue
        changed = plan.edits.changed[table]
        renamed = changed.index[changed[column] != records[table][column][changed.index]]
        change.free_names(table, renamed.union(plan.edits.deleted[table]))
    change.apply(plan.edits, job, with_history=False)
