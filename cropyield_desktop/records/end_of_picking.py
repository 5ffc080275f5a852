"""When picking has begun, and when it is over although no cut was called the last. Nobody knows that on the day."""

from dataclasses import replace

import pandas as pd

from cropyield_desktop.records.frames import DATE_TYPE, Records
from cropyield_desktop.records.tables import CUTS, HARVEST, PICKING, SOWING, STARTS, TRANSPLANTING
from cropyield_desktop.records.units import AREA_TOLERANCE

# The numbers in this file are judgements.
# One cycle that went on is not yet what a crop usually does. With this many cuts, a cycle speaks for itself.
_MIN_CYCLES = 2
_CUTS_THAT_SHOW_PICKING = 5
# Picking is over after this many times the crop's longest usual pause, and no sooner than in four weeks.
_PAUSES = 2
_USUAL_PAUSE_QUANTILE = 0.9
SHORTEST_SILENCE_DAYS = 28
_PAUSE_BESIDE_ANOTHER_CROP = pd.Timedelta(days=10)
# A picking before this share of the usual days to the first cut may be a thinning, with the crop itself still to come.
_THINNING_SHARE = 0.75


def usually_goes_on(cut_count: int, past_counts: list[int], typed_count: float) -> bool:
    """Whether most of the crop's past cycles that had so many cuts had another. With none, the typed number tells."""
    as_many = [past for past in past_counts if past >= cut_count]
    if not past_counts and typed_count >= cut_count:
        return typed_count > cut_count
    if not as_many:
        return cut_count >= _CUTS_THAT_SHOW_PICKING
    went_on = len(as_many) - as_many.count(cut_count)
    return went_on >= _MIN_CYCLES and went_on > as_many.count(cut_count)


def thinning_until(records: Records, facts: pd.DataFrame) -> pd.Series:
    """For each of these `cycle_facts`, the date before which a cut is too early to be its first. NaT if unknown."""
    ended = facts[facts["harvest"].notna()]
    learnt_days = (ended["first_cut"] - ended["sown"]).dt.days.groupby(ended["crop"]).median()
    usual_days = learnt_days.combine_first(records.crops.set_index("crop")["expected_days"])
    return facts["sown"] + _as_days(_THINNING_SHARE * facts["crop"].map(usual_days))


def silence_that_ends_picking(cuts: pd.DataFrame, typed_pause_days: pd.Series) -> pd.Series:
    """By crop, the days: from these cuts' `crop`, `cycle` and `date`, or else as typed. A crop cut once has none."""
    pauses = cuts.sort_values("date").groupby("cycle")["date"].diff().dt.days
    longest_pauses = pauses[pauses > 0].groupby([cuts["crop"], cuts["cycle"]]).max()
    usual_days = longest_pauses.astype(float).groupby(level="crop").quantile(_USUAL_PAUSE_QUANTILE)
    return (_PAUSES * usual_days.combine_first(typed_pause_days)).dropna().clip(lower=SHORTEST_SILENCE_DAYS)


def lapsed_pickings(records: Records, facts: pd.DataFrame) -> pd.Series:
    """By cycle id, for the open cycles whose picking is over: the day from which it is. `facts` are `cycle_facts`.

    Silence counts only as far as other records have gone on, so that a clerk who is behind ends nothing.
    """
    being_picked = facts[facts["first_cut"].notna() & facts["harvest"].isna() & facts["closed_on"].isna()]
    if being_picked.empty:
        return pd.Series(dtype=DATE_TYPE)
    cuts = records.operations[records.operations["operation"].isin(CUTS)].merge(facts[["cycle", "crop", "harvest"]])
    last_sign_of_life = being_picked[["last_operation", "planned_harvest"]].max(axis="columns")
    silent_on = last_sign_of_life + _as_days(being_picked["crop"].map(_silence_days_by_crop(records, cuts)))
    replanted_on = _replanted_on(records, facts, being_picked.assign(alive_on=last_sign_of_life))
    lapses_on = pd.concat([silent_on, replanted_on], axis="columns").min(axis="columns")

    latest_cut = being_picked["cycle"].map(cuts.groupby("cycle")["date"].max())
    only_thinned = latest_cut < thinning_until(records, facts)[being_picked.index]
    return lapses_on[(lapses_on <= facts["last_operation"].max()) & ~only_thinned].astype(DATE_TYPE)


def with_latest_pickings_as_harvests(records: Records, cycle_names: pd.Series) -> Records:
    """The records as they would be had the latest picking of each of these cycles been called its harvest."""
    operations = records.operations
    pickings = operations[(operations["operation"] == PICKING) & operations["cycle"].isin(cycle_names)]
    is_latest = operations.index.isin(pickings.groupby("cycle")["date"].idxmax())
    return replace(records, operations=operations.assign(operation=operations["operation"].mask(is_latest, HARVEST)))


def _as_days(numbers: pd.Series) -> pd.Series:
    return pd.to_timedelta(numbers.astype(float).round(), "D")


def _silence_days_by_crop(records: Records, cuts: pd.DataFrame) -> pd.Series:
    """From the ended cycles, or else what is typed, or else the cycles that have long been picked."""
    typed_days = records.crops.set_index("crop")["days_between_cuts"]
    known_days = silence_that_ends_picking(cuts[cuts["harvest"].notna()], typed_days)
    of_long_picked = cuts[cuts.groupby("cycle")["date"].transform("nunique") >= _CUTS_THAT_SHOW_PICKING]
    return known_days.combine_first(silence_that_ends_picking(of_long_picked, typed_days))


def _replanted_on(records: Records, facts: pd.DataFrame, being_picked: pd.DataFrame) -> pd.Series:
    """By cycle id, the first day since its `alive_on` on which its plot got a crop that has no room beside it."""
    starts = records.operations[records.operations["operation"].isin(STARTS)]
    starts = starts.merge(facts[["cycle", "plot", "crop", "area_ha"]])
    # Seeds of a crop that is planted out later are sown in a nursery, while the plot is still in use.
    is_planted_out = (starts["operation"] == TRANSPLANTING).groupby(starts["crop"]).transform("any")
    in_the_ground = starts[~(is_planted_out & (starts["operation"] == SOWING))]

    pairs = being_picked.reset_index(names="id").merge(in_the_ground, on="plot", suffixes=("", "_new"))
    plot_ha = pairs["plot"].map(records.plots.set_index("plot")["area_ha"])
    lacks_room = pairs["area_ha"] + pairs["area_ha_new"] > plot_ha * (1 + AREA_TOLERANCE)
    replaces = lacks_room & (pairs["date"] >= pairs["alive_on"]) & (pairs["cycle"] != pairs["cycle_new"])
    # Another crop may be sown in a nursery, or on a part whose area nobody typed, so the picking must have paused too.
    paused_on = (pairs["alive_on"] + _PAUSE_BESIDE_ANOTHER_CROP).where(pairs["crop"] != pairs["crop_new"])
    pairs["date"] = pairs["date"].mask(paused_on > pairs["date"], paused_on)
    return pairs[replaces].groupby("id")["date"].min().reindex(being_picked.index)
