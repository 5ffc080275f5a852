"""What the workspace is to remember of an import's rows, so that it knows their next version."""

import json

import numpy as np
import pandas as pd

from cropyield_desktop.importing.reconciling.entries import SLOT
from cropyield_desktop.importing.reconciling.links import Links
from cropyield_desktop.importing.reconciling.preview import ImportPreview
from cropyield_desktop.importing.reconciling.row_facts import parsed
from cropyield_desktop.records.faults import ORIGIN
from cropyield_desktop.records.frames import Records
from cropyield_desktop.records.provenance import DROPPED, FILE_ROW_COLUMNS, FILE_ROW_KEY, PRESENT, REPLACED, UID
from cropyield_desktop.records.tables import PUBLISHED_TABLES


def rows_to_remember(
    preview: ImportPreview, links: Links, after: Records, left_out: set[int], removed_ids: list[int]
) -> pd.DataFrame:
    """Remembered rows that are new or altered, with `ORIGIN` in place of their arrival. New ones have a negative id."""
    rows = links.recognition.rows[~links.recognition.rows.index.isin(left_out)]
    fresh = _fresh_rows(rows, preview, links, after)
    restated = _restated_rows(rows, links, removed_ids, _cycles_of_moved_rows(preview, links, after)).drop(
        fresh.index, errors="ignore"
    )
    columns = [*(name for name in FILE_ROW_COLUMNS if name != "arrival"), ORIGIN]
    return pd.concat([restated[columns], fresh[columns]])


def _fresh_rows(rows: pd.DataFrame, preview: ImportPreview, links: Links, after: Records) -> pd.DataFrame:
    """Those of the import's rows that are new, corrected, or have made a record."""
    touched = [frame[ORIGIN] for changes in preview.changes.values() for frame in (changes.new, changes.changed)]
    is_fresh = ~rows["is_unchanged"] | rows.index.isin(np.concatenate([[], *touched]))
    fresh = _with_links(rows[is_fresh], preview, links, after)
    fresh = fresh.assign(state=np.where(fresh["is_outdated"], DROPPED, PRESENT), **{ORIGIN: fresh.index})
    fresh = fresh.drop_duplicates(FILE_ROW_KEY, keep="last")
    return fresh.set_axis(_stored_ids(fresh, links.provenance.file_rows))


def _restated_rows(rows: pd.DataFrame, links: Links, removed_ids: list[int], new_cycle_uids: pd.Series) -> pd.DataFrame:
    """The remembered rows that get another state, lineage or cycle."""
    recognition, stored = links.recognition, links.provenance.file_rows
    superseding = rows[rows["supersedes"] & ~rows["is_outdated"]]
    # What another source says of a record does not replace this one's row.
    corrections = rows[rows["is_own"] & ~rows["is_unchanged"]]
    states = stored["state"].mask(stored.index.isin([*recognition.old_ids, *recognition.gone_ids]), DROPPED)
    states = states.mask(stored.index.isin(superseding["earlier_id"]), PRESENT)
    states = states.mask(stored.index.isin([*removed_ids, *corrections["earlier_id"]]), REPLACED)
    lineages = superseding.groupby("earlier_id")["lineage"].last().reindex(stored.index).fillna(stored["lineage"])
    # They need an arrival, and any of this import's serves.
    any_origin = recognition.rows.index.max() if len(recognition.rows) else 0
    restated = stored.assign(state=states, lineage=lineages.astype("int64"), **{ORIGIN: any_origin})
    restated["cycle_uid"] = new_cycle_uids.reindex(stored.index).fillna(stored["cycle_uid"].astype(float))
    has_moved = stored.index.isin(new_cycle_uids.index)
    return restated[(states != stored["state"]) | (lineages != stored["lineage"]) | has_moved]


def _cycles_of_moved_rows(preview: ImportPreview, links: Links, after: Records) -> pd.Series:
    """By the id of each remembered row whose operation goes to another cycle, that cycle's uid."""
    changed = preview.changes["operations"].changed if "operations" in preview.changes else after.operations[:0]
    moved_ids = changed.index[changed["cycle"] != preview.stored.operations["cycle"][changed.index]]
    if moved_ids.empty:
        return pd.Series(dtype=float)
    moved = links.all_links[links.all_links[UID].isin(links.provenance.rows["operations"][UID][moved_ids])]
    return moved[UID].map(_cycle_uids_by_row("operations", preview, links, after)).groupby(moved["file_row"]).first()


def _stored_ids(rows: pd.DataFrame, stored: pd.DataFrame) -> np.ndarray:
    """A row that a file had once before takes its old place."""
    if stored.empty or rows.empty:
        return np.full(len(rows), -1)
    known = stored[FILE_ROW_KEY].drop_duplicates(keep="last").reset_index(names="id")
    return rows[FILE_ROW_KEY].merge(known, how="left")["id"].fillna(-1).to_numpy("int64")


def _with_links(rows: pd.DataFrame, preview: ImportPreview, links: Links, after: Records) -> pd.DataFrame:
    """With `links` and `cycle_uid`. A link to a row that was deleted is kept, so that the row stays deleted."""
    earlier = rows["earlier_id"].dropna().astype("int64")
    by_origin = dict(zip(earlier.index, parsed(links.provenance.file_rows["links"][earlier]), strict=True))
    for origin, columns in links.emptied_columns.items():
        by_origin[origin] = {slot: uid for slot, uid in by_origin.get(origin, {}).items() if slot not in columns}
    cycle_uids = links.cycle_uids(rows.index.to_series())
    for name, changes in preview.changes.items():
        if name in PUBLISHED_TABLES:
            continue
        told = changes.told[changes.told[ORIGIN].isin(rows.index) & changes.told[SLOT].notna()]
        # A ledger's row is linked to its operations, and its cycle is known through them.
        is_own_row = (told[SLOT] != "") | (told[ORIGIN].map(rows["kind"]) == name)
        told = told[is_own_row]
        for origin, slot, uid in zip(told[ORIGIN].tolist(), told[SLOT].tolist(), told[UID].tolist(), strict=True):
            by_origin.setdefault(origin, {})[slot] = int(uid)
        if name in ("operations", "damage"):
            of_rows = told[UID].map(_cycle_uids_by_row(name, preview, links, after))
            cycle_uids = of_rows.groupby(told[ORIGIN]).first().reindex(rows.index).fillna(cycle_uids)
    return rows.assign(links=[json.dumps(by_origin.get(origin, {})) for origin in rows.index], cycle_uid=cycle_uids)


def _cycle_uids_by_row(table: str, preview: ImportPreview, links: Links, after: Records) -> pd.Series:
    """By the uid of each row of that table after the import, that of its cycle."""

    def uids(name: str) -> pd.Series:
        stored = links.provenance.rows[name][UID].reindex(after[name].index).astype(float)
        return stored.fillna(after[name][UID]) if UID in after[name] else stored

    by_name = uids("cycles").groupby(after.cycles["cycle"]).last()
    of_stored = after[table]["cycle"].map(by_name).astype(float).set_axis(uids(table))
    return pd.concat([of_stored, preview.cycles_of_left_out.get(table, pd.Series(dtype=float))])
