"""What a column of a file can be said to mean, in short groups for a person to choose from."""

import re

from cropyield_desktop.importing.reading.kinds import DIARY, LEDGER
from cropyield_desktop.importing.reading.meanings import ATTRIBUTE, DATE_OF, IGNORE, TIME_PARTS, meaning_in_words
from cropyield_desktop.importing.reading.units import conversion_of, quantity_of
from cropyield_desktop.importing.reading.usable_columns import USABLE_COLUMNS
from cropyield_desktop.importing.reading.vocabulary import vocabulary
from cropyield_desktop.records.labels import label
from cropyield_desktop.records.tables import CUTS, PLANS, STARTS, WEATHER_VARIABLES
from cropyield_desktop.runtime.messages import _

OWN_OPERATION = DATE_OF + "own operation"
"""Stands for the dates of the operation that the column's heading names."""
_NAMES = ("plot", "crop", "variety", "cycle", "grower", "station")
_WORK = (*STARTS, *reversed(CUTS), "fertilization", "thinning", *PLANS)
_AMOUNTS = ("quantity_kg", "area_ha", "yield_kg_ha", "unit")
_ABOUT_WORK = ("operation", "status", "cut_number")
_ORDERS = ("buyer", "week_start", "until", "price_per_kg", "weekdays")
# A sheet is taken for one of these as soon as one column is named, so that says little of the others.
_LISTS = (None, "plots", "crops", "stations", "growers")


def meanings_by_group(kind: str | None, *, is_stated: bool) -> dict[str, list[str]]:
    """By each group's title, which is empty for the first. `is_stated` is whether the user chose the kind."""
    groups = {"": [IGNORE, ATTRIBUTE]}
    of_cycles = {
        _("What and where"): list(_NAMES),
        _("When"): ["date", *(DATE_OF + operation for operation in _WORK), OWN_OPERATION],
        _("How much"): list(_AMOUNTS),
        _("Work and state"): list(_ABOUT_WORK),
    }
    weather = {label("weather"): list(WEATHER_VARIABLES)}
    if kind in (LEDGER, DIARY):
        return groups | of_cycles
    if kind == "weather":
        return {"": [IGNORE, "station"], _("When"): list(TIME_PARTS)} | weather
    if kind is None or (kind in _LISTS and not is_stated):
        others = [name for name in USABLE_COLUMNS.get(kind or "", ()) if name not in (*_NAMES, *_AMOUNTS)]
        return groups | of_cycles | weather | {label("contracts"): list(_ORDERS), _("Other"): ["time", *others]}
    return groups | {label(kind): list(dict.fromkeys(USABLE_COLUMNS[kind]))}


def meaning_label(meaning: str) -> str:
    """One of a column's possible meanings as users read it."""
    return _("Date of other work") if meaning == OWN_OPERATION else meaning_in_words(meaning)


def words_for(meaning: str, heading: str) -> str:
    """The answer that gives a column this meaning. Its unit is the one in its heading, or is left to be asked."""
    if meaning == OWN_OPERATION:
        return DATE_OF + (heading or _("other work"))
    quantity = quantity_of(meaning)
    if quantity is None:
        return meaning
    pieces = re.findall(r"(?<=[(（]).+?(?=[)）])", heading) + re.findall(r"[^\W_]{2,}", heading)
    unit = next((piece for piece in pieces if conversion_of(quantity, piece)), None)
    # The product's own name would imply the stored unit.
    return f"{meaning} ({unit})" if unit else vocabulary()["columns"].get(meaning, [meaning])[0]
