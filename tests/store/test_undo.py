import random

import pandas as pd
import pytest

from cropyield_desktop.runtime.messages import Refusal
from cropyield_desktop.store.workspace import Workspace
from tests.helpers import contents, load


def random_change(workspace, chance):
    records = workspace.records()
    table = chance.choice(["plots", "cycles", "operations", "weather", "stations"])
    ids = chance.sample(list(records[table].index), min(2, len(records[table])))
    with workspace.change("random") as change:
        change.insert("plots", pd.DataFrame({"plot": [f"new {chance.random()}"], "station": "B", "soil": "loam"}))
        if table in ("plots", "cycles") and chance.random() < 0.6:
            change.update(table, pd.DataFrame({"area_ha": chance.random(), "depth": chance.random()}, ids))
        else:
            change.delete(table, ids)


@pytest.mark.parametrize("seed", range(2))
def test_any_run_of_changes_can_be_undone_and_redone(demo, seed):
    chance, states = random.Random(seed), [contents(demo)]
    for _step in range(5):
        random_change(demo, chance)
        states.append(contents(demo))
        # What the open workspace patched into its tables is what a fresh reading gives.
        assert {name: demo.records()[name].to_csv() for name in states[-1]} == states[-1]
    for _round in range(2):
        for state in states[-2::-1]:
            demo.undo()
            assert contents(demo) == state
        for state in states[1:]:
            demo.undo(redo=True)
            assert contents(demo) == state


def test_a_new_change_ends_the_redo_history_but_an_empty_one_does_not(empty):
    load(empty, plots="plot,station\nA,S")
    empty.undo()
    with empty.change("nothing"):
        pass
    assert empty.next_step(redo=True)
    load(empty, plots="plot,station\nB,S")
    with pytest.raises(Refusal, match="nothing to redo"):
        empty.undo(redo=True)
    assert list(Workspace(empty.path).records().plots["plot"]) == ["B"]
