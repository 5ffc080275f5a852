"""Which row of a file's earlier version an altered row is. Both are given as the JSON of their cells."""

import json
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import pandas as pd

from cropyield_desktop.importing.reading.kinds import DIARY, LEDGER
from cropyield_desktop.importing.reading.meanings import DATE_OF
from cropyield_desktop.importing.reconciling.entries import (
    MAX_SLIP,
    ONCE_IN_A_CYCLE,
    OPENING_OPERATIONS,
    SHORTEST_REGROWTH,
)
from cropyield_desktop.records.frames import DATE_TYPE
from cropyield_desktop.records.tables import HARVEST, TABLES, is_working_column

# Enough for all that anyone types, and few enough that a number reads the same from a workbook and from its CSV.
_DIGITS = 12
# Judgements: how far a sowing, and an order, is moved when it is corrected and not followed by the next.
_FURTHEST_SOWING_SLIP = pd.Timedelta(days=60)
_FURTHEST_ORDER_SLIP = pd.Timedelta(days=7)
_TEXTS = ("cycle", "plot", "crop", "operation", "buyer", "known_on", "key")
# By kind, the columns that give a row's first date, and those that give its end.
_DATE_COLUMNS: dict[str, tuple[tuple[str, ...], tuple[str, ...]]] = {
    LEDGER: (tuple(DATE_OF + name for name in OPENING_OPERATIONS), (DATE_OF + HARVEST,)),
    "contracts": (("week_start",), ("until",)),
    **dict.fromkeys((DIARY, "operations", "damage"), (("date",), ())),
}


class _Rule(NamedTuple):
    """Two rows are one if they agree in these of the columns of `described`, and the pair meets the condition."""

    same: tuple[str, ...]
    holds: Callable[[pd.DataFrame], pd.Series] | None = None
    """Given pairs, in which the earlier row's columns end in `_before`."""


def cells_as_json(rows: pd.DataFrame) -> pd.Series:
    """Each row's filled cells. Neither the order of its columns nor an empty one makes a difference."""
    texts = np.full(len(rows), "", object)
    for name in sorted(name for name in rows if not is_working_column(name)):
        # Each distinct value is written once. An empty cell has the code -1, which picks the empty text at the end.
        codes, values = pd.factorize(rows[name])
        heading = json.dumps(name, ensure_ascii=False)
        texts += np.array([*(f",{heading}:{_as_json(value)}" for value in values), ""], object)[codes]
    return pd.Series(["{" + text[1:] + "}" for text in texts], rows.index, dtype="str")


def parsed(cells: pd.Series) -> list[dict[str, object]]:
    """Parsing one list is much quicker than parsing each row."""
    return json.loads("[" + ",".join(cells) + "]")


def described(cells: pd.Series, kind: str) -> pd.DataFrame:
    """What tells rows apart, whatever their kind: the `_TEXTS`, their first `date`, their `end` and their `amount`."""
    rows = pd.DataFrame(parsed(cells), cells.index)

    def dates(*names: str) -> pd.DataFrame:
        # A second column for one operation has a number after its name.
        found = [name for name in rows if name.partition("#")[0] in names]
        return rows.reindex(columns=found or ["none"]).astype(DATE_TYPE)

    facts = rows.reindex(columns=list(_TEXTS)).astype("str")
    if kind in TABLES:
        facts["key"] = cells_as_json(rows.filter(TABLES[kind].key))
    first_dates, last_dates = _DATE_COLUMNS.get(kind, ((), ()))
    facts["date"] = dates(*first_dates).min(axis="columns")
    facts["end"] = dates(*last_dates).max(axis="columns")
    amounts = rows.reindex(columns=["quantity_kg", "yield_kg_ha", "loss_pct"]).apply(pd.to_numeric, errors="coerce")
    return facts.assign(amount=amounts.astype(float).bfill(axis="columns")["quantity_kg"])


def sure_pairs(rows: pd.DataFrame, earlier: pd.DataFrame, kind: str) -> pd.Series:
    """By the index of `described` rows, that of the earlier row which each one is, whatever file that came in."""
    sure, _likely = _RULES.get(kind, _BY_KEY)
    return _pairs(rows, earlier, sure)


def likely_pairs(rows: pd.DataFrame, earlier: pd.DataFrame, kind: str) -> pd.Series:
    """As `sure_pairs`, for rows that a new version of their own file lacks. `earlier` also has `is_old`."""
    _sure, likely = _RULES.get(kind, _BY_KEY)
    return _pairs(rows, earlier, likely)


def further_cuts(rows: pd.DataFrame, earlier: pd.DataFrame) -> pd.Index:
    """The `described` rows of a ledger that weigh another cut of a sowing which an earlier row has weighed."""
    pairs = _side_by_side(rows, earlier, ("plot", "crop", "date"))
    is_weighed = pairs[["date", "amount", "amount_before"]].notna().all(axis="columns")
    return pd.Index(pairs["row"][is_weighed & (_apart(pairs, "end") >= SHORTEST_REGROWTH)].unique())


def _pairs(rows: pd.DataFrame, earlier: pd.DataFrame, rules: tuple[_Rule, ...]) -> pd.Series:
    """Each row is paired once: by the first rule that holds, and then with the nearest in time."""
    found: dict[int, int] = {}
    taken: set[int] = set()
    for rule in rules:
        if len(found) in (len(rows), len(earlier)):
            break
        pairs = _side_by_side(rows.drop(list(found)), earlier.drop(list(taken)), rule.same)
        if pairs.empty:
            continue
        if rule.holds:
            pairs = pairs[rule.holds(pairs)]
        pairs = pairs.assign(starts=_apart(pairs, "date"), ends=_apart(pairs, "end")).sort_values(["starts", "ends"])
        for row, earlier_row in zip(pairs["row"], pairs["row_before"], strict=True):
            if row not in found and earlier_row not in taken:
                found[row] = earlier_row
                taken.add(earlier_row)
    return pd.Series(found, dtype="int64")


def _side_by_side(rows: pd.DataFrame, earlier: pd.DataFrame, same: tuple[str, ...]) -> pd.DataFrame:
    before = earlier.reset_index(names="row").add_suffix("_before")
    return rows.reset_index(names="row").merge(before, left_on=list(same), right_on=[f"{name}_before" for name in same])


def _as_json(value: object) -> str:
    if isinstance(value, pd.Timestamp):
        return f'"{value:%Y-%m-%d}"'
    return f"{value:.{_DIGITS}g}" if isinstance(value, float) else json.dumps(str(value), ensure_ascii=False)


def _apart(pairs: pd.DataFrame, column: str) -> pd.Series:
    return (pairs[column] - pairs[f"{column}_before"]).abs()


def _filled(*columns: str) -> Callable[[pd.DataFrame], pd.Series]:
    return lambda pairs: pairs[list(columns)].notna().all(axis="columns")


def _is_completed_or_slipped(pairs: pd.DataFrame) -> pd.Series:
    """Otherwise a ledger's row with a later harvest may be a further cut."""
    return pairs["amount_before"].isna() | (_apart(pairs, "end") < SHORTEST_REGROWTH)


def _is_sowing_moved(pairs: pd.DataFrame) -> pd.Series:
    is_near = _apart(pairs, "date") <= _FURTHEST_SOWING_SLIP
    is_unfinished = pairs["amount_before"].isna()
    has_same_weight = pairs["amount"] == pairs["amount_before"]
    day_of_year, day_before = (pairs[name].dt.strftime("%m-%d") for name in ("date", "date_before"))
    is_year_mended = (day_of_year == day_before) & ~pairs["is_old_before"]
    return (is_near & (is_unfinished | has_same_weight)) | (is_unfinished & is_year_mended)


def _is_completed_elsewhere(pairs: pd.DataFrame) -> pd.Series:
    """Its plot was corrected as its harvest was filled in, or the other way round."""
    return pairs["date"].notna() & (pairs["amount_before"].isna() | ~pairs["is_old_before"])


def _is_current_or_within(slip: pd.Timedelta) -> Callable[[pd.DataFrame], pd.Series]:
    """An old row that was dropped must not be taken for a new one that looks like it."""
    return lambda pairs: ~pairs["is_old_before"] | (_apart(pairs, "date") <= slip)


def _is_current_and_near(pairs: pd.DataFrame) -> pd.Series:
    return ~pairs["is_old_before"] & (_apart(pairs, "date") <= MAX_SLIP)


def _happens_once_in_named_cycle(pairs: pd.DataFrame) -> pd.Series:
    return pairs["plot"].isna() & pairs["operation"].isin(ONCE_IN_A_CYCLE)


_SOWING = ("cycle", "plot", "crop", "date")
_WORK = ("cycle", "plot", "crop", "operation", "known_on")
_ORDER = ("buyer", "crop", "known_on")
_BY_KEY = ((_Rule(("key",)),), ())
_OF_WORK = (
    (
        _Rule((*_WORK, "date", "amount")),
        _Rule((*_WORK, "date")),
        _Rule(("cycle", "plot", "date", "amount"), _filled("amount", "cycle")),
        _Rule(_WORK, _happens_once_in_named_cycle),
    ),
    (
        _Rule((*_WORK, "amount"), _is_current_or_within(MAX_SLIP)),
        _Rule(("cycle", "plot", "date", "amount")),
        _Rule(("operation", "date", "amount", "known_on")),
        _Rule(_WORK, _is_current_and_near),
    ),
)
# By kind, the sure rules and the likely ones, the strictest first.
_RULES: dict[str, tuple[tuple[_Rule, ...], tuple[_Rule, ...]]] = {
    LEDGER: (
        (
            _Rule((*_SOWING, "end", "amount")),
            _Rule((*_SOWING, "end")),
            _Rule(_SOWING, _is_completed_or_slipped),
            _Rule(("cycle", "plot", "crop", "end", "amount"), _filled("end", "amount")),
            _Rule(("cycle", "plot", "date", "end", "amount"), _filled("plot", "date", "end", "amount")),
        ),
        (
            _Rule(_SOWING, _filled("date")),
            _Rule(("cycle",), _filled("cycle")),
            _Rule(("plot", "crop", "end"), _filled("end")),
            _Rule(("plot", "date", "end", "amount")),
            _Rule(("crop", "date", "end", "amount")),
            _Rule(("crop", "date"), _is_completed_elsewhere),
            _Rule(("plot", "crop"), _is_sowing_moved),
        ),
    ),
    DIARY: _OF_WORK,
    "operations": _OF_WORK,
    "damage": (
        (_Rule(("key",)),),
        (_Rule(("cycle", "amount"), _is_current_or_within(MAX_SLIP)), _Rule(("date", "amount"))),
    ),
    "contracts": (
        (_Rule((*_ORDER, "date", "amount")), _Rule((*_ORDER, "date")), _Rule((*_ORDER, "end"), _filled("end"))),
        (
            _Rule((*_ORDER, "amount"), _is_current_or_within(_FURTHEST_ORDER_SLIP)),
            _Rule(("crop", "date", "end", "amount")),
            _Rule(("buyer", "date", "end", "amount")),
        ),
    ),
}
DATED_KINDS = tuple(_RULES)
"""Those whose rows can go from a file. A list of plots or crops that lacks one says nothing about it."""
