"""Areas against the other plots', and a sowing on a plot that is in use."""

import numpy as np
import pandas as pd

from cropyield_desktop.records.cycles import usual_days_when_sown
from cropyield_desktop.records.faults import ORIGIN
from cropyield_desktop.records.plausibility.doubt import Doubt, Proposal
from cropyield_desktop.records.tables import SOWING, STARTS, TRANSPLANTING
from cropyield_desktop.records.units import AREA_TOLERANCE, amount
from cropyield_desktop.runtime.messages import _

# The numbers in this file are judgements.
# An area stands apart if no other comes within this factor, which a tenfold slip passes. The second is a wrong unit's.
_APART_FACTOR = 7
_ABSURDLY_APART_FACTOR = 500
# Fewer plots than this do not show what is usual.
_MIN_USUAL_PLOTS = 2
# A cycle may be larger than its plot was measured to be, but hardly by this factor.
_FAR_OVER_PLOT = 3
# A crop that is older than this many times its usual age is more likely gone, with nobody having recorded it.
_LONGEST_SEASON_FACTOR = 1.5


def land_doubts(proposal: Proposal) -> list[Doubt]:
    """Of areas, and of sowings."""
    return [*_plots_apart(proposal), *_cycles_unlike_their_plots(proposal), *_sowings_on_plots_in_use(proposal)]


def _plots_apart(proposal: Proposal) -> list[Doubt]:
    changed = proposal.changed("plots", "area_ha")
    areas_ha = proposal.after.plots["area_ha"]
    areas_ha = areas_ha[areas_ha > 0].sort_values()
    if changed.empty or areas_ha.empty:
        return []
    # Plots of like size make a band, and the band with most plots is the usual one.
    bands = (areas_ha / areas_ha.shift() > _APART_FACTOR).cumsum()
    sizes = bands.value_counts()
    usual_ha = areas_ha[bands == sizes.idxmax()]
    if len(usual_ha) < _MIN_USUAL_PLOTS:
        return []
    # A stored plot of that size shows that the farm has such plots.
    stored_counts = (~bands.index.to_series().isin(changed.index)).groupby(bands).transform("sum")
    is_apart = (bands != sizes.idxmax()) & (stored_counts == 0)
    return [
        Doubt(
            plot[ORIGIN],
            _(
                "Plot {plot}: {area}, where most plots have {low} to {high}.",
                plot=plot["plot"],
                area=amount("area_ha", plot["area_ha"]),
                low=amount("area_ha", usual_ha.min()),
                high=amount("area_ha", usual_ha.max()),
            ),
            is_mild=proposal.before.plots.empty and plot["area_ha"] < _ABSURDLY_APART_FACTOR * usual_ha.max(),
        )
        for plot in changed[changed.index.isin(bands.index[is_apart])].to_dict("records")
    ]


def _cycles_unlike_their_plots(proposal: Proposal) -> list[Doubt]:
    cycles = proposal.changed("cycles", "area_ha")
    if cycles.empty:
        return []
    cycles = cycles.assign(plot_ha=cycles["plot"].map(_plot_areas_ha(proposal)).astype(float))
    return [
        Doubt(
            cycle[ORIGIN],
            _(
                "{cycle}: {area}, on a plot of {plot_area}.",
                cycle=cycle["cycle"],
                area=amount("area_ha", cycle["area_ha"]),
                plot_area=amount("area_ha", cycle["plot_ha"]),
            ),
        )
        for cycle in cycles[cycles["area_ha"] > _FAR_OVER_PLOT * cycles["plot_ha"]].to_dict("records")
    ]


def _sowings_on_plots_in_use(proposal: Proposal) -> list[Doubt]:
    """A crop that is being picked is taken to end with the next sowing, so only uncut ones are in the way."""
    starts = proposal.changed("operations", "operation", "date", "cycle")
    starts = starts[starts["operation"].isin(STARTS)]
    if starts.empty:
        return []
    starts = proposal.with_facts(starts, "plot", "crop", "area_ha")
    facts = proposal.facts
    starts = starts[~((starts["operation"] == SOWING) & starts["crop"].isin(_crops_raised_elsewhere(proposal)))]
    standing = facts.assign(usual_days=usual_days_when_sown(facts, proposal.after.crops))
    standing = standing[facts["closed_on"].isna() & facts["first_cut"].isna() & facts["sown"].notna()]

    pairs = starts.merge(standing, on="plot", suffixes=("", "_there"))
    age_days = (pairs["date"] - pairs["sown"]).dt.days
    stands = (pairs["cycle"] != pairs["cycle_there"]) & age_days.between(
        0, _LONGEST_SEASON_FACTOR * pairs["usual_days"]
    )
    # Rows that come together with one date are parts of a plot that was split on purpose.
    pairs["was_stored"] = pairs["cycle_there"].isin(proposal.before.cycles["cycle"])
    stands &= (age_days > 0) | pairs["was_stored"]
    plot_ha = pairs["plot"].map(_plot_areas_ha(proposal)).astype(float)
    has_room = pairs["area_ha"] + pairs["area_ha_there"] <= plot_ha * (1 + AREA_TOLERANCE)
    return [
        Doubt(
            pair[ORIGIN],
            _(
                "Plot {plot} is sown on {date}, but {crop} from {sown} still stands there.",
                plot=pair["plot"],
                date=pair["date"].date(),
                crop=pair["crop_there"],
                sown=pair["sown"].date(),
            ),
            is_mild=not pair["was_stored"] or pd.isna(pair["area_ha"]),
        )
        for pair in pairs[stands & ~has_room].drop_duplicates("cycle").to_dict("records")
    ]


def _crops_raised_elsewhere(proposal: Proposal) -> np.ndarray:
    """Those that are sown in a nursery, while the plot is still in use, and planted out later."""
    operations = proposal.after.operations
    sown, planted = (operations["cycle"][operations["operation"] == name] for name in (SOWING, TRANSPLANTING))
    cycles = proposal.after.cycles
    return cycles["crop"][cycles["cycle"].isin(sown) & cycles["cycle"].isin(planted)].unique()


def _plot_areas_ha(proposal: Proposal) -> pd.Series:
    areas_ha = proposal.after.plots.groupby("plot")["area_ha"].last()
    return areas_ha.where(areas_ha > 0)
