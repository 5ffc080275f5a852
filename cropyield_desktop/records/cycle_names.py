"""Names for cycles that come without one."""

from collections.abc import Iterable

import pandas as pd


def new_cycle_names(plots: Iterable[str], dates: Iterable[pd.Timestamp], taken: Iterable[str]) -> list[str]:
    used, names = set(taken), []
    for plot, date in zip(plots, dates, strict=True):
        name = stem = f"{plot} {date:%Y-%m-%d}"
        copy = 1
        while name in used:
            copy += 1
            name = f"{stem} ({copy})"
        used.add(name)
        names.append(name)
    return names
