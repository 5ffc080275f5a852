"""A diary calls every cut a harvest. Its latest does not end a cycle whose crop usually goes on."""

import pandas as pd

from cropyield_desktop.records.end_of_picking import SHORTEST_SILENCE_DAYS, silence_that_ends_picking, usually_goes_on
from cropyield_desktop.records.tables import CUTS, HARVEST, PICKING, PLANS, STARTS


def with_cycles_that_go_on(
    operations: pd.DataFrame, may_go_on: pd.Series, known: pd.DataFrame, cycles: pd.DataFrame, typed_cuts: pd.Series
) -> pd.DataFrame:
    """A sheet's operations, with only pickings for those of the cycles named in `may_go_on` that are likely to.

    `known` has the operations met before, and `cycles` has every `cycle`, `plot` and `crop`. `typed_cuts` is by crop.
    """
    done = pd.concat([known, operations], ignore_index=True).merge(cycles[["cycle", "plot", "crop"]], on="cycle")
    done = done[~done["operation"].isin(PLANS)]
    cuts = done[done["operation"].isin(CUTS)]
    if cuts.empty:
        return operations
    facts = _facts_of_cuts(cuts)
    in_doubt = (
        facts.index.isin(may_go_on) & _could_still_stand(facts, done) & ~_is_called_last(facts, operations, known)
    )

    ended_counts = facts[facts["has_harvest"] & ~in_doubt].groupby("crop")["count"].agg(list)
    going_on = [
        cycle.Index
        for cycle in facts[in_doubt].itertuples()
        if usually_goes_on(cycle.count, ended_counts.get(cycle.crop, []), typed_cuts.get(cycle.crop, 1))
    ]
    is_not_last = operations["cycle"].isin(going_on) & (operations["operation"] == HARVEST)
    return operations.assign(operation=operations["operation"].mask(is_not_last, PICKING))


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


def _could_still_stand(facts: pd.DataFrame, done: pd.DataFrame) -> pd.Series:
    """Not once its plot is sown again, or the records have gone on for long without it."""
    latest_sowings = done[done["operation"].isin(STARTS)].groupby("plot")["date"].max()
    sown_again = latest_sowings.reindex(facts["plot"]).set_axis(facts.index) >= facts["latest"]
    silence_days = silence_that_ends_picking(done[done["operation"].isin(CUTS)])
    longest_days = silence_days.reindex(facts["crop"], fill_value=SHORTEST_SILENCE_DAYS).set_axis(facts.index)
    return ~sown_again & ((done["date"].max() - facts["latest"]).dt.days < longest_days)


def _is_called_last(facts: pd.DataFrame, operations: pd.DataFrame, known: pd.DataFrame) -> pd.Series:
    """A sheet that calls some of a crop's cuts pickings means its harvests. So did whoever recorded one before."""
    picked_cycles = operations["cycle"][operations["operation"] == PICKING]
    has_own_word = facts["crop"].isin(facts["crop"][facts.index.isin(picked_cycles)])
    known_harvests = known[known["operation"] == HARVEST].groupby("cycle")["date"].max()
    return has_own_word | (known_harvests.reindex(facts.index) == facts["latest"])
