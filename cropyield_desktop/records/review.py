"""The one set of checks that meets every change, whether it is typed, pasted, imported or merged."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace

import pandas as pd

from cropyield_desktop.records.attributes import marks_in_words, unsettled_marks
from cropyield_desktop.records.contradictions import faults_between_rows
from cropyield_desktop.records.decisions import Conflict, Decisions
from cropyield_desktop.records.edits import Edits
from cropyield_desktop.records.faults import ORIGIN, Fault
from cropyield_desktop.records.follow_ups import follow_ups
from cropyield_desktop.records.frames import Records, column_or_blank
from cropyield_desktop.records.plausibility.dates import date_doubts
from cropyield_desktop.records.plausibility.doubt import Doubt, Proposal
from cropyield_desktop.records.plausibility.land import land_doubts
from cropyield_desktop.records.plausibility.repeats import repeat_doubts
from cropyield_desktop.records.plausibility.weights import regional_doubts, weight_doubts
from cropyield_desktop.records.tables import NAMED_TABLES
from cropyield_desktop.runtime.messages import _, listed

_TABLES_OF_CYCLES = {"plots", "cycles", "operations", "damage"}


@dataclass(frozen=True, eq=False)
class Circumstances:
    """What the checks go by, beside the records."""

    today: pd.Timestamp
    forecast_kg_ha: pd.Series = field(default_factory=lambda: pd.Series(dtype=float))
    """By cycle id, the latest forecasts."""
    inherited: Callable[[], pd.Series] = pd.Series
    """Reads each cycle's `INHERITED`, by id. Few changes need it."""


@dataclass(eq=False)
class Review:
    """What came of checking some edits."""

    proposal: Proposal
    faults: list[Fault]
    """Values that cannot be stored."""
    doubts: list[Doubt] = field(default_factory=list)
    conflicts: list[Conflict] = field(default_factory=list)
    cells_that_follow: list[pd.Series] = field(default_factory=list)
    """Each has new values for one column of the cycles, by id, and that column's name."""
    marks: pd.DataFrame = field(default_factory=pd.DataFrame)
    """New rows of the attributes table."""
    notes: list[str] = field(default_factory=list)


def review(records: Records, edits: Edits, circumstances: Circumstances, decisions: Decisions) -> Review:
    """Check the edits against the records, and find what follows from them."""
    # No check here looks at the weather, which can be millions of rows.
    proposal = Proposal(records, edits.without("weather").applied_to(records), circumstances.today)
    result = Review(proposal, faults_between_rows(proposal.after, records))
    if "yields" in edits.tables:
        result.doubts += regional_doubts(proposal)
    # The checks look things up by name, and such edits are refused anyway.
    if not all(proposal.after[table][column].is_unique for column, table in NAMED_TABLES.items()):
        return result
    result.doubts += repeat_doubts(proposal)
    if not edits.tables & _TABLES_OF_CYCLES:
        return result
    result.cells_that_follow, result.conflicts = follow_ups(proposal, circumstances.inherited, decisions)
    result.doubts += weight_doubts(
        _with_following_areas(proposal, result.cells_that_follow), circumstances.forecast_kg_ha
    )
    result.doubts += land_doubts(proposal) + date_doubts(proposal)
    result.marks = _new_marks(proposal)
    result.notes = marks_in_words(result.marks) + _notes_on_missing_areas(proposal)
    return result


def _with_following_areas(proposal: Proposal, cells_that_follow: list[pd.Series]) -> Proposal:
    """A cycle that follows its plot's area gets another yield, for which the plot's row answers."""
    areas_ha = next((values for values in cells_that_follow if values.name == "area_ha"), None)
    if areas_ha is None:
        return proposal
    cycles = proposal.after.cycles
    origins = cycles["plot"][areas_ha.index].map(proposal.after.plots.set_index("plot")[ORIGIN])
    cycles = cycles.assign(
        area_ha=areas_ha.reindex(cycles.index).fillna(cycles["area_ha"]),
        **{ORIGIN: column_or_blank(cycles, ORIGIN).fillna(origins)},
    )
    return replace(proposal, after=replace(proposal.after, cycles=cycles))


def _new_marks(proposal: Proposal) -> pd.DataFrame:
    """A mark for each attribute of a crop that has none. One that was there before keeps what it was taken for."""
    marks = unsettled_marks(proposal.after, proposal.facts)
    if marks.empty:
        return marks
    key = ["attribute", "crop"]
    earlier = unsettled_marks(proposal.before, proposal.facts_before).set_index(key)["known"]
    return marks.assign(known=marks[key].join(earlier, on=key)["known"].fillna(marks["known"]))


def _notes_on_missing_areas(proposal: Proposal) -> list[str]:
    if proposal.facts["area_ha"].notna().all():
        return []
    cuts = proposal.with_facts(proposal.changed("operations", "quantity_kg"), "plot", "area_ha")
    plots = cuts["plot"][(cuts["quantity_kg"] > 0) & cuts["area_ha"].isna()].unique()
    if not len(plots):
        return []
    return [_("These plots have weights but no area, so they have no yield yet: {names}", names=listed(plots))]
