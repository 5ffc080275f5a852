"""What follows from some edits: cycles take their plot's corrected area, and results with no date get one."""

from collections.abc import Callable
from typing import NamedTuple

import pandas as pd

from cropyield_desktop.records.decisions import CHOICES, Conflict, Decisions
from cropyield_desktop.records.frames import are_same
from cropyield_desktop.records.plausibility.doubt import Proposal
from cropyield_desktop.records.provenance import took_from_plot
from cropyield_desktop.records.row_words import cells_in_words
from cropyield_desktop.records.tables import TAKEN_FROM_PLOT
from cropyield_desktop.runtime.messages import ngettext


class FollowUps(NamedTuple):
    """The cycles' cells that change besides."""

    cells: list[pd.Series]
    """Each has one column's new values, by cycle id, and that column's name."""
    conflicts: list[Conflict]


def follow_ups(proposal: Proposal, inherited: Callable[[], pd.Series], decisions: Decisions) -> FollowUps:
    """`inherited` gives, by cycle id, the names of the columns that each took from its plot."""
    cells = [_dates_of_results(proposal)]
    conflicts = []
    for column in TAKEN_FROM_PLOT:
        if not (proposal.changed("plots", column).index >= 0).any():
            continue
        cycles = _with_plots_old_value(proposal, column)
        took_it = took_from_plot(inherited().reindex(cycles.index), column)
        follows = took_it & proposal.facts["closed_on"][cycles.index].isna()
        for _plot, others in cycles[~follows].groupby("plot"):
            conflicts.append(_conflict(others, column))
            follows[others.index] = decisions.on(conflicts[-1]) == "follow"
        cells.append(cycles["corrected"][follows].rename(column))
    return FollowUps([values for values in cells if len(values)], conflicts)


def _with_plots_old_value(proposal: Proposal, column: str) -> pd.DataFrame:
    """The stored cycles that still have what their plot had, with the plot's `corrected` value."""
    plots = proposal.changed("plots", column)
    plots = plots.assign(corrected=plots[column], old=proposal.before.plots[column]).dropna(subset=["corrected", "old"])
    if column == "station":
        # A renamed station is the same one.
        plots = plots[plots["old"].isin(proposal.after.stations["station"])]
    cycles = proposal.after.cycles[["plot", column]].join(plots.set_index("plot")[["corrected", "old"]], on="plot")
    before = proposal.before.cycles[column].reindex(cycles.index)
    return cycles[cycles["old"].notna() & are_same(cycles[column], cycles["old"]) & are_same(cycles[column], before)]


def _conflict(cycles: pd.DataFrame, column: str) -> Conflict:
    first = cycles.iloc[0]
    subject = ngettext(
        "Plot {plot}, {count} cycle that is over or was given this value itself",
        "Plot {plot}, {count} cycles that are over or were given this value themselves",
        len(cycles),
        plot=first["plot"],
    )
    here, there = (cells_in_words({column: first[name]}, [column]) for name in ("old", "corrected"))
    return Conflict("past_cycles", f"{column} {first['plot']}", subject, here, there, CHOICES["past_cycles"])


def _dates_of_results(proposal: Proposal) -> pd.Series:
    """`weighed_on` for results that come with no date, where the day of their coming is the better guess.

    That is so for a crop that was known to stand until now, or whose usual harvest is still ahead. A cycle that is
    opened again loses its date.
    """
    cycles = proposal.changed("cycles", "outcome", "yield_kg_ha")
    if cycles.empty:
        return cycles["weighed_on"]
    facts = proposal.facts.loc[cycles.index]
    before = proposal.facts_before.reindex(cycles.index)
    stood = before["closed_on"].isna() & before[["last_operation", "planned_sowing"]].notna().any(axis="columns")
    is_undated = facts["weighed_on"].isna() & facts["harvest"].isna()
    is_recent = stood | (facts["closed_on"] > proposal.today)
    is_opened = before["closed_on"].notna() & facts["closed_on"].isna() & facts["weighed_on"].notna()
    dates = pd.Series(proposal.today, cycles.index, name="weighed_on").mask(is_opened)
    return dates[(is_undated & is_recent) | is_opened]
