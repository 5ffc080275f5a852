"""What the product made up from a file's values follows when those are corrected: cycles' names, and plots' areas."""

import pandas as pd

from cropyield_desktop.importing.reconciling.entries import OPENING_OPERATIONS
from cropyield_desktop.records.cycle_names import new_cycle_names
from cropyield_desktop.records.edits import Edits
from cropyield_desktop.records.frames import Records, are_same
from cropyield_desktop.records.plausibility.doubt import Proposal


def made_up_again(proposal: Proposal, guessed_plot_ids: pd.Index) -> Edits:
    """`guessed_plot_ids` are of the plots that only a ledger or diary has mentioned."""
    names = _new_names(proposal)
    aliases = pd.DataFrame({"alias": proposal.after.cycles["cycle"][names.index], "cycle": names})
    areas_ha = _new_areas_ha(proposal, guessed_plot_ids)
    changed = {"cycles": names.to_frame("cycle"), "plots": areas_ha.to_frame("area_ha")}
    return Edits(new={"aliases": aliases}, changed=changed, source="product")


def _new_names(proposal: Proposal) -> pd.Series:
    """By id, for the cycles that are named for a plot or a sowing which is no longer theirs."""
    before, after = _plots_and_sowings(proposal.before), _plots_and_sowings(proposal.after)
    after = after.loc[after.index.intersection(before.index)]
    before = before.loc[after.index]
    moved = after[(after["plot"] != before["plot"]) | (after["date"] != before["date"])]
    was = before.loc[moved.index]
    old_names = [new_cycle_names([plot], [date], [])[0] for plot, date in zip(was["plot"], was["date"], strict=True)]
    moved = moved[moved["cycle"] == pd.Series(old_names, moved.index, dtype="str")]
    names = new_cycle_names(moved["plot"], moved["date"], proposal.after.cycles["cycle"])
    return pd.Series(names, moved.index, dtype="str")


def _plots_and_sowings(records: Records) -> pd.DataFrame:
    """A cycle with no sowing goes by its first date."""
    openings = records.operations[records.operations["operation"].isin(OPENING_OPERATIONS)]
    first_dates = records.operations.groupby("cycle")["date"].min()
    dates = openings.groupby("cycle")["date"].min().reindex(first_dates.index).fillna(first_dates)
    return records.cycles[["cycle", "plot"]].join(dates, on="cycle").dropna()


def _new_areas_ha(proposal: Proposal, guessed_plot_ids: pd.Index) -> pd.Series:
    """By id, for the plots that were taken to be as large as their largest cycle, where that is corrected."""
    plots = proposal.after.plots[proposal.after.plots.index.isin(guessed_plot_ids)]
    corrected = proposal.changed("cycles", "area_ha")
    plots = plots[plots["plot"].isin(corrected["plot"][corrected.index >= 0])]
    before_ha, after_ha = (
        plots["plot"].map(records.cycles.groupby("plot")["area_ha"].max()).astype(float)
        for records in (proposal.before, proposal.after)
    )
    return after_ha[are_same(plots["area_ha"], before_ha) & after_ha.notna() & ~are_same(after_ha, before_ha)]
