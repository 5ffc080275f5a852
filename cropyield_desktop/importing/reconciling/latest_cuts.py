"""A diary calls every cut a harvest. Its latest does not end a cycle whose crop usually goes on.

Such a cut is stored as a picking, and stays one. `records/end_of_picking.py` says when that cycle is over.
"""

import numpy as np
import pandas as pd

from cropyield_desktop.records.end_of_picking import SHORTEST_SILENCE_DAYS, silence_that_ends_picking, usually_goes_on
from cropyield_desktop.records.tables import CUTS, HARVEST, PICKING, PLANNED_HARVEST, PLANS, STARTS


def cycles_that_go_on(
    operations: pd.DataFrame, known: pd.DataFrame, cycles: pd.DataFrame, typed: pd.DataFrame
) -> list[str]:
    """The names of the cycles whose latest harvest in a sheet's operations is likely not to be the last.

    `known` has the operations met before, and `cycles` has every `cycle`, `plot` and `crop`. `typed` has the `cuts`
    and `days_between_cuts` by crop.
    """
    done = pd.concat([known, operations], ignore_index=True).merge(cycles[["cycle", "plot", "crop"]], on="cycle")
    done = done[~done["operation"].isin(PLANS)]
    cuts = done[done["operation"].isin(CUTS)]
    if cuts.empty:
        return []
    facts = _facts_of_cuts(cuts)
    is_open_ended = facts.index.isin(operations["cycle"]) & ~_is_called_last(facts, operations, known)
    is_settled = _latest_of(known, PICKING, facts) == facts["latest"]
    is_announced = _latest_of(operations, PLANNED_HARVEST, facts) > facts["latest"]
    could_stand = _could_still_stand(facts, done, typed["days_between_cuts"])

    has_ended = (facts["has_harvest"] & ~(is_open_ended & could_stand)) | ~could_stand
    ended_counts = facts[has_ended].groupby("crop")["count"].agg(list)
    likely = [
        cycle.Index
        for cycle in facts[is_open_ended & could_stand].itertuples()
        if usually_goes_on(cycle.count, ended_counts.get(cycle.crop, []), typed["cuts"].get(cycle.crop, np.nan))
    ]
    return [*likely, *facts.index[is_open_ended & (is_settled | is_announced)]]


def _facts_of_cuts(cuts: pd.DataFrame) -> pd.DataFrame:
    """By cycle: `plot`, `crop`, the `count` of its days of cutting, the `latest`, and whether it `has_harvest`."""
    marked = cuts.assign(is_harvest=cuts["operation"] == HARVEST)
    return marked.groupby("cycle").agg(
        plot=("plot", "first"),
        crop=("crop", "first"),
        count=("date", "nunique"),
        latest=("date", "max"),
        has_harvest=("is_harvest", "any"),
    )


def _latest_of(operations: pd.DataFrame, operation: str, facts: pd.DataFrame) -> pd.Series:
    """For each cycle of the facts, the latest date of that operation."""
    return operations[operations["operation"] == operation].groupby("cycle")["date"].max().reindex(facts.index)


def _could_still_stand(facts: pd.DataFrame, done: pd.DataFrame, typed_pause_days: pd.Series) -> pd.Series:
    """Not once its plot is sown again, or the records have gone on for long without it."""
    latest_sowings = done[done["operation"].isin(STARTS)].groupby("plot")["date"].max()
    sown_again = latest_sowings.reindex(facts["plot"]).set_axis(facts.index) >= facts["latest"]
    silence_days = silence_that_ends_picking(done[done["operation"].isin(CUTS)], typed_pause_days)
    longest_days = silence_days.reindex(facts["crop"], fill_value=SHORTEST_SILENCE_DAYS).set_axis(facts.index)
    return ~sown_again & ((done["date"].max() - facts["latest"]).dt.days < longest_days)


def _is_called_last(facts: pd.DataFrame, operations: pd.DataFrame, known: pd.DataFrame) -> pd.Series:
    """A sheet that calls some of a crop's cuts pickings means its harvests. So did whoever recorded one before."""
    picked_cycles = operations["cycle"][operations["operation"] == PICKING]
    has_own_word = facts["crop"].isin(facts["crop"][facts.index.isin(picked_cycles)])
    return has_own_word | (_latest_of(known, HARVEST, facts) == facts["latest"])
