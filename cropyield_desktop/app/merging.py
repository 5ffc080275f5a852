"""Merging a plot or crop that was typed two ways."""

import pandas as pd

from cropyield_desktop.records.labels import label
from cropyield_desktop.records.tables import TABLES
from cropyield_desktop.runtime.messages import Refusal, _
from cropyield_desktop.store.workspace import Workspace


def merge_into(workspace: Workspace, table: str, names: list[str], kept: str) -> None:
    """Everything of the `names` moves to `kept`, and later imports read those names as `kept`."""
    column, names = TABLES[table].key[0], [name for name in names if name != kept]
    if not names:
        raise Refusal(_("Choose at least one other name to merge."))
    with workspace.change(_("Merge into {name}", name=kept)) as change:
        records = workspace.records()
        rows = records[table]
        going, staying = rows[rows[column].isin(names)], rows[rows[column] == kept]
        if table == "plots":
            # Cycles that took their area or station from their plot keep that plot's.
            cycles = records.cycles[records.cycles["plot"].isin(names)]
            own = going.set_index("plot").reindex(cycles["plot"]).set_axis(cycles.index)
            change.update("cycles", cycles[["area_ha", "station"]].fillna(own[["area_ha", "station"]]))
        for name, child in TABLES.items():
            if any(each.refers_to == table for each in child.columns):
                moving = records[name][records[name][column].isin(names)]
                if name == "phases":
                    # One crop has one set of phases: its own, or else the first that it is given.
                    inherited = moving[column].head(0 if (records.phases[column] == kept).any() else 1)
                    moving = moving[moving[column].isin(inherited)]
                if (
                    name == "yields"
                    and records.yields.replace({column: dict.fromkeys(names, kept)}).duplicated(list(child.key)).any()
                ):
                    raise Refusal(
                        _(
                            "Both have {table} for the same region and year. Delete one of each pair first.",
                            table=label(name),
                        )
                    )
                change.update(name, moving[[]].assign(**{column: kept}))
        change.update(table, pd.concat([staying, going]).bfill().head(1))
        change.delete(table, going.index)
        change.insert("aliases", pd.DataFrame({"alias": names, column: kept}))
