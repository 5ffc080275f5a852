"""Dates against their cycle. `records/contradictions.py` has those that cannot be true at all."""

from dataclasses import replace

import pandas as pd

from cropyield_desktop.records.faults import ORIGIN
from cropyield_desktop.records.labels import label
from cropyield_desktop.records.plausibility.doubt import Doubt, Proposal
from cropyield_desktop.records.tables import CUTS, HARVEST, PLANS, STARTS
from cropyield_desktop.runtime.messages import _

# The numbers in this file are judgements.
# Land is prepared before the sowing and cleared after the harvest, and a loss may be written down some days late.
_WORK_BEYOND_CYCLE = pd.Timedelta(days=90)
_LOSS_AFTER_HARVEST = pd.Timedelta(days=7)
# A season is unlikely when it is shorter than the crop's shortest, or longer than its longest, by this factor.
_FAR_FROM_SEASONS = 2
_MIN_SEASONS = 5


def date_doubts(proposal: Proposal) -> list[Doubt]:
    """Of losses and of work."""
    return _of_losses(proposal) + _of_work(proposal)


def _of_losses(proposal: Proposal) -> list[Doubt]:
    losses = proposal.changed("damage", "date", "cycle")
    if losses.empty:
        return []
    losses = proposal.with_facts(losses, "sown", "harvest").assign(operation="damage")
    doubts = _outside_cycle(losses, before=pd.Timedelta(0), after=_LOSS_AFTER_HARVEST)
    return [replace(doubt, always_asks=True) for doubt in doubts]


def _of_work(proposal: Proposal) -> list[Doubt]:
    work = proposal.changed("operations", "operation", "date", "cycle")
    if work.empty:
        return []
    work = proposal.with_facts(work[~work["operation"].isin(PLANS)], "crop", "sown", "harvest", "outcome", "weighed_on")
    tending = work[~work["operation"].isin([*STARTS, *CUTS])]
    return [
        *_outside_cycle(tending, before=_WORK_BEYOND_CYCLE, after=_WORK_BEYOND_CYCLE),
        *_cut_after_failure(work),
        *_weighed_in_future(work, proposal.today),
        *_unlikely_seasons(work, proposal),
    ]


def _outside_cycle(rows: pd.DataFrame, before: pd.Timedelta, after: pd.Timedelta) -> list[Doubt]:
    early = [
        _mild(row[ORIGIN], _("{what} is before the sowing on {date}.", what=_named(row), date=row["sown"].date()))
        for row in rows[rows["date"] < rows["sown"] - before].to_dict("records")
    ]
    late = [
        _mild(row[ORIGIN], _("{what} is after the harvest on {date}.", what=_named(row), date=row["harvest"].date()))
        for row in rows[rows["date"] > rows["harvest"] + after].to_dict("records")
    ]
    return early + late


def _cut_after_failure(work: pd.DataFrame) -> list[Doubt]:
    late = work[work["operation"].isin(CUTS) & (work["outcome"] != "harvested") & (work["date"] > work["weighed_on"])]
    return [
        _mild(
            row[ORIGIN],
            _("{what} is after the crop was given up on {date}.", what=_named(row), date=row["weighed_on"].date()),
        )
        for row in late.to_dict("records")
    ]


def _weighed_in_future(work: pd.DataFrame, today: pd.Timestamp) -> list[Doubt]:
    return [
        _mild(row[ORIGIN], _("{what} has a weight, but that day has not come.", what=_named(row)))
        for row in work[work["quantity_kg"].notna() & (work["date"] > today)].to_dict("records")
    ]


def _unlikely_seasons(work: pd.DataFrame, proposal: Proposal) -> list[Doubt]:
    if len(proposal.before.cycles) < _MIN_SEASONS or work["harvest"].isna().all():
        return []
    facts_before = proposal.facts_before
    past_days = (facts_before["harvest"] - facts_before["sown"]).dt.days.dropna().groupby(facts_before["crop"])
    usual = past_days.agg(["min", "median", "max"])[past_days.size() >= _MIN_SEASONS]
    cycles = work[work["operation"].isin([*STARTS, HARVEST])].drop_duplicates("cycle").join(usual, on="crop")
    cycles["days"] = (cycles["harvest"] - cycles["sown"]).dt.days
    is_far = (cycles["days"] < cycles["min"] / _FAR_FROM_SEASONS) | (cycles["days"] > cycles["max"] * _FAR_FROM_SEASONS)
    return [
        _mild(
            cycle[ORIGIN],
            _(
                "{cycle}: the days from sowing to harvest are {days:.0f}, where this crop takes about {usual:.0f}.",
                cycle=cycle["cycle"],
                days=cycle["days"],
                usual=cycle["median"],
            ),
        )
        for cycle in cycles[is_far].to_dict("records")
    ]


def _named(row: dict[str, pd.Timestamp]) -> str:
    what = _("Loss") if row["operation"] == "damage" else label(row["operation"])
    return _("{cycle}: {what} on {date}", cycle=row["cycle"], what=what, date=row["date"].date())


def _mild(origin: int, words: str) -> Doubt:
    return Doubt(origin, words, always_asks=False)
