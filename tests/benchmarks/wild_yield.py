"""How far one mistyped yield moves the other forecasts.

usage: python -m tests.benchmarks.wild_yield DATA_DIR AS_OF
"""

import sys
import tempfile
from dataclasses import replace
from pathlib import Path

import pandas as pd

from cropyield_desktop import open_workspace
from cropyield_desktop.records.known import known_on
from cropyield_desktop.store.workspace import Workspace
from tests.helpers import forecast

# Counted back from the latest finished cycle, which has the most say.
PLACES = (1, 10, 30)


def mistyped(records, cycle, factor):
    cycles, operations = records.cycles.copy(), records.operations.copy()
    cycles.loc[cycles["cycle"] == cycle, "yield_kg_ha"] *= factor
    operations.loc[operations["cycle"] == cycle, "quantity_kg"] *= factor
    return replace(records, cycles=cycles, operations=operations)


def main(data, as_of):
    with tempfile.TemporaryDirectory() as scratch:
        path = Path(scratch, "wild.db")
        open_workspace(path, create=True).import_(data, accept_yields=True)
        workspace = Workspace(path)
        records = workspace.records()
        known = known_on(records, pd.Timestamp(as_of))
        finished = known.finished(known.main_crop())["cycle"]
        before_kg_ha = forecast(workspace, as_of).cycles["yield_kg_ha"]
        for place in PLACES:
            for factor in (10, 0.1):
                changed = mistyped(records, finished.iloc[-place], factor)
                moves = forecast(workspace, as_of, records=changed).cycles["yield_kg_ha"] / before_kg_ha - 1
                print(f"{finished.iloc[-place]} times {factor}: largest move {moves.abs().max():.1%}", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
