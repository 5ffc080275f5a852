"""When picking is over although no cut was called the last. Nobody knows on the day that it will be."""

from dataclasses import replace

import pandas as pd

from cropyield_desktop.records.frames import DATE_TYPE, Records
from cropyield_desktop.records.tables import CUTS, HARVEST, PICKING

# The numbers in this file are judgements.
# One cycle that went on is not yet what a crop usually does.
_MIN_CYCLES = 2
# Picking is over after this many times the crop's longest usual pause, and no sooner than in four weeks.
_PAUSES = 2
_USUAL_PAUSE_QUANTILE = 0.9
SHORTEST_SILENCE_DAYS = 28
# A picking before this share of the usual days to the first cut is a thinning, and the crop itself is still to come.
THINNING_SHARE = 0.75


def usually_goes_on(cut_count: int, past_counts: list[int], typed_count: float) -> bool:
    """Whether most of the crop's past cycles that had so many cuts had another. With none, the typed number tells."""
    if not past_counts:
        return typed_count > cut_count
    went_on = sum(past > cut_count for past in past_counts)
    return went_on >= _MIN_CYCLES and went_on > past_counts.count(cut_count)


def silence_that_ends_picking(cuts: pd.DataFrame) -> pd.Series:
    """By crop, the days. `cuts` has the `crop`, `cycle` and `date` of ended cycles' cuts. A crop cut once has none."""
    pauses = cuts.sort_values("date").groupby("cycle")["date"].diff().dt.days
    longest_pauses = pauses[pauses > 0].groupby([cuts["crop"], cuts["cycle"]]).max()
    usual_days = longest_pauses.astype(float).groupby(level="crop").quantile(_USUAL_PAUSE_QUANTILE)
    return (_PAUSES * usual_days).clip(lower=SHORTEST_SILENCE_DAYS)


def lapsed_pickings(records: Records, facts: pd.DataFrame) -> pd.Series:
    """By cycle id, for the open cycles whose picking is over: the day from which it is. `facts` are `cycle_facts`.

    Silence counts only as far as other records have gone on, so that a clerk who is behind ends nothing.
    """
    being_picked = facts[facts["first_cut"].notna() & facts["harvest"].isna() & facts["closed_on"].isna()]
    if being_picked.empty:
        return pd.Series(dtype=DATE_TYPE)
    ended = facts[facts["harvest"].notna()]
    cuts = records.operations[records.operations["operation"].isin(CUTS)]
    silence_days = _silence_days_by_crop(records, cuts.merge(ended[["cycle", "crop"]]))

    last_sign_of_life = being_picked[["last_operation", "planned_harvest"]].max(axis="columns")
    lapses_on = last_sign_of_life + pd.to_timedelta(being_picked["crop"].map(silence_days).astype(float).round(), "D")
    usual_age_days = (ended["first_cut"] - ended["sown"]).dt.days.groupby(ended["crop"]).median()
    age_days = (being_picked["cycle"].map(cuts.groupby("cycle")["date"].max()) - being_picked["sown"]).dt.days
    only_thinned = age_days < THINNING_SHARE * being_picked["crop"].map(usual_age_days).astype(float)
    return lapses_on[(lapses_on <= facts["last_operation"].max()) & ~only_thinned].astype(DATE_TYPE)


def with_latest_pickings_as_harvests(records: Records, cycle_names: pd.Series) -> Records:
    """The records as they would be had the latest picking of each of these cycles been called its harvest."""
    operations = records.operations
    pickings = operations[(operations["operation"] == PICKING) & operations["cycle"].isin(cycle_names)]
    is_latest = operations.index.isin(pickings.groupby("cycle")["date"].idxmax())
    return replace(records, operations=operations.assign(operation=operations["operation"].mask(is_latest, HARVEST)))


def _silence_days_by_crop(records: Records, cuts_of_ended: pd.DataFrame) -> pd.Series:
    typed_days = _PAUSES * records.crops.set_index("crop")["days_between_cuts"]
    return silence_that_ends_picking(cuts_of_ended).combine_first(typed_days.clip(lower=SHORTEST_SILENCE_DAYS))
