"""Ledgers (a row for each cycle) and diaries (a row for each operation) as plots, cycles and operations."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from cropyield_desktop.importing.reading.header import LEDGER
from cropyield_desktop.importing.reading.vocabulary import DATE_OF
from cropyield_desktop.records.cycle_names import new_cycle_names
from cropyield_desktop.records.faults import ORIGIN, Fault, faults_in
from cropyield_desktop.records.frames import conform
from cropyield_desktop.records.tables import (
    CUTS,
    HARVEST,
    PICKING,
    PLANNED_HARVEST,
    PLANNED_SOWING,
    SOWING,
    STARTS,
    TABLES,
)
from cropyield_desktop.runtime.messages import _

_GROUP, _FERTILIZATION = " group", "fertilization"
_OPENERS = (*STARTS, PLANNED_SOWING)
# A cycle that has not ended reaches this far past its last entry, and so does a late cut past a recorded harvest.
_REACH = pd.Timedelta(days=14)
_SLIP = pd.Timedelta(days=3)
_LONGEST_WAIT = pd.Timedelta(days=400)


@dataclass(eq=False)
class CycleBook:
    """The cycles met so far, stored or in earlier files, against which the next file's are matched."""

    plots: set[str]
    cycles: pd.DataFrame
    operations: pd.DataFrame
    faults: list[Fault] = field(default_factory=list)

    def enter(self, kind: str, rows: pd.DataFrame) -> dict[str, pd.DataFrame]:
        rows = self._with_required(rows, ["plot", "crop"] if kind == LEDGER else ["plot"])
        cycles, work = self._from_ledger(rows) if kind == LEDGER else self._from_diary(rows)
        if cycles.empty:
            return {}
        # A date that has not come yet is a plan.
        ahead = work["date"] > pd.Timestamp.today()
        plans = work["operation"].map(dict.fromkeys(STARTS, PLANNED_SOWING) | {HARVEST: PLANNED_HARVEST})
        work = work.assign(operation=plans.where(ahead & work["quantity_kg"].isna()).fillna(work["operation"]))
        cycles["cycle"] = self._names(cycles, work)
        work["cycle"] = work.pop(_GROUP).map(cycles["cycle"])
        work = _numbered(self._less_pickings(work) if kind == LEDGER else self._with_earlier_work(work))
        new_plots = cycles[~cycles["plot"].isin(self.plots)].groupby("plot", as_index=False)
        plots = new_plots.agg({ORIGIN: "first", "area_ha": "max", "station": "first"})
        self.plots |= set(plots["plot"])
        self.cycles = pd.concat([self.cycles, cycles[["cycle", "plot", "crop", "area_ha"]]]).drop_duplicates("cycle")
        ends = work["date"].where(work["operation"] == HARVEST).groupby(work["cycle"]).transform("max")
        cuts = work["operation"].mask((work["operation"] == HARVEST) & (work["date"] < ends), PICKING)
        self.operations = pd.concat([self.operations, work.assign(operation=cuts)]).drop_duplicates(
            ["cycle", "operation", "date"], keep="last"
        )
        return {"plots": plots, "cycles": cycles, "operations": work}

    def _with_required(self, rows: pd.DataFrame, names: list[str]) -> pd.DataFrame:
        for name in names:
            self.faults += faults_in(rows[rows[name].isna()], name, _("must not be empty"))
        return rows.dropna(subset=names)

    def _from_ledger(self, rows: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
        dates = [name for name in rows if name.startswith(DATE_OF)]
        rows = rows.assign(**{_GROUP: rows.index, "quantity_kg": rows.get("quantity_kg", np.nan)})
        work = (
            rows[[_GROUP, ORIGIN, *dates]]
            .melt([_GROUP, ORIGIN], var_name="operation", value_name="date")
            .dropna(subset="date")
        )
        work["operation"] = work["operation"].str.removeprefix(DATE_OF).str.replace(r"#\d+$", "", regex=True)
        ends = work[work["operation"] == HARVEST].groupby(_GROUP)["date"].idxmax()
        work["quantity_kg"] = pd.Series(rows["quantity_kg"][ends.index].to_numpy(), ends.to_numpy())
        # The ledger's weight is the whole crop's, so the earlier cuts add nothing to it.
        work.loc[
            work["operation"].isin(CUTS) & work[_GROUP].map(rows["quantity_kg"]).notna() & work["quantity_kg"].isna(),
            "quantity_kg",
        ] = 0.0
        self.faults += faults_in(
            rows[(rows["quantity_kg"] > 0) & ~rows.index.isin(ends.index)],
            "quantity_kg",
            _("is a weight with no harvest date"),
        )
        undated = ~rows.index.isin(work[_GROUP])
        self.faults += faults_in(rows[undated], "plot", _("has no date in its row"))
        return _as_cycles(rows[~undated].drop(columns=[*dates, "quantity_kg", _GROUP])), work

    def _from_diary(self, rows: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
        rows = rows.assign(quantity_kg=rows.get("quantity_kg", np.nan))
        # A table with a row for each day has most days without an operation.
        rows = rows[rows.filter(["operation", "quantity_kg", "yield_kg_ha"]).notna().any(axis="columns")]
        rows = self._with_required(rows, ["operation", "date"])
        # On one day, the old crop is cut before the new one is sown.
        turn = np.select([rows["operation"].isin(CUTS), rows["operation"].isin(_OPENERS)], [0, 1], 2)
        rows = rows.iloc[np.lexsort([turn, rows["date"]])]
        rows = self._with_required(rows.assign(crop=rows["crop"].groupby(rows["plot"]).ffill()), ["crop"])
        if "cycle" in rows:
            rows = self._with_required(rows, ["cycle"])
            groups = rows.groupby("cycle").ngroup()
        else:
            by = [rows["plot"], rows["crop"]]
            marks = rows["operation"].where(rows["operation"].isin([*_OPENERS, *CUTS]))
            # Seedlings that are sown and then planted out are one cycle.
            planted_out = (rows["operation"] == STARTS[1]) & (marks.groupby(by).ffill().groupby(by).shift() == SOWING)
            groups = rows.groupby(
                [*by, (rows["operation"].isin(_OPENERS) & ~planted_out).groupby(by).cumsum()]
            ).ngroup()
            self._refuse_overlaps(rows, groups)
        work = rows[[ORIGIN, "operation", "date", "quantity_kg"]].assign(**{_GROUP: groups})
        return _as_cycles(rows.drop(columns=["operation", "date", "quantity_kg"]).groupby(groups).last()), work

    def _refuse_overlaps(self, rows: pd.DataFrame, groups: pd.Series) -> None:
        """Two sowings and then two harvests on one plot may be a split plot, or a lost crop and two cuts."""
        marks = rows.assign(sown=rows["operation"].isin(STARTS), cuts=rows["operation"] == HARVEST)
        cycles = marks.groupby(groups).agg({"plot": "first", "crop": "first", "sown": "sum", "cuts": "sum"})
        before = cycles.groupby(["plot", "crop"]).shift()
        doubtful = cycles.index[(cycles["cuts"] > 1) & (before["sown"] > 0) & (before["cuts"] == 0)]
        reason = _("could end either of two sowings on this plot. Add a column that names the cycles")
        self.faults += faults_in(rows[marks["cuts"] & groups.isin(doubtful)], "operation", reason)

    def _names(self, cycles: pd.DataFrame, work: pd.DataFrame) -> pd.Series:
        """Each cycle's own name, else that of a known cycle of its plot and crop at the same time, else a new one."""
        names = cycles["cycle"].astype(object)
        own = cycles[["plot", "crop", "area_ha"]].join(_spans(work, _GROUP))[names.isna()]
        known = self.cycles[~self.cycles["cycle"].isin(names)].join(
            _spans(self.operations, "cycle"), on="cycle", how="inner"
        )
        pairs = own.reset_index(names=_GROUP).merge(known, on=["plot", "crop"], suffixes=("", "_known"))
        pairs = pairs.assign(apart=(pairs["first"] - pairs["first_known"]).abs())
        pairs = pairs[_same_cycle(pairs, work["date"].min())]
        taken = set()
        for group, name in pairs.sort_values("apart", kind="stable")[[_GROUP, "cycle"]].itertuples(index=False):
            if pd.isna(names[group]) and name not in taken:
                names[group] = name
                taken.add(name)
        new = own[names[own.index].isna()]
        stray = work[work[_GROUP].isin(new.index[~new["opened"] & ~new["ended"]])]
        self.faults += faults_in(stray, "operation", _("belongs to no sowing of this crop on this plot"))
        whole = cycles.drop(columns=ORIGIN).join(new[["first", "last"]], how="inner")
        twins = whole[whole.join(work.groupby(_GROUP)["quantity_kg"].sum()).duplicated()]
        self.faults += faults_in(
            cycles.loc[twins.index], "plot", _("repeats an earlier row in full. Delete it, or name the two cycles")
        )
        names[new.index] = new_cycle_names(new["plot"], new["first"], [*self.cycles["cycle"], *names.dropna()])
        return names.astype("str")

    def _less_pickings(self, work: pd.DataFrame) -> pd.DataFrame:
        """A ledger's weight is the whole crop's, and so includes pickings that were weighed on their own."""
        picked = self.operations[self.operations["operation"] == PICKING].groupby("cycle")["quantity_kg"].sum()
        earlier_kg = work["cycle"].map(picked).fillna(0)
        rest_kg = (
            (work["quantity_kg"] - earlier_kg)
            .round(3)
            .where(work["quantity_kg"] > 0, work["quantity_kg"].where(earlier_kg == 0))
        )
        self.faults += faults_in(work[rest_kg < 0], "quantity_kg", _("is less than the pickings already recorded"))
        return work.assign(quantity_kg=rest_kg)

    def _with_earlier_work(self, work: pd.DataFrame) -> pd.DataFrame:
        """A diary that carries a cycle on must count from its earlier fertilizations, and keep its earlier harvest."""
        origins = (
            work[~work["cycle"].isin(work["cycle"][work["operation"].isin(_OPENERS)])].groupby("cycle")[ORIGIN].first()
        )
        earlier = self.operations[self.operations["cycle"].isin(origins.index)]
        earlier = earlier.assign(
            operation=earlier["operation"].str.replace(rf"^({_FERTILIZATION})_\d+$", r"\1", regex=True)
        )
        earlier = earlier[earlier["operation"].isin([_FERTILIZATION, HARVEST])].merge(
            work[["cycle", "operation"]].drop_duplicates()
        )
        earlier = earlier[
            ~earlier.set_index(["cycle", "operation", "date"]).index.isin(
                work.set_index(["cycle", "operation", "date"]).index
            )
        ]
        return (
            pd.concat(
                [earlier.assign(**{ORIGIN: earlier["cycle"].map(origins)}).reindex(columns=work.columns), work],
                ignore_index=True,
            )
            if len(earlier)
            else work
        )


def _as_cycles(rows: pd.DataFrame) -> pd.DataFrame:
    return conform(rows, TABLES["cycles"])


def _same_cycle(pairs: pd.DataFrame, file_begins: pd.Timestamp) -> pd.Series:
    """Whether an incoming cycle retells a known one, perhaps with a date corrected, or is a second on a split plot."""
    overlap = np.minimum(pairs["last"], pairs["last_known"]) - np.maximum(pairs["first"], pairs["first_known"])
    shorter = np.minimum(pairs["last"] - pairs["first"], pairs["last_known"] - pairs["first_known"])
    other_area = (pairs["area_ha"] - pairs["area_ha_known"]).abs() > 0.05 * pairs["area_ha"]
    same_end = pairs["ended"] & pairs["ended_known"] & (pairs["last"] == pairs["last_known"])
    # A file that begins after a sowing, and has nothing but a later one, may simply be the next week's.
    retells = pairs["ended"] | (file_begins <= pairs["first_known"])
    overlaps = (2 * overlap >= shorter) | (~pairs["ended_known"] & (overlap > pd.Timedelta(0)))
    # Entries with no sowing of their own carry on whatever was growing there.
    room = pairs["last_known"] + pairs["ended_known"].map({True: _REACH, False: _LONGEST_WAIT})
    carries_on = ~pairs["opened"] & pairs["first"].between(pairs["first_known"], room)
    close = (pairs["apart"] == pd.Timedelta(0)) | (~other_area & (pairs["apart"] <= _SLIP))
    return close | same_end | carries_on | (overlaps & retells & ~other_area)


def _spans(work: pd.DataFrame, by: str) -> pd.DataFrame:
    marks = work.assign(opened=work["operation"].isin(_OPENERS), ended=work["operation"] == HARVEST)
    spans = marks.groupby(by).agg(
        first=("date", "min"), last=("date", "max"), opened=("opened", "any"), ended=("ended", "any")
    )
    return spans.assign(last=spans["last"].where(spans["ended"], spans["last"] + _REACH))


def _numbered(work: pd.DataFrame) -> pd.DataFrame:
    """Fertilizations are numbered in their order, as the phases name them."""
    plain = work[work["operation"] == _FERTILIZATION]
    numbers = plain.groupby("cycle")["date"].rank(method="dense").astype(int).astype("str")
    return work.assign(operation=(f"{_FERTILIZATION}_" + numbers).reindex(work.index).fillna(work["operation"]))
