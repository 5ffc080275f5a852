"""What an import asks about a header, and does not guess. Each example fits the sheet's own columns."""

import re
from collections.abc import Iterable, Sequence

from cropyield_desktop.importing.answers import AnswerValue, Question, safe_words
from cropyield_desktop.importing.reading.evidence import Shape, shape_of
from cropyield_desktop.importing.reading.header import Header
from cropyield_desktop.importing.reading.kinds import DIARY, LEDGER, names_in
from cropyield_desktop.importing.reading.meanings import (
    AS_ATTRIBUTE,
    ATTRIBUTE,
    DATE_OF,
    DATE_OF_HARVEST,
    DATES_OF_CUTS,
    HARVESTED_AMOUNTS,
    IGNORE,
    meaning_in_words,
    meaning_of,
)
from cropyield_desktop.importing.reading.units import conversion_of, is_per_area, units_for
from cropyield_desktop.importing.reading.vocabulary import fold
from cropyield_desktop.records.tables import PLANNED_SOWING, STARTS, TABLES
from cropyield_desktop.runtime.messages import Refusal, _, listed

# A sheet may have several columns for each of these.
_REPEATED = (*DATES_OF_CUTS, DATE_OF + "fertilization", "unit")
_DATES_OF_STARTS = {DATE_OF + operation for operation in (*STARTS, PLANNED_SOWING)}
# A yield has 35 units. The first seven reach t/ha, and are enough to show how one is written.
_MOST_EXAMPLES = 7
# What an unknown sheet most likely is: weather, a ledger or a log of cuts. It can do without those that end in ?.
_LIKELY_TABLES = (
    ("station?", "date", "temperature (°C)"),
    ("plot", "crop", "date of sowing", "date of harvest?", "weight (kg)?", "area (ha)?"),
    ("plot", "crop?", "date of harvest", "weight (kg)"),
)


def check_header(header: Header) -> None:
    """Raise a `Question` about the first thing that the header leaves open."""
    if not header.headings:
        raise Refusal(_("It is empty."))
    if header.kind is None:
        raise _unknown_table_question(header)
    _check_twins(header)
    for place, meaning in enumerate(header.meanings):
        if meaning and meaning.conversion is None and meaning.name not in header.source.may_leave_out:
            text = _("The unit of the column {column} is not understood.", column=header.name_of(place))
            raise unit_question(text, header, place, units_for(meaning.name))
    if header.kind in (LEDGER, DIARY):
        _check_unknown_dates(header)
        _check_unknown_amounts(header)


def unit_question(text: str, header: Header, place: int, units: Sequence[str]) -> Question:
    """A question about the unit of the column at this place, with some units as examples."""
    meaning = header.meanings[place]
    assert meaning
    examples = [{column_key(header, place): f"{meaning.name} ({unit})"} for unit in units[:_MOST_EXAMPLES]]
    return Question(text, "columns", examples=examples)


def columns_that_could_mean(header: Header, words: str) -> list[AnswerValue]:
    """An example for each column that has no meaning, and whose values would suit this one."""
    places = _unknown_places(header, _shape_for(words))[:_MOST_EXAMPLES]
    return [{column_key(header, place): words} for place in places]


def missing_column_question(text: str, header: Header, words: str) -> Refusal:
    """A question about a column that was not found, or a plain refusal if the sheet has none that could be it."""
    examples = columns_that_could_mean(header, words)
    return Question(text, "columns", examples=examples) if examples else Refusal(text)


def missing_marks_question(header: Header, missing: list[str]) -> Refusal:
    """About the columns that a table must have, and this sheet lacks."""
    text = _("It has no column for: {names}.", names=listed(map(meaning_in_words, missing)))
    return missing_column_question(text, header, missing[0])


def column_key(header: Header, place: int) -> str:
    """For `Answers.columns`. A heading leaves the other files of an import alone, where a position would not."""
    words = safe_words(header.headings[place])
    matching = [other for other, heading in enumerate(header.headings) if fold(heading) == fold(words)]
    can_be_typed = words and not words.isdigit() and "\ufffd" not in header.headings[place]
    return words if can_be_typed and matching == [place] else str(place + 1)


def _unknown_places(header: Header, shape: Shape) -> list[int]:
    return [
        place
        for place, meaning in enumerate(header.meanings)
        if meaning in (None, AS_ATTRIBUTE) and place not in header.chosen and shape_of(header.samples[place]) == shape
    ]


def _shape_for(words: str) -> Shape:
    if words.startswith("date") or words == "week_start":
        return "date"
    is_number = "(" in words or any(table[words].type != "text" for table in TABLES.values() if words in table.names)
    return "number" if is_number else "text"


def _check_twins(header: Header) -> None:
    weights = [each for each in header.meanings if each and each.name == "quantity_kg" and not each.is_one_of_several]
    cut_count = sum(each.name in DATES_OF_CUTS for each in header.meanings if each)
    weights_add_up = len(weights) == cut_count or all(each.is_chosen for each in weights)
    earlier_headings: dict[str, str] = {}
    for place, (heading, meaning) in enumerate(zip(header.headings, header.meanings, strict=True)):
        if meaning is None or meaning.is_one_of_several or (meaning in weights and weights_add_up):
            continue
        name = heading if meaning == AS_ATTRIBUTE else meaning.name
        if name in earlier_headings and name not in _REPEATED:
            text = _("The columns {one} and {other} mean the same.", one=earlier_headings[name], other=heading)
            raise Question(text, "columns", examples=[{column_key(header, place): IGNORE}])
        earlier_headings[name] = heading


def _check_unknown_dates(header: Header) -> None:
    """Dates under an unknown heading may be the sowings or harvests that the sheet seems to lack."""
    names = names_in(header.meanings)
    has_weeks = any(meaning.is_one_of_several for meaning in header.meanings if meaning)
    if "operation" in names or header.source.only_these_columns:
        return
    if not names & _DATES_OF_STARTS:
        wanted = "date of sowing"
    elif not names & set(DATES_OF_CUTS) and not has_weeks:
        wanted = DATE_OF_HARVEST
    else:
        return
    for place in _unknown_places(header, "date"):
        text = _("It is not clear what the dates in the column {column} are.", column=header.name_of(place))
        raise _meaning_or_attribute(text, header, place, wanted)


def _check_unknown_amounts(header: Header) -> None:
    """Numbers under an unknown heading with a fitting unit may be the weights or areas that the sheet seems to lack."""
    names = names_in(header.meanings)
    lacks_weight = not names & set(HARVESTED_AMOUNTS) and (header.kind == DIARY or bool(names & set(DATES_OF_CUTS)))
    for place in _unknown_places(header, "number"):
        heading = header.headings[place]
        for quantity, is_lacking in (("weight", lacks_weight), ("area", "area_ha" not in names)):
            units = [word for word in _words(heading) if conversion_of(quantity, word)]
            if is_lacking and units and not is_per_area(heading) and "operation" not in names:
                text = _("It is not clear what the amounts in the column {column} are.", column=heading)
                raise _meaning_or_attribute(text, header, place, f"{quantity} ({units[-1]})")


def _words(heading: str) -> list[str]:
    """Those that could be a unit. A single letter could be anything."""
    return [word for word in re.findall(r"[^\W_]+", heading) if len(word) > 1 or not word.isascii()]


def _meaning_or_attribute(text: str, header: Header, place: int, words: str) -> Question:
    key = column_key(header, place)
    return Question(text, "columns", examples=[{key: words}, {key: ATTRIBUTE if header.headings[place] else IGNORE}])


def _unknown_table_question(header: Header) -> Refusal:
    names = names_in(header.meanings)
    examples = _likely_mappings(header, names)
    nearest = max(TABLES.values(), key=lambda table: len(names & set(table.marks)))
    missing = [name for name in nearest.marks if name not in names]
    if missing and len(names & set(nearest.marks)) > (2 if examples else 1):
        return missing_marks_question(header, missing)
    # Programs put these in the place of characters that they cannot decode or encode.
    if any("\ufffd" in heading or "??" in heading for heading in header.headings):
        text = _("Its header was destroyed by being saved in the wrong encoding.")
    else:
        text = _("No row of it is the header of a table that can be imported.")
    return Question(text, "columns", examples=examples) if examples else Refusal(text)


def _likely_mappings(header: Header, names: set[str]) -> list[AnswerValue]:
    """Those of `_LIKELY_TABLES` that its columns can fill, the one that uses most of the known ones first."""
    mappings = []
    for table in _LIKELY_TABLES:
        known = [words for words in table if _name_of(words) in names]
        mapping = _mapping(header, [words for words in table if words not in known])
        if mapping:
            mappings.append((len(known), len(mapping), mapping))
    mappings.sort(key=lambda scored: scored[:2], reverse=True)
    return [mapping for _known, _filled, mapping in mappings]


def _name_of(words: str) -> str:
    meaning = meaning_of(words.removesuffix("?"))
    assert meaning
    return meaning.name


def _mapping(header: Header, wanted: Iterable[str]) -> dict[str, str] | None:
    """Gives each meaning to the next unknown column that suits it. None if there is none for a needed one."""
    places: dict[int, str] = {}
    for entry in wanted:
        words = entry.removesuffix("?")
        free = [place for place in _unknown_places(header, _shape_for(words)) if place not in places]
        if _shape_for(words) == "number":
            # A number before the names and dates is more likely the row's own.
            free = [place for place in free if place > min(places, default=-1)]
            # A weight mostly follows the dates, where an area precedes them.
            free.sort(key=lambda place: place < max(places, default=-1))
        if free:
            places[free[0]] = words
        elif words == entry:
            return None
    return {column_key(header, place): words for place, words in sorted(places.items())}
