"""Whether a file's value replaces a stored one.

What a person typed outranks any file, and a file outranks its own earlier version. Between anything else, it asks.
"""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pandas as pd

from cropyield_desktop.importing.answers import Permissions
from cropyield_desktop.importing.reading.kinds import DIARY, LEDGER
from cropyield_desktop.importing.reconciling.links import Links
from cropyield_desktop.records.decisions import Conflict
from cropyield_desktop.records.faults import ORIGIN, ROWS_PER_SHEET, Fault, faults_in
from cropyield_desktop.records.frames import are_same, as_stored
from cropyield_desktop.records.provenance import INHERITED, UID
from cropyield_desktop.records.row_words import cells_in_words, row_in_words
from cropyield_desktop.records.tables import CUTS, HARVEST, PICKING, PUBLISHED_TABLES, Table, is_working_column
from cropyield_desktop.runtime.messages import _

# A judgement: two sources that differ by less have rounded or converted one figure.
_ROUNDING_SHARE = 0.01


@dataclass(eq=False)
class Ruling:
    """On some incoming rows that are stored ones."""

    rows: pd.DataFrame
    """By id, with the cells emptied that are not taken."""
    kept: list[Fault] = field(default_factory=list)
    """The values that gave way to what a person typed."""
    conflicts: list[Conflict] = field(default_factory=list)
    added_ids: list[int] = field(default_factory=list)
    """Of the rows beside which the incoming one is to stand as well."""


class Precedence:
    """For one table."""

    def __init__(self, table: Table, links: Links, permissions: Permissions) -> None:
        self._table = table
        self._links = links
        self._permissions = permissions
        self._provenance = links.provenance

    @cached_property
    def owners(self) -> pd.DataFrame:
        """A row for each stored row's `id` and the `ledger` of each file that tells of it."""
        file_rows = self._provenance.file_rows
        links = self._links.all_links
        uids, ledgers = links[UID], links["file_row"].map(file_rows["ledger"])
        if self._table.name == "cycles":
            of_cycles = file_rows[file_rows["kind"].isin([LEDGER, DIARY]) & (file_rows["state"] != "replaced")]
            uids = pd.concat([uids, of_cycles["cycle_uid"]], ignore_index=True)
            ledgers = pd.concat([ledgers, of_cycles["ledger"]], ignore_index=True)
        return pd.DataFrame({"id": self._provenance.ids_of(self._table.name, uids), "ledger": ledgers}).dropna()

    @cached_property
    def unowned_ids(self) -> pd.Index:
        """Of the rows that nobody is known to have typed, and of which no remembered row tells."""
        sources = self._provenance.row_sources(self._table.name)
        return sources.index[(sources != "typed") & ~sources.index.isin(self.owners["id"])]

    def ruling(
        self, incoming: pd.DataFrame, before: pd.DataFrame, all_rows: pd.DataFrame, *, brings_new: bool
    ) -> Ruling:
        """Both frames are by id and have the same columns. `all_rows` is all that the files have for the table."""
        result = Ruling(incoming.copy())
        if self._permissions.overwrite or incoming.empty:
            return result
        is_of_another_file = self._is_of_another_file(incoming)
        disputed = {}
        for name in [each for each in incoming if not is_working_column(each)]:
            differs = incoming[name].notna() & ~are_same(incoming[name], before[name])
            if not differs.any():
                continue
            is_typed = differs & self._is_typed(name, before)
            if name == "operation":
                # A later cut shows that one was not the last, whoever thought so.
                is_typed &= ~((before[name] == HARVEST) & (incoming[name] == PICKING))
            replaces = differs & before[name].notna() & ~self._is_inherited(name, before) & (name != "operation")
            is_rounded = replaces & are_same(incoming[name], before[name], _ROUNDING_SHARE)
            contradicts = replaces & is_of_another_file & ~is_typed
            if name == "quantity_kg":
                contradicts &= ~self._only_shares_out(before, all_rows)
                # It may be another load, so it must not just be left out.
                contradicts |= replaces & is_typed & ~self._is_corrected(name, before) & ~self._is_own(incoming)
            is_former = replaces & ~is_typed & self._is_former_value(name, incoming)
            # A download that brings new days is no older one, though it may take back a revision.
            is_former &= not (brings_new and self._table.name in PUBLISHED_TABLES)
            disputed[name] = (contradicts & ~is_rounded) | is_former
            stands = is_typed & ~disputed[name]
            reason = _("was not taken, because it was corrected in the app")
            result.kept += faults_in(incoming[stands & ~is_rounded], name, reason)
            result.rows[name] = incoming[name].mask(stands | (is_rounded & (contradicts | is_of_another_file)))
        self._settle(result, pd.DataFrame(disputed, incoming.index), incoming, before)
        return result

    def _settle(self, result: Ruling, disputed: pd.DataFrame, incoming: pd.DataFrame, before: pd.DataFrame) -> None:
        ids = disputed.index[disputed.any(axis="columns")]
        rows = zip(ids, *(frame.loc[ids].to_dict("records") for frame in (disputed, before, incoming)), strict=True)
        refused_ids = []
        for row_id, is_disputed, here, there in rows:
            names = [name for name in is_disputed if is_disputed[name]]
            may_be_another = "quantity_kg" in names and not there.get("date", pd.NaT) > here.get("date", pd.NaT)
            conflict = Conflict(
                matter="conflicts",
                key=f"{self._table.name} {row_id}",
                subject=row_in_words(self._table.name, here),
                here=cells_in_words(here, names),
                there=cells_in_words(there, names),
                choices=("mine", "theirs", "both") if may_be_another else ("mine", "theirs"),
            )
            result.conflicts.append(conflict)
            choice = self._permissions.decisions.on(conflict)
            if choice != "theirs":
                refused_ids.append(row_id)
            if choice == "both":
                result.added_ids.append(row_id)
        for name in disputed:
            result.rows[name] = result.rows[name].mask(disputed[name] & disputed.index.isin(refused_ids))

    @cached_property
    def _history(self) -> pd.DataFrame:
        return self._provenance.cell_history(self._table.name)

    def _last_sources(self, name: str, rows: pd.DataFrame) -> pd.Series:
        """Of each row's latest change to that cell. NaN for one that has its first value."""
        entries = self._history[self._history["column_name"] == name]
        return entries.groupby("row_id")["source"].last().reindex(rows.index)

    def _is_corrected(self, name: str, rows: pd.DataFrame) -> pd.Series:
        """Whether a person replaced a value in that cell, and did not just fill it."""
        entries = self._history[(self._history["column_name"] == name) & self._history["old_value"].notna()]
        return (self._last_sources(name, rows) == "typed") & rows.index.isin(entries["row_id"])

    def _is_typed(self, name: str, before: pd.DataFrame) -> pd.Series:
        last_sources = self._last_sources(name, before)
        row_is_typed = self._provenance.row_sources(self._table.name).reindex(before.index) == "typed"
        as_first_typed = row_is_typed & last_sources.isna() & before[name].notna() & ~self._is_inherited(name, before)
        return (last_sources == "typed") | as_first_typed

    def _is_inherited(self, name: str, before: pd.DataFrame) -> pd.Series:
        """Whether the product chose the value, for want of a better one."""
        inherited = self._provenance.rows[self._table.name][INHERITED].reindex(before.index).astype("str")
        last_sources = self._last_sources(name, before)
        return (inherited.str.contains(f"{name} ", regex=False, na=False) & last_sources.isna()) | (
            last_sources == "product"
        )

    def _is_former_value(self, name: str, incoming: pd.DataFrame) -> pd.Series:
        """Whether a file has replaced that very value before, as a newer version does an older."""
        entries = self._history[(self._history["column_name"] == name) & (self._history["source"] == "file")]
        former = set(zip(entries["row_id"], entries["old_value"], strict=True))
        values = incoming[name][incoming.index.isin(entries["row_id"])]
        ids = [
            row_id
            for row_id, value in zip(values.index, values.tolist(), strict=True)
            if (row_id, as_stored(value)) in former
        ]
        return pd.Series(incoming.index.isin(ids), incoming.index)

    def _is_own(self, incoming: pd.DataFrame) -> np.ndarray:
        """Whether an earlier version of its own file told of the stored row."""
        sheets = (
            (incoming[ORIGIN] // ROWS_PER_SHEET).rename("sheet").reset_index().set_axis(["id", "sheet"], axis="columns")
        )
        pairs = sheets.merge(self.owners.astype("int64"))
        own = self._links.recognition.own_ledgers
        return incoming.index.isin([row_id for row_id, *pair in pairs.to_numpy().tolist() if tuple(pair) in own])

    def _is_of_another_file(self, incoming: pd.DataFrame) -> np.ndarray:
        return incoming.index.isin(self.owners["id"]) & ~self._is_own(incoming)

    def _only_shares_out(self, before: pd.DataFrame, all_rows: pd.DataFrame) -> pd.Series:
        """Whether the files give the cycle the weight that it has, as a diary does with a ledger's whole weight."""
        if self._table.name != "operations":
            return pd.Series(False, before.index)
        totals_kg = [
            before["cycle"].map(rows[rows["operation"].isin(CUTS)].groupby("cycle")["quantity_kg"].sum()).astype(float)
            for rows in (all_rows, self._links.stored.operations)
        ]
        return are_same(totals_kg[0], totals_kg[1], _ROUNDING_SHARE) | (before["quantity_kg"] == 0)
