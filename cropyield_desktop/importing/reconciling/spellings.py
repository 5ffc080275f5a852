"""Incoming names as the workspace spells them."""

from collections.abc import Iterable

import pandas as pd

from cropyield_desktop.importing.reading.vocabulary import DATE_OF, fold, meaning_of, synonym
from cropyield_desktop.records.frames import Records
from cropyield_desktop.records.tables import NAMED_TABLES, TABLES


class Spellings:
    def __init__(self, stored: Records, exact_crops: Iterable[str]) -> None:
        """`exact_crops` are listed by name in a crops table, and so are distinct however alike they look."""
        self._aliases = {}
        for name, table in NAMED_TABLES.items():
            aliases = stored.aliases.dropna(subset=name)
            # A name that has since been given to something new is no longer an old name.
            aliases = aliases[~aliases["alias"].isin(stored[table][name])]
            self._aliases[name] = dict(zip(aliases["alias"], aliases[name], strict=True))
        self._regions = {
            fold(name): name for table in (stored.monthly_weather, stored.yields) for name in table["region"].unique()
        }
        self._attributes = {
            fold(name): name for table in TABLES.values() for name in table.attributes_of(stored[table.name])
        }
        self._exact = {*stored.crops["crop"], *exact_crops}
        self._crops = {_crop_key(name): name for name in sorted(self._exact)} | {
            _crop_key(alias): name for alias, name in self._aliases["crop"].items()
        }

    def applied(self, rows: pd.DataFrame, table: str) -> pd.DataFrame:
        """Old names of renamed and merged things become the present ones, and a crop takes its first spelling."""
        rows, changes = self._with_known_spellings(rows, table), {}
        for name, aliases in self._aliases.items():
            if name in rows and rows[name].dtype.kind != "f" and (aliases or name == "crop") and table != "aliases":
                names = rows[name].dropna().unique()
                spelt = {each: self._crop(each) if name == "crop" else aliases.get(each, each) for each in names}
                changes[name] = rows[name].map(spelt).astype("str")
                if NAMED_TABLES[name] == table:
                    # What an old file says of a merged plot must not overwrite the plot that it was merged into.
                    rows = rows[~rows[name].isin(list(aliases))]
        return rows.assign(**{name: values[rows.index] for name, values in changes.items()})

    def _with_known_spellings(self, rows: pd.DataFrame, table: str) -> pd.DataFrame:
        """Attributes and regions, where the case or the punctuation is all that differs."""
        own = [
            name
            for name in rows
            if name not in TABLES.get(table, TABLES["cycles"]).names
            and not name.startswith((" ", DATE_OF))
            and meaning_of(name) is None
        ]
        rows = rows.rename(columns=_respelt(own, self._attributes))
        if table in ("yields", "monthly_weather"):
            return rows.assign(region=rows["region"].replace(_respelt(rows["region"].dropna().unique(), self._regions)))
        return rows

    def _crop(self, name: str) -> str:
        if name in self._aliases["crop"]:
            return self._aliases["crop"][name]
        return name if name in self._exact else self._crops.setdefault(_crop_key(name), name)


def _respelt(names: Iterable[str], known: dict[str, str]) -> dict[str, str]:
    """Names that one file uses side by side are meant to differ, however alike they look."""
    keys = pd.Series({name: fold(name) for name in names}, dtype="str")
    first = {
        name: known.setdefault(key, name) for name, key in keys[~keys.duplicated(keep=False) & (keys != "")].items()
    }
    return {name: spelt for name, spelt in first.items() if name != spelt}


def _crop_key(name: str) -> str:
    return synonym("crops", name) or fold(name) or name
