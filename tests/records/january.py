"""Cycles in a January whose weather can be summed by hand."""

import pandas as pd

from cropyield_desktop.records.known import known_on
from tests.helpers import load

LATER = pd.Timestamp("2024-06-01")
# On day d of January it rains d mm, and the temperature runs from d to d + 10.
WEATHER = "station,date,temperature_min_c,temperature_max_c,rainfall_mm\n" + "\n".join(
    f"S,2024-01-{day:02},{day},{day + 10},{day}" for day in range(1, 21)
)


def with_cycles(workspace, **days_by_cycle):
    work = [f"{cycle},{name},2024-01-{day:02}" for cycle, days in days_by_cycle.items() for name, day in days]
    cycles = "\n".join(f"{cycle},A,kale,100" for cycle in days_by_cycle)
    load(
        workspace,
        plots="plot,station\nA,S",
        weather=WEATHER,
        cycles=f"cycle,plot,crop,yield_kg_ha\n{cycles}",
        work="\n".join(["cycle,operation,date", *work]),
    )
    return known_on(workspace.records(), LATER)
