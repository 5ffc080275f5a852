"""Names for cycles that come without one."""

from collections.abc import Iterable

import pandas as pd


def new_cycle_names(plots: Iterable[str], dates: Iterable[pd.Timestamp], taken: Iterable[str]) -> list[str]:
    """A name for each plot and date, such as "A 2024-03-01", or "A 2024-03-01 (2)" where that is taken."""
    used = set(taken)
    names = []
    for plot, date in zip(plots, dates, strict=True):
        name = unused_name(f"{plot} {date:%Y-%m-%d}", used)
        used.add(name)
        names.append(name)
    return names


def unused_name(stem: str, used: set[str]) -> str:
    """The stem, with a number in brackets if need be."""
    name = stem
    number = 1
    while name in used:
        number += 1
        name = f"{stem} ({number})"
    return name
