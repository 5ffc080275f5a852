"""Recognising each sheet of an import as a new version of an earlier one, by its rows and whatever it is called."""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
import pandas as pd

from cropyield_desktop.importing.reading.kinds import DIARY
from cropyield_desktop.importing.reconciling.comparison import Comparison, compare_all
from cropyield_desktop.importing.reconciling.diaries import records_work
from cropyield_desktop.importing.reconciling.row_facts import cells_as_json
from cropyield_desktop.importing.reconciling.row_pairs import DATED_KINDS
from cropyield_desktop.importing.sheet_reader import SheetReading
from cropyield_desktop.records.cycles import cycle_facts, usual_days_when_sown
from cropyield_desktop.records.faults import ORIGIN
from cropyield_desktop.records.frames import Records
from cropyield_desktop.records.provenance import PRESENT, REPLACED, Provenance, new_uids
from cropyield_desktop.records.tables import PUBLISHED_TABLES

_NO_CYCLE = {"closed_on": pd.NaT, "season_days": np.nan}


class SheetRows(NamedTuple):
    """One table of one sheet."""

    sheet_number: int
    kind: str
    rows: pd.DataFrame


@dataclass(eq=False)
class Recognition:
    """What the workspace remembers of an import's rows."""

    sheets: list[SheetRows]
    """Where the import holds two versions of a file, the earlier has taken the later's corrections."""
    rows: pd.DataFrame
    """By origin: `kind`, `cells`, `occurrence`, `lineage`, and the `earlier_id` of its remembered row or NaN. Then
    whether it `is_unchanged`, whether that row `is_own` file's, whether its sheet is a whole version and so
    `supersedes` that row, and whether it `is_outdated` by a later version in the same import."""
    own_lineages: set[tuple[int, int]] = field(default_factory=set)
    """Each sheet's number, with each lineage to which it belongs."""
    gone_ids: list[int] = field(default_factory=list)
    old_ids: list[int] = field(default_factory=list)
    """Of the remembered rows that were dropped with their season."""
    further_cut_origins: list[int] = field(default_factory=list)
    """Of the rows whose sowing had another cut in an earlier file."""


def recognise(
    readings: list[SheetReading], provenance: Provenance, stored: Records, today: pd.Timestamp
) -> Recognition:
    """Compare the sheets with each other, and then with the remembered rows."""
    sheets = [SheetRows(reading.number, *table) for reading in readings for table in reading.tables.items()]
    faulty_origins = [fault.origin for reading in readings for fault in reading.faults]
    outdated_origins = _carry_corrections_back(sheets, faulty_origins, today)
    remembered = _remembered_rows(provenance, stored)
    by_kind = dict(tuple(remembered.groupby("kind")))
    with_rows = [sheet for sheet in sheets if sheet.kind not in PUBLISHED_TABLES]
    comparisons = [
        Comparison(
            kind=sheet.kind,
            name=readings[sheet.sheet_number].sheet.name,
            rows=_file_rows(sheet, faulty_origins),
            earlier=by_kind.get(sheet.kind, remembered[:0]),
        )
        for sheet in with_rows
    ]
    compare_all(comparisons, today, outdated_origins)

    no_sheet = Comparison("", "", _file_rows(SheetRows(0, "", pd.DataFrame({ORIGIN: []})), []), remembered[:0])
    rows = pd.concat([_recognised_rows(each) for each in comparisons or [no_sheet]])
    corrected_ids = {row_id for each in comparisons for row_id in each.corrected}
    gone_ids = {row_id for each in comparisons for row_id in each.gone_ids} - corrected_ids
    old_ids = {row_id for each in comparisons for row_id in each.old_ids} - corrected_ids - gone_ids
    return Recognition(
        sheets=sheets,
        rows=rows.assign(is_outdated=rows.index.isin(outdated_origins)),
        own_lineages={
            (sheet.sheet_number, lineage)
            for sheet, comparison in zip(with_rows, comparisons, strict=True)
            for lineage in comparison.own_lineages
        },
        gone_ids=sorted(gone_ids),
        old_ids=sorted(old_ids),
        further_cut_origins=[origin for each in comparisons for origin in each.further_cut_origins],
    )


def _remembered_rows(provenance: Provenance, stored: Records) -> pd.DataFrame:
    """As `Comparison.earlier`."""
    rows = provenance.file_rows[provenance.file_rows["state"] != REPLACED]
    rows = rows.assign(file=rows["arrival"].map(provenance.arrivals["file"]))
    if rows["cycle_uid"].isna().all():
        return rows.assign(**_NO_CYCLE)
    facts = cycle_facts(stored)
    cycles = facts[["closed_on"]].assign(season_days=usual_days_when_sown(facts, stored.crops))
    return rows.join(cycles.reindex(provenance.ids_of("cycles", rows["cycle_uid"])).set_axis(rows.index))


def _file_rows(sheet: SheetRows, faulty_origins: list[int]) -> pd.DataFrame:
    """As `Comparison.rows`."""
    rows = sheet.rows[records_work(sheet.rows)] if sheet.kind == DIARY else sheet.rows
    # A station's own sheet can give it in each row.
    rows = rows.drop_duplicates(ORIGIN)
    cells = cells_as_json(rows).set_axis(rows[ORIGIN].to_numpy("int64"))
    occurrences = cells.groupby(cells).cumcount()
    return pd.DataFrame({"cells": cells, "occurrence": occurrences, "is_faulty": cells.index.isin(faulty_origins)})


def _recognised_rows(comparison: Comparison) -> pd.DataFrame:
    """A row stays in its lineage where the sheet is only an extract of that."""
    rows = comparison.rows
    whole = comparison.whole_lineages
    earlier_ids = pd.concat([comparison.same, comparison.corrected]).reindex(rows.index)
    earlier_lineages = earlier_ids.map(comparison.earlier["lineage"])
    is_unchanged = rows.index.isin(comparison.same.index)
    supersedes = earlier_lineages.isin(whole)
    sheets_lineage = whole[0] if whole else int(new_uids(1)[0])
    return rows.assign(
        kind=comparison.kind,
        lineage=earlier_lineages.where(is_unchanged & ~supersedes, sheets_lineage),
        earlier_id=earlier_ids,
        is_unchanged=is_unchanged,
        is_own=earlier_lineages.isin(comparison.own_lineages),
        supersedes=supersedes,
    )


def _carry_corrections_back(sheets: list[SheetRows], faulty_origins: list[int], today: pd.Timestamp) -> list[int]:
    """Put each later sheet's corrections into its earlier versions. Returns the origins of the rows that it lacks."""
    outdated = []
    for kind in DATED_KINDS:
        places = [place for place, sheet in enumerate(sheets) if sheet.kind == kind]
        if len(places) < 2:
            continue
        rows = {place: _file_rows(sheets[place], faulty_origins) for place in places}
        for place, later in _with_next_versions(rows):
            earlier = rows[place].assign(lineage=0, state=PRESENT, cycle_uid=np.nan, file=None, **_NO_CYCLE)
            comparison = Comparison(kind, "", rows[later], earlier)
            compare_all([comparison], today)
            outdated += comparison.gone_ids
            outdated += comparison.same[comparison.same.index.isin(outdated)].tolist()
            sheets[place] = _with_rows_of(sheets[place], sheets[later], comparison.corrected)
            rows[place] = _file_rows(sheets[place], faulty_origins)
    return outdated


def _with_next_versions(rows: dict[int, pd.DataFrame]) -> list[tuple[int, int]]:
    """The latest first: the place of each sheet that has a row in common with a later one, and the nearest such."""
    next_places: dict[int, int] = {}
    last_places: dict[str, int] = {}
    for place in reversed(rows):
        cells = rows[place]["cells"].tolist()
        if later_places := [last_places[text] for text in cells if text in last_places]:
            next_places[place] = min(later_places)
        last_places |= dict.fromkeys(cells, place)
    return list(next_places.items())


def _with_rows_of(sheet: SheetRows, later: SheetRows, replaced_origins: pd.Series) -> SheetRows:
    """`replaced_origins` is by the origin of each later row that takes one's place."""
    taken = later.rows[later.rows[ORIGIN].isin(replaced_origins.index)]
    taken = taken.assign(**{ORIGIN: taken[ORIGIN].map(replaced_origins)})
    kept = sheet.rows[~sheet.rows[ORIGIN].isin(replaced_origins)]
    return sheet._replace(rows=pd.concat([kept, taken]).sort_values(ORIGIN, ignore_index=True)) if len(taken) else sheet
