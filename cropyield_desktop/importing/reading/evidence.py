"""What a column's first values show: whether they are dates, numbers or words, and which of two meanings is right."""

import re
from collections.abc import Callable
from dataclasses import replace
from typing import Literal

from cropyield_desktop.importing.reading.cells import is_error, is_unknown
from cropyield_desktop.importing.reading.dates import could_be_date
from cropyield_desktop.importing.reading.meanings import DATE_OF, DATES_OF_CUTS, HARVESTED_AMOUNTS, Meaning
from cropyield_desktop.importing.reading.numbers import split_amount
from cropyield_desktop.importing.reading.status_words import status_in, status_named
from cropyield_desktop.importing.reading.vocabulary import cut_number, fold
from cropyield_desktop.records.tables import SOWING, STARTS, TRANSPLANTING

Shape = Literal["date", "number", "text", "empty"]
# A judgement: no crop is cut more often than this in a ledger that counts its cuts.
_MOST_CUTS = 60
# A weight of five digits is also a date in Excel's count of days.
_PLAIN_NUMBER = re.compile(r"\d{1,5}([.,]\d+)?")


def shape_of(sample: list[str]) -> Shape:
    """That of most of the values."""
    values = _telling(sample)
    if not values:
        return "empty"
    if _mostly(values, lambda text: could_be_date(text) and not _PLAIN_NUMBER.fullmatch(text)):
        return "date"
    return "number" if _mostly(values, _is_amount) else "text"


def as_values_show(
    headings: list[str], meanings: list[Meaning | None], samples: list[list[str]]
) -> list[Meaning | None]:
    """The meanings, corrected where a heading can mean two things. The user's own choices stand."""
    has_weight = any(meaning and meaning.name in HARVESTED_AMOUNTS for meaning in meanings)
    meanings = [
        _as_its_values_show(meaning, sample, has_weight) if meaning and not meaning.is_chosen else meaning
        for meaning, sample in zip(meanings, samples, strict=True)
    ]
    return _with_planting_out(headings, meanings)


def _as_its_values_show(meaning: Meaning, sample: list[str], has_weight: bool) -> Meaning | None:
    if meaning.name == "weekdays" and shape_of(sample) == "date":
        return replace(meaning, name="date")
    if meaning.name == "status":
        return meaning if any(map(status_in, sample)) or not sample else None
    operation = meaning.name.removeprefix(DATE_OF)
    values = [text for text in _telling(sample) if not status_named(text)]
    if operation in (meaning.name, *STARTS) or not values or any(map(_may_be_meant_as_date, values)):
        return meaning
    if meaning.name in DATES_OF_CUTS:
        # "Cut" or "Harvest 2" may head the cut's number or its weight.
        if has_weight and all((text.isdecimal() and int(text) <= _MOST_CUTS) or cut_number(text) for text in values):
            return replace(meaning, name="cut_number")
        return replace(meaning, name="quantity_kg", is_one_of_several=True) if shape_of(values) == "number" else None
    # "Irrigation" may say how, and "Fertilizer" how much.
    return None


def _with_planting_out(headings: list[str], meanings: list[Meaning | None]) -> list[Meaning | None]:
    """Beside a column for the sowing, one for the planting is the transplanting."""
    sowings = [place for place, meaning in enumerate(meanings) if meaning and meaning.name == DATE_OF + SOWING]
    plantings = [place for place in sowings if re.search("plant|植", fold(headings[place]))]
    if len(sowings) != 2 or len(plantings) != 1:
        return meanings
    return [
        replace(meaning, name=DATE_OF + TRANSPLANTING) if meaning and place in plantings else meaning
        for place, meaning in enumerate(meanings)
    ]


def _is_amount(text: str) -> bool:
    """A code such as 72G600 is none."""
    amount = split_amount(text)
    return amount is not None and not re.search(r"\d\d", amount.unit)


def _may_be_meant_as_date(text: str) -> bool:
    """A mistyped one too."""
    return could_be_date(text) or bool(re.search(r"\d[/-]\d|\d\.\d+\.\d|\d月", text))


def _telling(sample: list[str]) -> list[str]:
    return [text for text in sample if not is_unknown(text) and not is_error(text)]


def _mostly(values: list[str], test: Callable[[str], object]) -> bool:
    return 2 * sum(bool(test(text)) for text in values) > len(values)
