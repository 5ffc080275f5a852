"""The units in which an office reads and types areas and weights. Everything is stored in hectares and kilograms."""

import re

HECTARES_IN = {"ha": 1.0, "m²": 1e-4, "acre": 0.40468564224, "甲": 0.96992, "分": 0.096992, "坪": 0.96992 / 2934}
KILOGRAMS_IN = {"kg": 1.0, "t": 1000.0, "q": 100.0, "台斤": 0.6, "lb": 0.45359237}
_chosen = {"ha": "ha", "kg": "kg"}


def choose_units(area: str = "ha", weight: str = "kg") -> None:
    _chosen.update(ha=area if area in HECTARES_IN else "ha", kg=weight if weight in KILOGRAMS_IN else "kg")


def unit_of(column: str) -> tuple[str, float]:
    """The office's unit for one of the product's columns, and how many stored units make one of it."""
    area, weight = _chosen["ha"], _chosen["kg"]
    if column.endswith("_kg_ha") or column.removesuffix("_sd").endswith(("rmse", "residual_mean")):
        return f"{weight}/{area}", KILOGRAMS_IN[weight] / HECTARES_IN[area]
    if column == "residual_variance":
        return f"({weight}/{area})²", (KILOGRAMS_IN[weight] / HECTARES_IN[area]) ** 2
    if column.endswith("_kg"):
        return weight, KILOGRAMS_IN[weight]
    return (area, HECTARES_IN[area]) if column.endswith("_ha") else ("", 1.0)


def in_office_units(text: str) -> str:
    """One of the product's labels, with the unit in its brackets changed."""
    return re.sub(r"(?<=[(/])(kg|ha)(?=[)/])", lambda match: _chosen[match[1]], text)


def amount(column: str, value: float, sign: str = "") -> str:
    unit, size = unit_of(column)
    return f"{value / size:{sign},.{0 if abs(value / size) >= 100 else 2}f} {unit}".strip()
