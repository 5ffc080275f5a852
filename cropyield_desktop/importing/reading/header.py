"""Finding a sheet's header, the kind of table under it, and what each column means."""

import hashlib
import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from typing import Any

from cropyield_desktop.importing.answers import Answers, Question
from cropyield_desktop.importing.reading.dates import parse_moment
from cropyield_desktop.importing.reading.sheets import Sheet
from cropyield_desktop.importing.reading.vocabulary import (
    DATE_OF,
    Meaning,
    fold,
    meaning_of,
    quantity_of,
    units_for,
    vocabulary,
    with_unit,
)
from cropyield_desktop.records.tables import HARVEST, PLANNED_SOWING, STARTS, TABLES, WEATHER_VARIABLES
from cropyield_desktop.runtime.messages import Refusal, _, listed

LEDGER, DIARY = "ledger", "diary"
KINDS = (LEDGER, DIARY, *TABLES)
IGNORE, ATTRIBUTE = "ignore", "attribute"
TIME_PARTS = ("date", "time", "year", "month", "day", "day_of_year", "hour")
_SEARCH_ROWS = 80
_OF_CYCLES = (*TABLES["cycles"].names, "quantity_kg")
_COLUMNS_OF = {name: table.names for name, table in TABLES.items()} | {
    LEDGER: _OF_CYCLES,
    DIARY: (*_OF_CYCLES, "operation", "date", *WEATHER_VARIABLES),
    "weather": (*TABLES["weather"].names, *TIME_PARTS),
    "yields": (*TABLES["yields"].names, "quantity_kg"),
    "monthly_weather": (*TABLES["monthly_weather"].names, *WEATHER_VARIABLES),
}
# What a column means in one kind of table, where nothing else has that meaning.
_STAND_INS = {"contracts": {"date": "week_start"}, DIARY: {"time": "date"}, "operations": {"time": "date"}}


@dataclass(frozen=True)
class Header:
    last_row: int
    """The data begins after it."""
    texts: list[str]
    kind: str | None
    meanings: list[Meaning | None]
    """For each column. An attribute has the meaning `ATTRIBUTE` with a rank of −1, and an ignored column has None."""
    preamble: str
    source: Mapping[str, Any]

    @property
    def layout(self) -> str:
        """The same for all files with these headers."""
        return hashlib.sha256("\n".join(map(fold, self.texts)).strip().encode()).hexdigest()[:16]


def find_header(sheet: Sheet, answers: Answers) -> Header:
    rows = {
        number: [text.strip(" \t\r\n\xa0\u3000\ufeff") for text in texts]
        for number, *texts in sheet.cells.head(_SEARCH_ROWS).itertuples()
    }
    rows = {number: texts for number, texts in rows.items() if any(texts)}
    if not rows:
        return Header(0, [], None, [], "", {})
    found = {
        number: [meaning_of(text) if re.search(r"[^\W\d]", text) else None for text in texts]
        for number, texts in rows.items()
    }

    def likeness(number: int) -> tuple[bool, int, int]:
        names = {meaning.name for meaning in found[number] if meaning}
        return (
            _kind(names, sum(map(bool, rows[number]))) is not None,
            len(names) * (len(names) > 1),
            sum(map(bool, rows[number][:3])) > 1,
        )

    top = max(rows, key=likeness)
    if top - 1 in rows and sum(map(bool, found[top - 1])) > 2:
        top -= 1
    texts, meanings, last_row = rows[top], found[top], top
    if not any(meanings) and any(parse_moment(text, "ymd") for text in texts):
        texts, last_row = [""] * len(texts), top - 1
    elif top + 1 in rows and (merged := _with_second_row(meanings, rows[top + 1], found[top + 1])):
        meanings, last_row = merged, top + 1
    preamble = "\n".join(",".join(filter(None, row)) for number, row in rows.items() if number < top)
    folded = set(map(fold, texts))
    source: dict[str, Any] = next(
        (each for each in vocabulary()["sources"].values() if folded & set(each["marks"])), {}
    )
    meanings = [
        meaning_of(source["columns"][fold(text)])
        if fold(text) in source.get("columns", ())
        else _with_unit_above(meaning, text, preamble)
        for text, meaning in zip(texts, meanings, strict=True)
    ]
    chosen = _chosen_by_user(texts, answers.columns)
    meanings = [chosen.get(place, meaning) for place, meaning in enumerate(meanings)]
    kind = answers.kind or _kind({meaning.name for meaning in meanings if meaning}, sum(map(bool, texts)))
    return Header(
        last_row, texts, kind, _for_kind(kind, texts, meanings, chosen) if kind else meanings, preamble, source
    )


def is_attribute(meaning: Meaning | None) -> bool:
    return meaning is not None and meaning.name == ATTRIBUTE and meaning.rank < 0


def check_header(header: Header) -> None:
    """Ask about whatever the header leaves open."""
    if not header.texts:
        raise Refusal(_("It is empty."))
    if header.kind is None:
        names = {meaning.name for meaning in header.meanings if meaning}
        nearest = max(TABLES.values(), key=lambda table: len(names & set(table.names)))
        if len(names & set(nearest.names)) > 1 and (missing := [name for name in nearest.marks if name not in names]):
            raise Question(_("It has no column for {names}.", names=listed(missing)), "columns", f"HEADER={missing[0]}")
        damaged = any("\ufffd" in text or "??" in text for text in header.texts)
        cause = (
            _("Its header was destroyed by being saved in the wrong encoding.")
            if damaged
            else _("No row of it is the header of a table that can be imported.")
        )
        raise Question(cause, "columns", "1=station --column 2=date --column '9=temperature (°C)'")
    seen: dict[str, str] = {}
    for place, (text, meaning) in enumerate(zip(header.texts, header.meanings, strict=True), 1):
        if meaning is None:
            continue
        name = text if is_attribute(meaning) else meaning.name
        if name in seen and not name.endswith((HARVEST, "picking", "fertilization")):
            raise Question(
                _("The columns {one} and {other} mean the same.", one=seen[name], other=text),
                "columns",
                f"{place}=ignore",
            )
        seen[name] = text
        if meaning.conversion is None:
            raise Question(
                _("The unit of the column {column} is not understood.", column=text),
                "columns",
                f"'{place}={meaning.name} (UNIT)', UNIT = {'|'.join(units_for(meaning.name)[:7])}",
            )
        if not meaning.states_unit and quantity_of(meaning.name) in ("area", "weight", "yield"):
            example = {"area": "area (ha)", "weight": "weight (kg)"}.get(
                quantity_of(meaning.name) or "", "yield (kg/ha)"
            )
            raise Question(_("The column {column} states no unit.", column=text), "columns", f"'{place}={example}'")


def _kind(names: set[str], width: int) -> str | None:
    dated = {name.removeprefix(DATE_OF) for name in names if name.startswith(DATE_OF)}
    timed = bool(names & {"date", "time"})
    if {"operation"} <= names and timed and ("cycle" not in names or {"plot", "crop"} <= names):
        return DIARY
    if dated & {*STARTS, PLANNED_SOWING} or (HARVEST in dated and names & {"plot", "cycle"}):
        return LEDGER
    if names & set(WEATHER_VARIABLES) and (timed or names & {"day", "day_of_year"}) and not names & {"cycle", "plot"}:
        return "weather"
    present = names | ({"date", "week_start"} if timed else set())
    fitting = [table for table in TABLES.values() if present >= set(table.marks)]
    best = max(fitting, key=lambda table: (len(table.marks), len(names & set(table.names))), default=None)
    # A lone name proves little: most tables have a crop or a plot in them.
    if (
        best
        and len(best.marks) == 1
        and (timed or "cycle" in names or (len(names & set(best.names)) < 2 and width > 1 and best.name != "plots"))
    ):
        return None
    return best.name if best else None


def _for_kind(
    kind: str, texts: list[str], meanings: list[Meaning | None], chosen: Collection[int]
) -> list[Meaning | None]:
    """Keep the meanings that this kind of table has. Other columns are attributes where it takes them."""
    names = {meaning.name for meaning in meanings if meaning}
    stand_ins = {name: other for name, other in _STAND_INS.get(kind, {}).items() if other not in names}
    meanings = [meaning and replace(meaning, name=stand_ins.get(meaning.name, meaning.name)) for meaning in meanings]
    ranks = {place: -1 if place in chosen else meaning.rank for place, meaning in enumerate(meanings) if meaning}
    takes_attributes = kind in (LEDGER, DIARY) or TABLES[kind].has_attributes
    exact = all(name in texts for name in TABLES[kind].marks) if kind in TABLES else False
    kept: list[Meaning | None] = []
    for place, (text, meaning) in enumerate(zip(texts, meanings, strict=True)):
        wanted = meaning is not None and (
            meaning.name in _COLUMNS_OF[kind] or (kind == LEDGER and meaning.name.startswith(DATE_OF))
        )
        if meaning and wanted:
            best = min(rank for other, rank in ranks.items() if getattr(meanings[other], "name", None) == meaning.name)
            # Between two of the user's own wordings for a record, only the user can choose.
            wanted = ranks[place] == best or not (best <= 0 or kind == "weather")
            wanted &= not (exact and kind == "monthly_weather" and not meaning.states_unit)
        unused = text.startswith("#") or not text or (meaning is None and place in chosen) or not takes_attributes
        kept.append(
            meaning if wanted and not is_attribute(meaning) else None if unused else Meaning(ATTRIBUTE, rank=-1)
        )
    return kept


def _with_second_row(
    meanings: list[Meaning | None], texts: list[str], second: list[Meaning | None]
) -> list[Meaning | None] | None:
    """The meanings, if the next row is part of the header too: the same in another language, or the units."""
    if sum(bool(one and other and one.name == other.name) for one, other in zip(meanings, second, strict=True)) > 1:
        return [other if other and not (one and one.unit) else one for one, other in zip(meanings, second, strict=True)]
    united = [
        with_unit(one.name, text.strip("()[]"), one.rank or 1) if one and text and quantity_of(one.name) else None
        for one, text in zip(meanings, texts, strict=True)
    ]
    stated = [each for each in united if each]
    return (
        [each or one for each, one in zip(united, meanings, strict=True)]
        if any(each.conversion for each in stated) and not any(re.fullmatch(r"[\d\s.,/-]+", text) for text in texts)
        else None
    )


def _with_unit_above(meaning: Meaning | None, text: str, preamble: str) -> Meaning | None:
    """NASA POWER lists each column's unit in the lines above the table."""
    line = (
        re.search(rf"^{re.escape(text)}[\s,].*\((.+)\)\W*$", preamble, re.MULTILINE)
        if meaning and not meaning.states_unit
        else None
    )
    return with_unit(meaning.name, line[1], meaning.rank) if meaning and line else meaning


def _chosen_by_user(texts: list[str], columns: Mapping[str, str]) -> dict[int, Meaning | None]:
    chosen: dict[int, Meaning | None] = {}
    for column, words in columns.items():
        places = [
            place
            for place, text in enumerate(texts)
            if column in (text, str(place + 1)) or (text and fold(text) == fold(column) != "")
        ]
        own = Meaning(words, rank=1) if words.startswith(DATE_OF) and not meaning_of(words) else None
        meaning = Meaning(ATTRIBUTE, rank=-1) if words == ATTRIBUTE else own or meaning_of(words)
        if meaning is None and words != IGNORE:
            raise Refusal(_("{meaning} is not something that a column can mean.", meaning=words))
        chosen |= dict.fromkeys(places, meaning)
    return chosen
