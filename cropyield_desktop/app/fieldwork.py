"""The week's entries, each for many plots at once and each a single undo step."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from cropyield_desktop.app.writing import write_checked
from cropyield_desktop.records.cycle_names import new_cycle_names
from cropyield_desktop.records.cycles import cycle_facts
from cropyield_desktop.records.frames import Records
from cropyield_desktop.records.labels import label
from cropyield_desktop.records.tables import HARVEST, PICKING, PLANNED_SOWING, PLANS
from cropyield_desktop.runtime.messages import Refusal, _
from cropyield_desktop.store.change import Change
from cropyield_desktop.store.workspace import Workspace

_PLAN_TOLERANCE = pd.Timedelta(days=21)


def record_sowing(workspace: Workspace, crop: str, plots: Sequence[str], operation: str, date: pd.Timestamp) -> None:
    """Begin a cycle on each plot: the one that was planned for about that date, or else a new one."""
    with workspace.change(label(operation)) as change:
        records = workspace.records()
        facts = cycle_facts(records).assign(off=lambda rows: (rows["planned_sowing"] - date).abs()).sort_values("off")
        waiting = facts[(facts["crop"] == crop) & facts["sown"].isna() & facts["closed_on"].isna()]
        planned = waiting[waiting["off"] <= _PLAN_TOLERANCE].groupby("plot")["cycle"].first()
        rows = pd.DataFrame({"plot": plots, "date": date, "operation": operation})
        _begin(change, records, crop, rows.assign(cycle=rows["plot"].map(planned).astype(object)))


def plan_series(
    workspace: Workspace,
    crop: str,
    plots: Sequence[str],
    first: pd.Timestamp,
    every_days: int,
    count: int,
    plots_each: int,
    today: pd.Timestamp,
) -> None:
    """`count` sowings at equal intervals, each on the next `plots_each` plots in turn."""
    turns = range(count * min(plots_each, len(plots)))
    sowings = [
        (plots[turn % len(plots)], first + pd.Timedelta(days=turn // min(plots_each, len(plots)) * every_days))
        for turn in turns
    ]
    rows = pd.DataFrame(sowings, columns=["plot", "date"]).assign(operation=PLANNED_SOWING, known_on=today, cycle=None)
    with workspace.change(label(PLANNED_SOWING)) as change:
        _begin(change, workspace.records(), crop, rows)


def record_operation(
    workspace: Workspace, cycles: Sequence[str], operation: str, date: pd.Timestamp, today: pd.Timestamp
) -> None:
    if not operation or not cycles:
        raise Refusal(_("Name the operation, and choose at least one plot."))
    rows = pd.DataFrame(
        {"cycle": cycles, "operation": operation, "date": date, "known_on": today if operation in PLANS else pd.NaT}
    )
    with workspace.change(label(operation)) as change:
        records = workspace.records()
        key = ["cycle", "operation", "known_on" if operation in PLANS else "date"]
        # Recording it twice changes nothing, and a second plan made on one day replaces the first.
        twins = records.operations.reset_index().merge(rows[key].astype(records.operations[key].dtypes))
        write_checked(
            change,
            records,
            {"operations": rows[~rows["cycle"].isin(twins["cycle"])]},
            {"operations": pd.DataFrame({"date": date}, twins["index"])},
        )


def weigh_harvest(workspace: Workspace, cycle: str, date: pd.Timestamp, weight_kg: float, *, last_cut: bool) -> None:
    """A weight as weighed. It completes a cut that was recorded without one, or else adds a cut."""
    operation = HARVEST if last_cut else PICKING
    with workspace.change(label(operation)) as change:
        records = workspace.records()
        cuts = records.operations[
            (records.operations["cycle"] == cycle) & (records.operations["operation"] == operation)
        ]
        unweighed = cuts[cuts["quantity_kg"].isna() & (last_cut | (cuts["date"] == date))].head(1)
        if len(unweighed):
            write_checked(change, records, {}, {"operations": unweighed[[]].assign(date=date, quantity_kg=weight_kg)})
        else:
            row = pd.DataFrame({"cycle": [cycle], "operation": operation, "date": date, "quantity_kg": weight_kg})
            write_checked(change, records, {"operations": row})


def end_cycles(workspace: Workspace, cycles: Sequence[str], outcome: str, date: pd.Timestamp) -> None:
    """Close cycles that failed or were abandoned."""
    with workspace.change(label(outcome)) as change:
        records = workspace.records()
        chosen = records.cycles.index[records.cycles["cycle"].isin(cycles)]
        write_checked(change, records, {}, {"cycles": pd.DataFrame({"outcome": outcome, "weighed_on": date}, chosen)})


def record_loss(workspace: Workspace, cycles: Sequence[str], date: pd.Timestamp, loss_pct: float, cause: str) -> None:
    """A second estimate for the same day replaces the first."""
    if not cycles:
        raise Refusal(_("Choose at least one plot."))
    with workspace.change(_("Record a loss")) as change:
        damage = workspace.records().damage
        change.delete("damage", damage.index[damage["cycle"].isin(cycles) & (damage["date"] == date)])
        change.insert(
            "damage", pd.DataFrame({"cycle": cycles, "date": date, "loss_pct": loss_pct, "cause": cause or np.nan})
        )


def _begin(change: Change, records: Records, crop: str, sowings: pd.DataFrame) -> None:
    """Record these operations, with a new cycle for each that names none."""
    if not crop or sowings.empty:
        raise Refusal(_("Name the crop, and choose at least one plot."))
    new = sowings[sowings["cycle"].isna()]
    new = new.assign(crop=crop, cycle=new_cycle_names(new["plot"], new["date"], records.cycles["cycle"]))
    operations = sowings.assign(cycle=sowings["cycle"].fillna(new["cycle"])).drop(columns="plot")
    write_checked(change, records, {"cycles": new[["cycle", "plot", "crop"]], "operations": operations})
