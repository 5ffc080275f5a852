"""The week's entries. Each is for many plots at once, and is a single undo step."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from cropyield_desktop.app.clock import today
from cropyield_desktop.app.writing import write
from cropyield_desktop.records.columns import Columns
from cropyield_desktop.records.cycle_names import new_cycle_names
from cropyield_desktop.records.cycles import cycle_facts
from cropyield_desktop.records.edits import Edits
from cropyield_desktop.records.end_of_picking import usually_goes_on
from cropyield_desktop.records.frames import Records
from cropyield_desktop.records.labels import label
from cropyield_desktop.records.tables import CUTS, HARVEST, PICKING, PLANNED_HARVEST, PLANNED_SOWING, PLANS, STARTS
from cropyield_desktop.runtime.messages import Refusal, _
from cropyield_desktop.store.workspace import Workspace

IN_THE_FIELD_COLUMNS: Columns = {
    "cycle": "The cycle's name",
    "plot": "Its plot",
    "crop": "Its crop",
    "sown": "The day of its sowing or transplanting, if that was recorded",
}
# A sowing within three weeks of a planned one is that plan, put off or brought forward by the weather.
_PLAN_TOLERANCE = pd.Timedelta(days=21)
# Offered even to an office that has recorded none of them yet.
_USUAL_OPERATIONS = ("fertilization_1", "thinning", "fertilization_2", "irrigation", "weeding", "spraying")
# A free-text diary can hold thousands, and a longer list is no help.
_MOST_OPERATIONS_OFFERED = 30


def cycles_in_the_field(workspace: Workspace) -> pd.DataFrame:
    """The open cycles on which some work is recorded, by plot: `IN_THE_FIELD_COLUMNS`."""
    cycles = cycle_facts(workspace.records())
    begun = cycles[cycles["closed_on"].isna() & cycles["last_operation"].notna()]
    return begun.sort_values(["plot", "sown"])[list(IN_THE_FIELD_COLUMNS)]


def next_cut_is_usually_last(workspace: Workspace, cycle: str) -> bool:
    """Whether the crop's cycles mostly end with the cut that this one has next. A recorded harvest always is."""
    records = workspace.records()
    cycles = cycle_facts(records).set_index("cycle")
    if cycle not in cycles.index or pd.notna(cycles["harvest"][cycle]):
        return True
    crop = cycles["crop"][cycle]
    cuts = records.operations[records.operations["operation"].isin(CUTS)]
    counts = cuts.groupby("cycle")["date"].nunique().reindex(cycles.index, fill_value=0)
    past_counts = counts[(cycles["crop"] == crop) & cycles["harvest"].notna()].tolist()
    typed_count = records.crops.set_index("crop")["cuts"][crop]
    if not past_counts and pd.isna(typed_count):
        return not counts[cycle]
    return not usually_goes_on(counts[cycle] + 1, past_counts, typed_count)


def operations_to_offer(workspace: Workspace) -> list[str]:
    """The operations that can be recorded on a growing crop, the office's commonest first."""
    used = workspace.records().operations["operation"].value_counts().index[:_MOST_OPERATIONS_OFFERED]
    tending = [name for name in (*used, *_USUAL_OPERATIONS) if name not in (*STARTS, *CUTS, *PLANS)]
    return list(dict.fromkeys([*tending, *CUTS, PLANNED_HARVEST]))


def record_sowing(workspace: Workspace, crop: str, plots: Sequence[str], operation: str, date: pd.Timestamp) -> None:
    """Begin a cycle on each plot: the one that was planned for about that date, or else a new one."""

    def edits_for(records: Records) -> Edits:
        sowings = pd.DataFrame({"plot": plots, "date": date, "operation": operation})
        planned = _planned_near(records, crop, date)
        return _sowing_edits(records, crop, sowings.assign(cycle=sowings["plot"].map(planned).astype(object)))

    write(workspace, label(operation), edits_for)


def plan_sowings(
    workspace: Workspace,
    crop: str,
    plots: Sequence[str],
    first: pd.Timestamp,
    every_days: int,
    count: int,
    plots_each: int,
) -> None:
    """Plan `count` sowings at equal intervals, each on the next `plots_each` plots in turn."""
    plots_each = min(plots_each, len(plots))
    plots_and_dates = [
        (plots[turn % len(plots)], first + pd.Timedelta(days=turn // plots_each * every_days))
        for turn in range(count * plots_each)
    ]
    sowings = pd.DataFrame(plots_and_dates, columns=["plot", "date"])
    sowings = sowings.assign(operation=PLANNED_SOWING, known_on=today(), cycle=None)
    write(workspace, label(PLANNED_SOWING), lambda records: _sowing_edits(records, crop, sowings))


def record_operation(workspace: Workspace, cycles: Sequence[str], operation: str, date: pd.Timestamp) -> None:
    """Record it for each cycle. Doing so twice changes nothing, and a day's second plan replaces the first."""
    if not operation or not cycles:
        raise Refusal(_("Name the operation, and choose at least one plot."))
    is_plan = operation in PLANS
    rows = pd.DataFrame({"cycle": cycles, "operation": operation, "date": date})
    rows["known_on"] = today() if is_plan else pd.NaT
    key = ["cycle", "operation", "known_on" if is_plan else "date"]

    def edits_for(records: Records) -> Edits:
        stored = records.operations
        repeats = stored.reset_index(names="id").merge(rows[key].astype(stored[key].dtypes))
        return Edits(
            new={"operations": rows[~rows["cycle"].isin(repeats["cycle"])]},
            changed={"operations": pd.DataFrame({"date": date}, repeats["id"])},
        )

    write(workspace, label(operation), edits_for)


def weigh_harvest(workspace: Workspace, cycle: str, date: pd.Timestamp, weight_kg: float, *, last_cut: bool) -> None:
    """Record a weight. It completes a cut that was recorded without one, or else adds a cut."""
    if not cycle or not weight_kg:
        raise Refusal(
            _("Choose a plot and enter the weight. If there was nothing to weigh, record the crop as failed.")
        )
    operation = HARVEST if last_cut else PICKING
    weighed = {"date": date, "quantity_kg": weight_kg}

    def edits_for(records: Records) -> Edits:
        stored = records.operations
        cuts = stored[(stored["cycle"] == cycle) & (stored["operation"] == operation)]
        # A cycle has one harvest, whatever date was first given for it, but many pickings.
        unweighed = cuts[cuts["quantity_kg"].isna() & (last_cut | (cuts["date"] == date))]
        if len(unweighed):
            return Edits(changed={"operations": pd.DataFrame(weighed, unweighed.index[:1])})
        return Edits(new={"operations": pd.DataFrame({"cycle": [cycle], "operation": operation, **weighed})})

    write(workspace, label(operation), edits_for)


def end_cycles(workspace: Workspace, cycles: Sequence[str], outcome: str, date: pd.Timestamp) -> None:
    """Close cycles as `failed` or `abandoned`."""
    if not cycles:
        raise Refusal(_("Choose at least one plot."))

    def edits_for(records: Records) -> Edits:
        ids = records.cycles.index[records.cycles["cycle"].isin(cycles)]
        return Edits(changed={"cycles": pd.DataFrame({"outcome": outcome, "weighed_on": date}, ids)})

    write(workspace, label(outcome), edits_for)


def record_loss(workspace: Workspace, cycles: Sequence[str], date: pd.Timestamp, loss_pct: float, cause: str) -> None:
    """Record an estimated loss for each cycle. A second estimate for the same day replaces the first."""
    if not cycles:
        raise Refusal(_("Choose at least one plot."))
    estimate = {"loss_pct": loss_pct, "cause": cause or np.nan}

    def edits_for(records: Records) -> Edits:
        earlier = records.damage[records.damage["cycle"].isin(cycles) & (records.damage["date"] == date)]
        others = [cycle for cycle in cycles if cycle not in set(earlier["cycle"])]
        return Edits(
            new={"damage": pd.DataFrame({"cycle": others, "date": date, **estimate})},
            changed={"damage": pd.DataFrame(estimate, earlier.index)},
        )

    write(workspace, _("Record a loss"), edits_for)


def add_contract(
    workspace: Workspace, buyer: str, crop: str, first_week: pd.Timestamp, weeks: int, weekly_kg: float
) -> None:
    """Record an order for each of `weeks` weeks, from the week in which `first_week` falls. It is known from today."""
    if not buyer or not crop or not weekly_kg:
        raise Refusal(_("Enter the buyer, the crop and the weight."))
    first_monday = first_week - pd.Timedelta(days=first_week.weekday())
    contract = {
        "buyer": buyer,
        "crop": crop,
        "week_start": first_monday,
        "quantity_kg": weekly_kg,
        "until": first_monday + pd.Timedelta(weeks=weeks - 1) if weeks > 1 else pd.NaT,
        "known_on": today(),
    }
    write(workspace, _("Add a contract"), lambda _records: Edits(new={"contracts": pd.DataFrame([contract])}))


def _planned_near(records: Records, crop: str, date: pd.Timestamp) -> pd.Series:
    """By plot, the name of the crop's unsown cycle whose planned sowing is nearest to the date, if near enough."""
    cycles = cycle_facts(records)
    waiting = cycles[(cycles["crop"] == crop) & cycles["sown"].isna() & cycles["closed_on"].isna()]
    waiting = waiting.assign(apart=(waiting["planned_sowing"] - date).abs()).sort_values("apart")
    return waiting[waiting["apart"] <= _PLAN_TOLERANCE].groupby("plot")["cycle"].first()


def _sowing_edits(records: Records, crop: str, sowings: pd.DataFrame) -> Edits:
    """The `sowings` as operations, with a new cycle for each that names none."""
    if not crop or sowings.empty:
        raise Refusal(_("Name the crop, and choose at least one plot."))
    unnamed = sowings[sowings["cycle"].isna()]
    names = new_cycle_names(unnamed["plot"], unnamed["date"], records.cycles["cycle"])
    cycles = unnamed[["plot"]].assign(crop=crop, cycle=names)
    operations = sowings.assign(cycle=sowings["cycle"].fillna(cycles["cycle"])).drop(columns="plot")
    return Edits(new={"cycles": cycles, "operations": operations})
