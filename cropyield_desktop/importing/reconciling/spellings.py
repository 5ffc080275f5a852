"""Incoming names as the workspace spells them. Old names of renamed and merged things are read as the new ones."""

from collections import Counter
from collections.abc import Iterable

import pandas as pd

from cropyield_desktop.importing.reading.cut_columns import WEIGHT_ON
from cropyield_desktop.importing.reading.meanings import DATE_OF, meaning_of
from cropyield_desktop.importing.reading.statuses import STATUS
from cropyield_desktop.importing.reading.vocabulary import crop_key, fold
from cropyield_desktop.importing.record_rows import GROWER
from cropyield_desktop.records.frames import Records
from cropyield_desktop.records.tables import NAMED_TABLES, TABLES, is_working_column


class Spellings:
    """The names met so far, stored or in earlier sheets. Each thing keeps the spelling that was met first."""

    def __init__(self, stored: Records, listed_crops: Iterable[str]) -> None:
        """`listed_crops` are in an incoming table of crops, and so are distinct however alike they look."""
        self._present_names = {column: _present_names(stored, column) for column in NAMED_TABLES}
        regions = [*stored.monthly_weather["region"].unique(), *stored.yields["region"].unique()]
        self._regions = {fold(region): region for region in regions}
        attributes = [name for table in TABLES.values() for name in table.attributes_of(stored[table.name])]
        self._attributes = {fold(name): name for name in attributes}
        self._distinct_crops = {*stored.crops["crop"], *listed_crops}
        self._crops = {crop_key(crop): crop for crop in sorted(self._distinct_crops)}
        self._crops |= {crop_key(old): crop for old, crop in self._present_names["crop"].items()}

    def applied(self, rows: pd.DataFrame, kind: str) -> pd.DataFrame:
        """A sheet's rows, with its attributes, regions, stations, crops, plots and cycles spelt as they are known."""
        rows = rows.rename(columns=_respellings(_attributes_in(rows, kind), self._attributes))
        if kind in ("yields", "monthly_weather"):
            respellings = _respellings(rows["region"].dropna().unique(), self._regions)
            rows = rows.assign(region=rows["region"].replace(respellings))
        if kind == "aliases":
            return rows
        if GROWER in rows:
            rows = rows.assign(**{GROWER: rows[GROWER].replace(self._present_names["grower"])})
        for column in NAMED_TABLES:
            # A column of numbers is an attribute that happens to have such a name.
            if column in rows and rows[column].dtype.kind != "f":
                rows = self._with_present_names(rows, column, kind)
        return rows

    def _with_present_names(self, rows: pd.DataFrame, column: str, kind: str) -> pd.DataFrame:
        present_names = self._present_names[column]
        names = rows[column].dropna().unique()
        if column == "crop":
            spelt = {name: self._crop(name) for name in names}
        elif present_names:
            spelt = {name: present_names.get(name, name) for name in names}
        else:
            return rows
        if NAMED_TABLES[column] == kind:
            # What an old file says of a merged plot must not overwrite the plot that it was merged into.
            rows = rows[~rows[column].isin(list(present_names))]
        return rows.assign(**{column: rows[column].map(spelt).astype("str")})

    def _crop(self, name: str) -> str:
        if name in self._present_names["crop"]:
            return self._present_names["crop"][name]
        if name in self._distinct_crops:
            return name
        return self._crops.setdefault(crop_key(name), name)


def _present_names(stored: Records, column: str) -> dict[str, str]:
    """From each old name of a station, crop, plot or cycle to its present one."""
    aliases = stored.aliases.dropna(subset=column)
    # A name that has since been given to something new is no longer an old name.
    in_use = aliases["alias"].isin(stored[NAMED_TABLES[column]][column])
    aliases = aliases[~in_use]
    return dict(zip(aliases["alias"], aliases[column], strict=True))


def _attributes_in(rows: pd.DataFrame, kind: str) -> list[str]:
    # The attributes of a ledger or diary are its cycles'.
    table = TABLES.get(kind, TABLES["cycles"])
    others = [name for name in rows if name not in table.names and not is_working_column(name)]
    return [name for name in others if not name.startswith((DATE_OF, WEIGHT_ON, STATUS)) and meaning_of(name) is None]


def _respellings(names: Iterable[str], known: dict[str, str]) -> dict[str, str]:
    """From each name to a known one that differs only in case or punctuation. New names are added to `known`."""
    folded = {name: fold(name) for name in names}
    uses = Counter(folded.values())
    respellings = {}
    for name, key in folded.items():
        # Names that one file uses side by side are meant to differ, however alike they look.
        if key and uses[key] == 1:
            first_spelling = known.setdefault(key, name)
            if first_spelling != name:
                respellings[name] = first_spelling
    return respellings
