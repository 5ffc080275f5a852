"""Merging a plot or crop that was typed in two ways."""

import pandas as pd

from cropyield_desktop.app.writing import write
from cropyield_desktop.records.edits import Edits
from cropyield_desktop.records.frames import Records
from cropyield_desktop.records.labels import label
from cropyield_desktop.records.tables import TABLES
from cropyield_desktop.runtime.messages import Refusal, _
from cropyield_desktop.store.workspace import Workspace


def merge_names(workspace: Workspace, table: str, names: list[str], kept: str) -> None:
    """Move all records of these `plots`, `crops` or `growers` to the one that is `kept`, as later imports will."""
    column = TABLES[table].key[0]
    old_names = [name for name in names if name != kept]
    if not old_names:
        raise Refusal(_("Choose at least one other name to merge."))

    def edits_for(records: Records) -> Edits:
        rows = records[table]
        going = rows[rows[column].isin(old_names)]
        staying = rows[rows[column] == kept]
        changed = _moved_rows(records, table, old_names, kept)
        if table == "plots":
            changed["cycles"] = changed["cycles"].join(_areas_and_stations(records, going))
        elif table == "crops":
            _refuse_clashing_yields(records, old_names, kept)
            changed["attributes"] = changed["attributes"].loc[
                _inherited(records.attributes, "attribute", old_names, kept)
            ]
            units = _inherited(records.counted_units, "unit", old_names, kept)
            changed["counted_units"] = changed["counted_units"].loc[units]
            changed["phases"] = changed["phases"].loc[_inherited_phases(records, old_names, kept)]
        # Blank cells of the row that stays are filled from those that go.
        changed[table] = pd.concat([staying, going]).bfill().head(1)
        aliases = pd.DataFrame({"alias": old_names, column: kept})
        return Edits({"aliases": aliases}, changed, {table: going.index})

    write(workspace, _("Merge into {name}", name=kept), edits_for)


def _moved_rows(records: Records, table: str, old_names: list[str], kept: str) -> dict[str, pd.DataFrame]:
    """For each table that refers to this one, its rows of the old names, with the kept name alone."""
    column = TABLES[table].key[0]
    referring = [name for name, other in TABLES.items() if table in other.references]
    return {
        name: pd.DataFrame({column: kept}, records[name].index[records[name][column].isin(old_names)])
        for name in referring
    }


def _areas_and_stations(records: Records, plots: pd.DataFrame) -> pd.DataFrame:
    """The area and station of each cycle on these plots. A cycle with none of its own keeps its old plot's."""
    cycles = records.cycles[records.cycles["plot"].isin(plots["plot"])]
    of_plot = plots.set_index("plot").reindex(cycles["plot"]).set_axis(cycles.index)
    return cycles[["area_ha", "station"]].fillna(of_plot[["area_ha", "station"]])


def _inherited_phases(records: Records, old_names: list[str], kept: str) -> pd.Index:
    """The ids of the phases that move. A crop has one set of phases: its own, or else the first that it is given."""
    phases = records.phases
    if (phases["crop"] == kept).any():
        return phases.index[:0]
    first_giver = phases["crop"][phases["crop"].isin(old_names)].head(1)
    return phases.index[phases["crop"].isin(first_giver)]


def _inherited(rows: pd.DataFrame, about: str, old_names: list[str], kept: str) -> pd.Index:
    """The ids of the marks or counted units that move: the first `about` each thing that the kept crop has none for."""
    offered = rows[rows["crop"].isin(old_names) & ~rows[about].isin(rows[about][rows["crop"] == kept])]
    return offered.drop_duplicates(about).index


def _refuse_clashing_yields(records: Records, old_names: list[str], kept: str) -> None:
    merged = records.yields.replace({"crop": dict.fromkeys(old_names, kept)})
    if merged.duplicated(list(TABLES["yields"].key)).any():
        raise Refusal(
            _("Both have {table} for the same region and year. Delete one of each pair first.", table=label("yields"))
        )
