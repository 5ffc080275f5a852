"""Which of a sheet's columns its kind of table can use. The rest are attributes, or are not used."""

from collections.abc import Collection
from dataclasses import replace

from cropyield_desktop.importing.reading.kinds import DIARY, LEDGER, names_in
from cropyield_desktop.importing.reading.meanings import (
    AS_ATTRIBUTE,
    CHOSEN_RANK,
    DATE_OF,
    DATE_OF_HARVEST,
    DATES_OF_CUTS,
    HARVESTED_AMOUNTS,
    SYNONYM_RANK,
    TIME_PARTS,
    Meaning,
    with_unit,
)
from cropyield_desktop.importing.reading.units import conversion_of, quantity_of
from cropyield_desktop.importing.reading.vocabulary import OWN_NAME_RANK, WEAK_RANK
from cropyield_desktop.records.tables import STARTS, TABLES, WEATHER_VARIABLES

_CYCLE_COLUMNS = (*TABLES["cycles"].names, "quantity_kg", "unit", "status", "grower", "cut_number")
USABLE_COLUMNS = {name: table.names for name, table in TABLES.items()} | {
    LEDGER: _CYCLE_COLUMNS,
    DIARY: (*_CYCLE_COLUMNS, "operation", "date", *WEATHER_VARIABLES),
    "weather": (*TABLES["weather"].names, *TIME_PARTS),
    "yields": (*TABLES["yields"].names, "quantity_kg", "unit"),
    "monthly_weather": (*TABLES["monthly_weather"].names, *WEATHER_VARIABLES),
    **{name: (*TABLES[name].names, "unit") for name in ("plots", "operations", "contracts")},
}
"""By kind. A ledger also takes a column of dates for any operation."""
# Such a column says nothing of its row, and changes with every row that is inserted above.
_ROW_NUMBER_HEADINGS = ("no", "no.", "row", "序號", "序", "項次")
_LAST_SYNONYM_RANK = WEAK_RANK - 1
# What was weighed is better than what was counted.
_COUNTED_RANK = WEAK_RANK + 1
# By kind, what a column stands in for where no other column has that meaning.
_OF_LOGS = dict.fromkeys((*DATES_OF_CUTS, *(DATE_OF + name for name in STARTS), "time"), "date")
_STAND_INS = {
    "contracts": {"date": "week_start"},
    DIARY: _OF_LOGS,
    "operations": _OF_LOGS,
    "yields": {"grower": "farm"},
    "counted_units": {"quantity_kg": "unit_kg"},
}


def meanings_in_kind(
    kind: str, headings: list[str], meanings: list[Meaning | None], samples: list[list[str]], left_out: Collection[int]
) -> list[Meaning | None]:
    """Each column's meaning if this kind of table uses it, else `AS_ATTRIBUTE` if it takes attributes, else None.

    `left_out` holds the places of the columns that are not to be attributes.
    """
    meanings = _with_stand_ins(kind, _with_dates_of_cuts(meanings) if kind == LEDGER else meanings)
    outranked = _outranked(kind, meanings)
    has_cuts = kind != LEDGER or any(_tells_of_cuts(meaning) for meaning in meanings if meaning)
    used = {
        place: meaning
        for place, meaning in enumerate(meanings)
        if meaning and place not in outranked and _is_usable(kind, meaning, headings, has_cuts)
    }
    if kind != "counted_units":
        used = {place: each for place, each in used.items() if _serves_a_column(each, samples[place], used.values())}
    used = _with_shared_unit(used)

    takes_attributes = kind in (LEDGER, DIARY) or TABLES[kind].has_attributes
    kept: list[Meaning | None] = []
    for place, heading in enumerate(headings):
        is_row_number = heading.casefold() in _ROW_NUMBER_HEADINGS and meanings[place] != AS_ATTRIBUTE
        is_attribute = heading and not heading.startswith("#") and not is_row_number and place not in left_out
        kept.append(used.get(place) or (AS_ATTRIBUTE if takes_attributes and is_attribute else None))
    return kept


def quantity_of_units(texts: Collection[str]) -> str:
    """Whether a column of units with these texts is for the `area` or the `weight`."""
    return "area" if 2 * sum(conversion_of("area", text) is not None for text in texts) > len(texts) else "weight"


def takes_unit_column(meaning: Meaning, quantity: str) -> bool:
    """Whether a column of such units is for this column. The product's own names need none."""
    names = ("area_ha",) if quantity == "area" else HARVESTED_AMOUNTS
    return meaning.name in names and (meaning.rank != OWN_NAME_RANK or meaning.is_chosen)


def _with_dates_of_cuts(meanings: list[Meaning | None]) -> list[Meaning | None]:
    """In a ledger, a plain date that stands just before a weight is that of its cut."""
    if names_in(meanings) & set(DATES_OF_CUTS):
        return meanings
    return [
        replace(meaning, name=DATE_OF_HARVEST, rank=SYNONYM_RANK)
        if meaning and after and meaning.name == "date" and after.name == "quantity_kg"
        else meaning
        for meaning, after in zip(meanings, [*meanings[1:], None], strict=True)
    ]


def _with_stand_ins(kind: str, meanings: list[Meaning | None]) -> list[Meaning | None]:
    for name, absent in _STAND_INS.get(kind, {}).items():
        if absent not in names_in(meanings):
            meanings = [
                replace(each, name=absent, stands_in_for=name) if each and each.name == name else each
                for each in meanings
            ]
    return meanings


def _outranked(kind: str, meanings: list[Meaning | None]) -> set[int]:
    """The places of the columns that give way to another with the same meaning."""
    ranks_by_name: dict[str, dict[int, int]] = {}
    for place, meaning in enumerate(meanings):
        if meaning and not meaning.is_one_of_several and meaning.name not in ("unit", *DATES_OF_CUTS):
            ranks_by_name.setdefault(meaning.name, {})[place] = _rank(meaning)
    outranked = set()
    for ranks in ranks_by_name.values():
        best = min(ranks.values())
        # Between two of the user's own wordings for a record, only the user can choose, so both stay.
        is_in_users_words = OWN_NAME_RANK < best <= _LAST_SYNONYM_RANK and kind != "weather"
        worst_that_stays = _LAST_SYNONYM_RANK if is_in_users_words else best
        outranked |= {place for place, rank in ranks.items() if rank > worst_that_stays}
    # Beside a yield, "Total" or "Crates" may be anything. Beside the weights of cuts, the first is their sum.
    amounts = [each for each in meanings if each and each.name in HARVESTED_AMOUNTS and _rank(each) < WEAK_RANK]
    if amounts:
        worst_weight = WEAK_RANK if all(each.is_one_of_several for each in amounts) else _LAST_SYNONYM_RANK
        outranked |= {place for place, rank in ranks_by_name.get("quantity_kg", {}).items() if rank > worst_weight}
    return outranked


def _rank(meaning: Meaning) -> int:
    if meaning.is_chosen:
        return CHOSEN_RANK
    return _COUNTED_RANK if meaning.conversion and meaning.conversion.counted else meaning.rank


def _tells_of_cuts(meaning: Meaning) -> bool:
    return meaning.name in DATES_OF_CUTS or meaning.is_one_of_several


def _is_usable(kind: str, meaning: Meaning, headings: list[str], has_cuts: bool) -> bool:
    if meaning == AS_ATTRIBUTE:
        return False
    if kind == LEDGER and meaning.name.startswith(DATE_OF):
        return True
    if kind == "monthly_weather" and not meaning.states_unit and set(TABLES[kind].marks) <= set(headings):
        # The product's own table takes any numeric columns, and must give them back under the same names.
        return False
    if meaning.name == "grower" and meaning.is_weak:
        return kind == "growers"
    if meaning.name == "quantity_kg" and not has_cuts and not meaning.is_chosen:
        # In a planting list, it counts the seedlings or the trays.
        return meaning.states_unit and _rank(meaning) < WEAK_RANK
    return meaning.name in USABLE_COLUMNS[kind]


def _serves_a_column(meaning: Meaning, sample: list[str], used: Collection[Meaning]) -> bool:
    """Beside a heading that states its unit, "Unit" may be the packing or the department, unless it holds weights."""
    if meaning.name != "unit":
        return True
    quantity = quantity_of_units(sample)
    served = [each for each in used if takes_unit_column(each, quantity)]
    conversions = [conversion_of(quantity, text) for text in sample]
    holds_units = any(conversion and not conversion.counted for conversion in conversions)
    return any(holds_units or meaning.is_chosen or each.is_chosen or not each.states_unit for each in served)


def _with_shared_unit(used: dict[int, Meaning]) -> dict[int, Meaning]:
    """Where one week or numbered cut states its unit, that is the unit of them all, and of their total."""
    weights = {place: each for place, each in used.items() if quantity_of(each.name) in ("weight", "yield")}
    # A whole crop's yield is no sum of weights, and so says nothing of their unit.
    lenders = [each for each in weights.values() if each.is_one_of_several or each.name != "yield_kg_ha"]
    units = {each.unit for each in lenders if each.unit and each.conversion}
    if len(units) != 1 or not any(each.is_one_of_several for each in weights.values()):
        return used
    (unit,) = units
    return used | {place: with_unit(each, unit) for place, each in weights.items() if not each.states_unit}
