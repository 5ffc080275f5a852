"""One sheet against earlier rows: which it has as they were, which it corrects, and which are old or gone.

All versions of one file are a lineage.
"""

from collections.abc import Collection
from dataclasses import dataclass, field
from functools import cached_property

import pandas as pd

from cropyield_desktop.importing.reading.kinds import LEDGER
from cropyield_desktop.importing.reconciling.row_facts import row_facts
from cropyield_desktop.importing.reconciling.row_pairs import (
    DATED_KINDS,
    Pairs,
    alike_pairs,
    further_cuts,
    likely_pairs,
    sure_pairs,
)
from cropyield_desktop.records.provenance import PRESENT

# Both are judgements.
# A sheet with less than this share of a file's current rows is an extract, and says nothing of the rest.
VERSION_SHARE = 0.5
# A crop that is unharvested at this many times its usual age belongs to a past season.
_OVERDUE_FACTOR = 1.5
_SAME_ROW = ["cells", "occurrence"]


def _no_pairs() -> Pairs:
    return pd.Series(dtype="int64")


@dataclass(eq=False)
class Comparison:
    """It is made in three steps, each for all the sheets of an import, since a row may have moved between them."""

    kind: str
    name: str
    rows: pd.DataFrame
    """By origin: `cells`, `occurrence`, and whether it `is_faulty`."""
    earlier: pd.DataFrame
    """With `FILE_ROW_COLUMNS`, the `file` that brought each, and its cycle's `closed_on` and `season_days`."""
    same: Pairs = field(default_factory=_no_pairs)
    corrected: Pairs = field(default_factory=_no_pairs)
    own_lineages: list[int] = field(default_factory=list)
    """Those of which it is a later version, or an extract."""
    whole_lineages: list[int] = field(default_factory=list)
    """Those of the former of which it is no mere extract."""
    gone_ids: list[int] = field(default_factory=list)
    old_ids: list[int] = field(default_factory=list)
    further_cut_origins: list[int] = field(default_factory=list)
    _shared_lineages: set[int] = field(default_factory=set)
    """Those with which it has a row in common."""

    def find_same_rows(self) -> None:
        """The first step."""
        if len(self.earlier):
            distinct = self.earlier[_SAME_ROW].drop_duplicates(keep="last").reset_index(names="earlier")
            found = self.rows[_SAME_ROW].reset_index(names="origin").merge(distinct)
            self.same = found.set_index("origin")["earlier"]

    def find_sure_corrections(self, claimed_ids: Collection[int]) -> None:
        """The second, given the earlier rows that some sheet has as they were."""
        self._shared_lineages = set(self._lineages_of(self.same))
        absent = self.earlier[~self.earlier.index.isin(claimed_ids)]
        if len(absent) and len(self.same) < len(self.rows):
            absent_facts = self._facts_of(absent)
            alike = alike_pairs(self._unpaired(), absent_facts, self.kind)
            sure = sure_pairs(self._unpaired().drop(alike.index), absent_facts.drop(alike.to_numpy()), self.kind)
            self.corrected = pd.concat([alike, sure])
            self._shared_lineages |= set(self._lineages_of(alike))
            self.own_lineages = self._corrected_throughout(absent_facts)
        self.own_lineages = sorted(self._shared_lineages.union(self.own_lineages))

    def find_lacking_rows(self, claimed_ids: Collection[int], today: pd.Timestamp) -> None:
        """The third, given the earlier rows that some sheet has or surely corrects."""
        absent = self.earlier[~self.earlier.index.isin(claimed_ids)]
        lacking = absent[absent["lineage"].isin(self.own_lineages) & (absent["state"] == PRESENT)]
        if lacking.empty:
            self.whole_lineages = self._mostly_in_sheet(_no_pairs(), lacking.index)
        else:
            self._settle(lacking, today)
        if self.kind == LEDGER and len(absent) and len(self.same) + len(self.corrected) < len(self.rows):
            standing = absent.drop([*self.corrected, *self.gone_ids], errors="ignore")
            self.further_cut_origins = list(further_cuts(self._unpaired(), self._facts_of(standing)))

    def _corrected_throughout(self, absent_facts: pd.DataFrame) -> list[int]:
        """With no row in common, a version is told from another source by its name, or by keeping most weights."""
        namesakes = self.corrected[self.corrected.map(self.earlier["file"]) == self.name]
        amounts_before = self.corrected.map(absent_facts["amount"])
        keeps_amount = amounts_before.isna() | (amounts_before == self._facts["amount"][self.corrected.index])
        return [*self._lineages_of(namesakes), *self._mostly_among(self.corrected[keeps_amount], pd.Index([]))]

    def _settle(self, lacking: pd.DataFrame, today: pd.Timestamp) -> None:
        """Each is corrected, old or gone, unless the sheet is only an extract of its file."""
        facts = self._facts_of(lacking).join(lacking[["cycle_uid", "closed_on", "season_days"]])
        facts["is_old"] = self._is_old(facts, today)
        likely = likely_pairs(self._unpaired(), facts, self.kind)
        self.whole_lineages = self._mostly_in_sheet(likely, facts.index[facts["is_old"]])
        likely = likely[likely.map(lacking["lineage"]).isin(self.whole_lineages)]
        self.corrected = pd.concat([self.corrected, likely])

        missing = lacking[lacking["lineage"].isin(self.whole_lineages)].drop(likely.to_numpy())
        # With no row in common, this may as well be the next week's file, which completes some rows of the last.
        continued = set(missing["lineage"]) - self._shared_lineages
        self.whole_lineages = [lineage for lineage in self.whole_lineages if lineage not in continued]
        if self.kind in DATED_KINDS:
            facts = facts.loc[missing.index[~missing["lineage"].isin(continued)]]
            self.old_ids = list(facts.index[facts["is_old"]])
            self.gone_ids = list(facts.index[~facts["is_old"] & ~self._may_be_faulty_row(facts)])

    def _mostly_in_sheet(self, likely: Pairs, old_ids: pd.Index) -> list[int]:
        """Its own lineages of whose current rows it has enough to be a version, the one with most first."""
        lineages = self._mostly_among(pd.concat([self.same, self.corrected, likely]), old_ids)
        return [lineage for lineage in lineages if lineage in self.own_lineages]

    def _mostly_among(self, pairs: Pairs, old_ids: pd.Index) -> list[int]:
        counts = self._lineages_of(pairs).value_counts()
        current = self.earlier[self.earlier["state"] == PRESENT].drop(old_ids)
        current_counts = current["lineage"].value_counts().reindex(counts.index, fill_value=0)
        return list(counts.index[counts >= VERSION_SHARE * current_counts])

    def _is_old(self, lacking: pd.DataFrame, today: pd.Timestamp) -> pd.Series:
        """For each row that the sheet lacks, whether it is before all that it has, by its date or its cycle's end."""
        began = lacking["date"].fillna(lacking["end"])
        is_earlier = began < self._facts["date"].fillna(self._facts["end"]).min()
        if self.kind == "contracts":
            has_run_out = lacking["end"].fillna(lacking["date"]) < today
            return has_run_out & (is_earlier | lacking["end"].notna())

        in_sheet = self.earlier.loc[[*self.same, *self.corrected]]
        closed_on = lacking["closed_on"].where(~lacking["cycle_uid"].isin(in_sheet["cycle_uid"]))
        ended_earlier = closed_on.notna() & ~(closed_on >= in_sheet["closed_on"].min())
        if self.kind != LEDGER:
            return is_earlier | ended_earlier
        # One finished row is no season, though it may be the only one.
        if in_sheet["closed_on"].isna().all() and lacking["end"].count() == 1:
            ended_earlier &= lacking["end"].isna()
        is_young = (today - began).dt.days < _OVERDUE_FACTOR * lacking["season_days"]
        is_growing = is_young & lacking["closed_on"].isna() & ~(lacking["end"] <= today)
        return (is_earlier & ~is_growing) | ended_earlier

    def _may_be_faulty_row(self, lacking: pd.DataFrame) -> pd.Series:
        """A row with a cell that cannot be read has not gone. It is known by whatever names it still has."""
        unpaired = self._unpaired()
        is_undated = unpaired["date"].isna() & unpaired["end"].isna()
        names = ["cycle", "plot", "crop", "buyer"]
        may_be = pd.Series(False, lacking.index)
        for _origin, row in unpaired[self.rows["is_faulty"][unpaired.index] | is_undated][names].iterrows():
            filled = row.dropna()
            may_be |= (lacking[filled.index] == filled).all(axis="columns")
        return may_be

    @cached_property
    def _facts(self) -> pd.DataFrame:
        return self._facts_of(self.rows)

    def _facts_of(self, rows: pd.DataFrame) -> pd.DataFrame:
        return row_facts(rows["cells"], self.kind)

    def _unpaired(self) -> pd.DataFrame:
        return self._facts.drop([*self.same.index, *self.corrected.index])

    def _lineages_of(self, pairs: Pairs) -> pd.Series:
        return self.earlier["lineage"][pairs.to_numpy()]


def compare_all(comparisons: list[Comparison], today: pd.Timestamp, outdated_origins: Collection[int] = ()) -> None:
    """Take the three steps. A row that only an outdated version of its file still has is not kept by that."""

    def claimed_ids() -> set[int]:
        pairs = pd.concat([_no_pairs(), *(part for each in comparisons for part in (each.same, each.corrected))])
        return set(pairs.drop(list(outdated_origins), errors="ignore"))

    for comparison in comparisons:
        comparison.find_same_rows()
    unchanged_ids = claimed_ids()
    for comparison in comparisons:
        comparison.find_sure_corrections(unchanged_ids)
    kept_ids = claimed_ids()
    for comparison in comparisons:
        comparison.find_lacking_rows(kept_ids, today)
