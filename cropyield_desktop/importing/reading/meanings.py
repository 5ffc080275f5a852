"""What a column's heading means: which of the product's columns it is, and in what unit."""

import re
import unicodedata
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple, TypeVar

import numpy as np
import pandas as pd

from cropyield_desktop.importing.reading.vocabulary import (
    OWN_NAME_RANK,
    ColumnName,
    column_named,
    fold,
    operation_named,
    synonym,
    vocabulary,
)
from cropyield_desktop.records.units import HECTARES_IN, KILOGRAMS_IN

DATE_OF = "date of "
"""A meaning that starts so is a column of dates for the operation that follows."""
IGNORE = "ignore"
ATTRIBUTE = "attribute"
"""What the user says of a column to leave it out, or to keep it as it is."""
TIME_PARTS = ("date", "time", "year", "month", "day", "day_of_year", "hour")
CHOSEN_RANK = -1
"""Outranks every wording, as the user's own choice does."""
# The rank of a heading that was put together from parts: that of the first synonym.
_SYNONYM_RANK = 1
# Longer text is a sentence, not a heading. The number is a judgement.
_MAX_HEADING_CHARACTERS = 80
# The quantity of a column is that of the first of these that its name contains.
_QUANTITY_BY_PART_OF_NAME = {
    "temperature": "temperature",
    "rainfall": "rainfall",
    "radiation": "radiation",
    "wind": "wind",
    "pressure": "pressure",
    "_pct": "share",
    "_kg_ha": "yield",
    "_kg": "weight",
    "_ha": "area",
}
# A weight per plot, or per week of an order, is simply a weight.
_PER_WHOLE = ("plot", "field", "week", "wk", "週", "田區")
_PER = re.compile(r"/|\bper\b|每|[_ ]+(?=ha$|acre$|m2$)")
_BRACKETED = re.compile(r"(?P<name>.*?)[(\[【](?P<unit>.*)[)\]】]\W*", re.DOTALL)
# "area_m2", "Area, ha", "Rain in mm".
_BEFORE_UNIT = re.compile(r"[\s_,/]+(?:in\s+(?=\S))?")
_WORDS_FOR_DATE = re.compile(r"(?i)\bdate of\b|\bdate(?= \d)|[\s_]*(date|day|\bon|日期|日)\s*$")

_Numbers = TypeVar("_Numbers", np.ndarray, pd.Series)


class Conversion(NamedTuple):
    """From a file's unit to the stored one: value × factor + shift."""

    factor: float
    shift: float = 0.0

    def applied(self, values: _Numbers, decimals: int) -> _Numbers:
        """The values in the stored unit, rounded unless they were in it already."""
        if self == NO_CONVERSION:
            return values
        return (values * self.factor + self.shift).round(decimals)


NO_CONVERSION = Conversion(1.0)


@dataclass(frozen=True)
class Meaning:
    """What one column holds."""

    name: str
    """A column of one of `TABLES`, one of `TIME_PARTS`, or `DATE_OF` and an operation."""
    unit: str = ""
    """As the heading states it. Empty for none."""
    conversion: Conversion | None = NO_CONVERSION
    """None where the unit is not understood."""
    rank: int = OWN_NAME_RANK
    """Of two columns that mean the same, the lower rank is preferred."""

    @property
    def states_unit(self) -> bool:
        """Whether the unit is known. The product's own names carry theirs, and some columns have none."""
        return bool(self.unit) or self.rank == OWN_NAME_RANK or quantity_of(self.name) is None

    @property
    def lacks_needed_unit(self) -> bool:
        """Whether it is an area, a weight or a yield with no unit. Unlike weather's, that is never assumed."""
        return not self.states_unit and quantity_of(self.name) in ("area", "weight", "yield")


AS_ATTRIBUTE = Meaning(ATTRIBUTE, rank=CHOSEN_RANK)
"""A column of the user's own. The rank tells it from the column `attribute` of the table `attributes`."""


def meaning_of(heading: str) -> Meaning | None:
    """What a heading means, or None if the vocabulary does not know it."""
    if len(heading) > _MAX_HEADING_CHARACTERS:
        return None
    text = _with_whole_unit_in_brackets(unicodedata.normalize("NFKC", heading).strip())
    bracketed = _BRACKETED.fullmatch(text)
    stem = bracketed["name"] if bracketed else text
    unit = bracketed["unit"] if bracketed else ""

    own = column_named(text)
    # What is in the brackets after "Time" is kept, because it can tell hours from days.
    if own and own.rank == OWN_NAME_RANK and not (bracketed and own.name == "time"):
        return Meaning(own.name)
    if bracketed and stem.strip().startswith("單") and "/" not in unit and column_named(stem):
        # 單位產量(公斤) is a yield per unit of area, which does not say what area.
        return Meaning("yield_kg_ha", unit, conversion=None, rank=_SYNONYM_RANK)
    if measured := _with_known_unit(text, bracketed):
        return measured
    # After the units, because "Harvest (t)" is a weight where "Harvest" is a date.
    if operation := operation_named(_WORDS_FOR_DATE.sub("", stem)):
        return Meaning(DATE_OF + operation, rank=_SYNONYM_RANK)
    column = column_named(stem)
    return with_unit(column, unit) if column else None


def with_unit(column: ColumnName | Meaning, unit: str) -> Meaning:
    """That column's meaning in this unit, which may be empty or not understood."""
    unit = unit.strip()
    # The product's own name with another unit after it is no longer the product's own heading.
    rank = _SYNONYM_RANK if column.rank == OWN_NAME_RANK else column.rank
    quantity = quantity_of(column.name)
    if not unit or quantity is None:
        return Meaning(column.name, unit, rank=rank)
    if quantity in ("yield", "weight"):
        return _weight_or_yield(column.name, unit, rank)
    if quantity == "area":
        hectares = _hectares_in(unit)
        return Meaning(column.name, unit, Conversion(hectares) if hectares else None, rank)
    return Meaning(column.name, unit, _conversions(quantity).get(fold(unit)), rank)


def quantity_of(name: str) -> str | None:
    """What one of the product's columns measures, such as `area` or `rainfall`. None if it has no unit."""
    if name.startswith(DATE_OF):
        return None
    return next((quantity for part, quantity in _QUANTITY_BY_PART_OF_NAME.items() if part in name), None)


def units_for(name: str) -> list[str]:
    """The units that a column of this meaning can be in, the stored one first, each in one spelling."""
    quantity = quantity_of(name)
    weights_per_area = [f"{weight}/{area}" for weight in KILOGRAMS_IN for area in HECTARES_IN]
    if quantity == "yield":
        return [*weights_per_area, *KILOGRAMS_IN]
    if quantity == "weight":
        return [*KILOGRAMS_IN, *weights_per_area]
    if quantity == "area":
        return list(HECTARES_IN)
    first_spellings: dict[Conversion, str] = {}
    for unit, size in vocabulary()["units"].get(quantity, {}).items():
        first_spellings.setdefault(_as_conversion(size), unit)
    return list(first_spellings.values())


def _with_whole_unit_in_brackets(text: str) -> str:
    """Both "Yield per ha (kg)" and 每分地產量(台斤) carry half of their unit in the name."""
    text = re.sub(r"^每(.+?)產量\s*\((.+)\)$", r"yield (\2/\1)", text)
    return re.sub(r"(?i)^(?:yield|weight) per (.+?)\s*\((.+)\)$", r"yield (\2/\1)", text)


def _with_known_unit(text: str, bracketed: re.Match[str] | None) -> Meaning | None:
    """The meaning, if the text is a measured column and a unit of it, in brackets or after some separator."""
    splits = [(bracketed["name"], bracketed["unit"])] if bracketed else []
    splits += [(text[: separator.start()], text[separator.end() :]) for separator in _BEFORE_UNIT.finditer(text)]
    for name, unit in splits:
        column = column_named(name)
        if column is None:
            continue
        meaning = with_unit(column, unit)
        if meaning.conversion and quantity_of(meaning.name):
            return meaning
    return None


def _weight_or_yield(name: str, unit: str, rank: int) -> Meaning:
    """People use the two words loosely, so the unit decides: kg is a weight, and kg/ha a yield."""
    weight_unit, *per = _PER.split(unicodedata.normalize("NFKC", unit).casefold(), maxsplit=1)
    is_per_area = bool(per) and fold(per[0]) not in _PER_WHOLE
    is_expected_yield = name.startswith("expected")
    if is_per_area:
        hectares = _hectares_in(per[0])
    elif is_expected_yield:
        # A crop's expected yield has no plot whose weight it could be.
        hectares = None
    else:
        hectares = 1.0
    if not is_expected_yield:
        name = "yield_kg_ha" if is_per_area else "quantity_kg"
    kilograms = KILOGRAMS_IN.get(synonym("weight_units", weight_unit) or "")
    conversion = Conversion(kilograms / hectares) if kilograms and hectares else None
    return Meaning(name, unit, conversion, rank)


def _hectares_in(unit: str) -> float | None:
    return HECTARES_IN.get(synonym("area_units", unit) or "")


@cache
def _conversions(quantity: str) -> dict[str, Conversion]:
    """By folded unit."""
    return {fold(unit): _as_conversion(size) for unit, size in vocabulary()["units"][quantity].items()}


def _as_conversion(size: float | list[float]) -> Conversion:
    return Conversion(*size) if isinstance(size, list) else Conversion(size)
