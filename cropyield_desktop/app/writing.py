"""The one way in which records change: checked first, then written as one transaction and one undo step."""

from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager
from dataclasses import replace
from functools import partial

import pandas as pd

from cropyield_desktop.app.circumstances import circumstances_of
from cropyield_desktop.app.clock import today
from cropyield_desktop.records.contradictions import repeated_keys
from cropyield_desktop.records.decisions import NO_DECISIONS, Decisions
from cropyield_desktop.records.edits import Edits, incoming
from cropyield_desktop.records.faults import Fault, faults_in, refuse_faults
from cropyield_desktop.records.frames import Records, are_same
from cropyield_desktop.records.review import Review, review
from cropyield_desktop.records.tables import NAMED_TABLES, TABLES, Table
from cropyield_desktop.runtime.jobs import UNWATCHED, Job
from cropyield_desktop.runtime.messages import Refusal, _
from cropyield_desktop.store.change import Change
from cropyield_desktop.store.workspace import Workspace

# Enough to show the pattern, and few enough for a form.
_MOST_LINES = 6


class NeedsAnswer(Refusal):
    """Nothing was changed, but it can be: `answers` has, by the words of each answer, the function that gives it."""

    def __init__(self, lines: list[str], answers: Mapping[str, Callable[[], object]]) -> None:
        more = [_("And {count} more.", count=len(lines) - _MOST_LINES)] if len(lines) > _MOST_LINES + 1 else []
        super().__init__("\n".join(lines[:_MOST_LINES] + more if more else lines))
        self.answers = answers


def one_step(workspace: Workspace, label: str) -> AbstractContextManager[Change]:
    """A transaction and an undo step under that label. Other writers wait until it ends."""
    return workspace.change(label, today())


def write(
    workspace: Workspace,
    label: str,
    edits_for: Callable[[Records], Edits],
    job: Job = UNWATCHED,
    *,
    confirmed: bool = False,
    decisions: Decisions = NO_DECISIONS,
) -> list[str]:
    """Make the edits as one undo step and return notes for the user, or refuse them all.

    `edits_for` is given the records as they stand. Raises `NeedsAnswer` for unusual values that are not `confirmed`.
    """
    again = partial(write, workspace, label, edits_for, job, confirmed=confirmed, decisions=decisions)
    with one_step(workspace, label) as change:
        records = workspace.records()
        edits = edits_for(records)
        result = review(records, edits, circumstances_of(workspace), decisions)
        refuse_what_cannot_be_stored(result, edits)
        if result.doubts and not confirmed:
            lines = list(dict.fromkeys(doubt.words for doubt in result.doubts))
            raise NeedsAnswer(lines, {_("It is right: save"): partial(again, confirmed=True)})
        if unsettled := decisions.unsettled(result.conflicts):
            answers = {
                _("Correct them too"): partial(again, decisions=replace(decisions, past_cycles=("follow",))),
                _("Leave them as they were"): partial(again, decisions=replace(decisions, past_cycles=("keep",))),
            }
            question = _("Should these cycles be corrected with their plot?")
            raise NeedsAnswer([question, *map(str, unsettled)], answers)
        change.arrive(edits.source, confirmed=confirmed)
        change.apply(edits, job)
        _keep_old_names(edits, records, change)
        write_follow_ups(change, result)
        job.check()
    return result.notes


def refuse_what_cannot_be_stored(result: Review, edits: Edits) -> None:
    """Refuse rows that are out of bounds, or that contradict each other or the records."""
    after = result.proposal.after
    if "weather" in edits.tables:
        after = edits.applied_to(result.proposal.before)
    for name in edits.tables:
        refuse_faults(_values_out_of_bounds(after[name][incoming(after[name])], TABLES[name]))
    if repeated := repeated_keys(after):
        raise Refusal(repeated[0])
    refuse_faults(result.faults)


def write_follow_ups(change: Change, result: Review, more: Edits | None = None) -> None:
    """Write what the product concludes from the edits that were just made."""
    if not result.cells_that_follow and result.marks.empty and not (more and more.tables):
        return
    change.arrive("product")
    cycle_ids = (
        change.ids_of_names("cycles", result.proposal.after.cycles["cycle"]) if result.cells_that_follow else None
    )
    for values in result.cells_that_follow:
        change.update("cycles", values.to_frame().rename(index=cycle_ids))
    change.insert("attributes", result.marks)
    if more:
        change.apply(more)


def _values_out_of_bounds(rows: pd.DataFrame, table: Table) -> list[Fault]:
    faults: list[Fault] = []
    for column in table.columns if len(rows) else ():
        values = rows[column.name]
        if column.required:
            faults += faults_in(rows[values.isna()], column.name, _("must not be empty"))
        if column.limits:
            low, high = column.limits
            faults += faults_in(rows[values < low], column.name, _("must be at least {limit:g}", limit=low))
            faults += faults_in(rows[values > high], column.name, _("must be at most {limit:g}", limit=high))
    return faults


def _keep_old_names(edits: Edits, records: Records, change: Change) -> None:
    """So that files which still use them are understood."""
    for column, table in NAMED_TABLES.items():
        changed = edits.changed.get(table, pd.DataFrame())
        if column in changed:
            before = records[table][column][changed.index]
            aliases = pd.DataFrame({"alias": before, column: changed[column]})
            change.insert("aliases", aliases[~are_same(before, changed[column])])
