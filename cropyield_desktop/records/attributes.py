"""Which attributes a model may use: those that are known before harvest."""

import pandas as pd

from cropyield_desktop.records.frames import Records
from cropyield_desktop.records.tables import TABLES

_MIN_EVIDENCE_ROWS = 12
_MIN_GROWING_CYCLES = 3


def known_before_harvest(records: Records, known: pd.DataFrame, everything: pd.DataFrame) -> pd.DataFrame:
    """The usable attributes of the `known` cycles. `everything` has the facts of all cycles, whatever their date."""
    own = records.cycles[["variety", *TABLES["cycles"].attributes_of(records.cycles)]]
    plots = records.plots.set_index("plot")
    of_plots = plots[["latitude", "longitude", *TABLES["plots"].attributes_of(plots)]]
    of_plots = of_plots.rename(columns={name: f"{name}_of_plot" for name in own})
    attributes = own.loc[known.index].join(of_plots.reindex(known["plot"]).set_axis(known.index))
    hidden = after_harvest(records, known, everything)
    return attributes.drop(columns=hidden, errors="ignore").dropna(axis="columns", how="all")


def after_harvest(records: Records, known: pd.DataFrame, everything: pd.DataFrame) -> list[str]:
    """The attributes that the user marked, and the unmarked ones that look like results of the harvest."""
    marks = records.attributes.set_index("attribute")["known"]
    found = [
        name
        for name in TABLES["cycles"].attributes_of(records.cycles)
        if name not in marks.index
        and (
            _only_when_finished(records.cycles[name], known, 1)
            # A replay finds its growing cycles filled in, so today's growing cycles have to tell.
            or _only_when_finished(records.cycles[name], everything, _MIN_GROWING_CYCLES)
            or restates_yield(records.cycles[name], known)
        )
    ]
    return [*found, *marks.index[marks == "after_harvest"]]


def as_numbers(values: pd.Series) -> pd.Series | None:
    """The attribute as numbers, or None if it is a label. A few remarks among numbers count as unknown."""
    if values.dtype.kind == "f":
        return values
    numbers = pd.to_numeric(values, errors="coerce").astype(float)
    coded = values.astype("str").str.match(r"0\d").any()
    return numbers if not coded and numbers.count() >= 0.9 * values.count() and values.name != "variety" else None


def restates_yield(values: pd.Series, facts: pd.DataFrame) -> bool:
    """Whether the attribute is the yield or the weight in other units, or a grade cut from the yield."""
    rows = facts[["crop", "yield_kg_ha", "area_ha"]].assign(value=values).dropna(subset=["value", "yield_kg_ha"])
    for _crop, part in rows.groupby("crop"):
        yields, levels = part["yield_kg_ha"], part["value"].nunique()
        if len(part) < _MIN_EVIDENCE_ROWS or levels < 2 or yields.nunique() < 2:
            continue
        numbers = as_numbers(part["value"])
        if numbers is not None and levels > len(part) ** 0.5:
            weights = yields * part["area_ha"].fillna(1.0)
            if any(abs(numbers.corr(result)) > 0.97 for result in (yields, weights) if result.nunique() > 1):
                return True
        elif len(part) >= 10 * levels:
            spans = yields.groupby(part["value"].astype("str")).agg(["min", "max"]).sort_values("min")
            if (spans["min"].to_numpy()[1:] >= spans["max"].to_numpy()[:-1]).all():
                return True
    return False


def _only_when_finished(values: pd.Series, facts: pd.DataFrame, min_growing: int) -> bool:
    filled = values.notna()[facts.index]
    growing = filled[facts["sown"].notna() & facts["closed_on"].isna()]
    return len(growing) >= min_growing and not growing.any() and bool(filled[facts["closed_on"].notna()].any())


def split_attributes(attributes: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Numbers and labels. An unknown label is the empty text."""
    numbers = {name: values for name in attributes if (values := as_numbers(attributes[name])) is not None}
    labels = attributes.drop(columns=list(numbers)).astype("str").fillna("")
    return pd.DataFrame(numbers, attributes.index), labels
