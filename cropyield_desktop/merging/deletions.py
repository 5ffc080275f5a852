"""Which rows stand after a merge. A deletion holds, unless the other office has worked on what it deleted."""

from dataclasses import dataclass, replace

import pandas as pd

from cropyield_desktop.merging.meeting import BY_PERSON, Meeting
from cropyield_desktop.merging.sides import Side
from cropyield_desktop.records.decisions import Conflict
from cropyield_desktop.records.provenance import ARRIVAL, DELETED, ITS_SOURCE, KEPT, WHOLE_ROW, row_as_json
from cropyield_desktop.records.row_words import weighed_row_in_words
from cropyield_desktop.records.tables import TABLES
from cropyield_desktop.runtime.messages import _


def without_deleted(meeting: Meeting) -> tuple[Side, Side]:
    """My side and theirs, each with only the rows that stand."""
    mine = _Holder(meeting, meeting.mine, meeting.theirs, is_mine=True).standing()
    theirs = _Holder(meeting, meeting.theirs, meeting.mine, is_mine=False).standing()
    return mine, theirs


@dataclass(eq=False)
class _Holder:
    """One side, with the rows that the other has not."""

    meeting: Meeting
    side: Side
    other: Side
    is_mine: bool

    def standing(self) -> Side:
        doomed = self._doomed()
        if not any(len(of_table) for of_table in doomed.values()):
            return self.side
        side = self._following_joined_names(doomed)
        worked = self._worked_on(side, doomed)
        tables: dict[str, pd.DataFrame] = {}
        kept: dict[str, pd.Series] = {}
        for name in TABLES:
            rows = side.tables[name]
            kept[name] = self._kept(name, side, doomed, worked, kept)
            is_gone = rows.index.isin(doomed[name].index.difference(kept[name].index))
            for parent, column in TABLES[name].references.items():
                is_orphan = rows[column.name].notna() & ~rows[column.name].isin(tables[parent].index)
                # A row that both have follows the other side's choice of parent.
                goes_too = is_orphan & column.goes_with_parent & ~rows.index.isin(self.other.tables[name].index)
                is_gone |= goes_too.to_numpy()
                rows = rows.assign(**{column.name: rows[column.name].mask(is_orphan)})
            tables[name] = rows[~is_gone]
            for uid in kept[name].index.intersection(tables[name].index):
                self.meeting.note_entry(name, uid, WHOLE_ROW, None, KEPT, BY_PERSON)
            # The other workspace must learn that a person chose to delete these.
            self._note_deletions(name, side, rows.index[is_gone].intersection(worked[name]))
        return replace(side, tables=tables)

    def _doomed(self) -> dict[str, pd.Series]:
        """By table and uid, the arrival that deleted the row, or that made it and was undone."""
        taken_back = self.meeting.taken_back
        deletions = self.other.deletions()
        deleted_by = deletions[~deletions["arrival"].isin(taken_back)].groupby("row_uid")["arrival"].last()
        revivals = self.side.revivals_unseen_by(self.other)
        revived = revivals["row_uid"][~revivals["arrival"].isin(taken_back)]
        doomed = {}
        for name, rows in self.side.tables.items():
            rows = rows[~rows.index.isin(self.other.tables[name].index) & ~rows.index.isin(revived)]
            undone = rows[ARRIVAL][rows[ARRIVAL].isin(taken_back)]
            doomed[name] = deleted_by[deleted_by.index.isin(rows.index)].combine_first(undone)
        return doomed

    def _following_joined_names(self, doomed: dict[str, pd.Series]) -> Side:
        """Where the other side has merged two plots or crops, this one's rows go to the one that stays."""
        aliases = self.other.tables["aliases"]
        tables = dict(self.side.tables)
        for parent in ("plots", "crops"):
            column = TABLES[parent].key[0]
            successors = aliases.dropna(subset=column).groupby("alias")[column].last()
            moves = tables[parent][column][doomed[parent].index].map(successors).dropna()
            moves = moves[moves.isin(tables[parent].index) & ~moves.isin(doomed[parent].index)]
            for name in [each for each, table in TABLES.items() if parent in table.references and len(moves)]:
                uids = tables[name][column]
                tables[name] = tables[name].assign(**{column: uids.map(moves).fillna(uids).astype(float)})
        return replace(self.side, tables=tables)

    def _worked_on(self, side: Side, doomed: dict[str, pd.Series]) -> dict[str, pd.Index]:
        """By table, the rows that the other side lacks, in or under which there is work that it has not seen."""
        sources = self.meeting.arrivals["source"]
        news = side.entries_unseen_by(self.other)
        news = news[~news["arrival"].isin(self.meeting.taken_back) & (news["arrival"].map(sources) != "product")]
        worked: dict[str, pd.Index] = {name: pd.Index([], dtype="int64") for name in TABLES}
        for name in reversed(TABLES):
            rows = side.tables[name]
            is_own = ~rows.index.isin(self.other.tables[name].index)
            is_added = ~rows.index.isin(doomed[name].index) & (rows[ARRIVAL].map(sources) != "product")
            is_worked = is_own & (is_added | rows.index.isin(news["row_uid"]) | rows.index.isin(worked[name]))
            worked[name] = rows.index[is_worked]
            for parent, column in TABLES[name].references.items():
                was_moved_there = rows.index.isin(news["row_uid"][news["column_name"] == column.name])
                parents = rows[column.name][is_worked | was_moved_there].dropna().astype("int64")
                worked[parent] = worked[parent].union(parents.unique())
        return worked

    def _kept(
        self,
        name: str,
        side: Side,
        doomed: dict[str, pd.Series],
        worked: dict[str, pd.Index],
        kept: dict[str, pd.Series],
    ) -> pd.Series:
        """The table's part of `doomed` that stays after all. Only the topmost deleted row is asked about."""
        rows = side.tables[name].loc[doomed[name].index]
        is_worked = rows.index.isin(worked[name])
        has_doomed_parent = pd.Series(False, rows.index)
        is_kept = pd.Series(False, rows.index)
        for parent, column in TABLES[name].references.items():
            if column.goes_with_parent:
                has_doomed_parent |= rows[column.name].isin(doomed[parent].index)
                parents_deletion = rows[column.name].map(kept[parent])
                is_kept |= parents_deletion.notna() & (is_worked | (parents_deletion == doomed[name]))
        for uid, row in side.named(name, rows[is_worked & ~has_doomed_parent]).to_dict("index").items():
            states = [_("Worked on since"), _("Deleted")]
            here, there = states if self.is_mine else states[::-1]
            subject = weighed_row_in_words(name, row)
            choice = self.meeting.ask(Conflict("conflicts", f"{name} {uid}", subject, here, there, ("mine", "theirs")))
            is_kept[uid] = choice in (None, "mine" if self.is_mine else "theirs")
        return doomed[name][is_kept]

    def _note_deletions(self, name: str, side: Side, uids: pd.Index) -> None:
        rows = side.named(name, side.tables[name].loc[uids])
        rows[ITS_SOURCE] = rows[ARRIVAL].map(self.meeting.arrivals["source"])
        for uid, row in rows.to_dict("index").items():
            self.meeting.note_entry(name, uid, WHOLE_ROW, row_as_json(row), DELETED, BY_PERSON)
