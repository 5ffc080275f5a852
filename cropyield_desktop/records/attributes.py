"""Which attributes a model may use (those known before harvest), and which of them are numbers or labels."""

import pandas as pd

from cropyield_desktop.records.frames import Records
from cropyield_desktop.records.tables import TABLES

# Every threshold here is a judgement. Where one errs, the user's mark in the attributes table overrules it.
# In fewer cycles than this, an attribute can follow the yield by chance.
_MIN_EVIDENCE_CYCLES = 12
# One or two of today's growing cycles may only be waiting to be typed up.
_MIN_GROWING_CYCLES_TODAY = 3
# Above what a cause of yield, such as fertilizer, should reach, and low enough to allow for a rounded copy.
_RESTATING_CORRELATION = 0.97
# With fewer cycles to a grade, the grades' yields can fail to overlap by chance.
_MIN_CYCLES_PER_GRADE = 10
# A column of numbers may hold a remark such as "n/a" in one cell of ten.
_MIN_NUMERIC_SHARE = 0.9


def known_before_harvest(records: Records, known_facts: pd.DataFrame, all_facts: pd.DataFrame) -> pd.DataFrame:
    """The attributes that models may use, the cycle's own and its plot's, indexed like `known_facts`.

    Both frames have `CYCLE_FACTS_COLUMNS`: `known_facts` as on the as-of date, and `all_facts` as they stand today.
    """
    of_cycles = records.cycles[["variety", *TABLES["cycles"].attributes_of(records.cycles)]]
    plots = records.plots.set_index("plot")
    of_plots = plots[["latitude", "longitude", *TABLES["plots"].attributes_of(plots)]]
    of_plots = of_plots.rename(columns={name: f"{name}_of_plot" for name in of_cycles})
    of_plots = of_plots.reindex(known_facts["plot"]).set_axis(known_facts.index)
    attributes = of_cycles.loc[known_facts.index].join(of_plots)
    hidden = after_harvest(records, known_facts, all_facts)
    return attributes.drop(columns=hidden, errors="ignore").dropna(axis="columns", how="all")


def after_harvest(records: Records, known_facts: pd.DataFrame, all_facts: pd.DataFrame) -> list[str]:
    """The names of the attributes known only after harvest: those marked so, and unmarked ones that look it."""
    marks = records.attributes.set_index("attribute")["known"]
    unmarked = [name for name in TABLES["cycles"].attributes_of(records.cycles) if name not in marks.index]
    assumed = [name for name in unmarked if _comes_from_harvest(records.cycles[name], known_facts, all_facts)]
    return [*assumed, *marks.index[marks == "after_harvest"]]


def split_attributes(attributes: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The columns that are numbers, as floats, and those that are labels, as text. An unknown label is empty."""
    numbers = {}
    for name in attributes:
        values = _as_numbers(attributes[name])
        if values is not None:
            numbers[name] = values
    labels = attributes.drop(columns=list(numbers)).astype("str").fillna("")
    return pd.DataFrame(numbers, index=attributes.index), labels


def _as_numbers(values: pd.Series) -> pd.Series | None:
    """The attribute as numbers, or None if it is a label. A few remarks among numbers count as unknown."""
    if values.dtype.kind == "f":
        return values
    # A leading zero, as in "007", marks a code.
    if values.name == "variety" or values.astype("str").str.match(r"0\d").any():
        return None
    numbers = pd.to_numeric(values, errors="coerce").astype(float)
    return numbers if numbers.count() >= _MIN_NUMERIC_SHARE * values.count() else None


def _comes_from_harvest(values: pd.Series, known_facts: pd.DataFrame, all_facts: pd.DataFrame) -> bool:
    return (
        _growing_cycles_lack(values, known_facts, min_growing=1)
        # A replay finds its growing cycles filled in, so today's growing cycles have to tell.
        or _growing_cycles_lack(values, all_facts, min_growing=_MIN_GROWING_CYCLES_TODAY)
        or _restates_yield(values, known_facts)
    )


def _growing_cycles_lack(values: pd.Series, facts: pd.DataFrame, min_growing: int) -> bool:
    """Whether some finished cycle has the attribute and no growing one does, with enough growing to tell."""
    filled = values.notna()[facts.index]
    finished = facts["closed_on"].notna()
    growing = facts["sown"].notna() & ~finished
    return bool(growing.sum() >= min_growing and not filled[growing].any() and filled[finished].any())


def _restates_yield(values: pd.Series, facts: pd.DataFrame) -> bool:
    """Whether, for any crop, the attribute is the yield or the weight in other units, or a grade of the yield."""
    cycles = facts[["crop", "yield_kg_ha", "area_ha"]].assign(value=values).dropna(subset=["value", "yield_kg_ha"])
    return any(_restates_yield_of_crop(of_crop) for _crop, of_crop in cycles.groupby("crop"))


def _restates_yield_of_crop(cycles: pd.DataFrame) -> bool:
    distinct_values = cycles["value"].nunique()
    if len(cycles) < _MIN_EVIDENCE_CYCLES or distinct_values < 2 or cycles["yield_kg_ha"].nunique() < 2:
        return False
    numbers = _as_numbers(cycles["value"])
    # A measurement takes many values. Numbers that take only a few are grades.
    if numbers is not None and distinct_values > len(cycles) ** 0.5:
        return _follows_yield_or_weight(numbers, cycles)
    return len(cycles) >= _MIN_CYCLES_PER_GRADE * distinct_values and _is_grade_of_yield(cycles)


def _follows_yield_or_weight(numbers: pd.Series, cycles: pd.DataFrame) -> bool:
    weight_kg = cycles["yield_kg_ha"] * cycles["area_ha"].fillna(1.0)
    results = [result for result in (cycles["yield_kg_ha"], weight_kg) if result.nunique() > 1]
    return any(abs(numbers.corr(result)) > _RESTATING_CORRELATION for result in results)


def _is_grade_of_yield(cycles: pd.DataFrame) -> bool:
    """Whether each value has a band of yields to itself."""
    bands = cycles["yield_kg_ha"].groupby(cycles["value"].astype("str")).agg(["min", "max"]).sort_values("min")
    return bool((bands["min"].to_numpy()[1:] >= bands["max"].to_numpy()[:-1]).all())
