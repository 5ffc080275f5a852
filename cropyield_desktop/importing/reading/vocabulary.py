"""What a header, an operation or a crop name means, from resources/vocabulary.toml."""

import re
import tomllib
import unicodedata
from dataclasses import dataclass
from functools import cache
from importlib import resources
from typing import Any

from cropyield_desktop.records.tables import TABLES
from cropyield_desktop.records.units import HECTARES_IN, KILOGRAMS_IN

# A meaning that starts so is a column of dates for the operation that follows.
DATE_OF = "date of "
_OWN_NAMES = {column.name for table in TABLES.values() for column in table.columns}
_QUANTITIES = {
    "temperature": "temperature", "rainfall": "rainfall", "radiation": "radiation", "wind": "wind",
    "pressure": "pressure", "_pct": "share", "_kg_ha": "yield", "_kg": "weight", "_ha": "area",
}  # fmt: skip
_NUMERALS = {
    word: number
    for words in ("i ii iii iv v vi", "一 二 三 四 五 六", "first second third fourth fifth sixth")
    for number, word in enumerate(words.split(), 1)
}


@dataclass(frozen=True)
class Meaning:
    name: str
    unit: str = ""
    """As the header states it. Empty for none."""
    conversion: tuple[float, float] | None = (1.0, 0.0)
    """The factor and shift to the stored unit. None where the unit is not understood."""
    rank: int = 0
    """0 for the product's own name. Of two columns that mean the same, the lower rank is preferred."""

    @property
    def states_unit(self) -> bool:
        return bool(self.unit) or self.rank == 0 or quantity_of(self.name) is None


@cache
def vocabulary() -> dict[str, Any]:
    return tomllib.loads((resources.files("cropyield_resources") / "vocabulary.toml").read_text("utf-8"))


def fold(text: str) -> str:
    """Text without what people vary: case, width, spaces and punctuation."""
    return re.sub(r"[^\w%]|_", "", unicodedata.normalize("NFKC", text).casefold().replace("溼", "濕"))


def meaning_of(header: str) -> Meaning | None:
    if len(header) > 80:
        return None
    names, text = _column_names(), unicodedata.normalize("NFKC", header).strip()
    # "Yield per ha (kg)" and 每分地產量(台斤) carry half of their unit in the name.
    text = re.sub(
        r"(?i)^(?:yield|weight) per (.+?)\s*\((.+)\)$",
        r"yield (\2/\1)",
        re.sub(r"^每(.+?)產量\s*\((.+)\)$", r"yield (\2/\1)", text),
    )
    bracketed = re.fullmatch(r"(.*?)[(\[【](.*)[)\]】]\W*", text, re.DOTALL)
    if (found := names.get(fold(text))) and found[1] == 0 and not (bracketed and found[0] == "time"):
        return Meaning(found[0])
    if bracketed and bracketed[1].strip().startswith("單") and "/" not in bracketed[2] and fold(bracketed[1]) in names:
        # A yield per unit of area, which does not say what area.
        return Meaning("yield_kg_ha", bracketed[2], None, 1)
    # The unit is in brackets, or else follows some separator.
    splits = [bracketed.groups()] if bracketed else []
    splits += [(text[: cut.start()], text[cut.end() :]) for cut in re.finditer(r"[\s_,/]+(?:in\s+(?=\S))?", text)]
    for name, unit in splits:
        if (
            (entry := names.get(fold(name)))
            and (meaning := with_unit(entry[0], unit, entry[1] or 1)).conversion
            and quantity_of(meaning.name)
        ):
            return meaning
    stem = bracketed[1] if bracketed else text
    if operation := _operation(re.sub(r"(?i)\bdate of\b|\bdate(?= \d)|[\s_]*(date|day|\bon|日期|日)\s*$", "", stem)):
        return Meaning(DATE_OF + operation, rank=1)
    if entry := names.get(fold(stem)):
        return with_unit(entry[0], bracketed[2] if bracketed else "", entry[1] or 1)
    return None


def with_unit(name: str, unit: str, rank: int) -> Meaning:
    quantity, unit = quantity_of(name), unit.strip()
    if not unit or quantity is None:
        return Meaning(name, unit, rank=rank)
    if quantity in ("yield", "weight"):
        weight, *per = re.split(
            r"/|\bper\b|每|[_ ]+(?=ha$|acre$|m2$)", unicodedata.normalize("NFKC", unit).casefold(), maxsplit=1
        )
        whole = not per or fold(per[0]) in ("plot", "field", "week", "wk", "週", "田區")
        kilograms, hectares = _sizes("weight").get(fold(weight)), 1.0 if whole else _sizes("area").get(fold(per[0]))
        if name.startswith("expected") and whole:
            hectares = None
        elif not name.startswith("expected"):
            name = "quantity_kg" if whole else "yield_kg_ha"
        return Meaning(name, unit, (kilograms / hectares, 0.0) if kilograms and hectares else None, rank)
    size = _sizes(quantity).get(fold(unit))
    return Meaning(
        name, unit, None if size is None else (size[0], size[1]) if isinstance(size, list) else (size, 0.0), rank
    )


def quantity_of(name: str) -> str | None:
    return (
        None if name.startswith(DATE_OF) else next((kind for mark, kind in _QUANTITIES.items() if mark in name), None)
    )


def units_for(name: str) -> list[str]:
    """The units that a column of this meaning can be in, the stored one first."""
    quantity = quantity_of(name)
    if quantity in ("yield", "weight"):
        per_area = [f"{weight}/{area}" for weight in KILOGRAMS_IN for area in HECTARES_IN]
        return [*per_area, *KILOGRAMS_IN] if quantity == "yield" else [*KILOGRAMS_IN, *per_area]
    if quantity == "area":
        return list(HECTARES_IN)
    by_size = {repr(size): unit for unit, size in reversed(vocabulary()["units"].get(quantity, {}).items())}
    return [unit for unit in vocabulary()["units"].get(quantity, {}) if unit in by_size.values()]


def stored_unit(name: str) -> str:
    return next(iter(units_for(name)), "")


def operation_name(text: str) -> str:
    """The product's name for an operation that it knows. Any other stays as typed."""
    return _operation(text) or text


def synonym(section: str, text: str) -> str | None:
    """The entry of `outcomes` or `crops` that the text names."""
    return _synonyms(section).get(fold(text))


def is_total(text: str) -> bool:
    return len(text) < 20 and fold(text) in {fold(word) for word in vocabulary()["totals"]}


def _operation(text: str) -> str | None:
    names, words = _synonyms("operations"), unicodedata.normalize("NFKC", text).casefold().strip()
    if fold(words) in names:
        return names[fold(words)]
    numeral = "|".join(_NUMERALS)
    for pattern in (
        rf"(?P<name>.+?)[\s_#-]*(?P<number>\d+|(?<![a-z])(?:{numeral}))",
        rf"第?(?P<number>\d+|{numeral})(?:st|nd|rd|th|次)?[\s_]*(?P<name>.+)",
    ):
        if (match := re.fullmatch(pattern, words)) and (name := names.get(fold(match["name"]))):
            # However many cuts are numbered, the last one ends the cycle.
            return (
                name
                if name in ("harvest", "picking")
                else f"{name}_{_NUMERALS.get(match['number']) or int(match['number'])}"
            )
    return None


@cache
def _column_names() -> dict[str, tuple[str, int]]:
    others = vocabulary()["columns"]
    names = {fold(word): (name, rank) for name, words in others.items() for rank, word in enumerate(words, 1)}
    return names | {fold(name): (name, 0) for name in (*_OWN_NAMES, *others)}


@cache
def _synonyms(section: str) -> dict[str, str]:
    return {fold(word): name for name, words in vocabulary()[section].items() for word in (name, *words)}


@cache
def _sizes(quantity: str) -> dict[str, Any]:
    if quantity in ("area", "weight"):
        sizes = HECTARES_IN if quantity == "area" else KILOGRAMS_IN
        return {spelling: sizes[unit] for spelling, unit in _synonyms(f"{quantity}_units").items()}
    return {fold(unit): size for unit, size in vocabulary()["units"][quantity].items()}
