"""Putting right what is wrong only once both workspaces' rows stand together. Either way round gives the same."""

import pandas as pd

from cropyield_desktop.merging.meeting import BY_PRODUCT, Meeting
from cropyield_desktop.merging.sides import Side
from cropyield_desktop.records.cycle_names import unused_name
from cropyield_desktop.records.frames import as_stored
from cropyield_desktop.records.provenance import INHERITED, took_from_plot
from cropyield_desktop.records.tables import CUTS, HARVEST, NAMED_TABLES, PICKING
from cropyield_desktop.runtime.messages import _, listed


def put_right(meeting: Meeting, joined: Side) -> None:
    """Alter the joined tables in place."""
    for column, table in NAMED_TABLES.items():
        _tell_names_apart(meeting, table, joined.tables[table], column)
    _leave_one_harvest(meeting, joined)
    _follow_corrected_areas(meeting, joined)


def _set(meeting: Meeting, table: str, rows: pd.DataFrame, uid: int, column: str, value: object) -> None:
    meeting.note_entry(table, uid, column, as_stored(rows.at[uid, column]), value, BY_PRODUCT)
    rows.at[uid, column] = value


def _tell_names_apart(meeting: Meeting, table: str, rows: pd.DataFrame, column: str) -> None:
    clashing = rows[column][rows[column].duplicated(keep=False)]
    clashing = clashing[sorted(clashing.index, key=meeting.common_uid)]
    used = set(rows[column]) if len(clashing) else set()
    renamed = []
    for uid, name in clashing[clashing.duplicated()].items():
        renamed.append(unused_name(name, used))
        used.add(renamed[-1])
        _set(meeting, table, rows, uid, column, renamed[-1])
    if renamed:
        meeting.notes.append(
            _("Two different things had one name, so one of each is now: {names}.", names=listed(renamed))
        )


def _leave_one_harvest(meeting: Meeting, joined: Side) -> None:
    """Where one office went on cutting after the other's harvest, that was a picking."""
    operations = joined.tables["operations"]
    cuts = operations[operations["operation"].isin(CUTS)]
    cuts = cuts[cuts["cycle"].duplicated(keep=False)]
    order = cuts.assign(is_harvest=cuts["operation"] == HARVEST, uid=cuts.index.map(meeting.common_uid))
    order = order.sort_values(["date", "is_harvest", "uid"])
    too_early = order[order["is_harvest"] & order.duplicated("cycle", keep="last")]
    for uid in too_early.index:
        _set(meeting, "operations", operations, uid, "operation", PICKING)
    if len(too_early):
        names = listed(too_early["cycle"].map(joined.tables["cycles"]["cycle"]).unique())
        meeting.notes.append(_("A harvest that has another cut after it is now a picking, in: {names}.", names=names))


def _follow_corrected_areas(meeting: Meeting, joined: Side) -> None:
    """A growing cycle that took its plot's area follows the other office's correction of that."""
    cycles, operations = joined.tables["cycles"], joined.tables["operations"]
    is_growing = cycles["outcome"].isna() & cycles["yield_kg_ha"].isna()
    is_growing &= ~cycles.index.isin(operations["cycle"][operations["operation"] == HARVEST])
    growing = cycles[is_growing & took_from_plot(cycles[INHERITED], "area_ha")]
    corrected_ha = growing["plot"].map(joined.tables["plots"]["area_ha"])
    for side, other in ((meeting.mine, meeting.theirs), (meeting.theirs, meeting.mine)):
        had_old_area = growing["area_ha"] == growing["plot"].map(side.tables["plots"]["area_ha"])
        follows = (
            had_old_area & ~growing.index.isin(other.tables["cycles"].index) & (corrected_ha != growing["area_ha"])
        )
        for uid, area_ha in corrected_ha[follows].dropna().items():
            _set(meeting, "cycles", cycles, uid, "area_ha", area_ha)
