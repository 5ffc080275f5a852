"""Merging another workspace into this one: as a preview that is settled and then written, or in one go."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd

from cropyield_desktop.app.circumstances import circumstances_of
from cropyield_desktop.app.differences import differences, differences_in_words
from cropyield_desktop.app.import_hints import AsTyped, conflicts_with_hints, unusual_with_hint
from cropyield_desktop.app.writing import one_step
from cropyield_desktop.merging.checks import check_merge
from cropyield_desktop.merging.meeting import BY_PERSON, BY_PRODUCT
from cropyield_desktop.merging.plan import MergePlan, plan_merge
from cropyield_desktop.records.decisions import Conflict, Decisions
from cropyield_desktop.records.frames import Records, are_same
from cropyield_desktop.records.tables import TABLES, TABLES_WITH_REPEATS
from cropyield_desktop.runtime.jobs import Job
from cropyield_desktop.runtime.messages import Refusal, _
from cropyield_desktop.store.change import Change
from cropyield_desktop.store.copies import safety_copy
from cropyield_desktop.store.provenance import read_all_provenance, records_with, remember_file_rows, take_in
from cropyield_desktop.store.workspace import Workspace


class ChangedMeanwhile(Refusal):
    """The preview is out of date, and a new one may well succeed."""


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
    mine = records_with(workspace, read_all_provenance)
    plan = plan_merge(mine, records_with(other, read_all_provenance), decisions, job)
    records, _provenance = mine
    return MergePreview(
        other=other.path,
        revision=records.revision,
        plan=plan,
        differences=differences(records, plan.edits),
        unusual_values=check_merge(records, plan, circumstances_of(workspace)),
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
            raise ChangedMeanwhile(_("Someone has just changed the records. Look at them, and try again."))
        _write(change, workspace.records(), preview, job)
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


def _write(change: Change, records: Records, preview: MergePreview, job: Job) -> None:
    plan = preview.plan
    by_person = change.arrive("typed", preview.other.name, confirmed=True)
    own_arrivals = {BY_PERSON: by_person, BY_PRODUCT: change.arrive("product")}
    news = plan.bookkeeping.news
    history = news.history.assign(arrival=[own_arrivals.get(each, each) for each in news.history["arrival"]])
    take_in(change, replace(news, history=history), plan.bookkeeping.dropped_entries)
    remember_file_rows(change, news.file_rows, plan.bookkeeping.forgotten_file_rows)
    for table in plan.edits.tables - set(TABLES_WITH_REPEATS):
        changed = plan.edits.changed[table]
        before = records[table].loc[changed.index]
        keeps_key = np.all([are_same(changed[name], before[name]) for name in TABLES[table].key], axis=0)
        change.free_keys(table, changed.index[~keeps_key].union(plan.edits.deleted[table]))
    change.apply(plan.edits, job, with_history=False)
