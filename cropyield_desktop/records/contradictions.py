"""Faults that show only beside other rows. They blame rows that have an origin, which stored rows lack."""

import pandas as pd

from cropyield_desktop.records.faults import ORIGIN, Fault, faults_in
from cropyield_desktop.records.frames import Records
from cropyield_desktop.records.tables import (
    CREATED_ON_MENTION,
    CUTS,
    HARVEST,
    PLANNED_HARVEST,
    PLANNED_SOWING,
    STARTS,
    TABLES,
)
from cropyield_desktop.runtime.messages import _

MAX_CYCLE_DAYS = 1100


def faults_between_rows(tables: dict[str, pd.DataFrame], stored: Records) -> list[Fault]:
    """`tables` holds each table as it would be after the change."""
    contracts = tables["contracts"]
    ended = contracts["until"] < contracts["week_start"]
    return [
        *_unknown_names(tables),
        *_dates_out_of_order(tables["operations"], tables["cycles"]),
        *_yields_against_weights(tables["operations"], tables["cycles"], stored.cycles),
        *_blame(contracts[ended], "until", _("is before week_start")),
    ]


def _blame(rows: pd.DataFrame, column: str, reason: str) -> list[Fault]:
    return faults_in(rows.dropna(subset=ORIGIN).astype({ORIGIN: "int64"}), column, reason) if ORIGIN in rows else []


def _unknown_names(tables: dict[str, pd.DataFrame]) -> list[Fault]:
    faults = []
    for name, rows in tables.items():
        rows = rows[rows[ORIGIN].notna()] if ORIGIN in rows else rows[:0]
        for column in TABLES[name].columns:
            if column.refers_to and column.refers_to not in CREATED_ON_MENTION:
                unknown = rows[column.name].notna() & ~rows[column.name].isin(tables[column.refers_to][column.name])
                reason = _("is not in the workspace or in a {table} table", table=column.refers_to)
                faults += _blame(rows[unknown], column.name, reason)
    return faults


def _yields_against_weights(operations: pd.DataFrame, cycles: pd.DataFrame, stored: pd.DataFrame) -> list[Fault]:
    """Complete weights decide a cycle's yield, so a new yield that contradicts the stored weights would be lost."""
    if ORIGIN not in cycles:
        return []
    cuts = operations[operations["operation"].isin(CUTS)]
    unsettled = cuts["quantity_kg"].isna() | (cuts[ORIGIN].notna() if ORIGIN in cuts else False)
    cuts = cuts[
        ~cuts["cycle"].isin(cuts["cycle"][unsettled]) & cuts["cycle"].isin(cuts["cycle"][cuts["operation"] == HARVEST])
    ]
    weighed = cycles["cycle"].map(cuts.groupby("cycle")["quantity_kg"].sum()) / cycles["area_ha"]
    before = cycles["cycle"].map(stored.set_index("cycle")["yield_kg_ha"])
    stated = cycles["yield_kg_ha"].where(cycles["yield_kg_ha"] != before)
    return _blame(
        cycles[(stated - weighed).abs() > 0.01 * weighed],
        "yield_kg_ha",
        _("contradicts the weights recorded for this cycle. Correct those instead"),
    )


def _dates_out_of_order(operations: pd.DataFrame, cycles: pd.DataFrame) -> list[Fault]:
    touched = [rows["cycle"][rows[ORIGIN].notna()] for rows in (operations, cycles) if ORIGIN in rows]
    if not touched:
        return []
    operations = operations[operations["cycle"].isin(pd.concat(touched).unique())]

    def date_of(*names: str) -> pd.Series:
        return (
            operations["date"].where(operations["operation"].isin(names)).groupby(operations["cycle"]).transform("min")
        )

    def among(*names: str) -> pd.Series:
        return operations["operation"].isin(names)

    date, start, harvest = operations["date"], date_of(*STARTS), date_of(HARVEST)
    too_long = harvest - start > pd.Timedelta(days=MAX_CYCLE_DAYS)
    rules = [
        (
            among(HARVEST) & operations.duplicated(["cycle", "operation"], keep=False),
            _("is a second harvest. Record earlier cuts as pickings"),
        ),
        (among(*CUTS) & (date < start), _("is a harvest before the cycle was sown")),
        (among(*STARTS) & (date > date_of(*CUTS)), _("is a sowing after the cycle was harvested")),
        (among(*CUTS) & (date > harvest), _("is a cut after the harvest that ended the cycle")),
        (
            among(HARVEST) & (date < date.where(among(*CUTS)).groupby(operations["cycle"]).transform("max")),
            _("is a harvest before the cycle's last picking"),
        ),
        (
            among(PLANNED_HARVEST) & (date < date_of(PLANNED_SOWING)) & start.isna(),
            _("is a planned harvest before the planned sowing"),
        ),
        (among(HARVEST, *STARTS) & too_long, _("makes the cycle longer than {days} days", days=MAX_CYCLE_DAYS)),
    ]
    faults: dict[object, list[Fault]] = {}
    for wrong, reason in rules:
        # Of two rows that contradict each other, blaming one is enough.
        for cycle, rows in operations[wrong].groupby("cycle"):
            faults[cycle] = faults.get(cycle) or _blame(rows, "date", reason)
    harvests = harvest.groupby(operations["cycle"]).first().reindex(cycles["cycle"]).to_numpy()
    early = _blame(cycles[cycles["weighed_on"] < harvests], "weighed_on", _("is before the harvest"))
    return [fault for found in faults.values() for fault in found] + early
