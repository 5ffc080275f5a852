"""Faults that show only beside other rows. They blame rows that have an origin, which stored rows lack."""

import pandas as pd

from cropyield_desktop.records.days import MAX_CYCLE_DAYS
from cropyield_desktop.records.faults import ORIGIN, Fault, faults_in
from cropyield_desktop.records.frames import ROUNDING_SHARE, Records
from cropyield_desktop.records.tables import (
    CREATED_ON_MENTION,
    CUTS,
    HARVEST,
    PLANNED_HARVEST,
    PLANNED_SOWING,
    STARTS,
    TABLES,
    TABLES_WITH_REPEATS,
)
from cropyield_desktop.runtime.messages import _


def faults_between_rows(after: Records, stored: Records) -> list[Fault]:
    """The faults of the incoming rows. `after` is from `Edits.applied_to`."""
    return [
        *_unknown_names(after),
        *_dates_out_of_order(after.operations, after.cycles),
        *_yields_against_weights(after.operations, after.cycles, stored.cycles),
        *_contracts_ending_before_they_start(after.contracts),
    ]


def repeated_keys(after: Records) -> list[str]:
    """A sentence for each table in which an incoming row has the key of another."""
    sentences = []
    for name, table in TABLES.items():
        rows = after[name]
        # A name can be given up twice, and then its latest alias counts.
        if ORIGIN not in rows or name in (*TABLES_WITH_REPEATS, "aliases"):
            continue
        key = list(table.key)
        repeated = _incoming(rows[rows.duplicated(key, keep=False)])
        if len(repeated):
            values = repeated[key].astype("str").iloc[0].dropna()
            sentences.append(_("There is already a row for {key}.", key=", ".join(values)))
    return sentences


def _incoming(rows: pd.DataFrame) -> pd.DataFrame:
    """The rows that the change brings or alters."""
    return rows[rows[ORIGIN].notna()] if ORIGIN in rows else rows[:0]


def _blame(rows: pd.DataFrame, column: str, reason: str) -> list[Fault]:
    """A fault for each of these rows that is incoming."""
    if ORIGIN not in rows or rows.empty:
        return []
    return faults_in(_incoming(rows).astype({ORIGIN: "int64"}), column, reason)


def _unknown_names(after: Records) -> list[Fault]:
    faults = []
    for table in TABLES.values():
        if ORIGIN not in after[table.name]:
            continue
        rows = _incoming(after[table.name])
        for column in table.columns:
            if not column.refers_to or column.refers_to in CREATED_ON_MENTION:
                continue
            names = rows[column.name]
            unknown = names.notna() & ~names.isin(after[column.refers_to][column.name])
            reason = _("is not in the workspace or in a {table} table", table=column.refers_to)
            faults += _blame(rows[unknown], column.name, reason)
    return faults


def _contracts_ending_before_they_start(contracts: pd.DataFrame) -> list[Fault]:
    return _blame(contracts[contracts["until"] < contracts["week_start"]], "until", _("is before week_start"))


def _yields_against_weights(operations: pd.DataFrame, cycles: pd.DataFrame, stored_cycles: pd.DataFrame) -> list[Fault]:
    """Complete weights decide a cycle's yield, so a new yield that contradicts the stored weights would be lost."""
    if ORIGIN not in cycles:
        return []
    weighed_kg_ha = cycles["cycle"].map(_settled_weights_kg(operations)) / cycles["area_ha"]
    stored_kg_ha = stored_cycles["yield_kg_ha"].reindex(cycles.index)
    new_kg_ha = cycles["yield_kg_ha"].where(cycles["yield_kg_ha"] != stored_kg_ha)
    contradicts = (new_kg_ha - weighed_kg_ha).abs() > ROUNDING_SHARE * weighed_kg_ha
    reason = _("contradicts the weights recorded for this cycle. Correct those instead")
    return _blame(cycles[contradicts], "yield_kg_ha", reason)


def _settled_weights_kg(operations: pd.DataFrame) -> pd.Series:
    """By name, the weight of each harvested cycle whose cuts are all weighed and all left alone by the change."""
    cuts = operations[operations["operation"].isin(CUTS)]
    unsettled = cuts["quantity_kg"].isna()
    if ORIGIN in cuts:
        unsettled |= cuts[ORIGIN].notna()
    of_unsettled_cycle = cuts["cycle"].isin(cuts["cycle"][unsettled])
    of_harvested_cycle = cuts["cycle"].isin(cuts["cycle"][cuts["operation"] == HARVEST])
    return cuts[of_harvested_cycle & ~of_unsettled_cycle].groupby("cycle")["quantity_kg"].sum()


def _dates_out_of_order(operations: pd.DataFrame, cycles: pd.DataFrame) -> list[Fault]:
    touched_cycles = [_incoming(rows)["cycle"] for rows in (operations, cycles) if ORIGIN in rows]
    if not touched_cycles:
        return []
    operations = operations[operations["cycle"].isin(pd.concat(touched_cycles).unique())]
    return [*_operations_out_of_order(operations), *_weighed_before_harvest(operations, cycles)]


def _operations_out_of_order(operations: pd.DataFrame) -> list[Fault]:
    faults_by_cycle: dict[object, list[Fault]] = {}
    for breaks_rule, reason in _order_rules(operations):
        for cycle, rows in operations[breaks_rule].groupby("cycle"):
            # Of two rows that contradict each other, blaming one is enough.
            if not faults_by_cycle.get(cycle):
                faults_by_cycle[cycle] = _blame(rows, "date", reason)
    return [fault for faults in faults_by_cycle.values() for fault in faults]


def _order_rules(operations: pd.DataFrame) -> list[tuple[pd.Series, str]]:
    """For each rule on the order of a cycle's operations, which rows break it, and the reason to give."""
    date = operations["date"]
    is_start = operations["operation"].isin(STARTS)
    is_cut = operations["operation"].isin(CUTS)
    is_harvest = operations["operation"] == HARVEST
    is_planned_sowing = operations["operation"] == PLANNED_SOWING
    is_planned_harvest = operations["operation"] == PLANNED_HARVEST

    def first_in_cycle(chosen: pd.Series) -> pd.Series:
        return date.where(chosen).groupby(operations["cycle"]).transform("min")

    sown = first_in_cycle(is_start)
    harvested = first_in_cycle(is_harvest)
    last_cut = date.where(is_cut).groupby(operations["cycle"]).transform("max")
    repeated = operations.duplicated(["cycle", "operation"], keep=False)
    too_long = harvested - sown > pd.Timedelta(days=MAX_CYCLE_DAYS)
    return [
        (is_harvest & repeated, _("is a second harvest. Record earlier cuts as pickings")),
        (is_cut & (date < sown), _("is a harvest before the cycle was sown")),
        (is_start & (date > first_in_cycle(is_cut)), _("is a sowing after the cycle was harvested")),
        (is_cut & (date > harvested), _("is a cut after the harvest that ended the cycle")),
        (is_harvest & (date < last_cut), _("is a harvest before the cycle's last picking")),
        (
            is_planned_harvest & (date < first_in_cycle(is_planned_sowing)) & sown.isna(),
            _("is a planned harvest before the planned sowing"),
        ),
        ((is_harvest | is_start) & too_long, _("makes the cycle longer than {days} days", days=MAX_CYCLE_DAYS)),
    ]


def _weighed_before_harvest(operations: pd.DataFrame, cycles: pd.DataFrame) -> list[Fault]:
    harvests = operations[operations["operation"] == HARVEST]
    harvested = harvests.groupby("cycle")["date"].min().reindex(cycles["cycle"]).to_numpy()
    return _blame(cycles[cycles["weighed_on"] < harvested], "weighed_on", _("is before the harvest"))
