"""Which attributes a model may use (those known before harvest), and which of them are numbers or labels."""

import pandas as pd

from cropyield_desktop.records.frames import Records
from cropyield_desktop.records.tables import TABLES
from cropyield_desktop.runtime.messages import _, listed

# Every threshold here is a judgement. Where one errs, the user's mark in the attributes table overrules it.
# In fewer cycles than this, an attribute can follow the yield by chance.
_MIN_EVIDENCE_CYCLES = 12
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
    of_plots = plots[["latitude", "longitude", *sorted(["grower", *TABLES["plots"].attributes_of(plots)])]]
    of_plots = of_plots.rename(columns={name: f"{name}_of_plot" for name in of_cycles})
    of_plots = of_plots.reindex(known_facts["plot"]).set_axis(known_facts.index)
    attributes = of_cycles.loc[known_facts.index].join(of_plots)

    # Only a workspace that has not been written to since its upgrade has unsettled ones.
    marks = pd.concat([records.attributes, unsettled_marks(records, all_facts)])
    for_all_crops = marks["crop"].isna()
    marks = marks[for_all_crops | ~marks["attribute"].isin(marks["attribute"][for_all_crops])]
    hidden = marks[(marks["known"] == "after_harvest") & marks["attribute"].isin(attributes.columns)]
    for name, crops in hidden.groupby("attribute")["crop"]:
        attributes[name] = attributes[name].mask(known_facts["crop"].isin(crops) | crops.isna().any())
    return attributes.dropna(axis="columns", how="all")


def unsettled_marks(records: Records, facts: pd.DataFrame) -> pd.DataFrame:
    """Rows for the attributes table: what each attribute of each crop's cycles looks to be, where no row says."""
    stored = records.attributes
    rows = []
    for name in TABLES["cycles"].attributes_of(records.cycles):
        marks = stored[stored["attribute"] == name]
        if marks["crop"].isna().any():
            continue
        values = records.cycles[name]
        for crop in sorted(set(facts["crop"][values.notna()].unique()) - set(marks["crop"])):
            is_after = _comes_from_harvest(values, facts, crop, marks["known"])
            rows.append((name, "after_harvest" if is_after else "before_harvest", crop))
    return pd.DataFrame(rows, columns=TABLES["attributes"].names, dtype="str")


def marks_in_words(marks: pd.DataFrame) -> list[str]:
    """Sentences that say how these new rows of the attributes table were settled."""
    sentences = []
    for known, of_kind in marks.groupby("known"):
        names = listed(f"{name} ({listed(crops)})" for name, crops in of_kind.groupby("attribute")["crop"])
        if known == "after_harvest":
            sentences.append(_("Taken as known only after harvest, so forecasts do not use: {names}.", names=names))
        else:
            sentences.append(_("Taken as known before harvest, so forecasts may use: {names}.", names=names))
    return sentences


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


def _comes_from_harvest(values: pd.Series, facts: pd.DataFrame, crop: str, marks_of_other_crops: pd.Series) -> bool:
    """It does if it restates the yield, or only lost or finished cycles have it. Else other crops may tell."""
    of_crop = facts["crop"] == crop
    cycles = facts[of_crop][["yield_kg_ha", "area_ha"]].assign(value=values)
    if _restates_yield_of_crop(cycles.dropna(subset=["value", "yield_kg_ha"])):
        return True
    # Such as a remark on the storm that took the crop.
    if (facts["outcome"][of_crop & values.notna()] != "harvested").all():
        return True
    is_open = facts["closed_on"].isna()
    is_growing = is_open & facts["sown"].notna()
    if values[is_open & of_crop].notna().any():
        return False
    if (is_growing & of_crop).any():
        return True
    has_it = facts["crop"].isin(facts["crop"][values.notna()])
    if (is_growing & has_it).any():
        return not values[is_open].notna().any()
    return len(marks_of_other_crops) > 0 and bool((marks_of_other_crops == "after_harvest").all())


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
