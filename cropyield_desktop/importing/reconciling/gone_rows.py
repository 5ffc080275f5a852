"""Rows and cells that an earlier version of a file had, and the new one lacks. Each is asked about."""

from collections import defaultdict
from dataclasses import dataclass, field
from functools import cached_property

import pandas as pd

from cropyield_desktop.importing.reading.cut_columns import WEIGHT_ON
from cropyield_desktop.importing.reading.kinds import DIARY, LEDGER
from cropyield_desktop.importing.reconciling.comparison import VERSION_SHARE
from cropyield_desktop.importing.reconciling.entries import OPENING_OPERATIONS, SLOT, STORED_ID
from cropyield_desktop.importing.reconciling.links import Links
from cropyield_desktop.importing.reconciling.preview import ImportPreview
from cropyield_desktop.records.cycles import cycle_facts
from cropyield_desktop.records.decisions import CHOICES, Conflict
from cropyield_desktop.records.faults import ORIGIN
from cropyield_desktop.records.provenance import ARRIVAL, UID
from cropyield_desktop.records.row_words import cells_in_words, row_in_words, weighed_row_in_words
from cropyield_desktop.records.tables import CUTS
from cropyield_desktop.runtime.messages import _, listed


@dataclass(eq=False)
class _Removals:
    """What is to go, by table."""

    ids: dict[str, set[int]] = field(default_factory=lambda: defaultdict(set))
    cells: list[tuple[str, int, str, int]] = field(default_factory=list)
    """The table, id and column of each cell to empty, and the origin of the row that says so."""
    file_row_ids: list[int] = field(default_factory=list)


def remove_what_has_gone(preview: ImportPreview, links: Links, left_out: set[int]) -> list[int]:
    """Add the questions to the preview, and what their answers remove. Nothing that a person typed is removed.

    Returns the ids of the remembered rows whose records go.
    """
    finder = _Finder(preview, links)
    finder.ask_about_rows()
    finder.ask_about_cycles_of_format_1()
    for origin, columns in links.emptied_columns.items():
        if origin not in left_out and links.recognition.rows["kind"][origin] in (LEDGER, DIARY):
            finder.ask_about_cells(origin, columns)
    finder.add_emptied_cycles()
    _remove(preview, finder.removals)
    return finder.removals.file_row_ids


def _remove(preview: ImportPreview, going: _Removals) -> None:
    stored = preview.stored
    if cycle_names := stored.cycles["cycle"][sorted(going.ids["cycles"])].tolist():
        # They would go with their cycle anyway, but must be shown and counted.
        for name in ("operations", "damage"):
            moved = preview.changes[name].changed if name in preview.changes else stored[name][:0]
            cycles = moved["cycle"].combine_first(stored[name]["cycle"])
            going.ids[name].update(cycles.index[cycles.isin(cycle_names)])
    for name, ids in going.ids.items():
        if ids:
            changes = preview.changes_to(name)
            changes.removed = pd.Index(sorted(ids), dtype="int64")
            changes.changed = changes.changed.drop(changes.removed, errors="ignore")
    for name, row_id, column, origin in going.cells:
        changes = preview.changes_to(name)
        if row_id not in changes.changed.index:
            changes.changed = pd.concat([changes.changed, stored[name].loc[[row_id]].assign(**{ORIGIN: origin})])
        changes.changed.loc[row_id, column] = None


class _Finder:
    def __init__(self, preview: ImportPreview, links: Links) -> None:
        self.removals = _Removals()
        self._preview = preview
        self._links = links
        self._stored = links.stored
        self._provenance = links.provenance

    def ask_about_rows(self) -> None:
        """A ledger's row is its whole cycle, unless other rows tell of that too."""
        gone = self._provenance.file_rows.loc[self._links.recognition.gone_ids]
        if gone.empty:
            return
        all_links = self._links.all_links
        is_gone = all_links["file_row"].isin(gone.index)
        only_theirs = all_links[is_gone & ~all_links[UID].isin(all_links[UID][~is_gone])]
        spared = []
        for kind, file_rows in gone.groupby("kind"):
            table = "operations" if kind in (LEDGER, DIARY) else kind
            of_kind = only_theirs[only_theirs["file_row"].isin(file_rows.index)]
            ids = self._provenance.ids_of(table, of_kind[UID]).dropna().astype("int64")
            ids = ids[~ids.isin(self._told_ids(table))]
            typed_ids = self._provenance.typed_into(table)
            for file_row_id, of_row in ids.groupby(of_kind["file_row"]):
                rows = self._stored[table].loc[of_row]
                words = weighed_row_in_words(table, rows.sort_values(["date"] if "date" in rows else []).iloc[-1])
                if rows.index.isin(typed_ids).any() or self._leaves_typing_alone(table, rows):
                    spared.append(words)
                elif self._is_to_go(f"gone {file_row_id}", self._subject(kind, rows, words), _("Recorded")):
                    self.removals.ids[table].update(rows.index)
                    self.removals.file_row_ids.append(file_row_id)
        if spared:
            note = _("Gone from the file, but kept for what was typed in the app: {rows}", rows=listed(spared))
            self._preview.notes.append(note)

    def ask_about_cycles_of_format_1(self) -> None:
        """Their rows were never remembered. A ledger is a version of an old import if it has most of its cycles."""
        rows = self._links.recognition.rows
        of_ledgers = rows[rows["kind"] == LEDGER]
        told_ids = self._told_ids("cycles")
        if of_ledgers.empty or of_ledgers["earlier_id"].notna().any() or told_ids.empty:
            return
        cycles = self._provenance.rows["cycles"]
        remembered_uids = [*self._provenance.file_rows["cycle_uid"], *self._links.all_links[UID]]
        facts = cycle_facts(self._stored).assign(arrival=cycles[ARRIVAL], is_told=cycles.index.isin(told_ids))
        is_current = facts["sown"] >= facts["sown"][facts["is_told"]].min()
        facts = facts[is_current & ~cycles[UID].isin(remembered_uids) & ~facts["cycle"].isin(self._cycles_with_typing)]
        is_of_version = facts.groupby("arrival")["is_told"].transform("mean") >= VERSION_SHARE
        for cycle_id, cycle in facts[is_of_version & ~facts["is_told"]].to_dict("index").items():
            subject = weighed_row_in_words("cycles", cycle | {"quantity_kg": cycle["weighed_kg"] or None})
            if self._is_to_go(f"gone cycle {cycle_id}", subject, _("Recorded")):
                self.removals.ids["cycles"].add(cycle_id)

    def ask_about_cells(self, origin: int, columns: set[str]) -> None:
        """For one corrected row of a ledger or diary."""
        earlier_id = self._links.recognition.rows["earlier_id"][origin]
        row_links = self._links.all_links[self._links.all_links["file_row"] == earlier_id]
        ids = self._provenance.ids_of("operations", row_links.set_index(SLOT)[UID]).dropna().astype("int64")
        ids = ids[~ids.isin(self._typed_operation_ids)]
        for slot, row_id in ids.items():
            row = self._stored.operations.loc[row_id]
            if slot in columns and row_id not in self._told_ids("operations"):
                if self._is_to_go(f"gone operation {row_id}", weighed_row_in_words("operations", row), _("Recorded")):
                    self.removals.ids["operations"].add(row_id)
            elif columns & {"quantity_kg", WEIGHT_ON + slot} and row["operation"] in CUTS:
                self._ask_about_cell("operations", row_id, "quantity_kg", origin)
        cycle_id = self._provenance.ids_of("cycles", self._links.cycle_uids(pd.Series([origin])))[0]
        if self._links.recognition.rows["kind"][origin] == LEDGER and pd.notna(cycle_id):
            typed = self._typed_cycle_cells["column_name"][self._typed_cycle_cells["row_id"] == cycle_id]
            for name in sorted(columns.intersection(self._stored.cycles).difference(["cycle", "plot", "crop", *typed])):
                self._ask_about_cell("cycles", int(cycle_id), name, origin)

    def add_emptied_cycles(self) -> None:
        """A cycle goes with the last of its operations, unless a table of cycles lists it."""
        changes = self._preview.changes.get("operations")
        if changes is None:
            return
        before = self._stored.operations["cycle"]
        staying = before.drop(changes.changed.index.union(list(self.removals.ids["operations"])))
        emptied = pd.Index(before).difference(pd.concat([staying, changes.new["cycle"], changes.changed["cycle"]]))
        if emptied.empty:
            return
        cycles = self._stored.cycles
        ids = cycles.index[cycles["cycle"].isin(emptied.difference(self._cycles_with_typing))]
        listed_ids = self._provenance.ids_of("cycles", self._links.all_links[UID]).dropna()
        changed_ids = self._preview.changes["cycles"].changed.index if "cycles" in self._preview.changes else []
        self.removals.ids["cycles"].update(ids.difference([*listed_ids, *changed_ids]))

    def _ask_about_cell(self, table: str, row_id: int, name: str, origin: int) -> None:
        row = self._stored[table].loc[row_id]
        key = f"gone {table} {row_id} {name}"
        if pd.notna(row[name]) and self._is_to_go(key, row_in_words(table, row), cells_in_words(row, [name])):
            self.removals.cells.append((table, row_id, name, origin))

    def _is_to_go(self, key: str, subject: str, here: str) -> bool:
        conflict = Conflict("gone", key, subject, here, _("Gone from the file"), CHOICES["gone"])
        self._preview.conflicts.append(conflict)
        return self._preview.permissions.decisions.on(conflict) == "remove"

    def _subject(self, kind: str, rows: pd.DataFrame, words: str) -> str:
        if kind != LEDGER or not self._is_all_of_cycle(rows):
            return words
        cycles = self._stored.cycles
        cycle = cycles[cycles["cycle"] == rows["cycle"].iloc[0]].iloc[0].to_dict()
        return weighed_row_in_words("cycles", cycle | {"quantity_kg": rows["quantity_kg"].sum(min_count=1)})

    def _is_all_of_cycle(self, rows: pd.DataFrame) -> bool:
        return (self._stored.operations["cycle"] == rows["cycle"].iloc[0]).sum() == len(rows)

    def _leaves_typing_alone(self, table: str, rows: pd.DataFrame) -> bool:
        """Whether they hold the sowing of a cycle in which a person has worked."""
        return (
            table == "operations"
            and (rows["cycle"].isin(self._cycles_with_typing) & rows["operation"].isin(OPENING_OPERATIONS)).any()
        )

    def _told_ids(self, table: str) -> pd.Index:
        changes = self._preview.changes.get(table)
        return pd.Index(changes.told[STORED_ID][changes.told[SLOT].notna()].dropna() if changes else [], dtype="int64")

    @cached_property
    def _typed_operation_ids(self) -> pd.Index:
        return self._provenance.typed_into("operations")

    @cached_property
    def _typed_cycle_cells(self) -> pd.DataFrame:
        return self._provenance.typed_cells("cycles")

    @cached_property
    def _cycles_with_typing(self) -> pd.Index:
        """The names of those in which a person has typed anything."""
        tables = ("cycles", "operations", "damage")
        return pd.Index(
            pd.concat([self._stored[name]["cycle"].reindex(self._provenance.typed_into(name)) for name in tables])
        )
