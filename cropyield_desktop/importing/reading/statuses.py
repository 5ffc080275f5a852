"""What a ledger or diary says in words of how a crop stands: in a column for it, in a remark, or for a weight."""

import pandas as pd

from cropyield_desktop.importing.reading.vocabulary import synonym, vocabulary, words_among
from cropyield_desktop.records.frames import column_or_blank
from cropyield_desktop.records.tables import OUTCOMES
from cropyield_desktop.runtime.messages import _, listed

STATUS = "#status"
"""The column of a sheet's rows that says `GROWING` or `PLANNED`. No attribute begins with that sign."""
GROWING = "growing"
PLANNED = "planned"
_DONE = "done"
_LOSSES = ("failed", "abandoned")
# 颱風全毀 gives the cause and the loss. A longer remark may well be about an earlier sowing. A judgement.
_MOST_CHARACTERS_FOR_LOSS = 6


def status_named(text: str) -> str | None:
    """One of `OUTCOMES`, `GROWING`, `PLANNED` or "done", if the text says no more than that."""
    if status := synonym("outcomes", text) or synonym("statuses", text):
        return status
    return _loss_in(text) if len(text) <= _MOST_CHARACTERS_FOR_LOSS and not text.isascii() else None


def with_statuses(rows: pd.DataFrame, remark_columns: list[str], notes: list[str], *, is_diary: bool) -> pd.DataFrame:
    """The rows with their `STATUS` in the product's words, and with the outcomes that it and the remarks give."""
    words = column_or_blank(rows, STATUS).astype("str")
    statuses = words.map({text: status_named(text) or _loss_in(text) for text in words.dropna().unique()}).astype("str")
    if unknown := list(words[words.notna() & statuses.isna()].unique()):
        notes.append(_("These states are not understood, and were passed over: {words}", words=listed(unknown)))
    # In a diary, it is only the row's work that is done.
    statuses = statuses.mask(statuses == _DONE, None if is_diary else "harvested")

    outcomes = statuses.where(statuses.isin(OUTCOMES))
    for name in remark_columns:
        outcomes = outcomes.fillna(_losses_in_remarks(rows, name))
    rows = rows.drop(columns=STATUS, errors="ignore")
    if outcomes.notna().any():
        rows["outcome"] = column_or_blank(rows, "outcome").astype("str").fillna(outcomes)
    if statuses.isin([GROWING, PLANNED]).any():
        rows[STATUS] = statuses.where(statuses.isin([GROWING, PLANNED]))
    return rows


def _losses_in_remarks(rows: pd.DataFrame, name: str) -> pd.Series:
    """Any word for a loss counts beside a weight of 0. Beside no weight, it must be the whole remark."""
    remarks = rows[name].astype("str")
    texts = remarks.dropna().unique()
    amounts = column_or_blank(rows, "quantity_kg").fillna(column_or_blank(rows, "yield_kg_ha"))
    anywhere = remarks.map({text: _loss_in(text) for text in texts}).astype("str")
    alone = remarks.map({text: status_named(text) for text in texts}).astype("str")
    return anywhere.where((amounts == 0) | (amounts.isna() & alone.isin(_LOSSES)))


def _loss_in(text: str) -> str | None:
    return next((name for name in _LOSSES if words_among(text, [name, *vocabulary()["outcomes"][name]])), None)
