"""New rows that may be stored ones over again: an order, a loss, or a name that is only spelt differently."""

import pandas as pd

from cropyield_desktop.records.faults import ORIGIN
from cropyield_desktop.records.frames import are_same
from cropyield_desktop.records.plausibility.doubt import Doubt, Proposal
from cropyield_desktop.records.units import amount
from cropyield_desktop.runtime.messages import _

# A judgement: two losses this near are more likely one storm.
SAME_STORM = pd.Timedelta(days=3)


def repeat_doubts(proposal: Proposal) -> list[Doubt]:
    """Rows that come together are meant to stand together, so each is compared only with what was there."""
    return [*_overlapping_orders(proposal), *_losses_to_one_storm(proposal), *_names_spelt_otherwise(proposal)]


def _overlapping_orders(proposal: Proposal) -> list[Doubt]:
    orders = proposal.changed("contracts", "buyer", "crop", "week_start", "until")
    if orders.empty:
        return []
    others = proposal.after.contracts.drop(orders.index).reset_index(names="id")
    pairs = _with_weeks(orders).merge(_with_weeks(others), on=["buyer", "crop"], suffixes=("", "_there"))
    pairs = pairs[(pairs["first"] <= pairs["last_there"]) & (pairs["first_there"] <= pairs["last"])]
    pairs = pairs.assign(is_equal=are_same(pairs["quantity_kg"], pairs["quantity_kg_there"]))
    return [
        Doubt(
            pair[ORIGIN],
            _(
                "{buyer} has ordered {weight} of {crop} for the week of {date} already. This order would be added.",
                buyer=pair["buyer"],
                weight=amount("quantity_kg", pair["quantity_kg_there"]),
                crop=pair["crop"],
                date=max(pair["first"], pair["first_there"]).date(),
            ),
            always_asks=pair["is_equal"],
            beside=("contracts", pair["id"]),
        )
        for pair in pairs.sort_values("is_equal").drop_duplicates(ORIGIN, keep="last").to_dict("records")
    ]


def _with_weeks(orders: pd.DataFrame) -> pd.DataFrame:
    """With the `first` Monday and the `last` day on which each runs."""
    first = orders["week_start"] - pd.to_timedelta(orders["week_start"].dt.day_of_week, "D")
    return orders.assign(first=first, last=orders["until"].fillna(first))


def _losses_to_one_storm(proposal: Proposal) -> list[Doubt]:
    losses = proposal.changed("damage", "cycle", "date")
    if losses.empty:
        return []
    others = proposal.after.damage.drop(losses.index).reset_index(names="id")
    pairs = losses.merge(others, on="cycle", suffixes=("", "_there"))
    return [
        Doubt(
            pair[ORIGIN],
            _(
                "{cycle}: a loss of {loss:g}% is recorded for {date} already. This would be a second one.",
                cycle=pair["cycle"],
                loss=pair["loss_pct_there"],
                date=pair["date_there"].date(),
            ),
            always_asks=False,
            beside=("damage", pair["id"]),
        )
        for pair in pairs[(pairs["date"] - pairs["date_there"]).abs() <= SAME_STORM].to_dict("records")
    ]


def _names_spelt_otherwise(proposal: Proposal) -> list[Doubt]:
    doubts = []
    for column, table, mentioning in (
        ("plot", "plots", ["plots"]),
        ("crop", "crops", ["crops", "cycles", "contracts"]),
    ):
        names = proposal.after[table][column]
        staying = names[names.isin(proposal.before[table][column])]
        if staying.empty or len(staying) == len(names):
            continue
        ids = {_folded(name): row_id for row_id, name in staying.items()}
        mentions = pd.concat([proposal.changed(name, column)[[column, ORIGIN]] for name in mentioning])
        for name, origin in mentions[~mentions[column].isin(staying)].drop_duplicates(column).itertuples(index=False):
            if (row_id := ids.get(_folded(name))) is not None:
                words = _("“{name}” would be new, but there is “{other}” already.", name=name, other=staying[row_id])
                doubts.append(Doubt(origin, words, always_asks=True, beside=(table, row_id)))
    return doubts


def _folded(name: str) -> str:
    return "".join(name.casefold().split())
