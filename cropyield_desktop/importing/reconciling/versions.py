"""Recognising a sheet as a new version of an earlier one, by its rows and whatever it is called.

Each row is then unchanged, corrected or new, and each row of the earlier version that it lacks is old or gone.
"""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
import pandas as pd

from cropyield_desktop.importing.reading.kinds import DIARY, LEDGER
from cropyield_desktop.importing.reconciling.diaries import records_work
from cropyield_desktop.importing.reconciling.row_pairs import (
    DATED_KINDS,
    cells_as_json,
    described,
    further_cuts,
    likely_pairs,
    sure_pairs,
)
from cropyield_desktop.importing.sheet_reader import SheetReading
from cropyield_desktop.records.faults import ORIGIN
from cropyield_desktop.records.provenance import new_uids
from cropyield_desktop.records.tables import PUBLISHED_TABLES

# A judgement: a sheet with less than this share of a file's current rows is an extract, and says nothing of the rest.
_VERSION_SHARE = 0.5
_SAME_ROW = ["cells", "occurrence"]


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
    """By origin: `kind`, `cells`, `occurrence`, `ledger`, the `earlier_id` of its remembered row or NaN, whether it
    `is_unchanged`, and whether it `is_outdated` by a later version in the same import."""
    own_ledgers: set[tuple[int, int]] = field(default_factory=set)
    """Each sheet's number, with each ledger of which it is a later version."""
    gone_ids: list[int] = field(default_factory=list)
    old_ids: list[int] = field(default_factory=list)
    """Of the remembered rows that were dropped with their season."""
    further_cuts: list[int] = field(default_factory=list)
    """Origins, as in `KnownLand`."""


@dataclass(eq=False)
class _Comparison:
    """One sheet against some earlier rows."""

    same: pd.Series
    """By origin, the earlier row's index."""
    corrected: pd.Series = field(default_factory=lambda: pd.Series(dtype="int64"))
    own_ledgers: list[int] = field(default_factory=list)
    whole_ledgers: list[int] = field(default_factory=list)
    """Those of the former of which it is no mere extract."""
    gone: list[int] = field(default_factory=list)
    old: list[int] = field(default_factory=list)
    further_cuts: list[int] = field(default_factory=list)


def recognise(readings: list[SheetReading], remembered: pd.DataFrame, today: pd.Timestamp) -> Recognition:
    """`remembered` has `FILE_ROW_COLUMNS`, and the `closed_on` of each row's cycle."""
    sheets = [SheetRows(reading.number, *table) for reading in readings for table in reading.tables.items()]
    outdated = _carry_corrections_back(sheets, today)
    told = {place: _told_rows(sheet) for place, sheet in enumerate(sheets) if sheet.kind not in PUBLISHED_TABLES}
    remembered = remembered[remembered["state"] != "replaced"]
    by_kind = dict(tuple(remembered.groupby("kind")))
    same = {place: _same_rows(rows, by_kind.get(sheets[place].kind, remembered[:0])) for place, rows in told.items()}
    # A row that has moved to another tab or file of the import has not gone.
    still_told = {row_id for ids in same.values() for row_id in ids.drop(outdated, errors="ignore")}

    result = Recognition(sheets, _told_rows(SheetRows(0, "", pd.DataFrame({ORIGIN: []}))))
    parts = [result.rows]
    corrected_ids: set[int] = set()
    for place, rows in told.items():
        sheet = sheets[place]
        earlier = by_kind.get(sheet.kind, remembered[:0])
        found = _compare(rows, earlier, same[place], still_told, sheet.kind, today)
        ledger = found.whole_ledgers[0] if found.whole_ledgers else int(new_uids(1)[0])
        earlier_ids = pd.concat([found.same, found.corrected]).reindex(rows.index)
        ledgers = found.same.map(earlier["ledger"]).reindex(rows.index)
        parts.append(
            rows.assign(
                ledger=ledgers.mask(ledgers.isna() | ledgers.isin(found.whole_ledgers), ledger),
                earlier_id=earlier_ids,
                is_unchanged=rows.index.isin(found.same.index),
                is_outdated=rows.index.isin(outdated),
            )
        )
        result.own_ledgers |= {(sheet.sheet_number, each) for each in found.own_ledgers}
        result.gone_ids += found.gone
        result.old_ids += found.old
        result.further_cuts += found.further_cuts
        corrected_ids.update(found.corrected)
    result.rows = pd.concat(parts[1:] or parts)
    result.gone_ids = sorted(set(result.gone_ids) - corrected_ids)
    result.old_ids = sorted(set(result.old_ids) - corrected_ids - set(result.gone_ids))
    return result


def _told_rows(sheet: SheetRows) -> pd.DataFrame:
    """As in `Recognition.rows`, as if all were new."""
    rows = sheet.rows[records_work(sheet.rows)] if sheet.kind == DIARY else sheet.rows
    # A station's own sheet can give it in each row.
    rows = rows.drop_duplicates(ORIGIN)
    cells = cells_as_json(rows).set_axis(rows[ORIGIN].to_numpy("int64"))
    return pd.DataFrame({"kind": sheet.kind, "cells": cells, "occurrence": cells.groupby(cells).cumcount()}).assign(
        ledger=np.nan, earlier_id=np.nan, is_unchanged=False, is_outdated=False
    )


def _same_rows(rows: pd.DataFrame, earlier: pd.DataFrame) -> pd.Series:
    if earlier.empty:
        return pd.Series(dtype="int64")
    distinct = earlier[_SAME_ROW].drop_duplicates(keep="last").reset_index(names="earlier")
    return rows[_SAME_ROW].reset_index(names="origin").merge(distinct).set_index("origin")["earlier"]


def _carry_corrections_back(sheets: list[SheetRows], today: pd.Timestamp) -> list[int]:
    """Put each later sheet's corrections into its earlier versions. Returns the origins of the rows that it lacks."""
    outdated = []
    for kind in DATED_KINDS:
        places = [place for place, sheet in enumerate(sheets) if sheet.kind == kind]
        told = {place: _told_rows(sheets[place]) for place in places} if len(places) > 1 else {}
        texts = {place: set(rows["cells"]) for place, rows in told.items()}
        for later in list(told)[::-1]:
            for place in [each for each in told if each < later and not texts[each].isdisjoint(texts[later])]:
                earlier = told[place].assign(ledger=0, state="present", cycle_uid=np.nan, closed_on=pd.NaT)
                same = _same_rows(told[later], earlier)
                found = _compare(told[later], earlier, same, set(same), kind, today)
                outdated += found.gone
                sheets[place] = _with_rows_of(sheets[place], sheets[later], found.corrected)
                told[place] = _told_rows(sheets[place])
    return outdated


def _with_rows_of(sheet: SheetRows, later: SheetRows, replaced_origins: pd.Series) -> SheetRows:
    """`replaced_origins` is by the origin of each later row that takes one's place."""
    taken = later.rows[later.rows[ORIGIN].isin(replaced_origins.index)]
    taken = taken.assign(**{ORIGIN: taken[ORIGIN].map(replaced_origins)})
    kept = sheet.rows[~sheet.rows[ORIGIN].isin(replaced_origins)]
    return sheet._replace(rows=pd.concat([kept, taken]).sort_values(ORIGIN, ignore_index=True)) if len(taken) else sheet


def _compare(
    rows: pd.DataFrame, earlier: pd.DataFrame, same: pd.Series, still_told: set[int], kind: str, today: pd.Timestamp
) -> _Comparison:
    same_counts = earlier["ledger"][same].value_counts()
    found = _Comparison(same, own_ledgers=list(same_counts.index), whole_ledgers=list(same_counts.index))
    absent = earlier[~earlier.index.isin(still_told)]
    if earlier.empty:
        return found
    if absent.empty:
        found.whole_ledgers = _mostly_told(same_counts, earlier, earlier.index[:0])
        return found
    facts = described(rows["cells"], kind)
    absent_facts = described(absent["cells"], kind)
    altered = facts.drop(same.index)
    found.corrected = sure_pairs(altered, absent_facts, kind)
    paired_counts = earlier["ledger"][found.corrected].value_counts()
    mostly_paired = paired_counts.index[paired_counts >= _VERSION_SHARE * len(rows)]
    found.own_ledgers = list(same_counts.index.union(mostly_paired))

    lacking = absent[absent["ledger"].isin(found.own_ledgers) & (absent["state"] == "present")]
    lacking = lacking.drop(found.corrected.to_numpy(), errors="ignore")
    told_ids = [*same, *found.corrected]
    is_old = _is_old(
        absent_facts.loc[lacking.index].join(lacking[["cycle_uid", "closed_on"]]),
        facts,
        earlier.loc[told_ids],
        kind,
        today,
    )
    candidates = absent_facts.loc[lacking.index].assign(is_old=is_old)
    likely = likely_pairs(altered.drop(found.corrected.index), candidates, kind)

    told_counts = earlier["ledger"][[*told_ids, *likely]].value_counts()
    told_counts = told_counts[told_counts.index.isin(found.own_ledgers)]
    found.whole_ledgers = _mostly_told(told_counts, earlier, lacking.index[is_old])
    of_whole = lacking.index[lacking["ledger"].isin(found.whole_ledgers)]
    found.corrected = pd.concat([found.corrected, likely[likely.isin(of_whole)]])
    missing = lacking.loc[of_whole].drop(likely.to_numpy(), errors="ignore")
    # With no row in common, this may as well be the next week's file, which completes some rows of the last.
    continued = set(missing["ledger"]) - set(same_counts.index)
    found.whole_ledgers = [ledger for ledger in found.whole_ledgers if ledger not in continued]
    if kind in DATED_KINDS:
        ids = missing.index[~missing["ledger"].isin(continued)]
        found.gone = list(ids[~is_old[ids]])
        found.old = list(ids[is_old[ids]])
    if kind == LEDGER:
        standing = absent_facts.drop([*found.corrected, *found.gone])
        found.further_cuts = list(further_cuts(altered.drop(found.corrected.index), standing))
    return found


def _mostly_told(told_counts: pd.Series, earlier: pd.DataFrame, old_ids: pd.Index) -> list[int]:
    """The ledgers of whose current rows the sheet has enough to be a version, the one with most first."""
    current = earlier[earlier["state"] == "present"].drop(old_ids)
    current_counts = current["ledger"].value_counts().reindex(told_counts.index, fill_value=0)
    return list(told_counts.index[told_counts >= _VERSION_SHARE * current_counts])


def _is_old(
    lacking: pd.DataFrame, facts: pd.DataFrame, told: pd.DataFrame, kind: str, today: pd.Timestamp
) -> pd.Series:
    """For each row that a sheet lacks, whether it is before all that the sheet has, by its date or its cycle's end."""
    is_earlier = lacking["date"].fillna(lacking["end"]) < facts["date"].fillna(facts["end"]).min()
    if kind == "contracts":
        has_run_out = lacking["end"].fillna(lacking["date"]) < today
        return has_run_out & (is_earlier | lacking["end"].notna())
    closed_on = lacking["closed_on"].where(~lacking["cycle_uid"].isin(told["cycle_uid"]))
    return is_earlier | (closed_on.notna() & ~(closed_on >= told["closed_on"].min()))
