"""What a workspace learns of the other's past, beside its rows: so that no later merge or import asks again."""

from dataclasses import dataclass, replace
from typing import Any

import pandas as pd

from cropyield_desktop.merging.meeting import Meeting
from cropyield_desktop.merging.sides import ENTRY_KEY, shared_file_rows
from cropyield_desktop.records.provenance import HISTORY_COLUMNS, TWIN_COLUMNS, Provenance

# The first parts of an entry's key name its cell.
_CELL = slice(3)
_Key = tuple[Any, ...]
_NO_ID = -1


@dataclass(frozen=True, eq=False)
class Bookkeeping:
    """To be written with a merge's edits."""

    news: Provenance
    """The arrivals, the entries of the history, the twins and the remembered rows to add or to renew."""
    dropped_entries: list[int]
    forgotten_file_rows: list[int]

    @property
    def is_empty(self) -> bool:
        """Whether there is nothing to learn. An arrival alone is nothing."""
        parts = (
            self.news.history,
            self.news.twins,
            self.news.file_rows,
            self.dropped_entries,
            self.forgotten_file_rows,
        )
        return not any(len(part) for part in parts)


def bookkeeping(
    meeting: Meeting, my_twins: pd.DataFrame, their_twins: pd.DataFrame, only_mine: set[int]
) -> Bookkeeping:
    """`only_mine` has the uids of the rows that only I have after the merge."""
    history, dropped_entries = _history(meeting, only_mine)
    file_rows, forgotten = _file_rows(meeting)
    recorded = {frozenset(pair) for pair in my_twins[list(TWIN_COLUMNS)].to_numpy().tolist()}
    pairs = {
        frozenset(pair) for pair in [*their_twins[list(TWIN_COLUMNS)].to_numpy().tolist(), *meeting.twins.fresh.items()]
    }
    twins = pd.DataFrame(sorted(sorted(pair) for pair in pairs - recorded), columns=list(TWIN_COLUMNS))
    news = Provenance(arrivals=meeting.arrivals, history=history, file_rows=file_rows, twins=twins)
    return Bookkeeping(news, dropped_entries, forgotten)


def _history(meeting: Meeting, only_mine: set[int]) -> tuple[pd.DataFrame, list[int]]:
    """The entries to append, and the ids of mine that go: because they were undone, or to come again at the end."""
    mine = meeting.mine.history
    # Where the other side lacks the row, nothing has replaced the undone value, so its entry must stay.
    undone_ids = mine.index[mine["arrival"].isin(meeting.taken_back) & ~mine["row_uid"].isin(only_mine)].tolist()
    news = meeting.theirs.entries_unseen_by(meeting.mine)
    news = news[~news["arrival"].isin(meeting.taken_back)].to_dict("records")
    winners, moved_ids = _winners_to_move(meeting, cells_with_news={_key(entry)[_CELL] for entry in news})
    entries = pd.DataFrame([*news, *winners], columns=list(HISTORY_COLUMNS), dtype=object)
    return entries.drop_duplicates(ENTRY_KEY, keep="last"), undone_ids + moved_ids


def _winners_to_move(meeting: Meeting, cells_with_news: set[_Key]) -> tuple[list[dict[str, Any]], list[int]]:
    """The entries that stand and would not be their cells' last, and the ids of those of them that I have."""
    winners = []
    moved_ids = []
    for entry in meeting.last_entries:
        cell = _key(entry)[_CELL]
        stored = meeting.mine.entries_by_cell.get(cell, [])
        stored = [each for each in stored if each["arrival"] not in meeting.taken_back]
        is_last_already = stored and stored[-1]["arrival"] == entry["arrival"] and cell not in cells_with_news
        if not is_last_already and entry["arrival"] not in meeting.taken_back:
            winners.append(entry)
            moved_ids += [each["id"] for each in stored if each["arrival"] == entry["arrival"]]
    return winners, moved_ids


def _key(entry: dict[str, Any]) -> _Key:
    return tuple(entry[name] for name in ENTRY_KEY)


def _file_rows(meeting: Meeting) -> tuple[pd.DataFrame, list[int]]:
    """The remembered rows to write, as `remember_file_rows` takes them, and the ids of mine that were undone."""
    mine = meeting.mine.file_rows
    theirs = meeting.theirs.file_rows[~meeting.theirs.file_rows["arrival"].isin(meeting.taken_back)]
    shared = shared_file_rows(mine, theirs)

    made_at = meeting.arrivals["made_at"]
    is_later = shared["arrival_theirs"].map(made_at) > shared["arrival"].map(made_at)
    they_know_better = (is_later & (shared["state"] != shared["state_theirs"])) | shared["arrival"].isin(
        meeting.taken_back
    )
    better = shared[they_know_better].set_index("id")
    renewed = mine.loc[better.index].assign(state=better["state_theirs"], arrival=better["arrival_theirs"])

    new = replace(meeting.theirs, file_rows=theirs.drop(shared["id_theirs"])).file_rows_with_uids(meeting.twins.all)
    # Their versions of a file that I have imported too are versions of mine.
    lineages = shared.groupby("lineage_theirs")["lineage"].agg(lambda lineages: lineages.mode()[0])
    new["lineage"] = new["lineage"].map(lineages).fillna(new["lineage"]).astype("int64")
    undone_ids = mine.index[mine["arrival"].isin(meeting.taken_back)].difference(renewed.index).tolist()
    return pd.concat([renewed, new.set_axis([_NO_ID] * len(new))]), undone_ids
