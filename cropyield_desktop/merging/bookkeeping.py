"""What a workspace learns of the other's past, beside its rows: so that no later merge or import asks again."""

from dataclasses import dataclass, replace

import pandas as pd

from cropyield_desktop.merging.meeting import Meeting
from cropyield_desktop.merging.sides import ENTRY_KEY
from cropyield_desktop.records.provenance import FILE_ROW_KEY, HISTORY_COLUMNS, TWIN_COLUMNS, Provenance

# The first parts of an entry's key name its cell.
_CELL = slice(3)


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
    mine = meeting.mine
    # An undone entry is kept while its value is, which only the other side can replace.
    is_undone = mine.history["arrival"].isin(meeting.taken_back) & ~mine.history["row_uid"].isin(only_mine)
    dropped = mine.history.index[is_undone].tolist()
    copied = meeting.theirs.entries_unseen_by(mine)
    appended = {
        tuple(entry[name] for name in ENTRY_KEY): entry
        for entry in copied[~copied["arrival"].isin(meeting.taken_back)].to_dict("records")
    }
    cells_with_news = {key[_CELL] for key in appended}
    for entry in meeting.last_entries:
        key = tuple(entry[name] for name in ENTRY_KEY)
        stored = [
            each for each in mine.entries_by_cell.get(key[_CELL], []) if each["arrival"] not in meeting.taken_back
        ]
        is_last_already = stored and stored[-1]["arrival"] == entry["arrival"] and key[_CELL] not in cells_with_news
        if is_last_already or entry["arrival"] in meeting.taken_back:
            continue
        dropped += [each["id"] for each in stored if each["arrival"] == entry["arrival"]]
        appended.pop(key, None)
        appended[key] = entry
    return pd.DataFrame(appended.values(), columns=list(HISTORY_COLUMNS), dtype=object), dropped


def _file_rows(meeting: Meeting) -> tuple[pd.DataFrame, list[int]]:
    """Their rows that I lack, with a negative id, and mine whose state they know better; the ids of undone ones."""
    mine = meeting.mine.file_rows
    theirs = meeting.theirs.file_rows
    theirs = theirs[~theirs["arrival"].isin(meeting.taken_back)]
    is_undone = mine["arrival"].isin(meeting.taken_back)
    shared = pd.DataFrame(
        columns=["id", "id_theirs", "ledger", "ledger_theirs", "state", "state_theirs", "arrival", "arrival_theirs"]
    )
    if len(mine) and len(theirs):
        shared = mine.reset_index(names="id").merge(
            theirs.reset_index(names="id"), on=FILE_ROW_KEY, suffixes=("", "_theirs")
        )

    made_at = meeting.arrivals["made_at"]
    is_newer = (shared["arrival_theirs"].map(made_at) > shared["arrival"].map(made_at)) & (
        shared["state"] != shared["state_theirs"]
    )
    renewed = shared[is_newer | shared["arrival"].isin(meeting.taken_back)].set_index("id")
    updates = mine.loc[renewed.index].assign(state=renewed["state_theirs"], arrival=renewed["arrival_theirs"])

    new = replace(meeting.theirs, file_rows=theirs.drop(shared["id_theirs"])).file_rows_with_uids(meeting.twins.all)
    # Their versions of a file that I have imported too are versions of mine.
    ledgers = shared.groupby("ledger_theirs")["ledger"].agg(lambda ledgers: ledgers.mode()[0])
    new["ledger"] = new["ledger"].map(ledgers).fillna(new["ledger"]).astype("int64")
    forgotten = mine.index[is_undone].difference(renewed.index).tolist()
    return pd.concat([updates, new.set_axis([-1] * len(new))]), forgotten
