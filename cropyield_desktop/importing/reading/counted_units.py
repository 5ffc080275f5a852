"""What a crate, a bunch or a head of each crop weighs: as stored, as listed in the import, or as answered."""

import math
from collections.abc import Mapping

import numpy as np
import pandas as pd

from cropyield_desktop.importing.answers import Question, safe_words
from cropyield_desktop.importing.reading.cells import CONVERTED_DECIMALS
from cropyield_desktop.importing.reading.numbers import parse_number, split_amount
from cropyield_desktop.importing.reading.office import Office
from cropyield_desktop.importing.reading.units import conversion_of, counted_unit
from cropyield_desktop.importing.reading.vocabulary import crop_key, fold
from cropyield_desktop.records.faults import ORIGIN
from cropyield_desktop.records.labels import unit_in_words
from cropyield_desktop.records.tables import TABLES
from cropyield_desktop.runtime.messages import Refusal, _, listed

_ANY_CROP = ""
# Only to show where the number goes.
_EXAMPLE_KG = "1.5"


class UnitWeights:
    """For one sheet."""

    def __init__(self, answered: Mapping[str, str], office: Office) -> None:
        aliases = office.records.aliases.dropna(subset="crop")
        self._present_keys = {
            _answer_key(old): _answer_key(crop) for old, crop in aliases[["alias", "crop"]].to_numpy()
        }
        self._known_kg = {
            self._key(crop, unit): unit_kg
            for rows in (office.records.counted_units, *office.listed_units)
            for crop, unit, unit_kg in rows[["crop", "unit", "unit_kg"]].dropna().to_numpy()
        }
        self._answered_kg = {}
        for words, weight in answered.items():
            crop, _slash, unit = words.rpartition("/")
            if weight.strip():
                self._answered_kg[self._key(crop, unit)] = answered_kg(weight)
        self._used_answers: list[tuple[int, str, str, float]] = []
        self._words: dict[tuple[str, str], str] = {}
        self._wanted: dict[str, str] = {}
        self.met: dict[str, float] = {}
        """By its key in `Answers.unit_weights`, the kilograms of each crop's unit that the sheet has, or NaN."""
        self.reweighed_origins: set[int] = set()
        """Of the rows whose unit the answers give another weight than it had."""

    def kilograms_in(self, crops: pd.Series, units: np.ndarray, origins: np.ndarray) -> np.ndarray:
        """For each row, what one of its counted unit weighs. It is 1 for a row with none, and NaN where unknown."""
        kilograms = np.ones(len(units))
        counted = pd.DataFrame({"crop": crops.to_numpy(), "unit": units})[units != ""]
        kilograms[counted.index] = np.nan
        for (crop, unit), rows in counted.groupby(["crop", "unit"], sort=False):
            kilograms[rows.index] = self._weight_kg(crop, unit, origins[rows.index].tolist())
        return kilograms

    def ask_about_unknown(self) -> None:
        """One question for all that was met and is not known."""
        if self._wanted:
            text = _("What does one of each weigh? {units}.", units=listed(self._wanted.values()))
            raise Question(text, "unit_weights", examples=[dict.fromkeys(self._wanted, _EXAMPLE_KG)])

    def rows_to_remember(self) -> pd.DataFrame:
        """The answers that were used, with `ORIGIN` and the columns of `counted_units`."""
        rows = pd.DataFrame(self._used_answers, columns=[ORIGIN, *TABLES["counted_units"].names])
        return rows.drop_duplicates(["crop", "unit"])

    def _weight_kg(self, crop: str, unit: str, origins: list[int]) -> float:
        key = self._key(crop, unit)
        known_kg = self._known_kg.get(key, math.nan)
        for_any_crop_kg = self._answered_kg.get(self._key(_ANY_CROP, unit), math.nan)
        unit_kg = self._answered_kg.get(key, for_any_crop_kg if math.isnan(known_kg) else known_kg)
        words = self._words.setdefault(key, f"{safe_words(crop)}/{safe_words(unit)}")
        self.met[words] = unit_kg
        if math.isnan(unit_kg):
            self._wanted.setdefault(words, f"{crop} ({unit_in_words(unit)})")
        elif unit_kg != known_kg:
            self._used_answers.append((origins[0], crop, unit, unit_kg))
            self.reweighed_origins.update(() if math.isnan(known_kg) else origins)
        return unit_kg

    def _key(self, crop: str, unit: str) -> tuple[str, str]:
        return self._present_keys.get(_answer_key(crop), _answer_key(crop)), fold(counted_unit(unit))


def _answer_key(crop: str) -> str:
    """The same for a crop's name and for the words by which an answer names it."""
    return crop_key(safe_words(crop))


def answered_kg(text: str) -> float:
    """An answer such as "0.4" or "20 台斤", in kilograms."""
    amount = split_amount(text.strip())
    conversion = conversion_of("weight", amount.unit or "kg") if amount else None
    number = parse_number(amount.number, ".") if amount else math.nan
    low_kg, high_kg = TABLES["counted_units"]["unit_kg"].limits or (0, math.inf)
    if conversion is None or conversion.counted or not low_kg <= number * conversion.factor <= high_kg:
        raise Refusal(_("{text} is not a weight. Write it as 0.4, in kilograms, or as 20 lb.", text=text))
    return round(number * conversion.factor, CONVERTED_DECIMALS)
